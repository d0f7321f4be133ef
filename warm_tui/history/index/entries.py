"""What the index holds for a session. Its pairs are packed by column, which keeps writing and scanning fast."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import count
from typing import NamedTuple

import msgspec
from msgspec import Struct

from warm_tui.core.shell.steps import command_in
from warm_tui.hermes.calls import parse_arguments
from warm_tui.hermes.records import SessionInfo
from warm_tui.hermes.transcript import Exchange
from warm_tui.history.pairs import make_ref
from warm_tui.history.score import Tally
from warm_tui.history.verdicts.outcome import BY_LETTER, Verdict

OPENING_CALLS = 30
SEPARATOR = "\x1f"
OVERRULED = "overruled by the operator"
# Every request for drafts opens with this.
DRAFTING_MARK = "[warm-tui: a request to draft lessons]"
AUDIT_MARK = "[warm-tui: a request to audit instructions]"


class Turn(Struct, frozen=True, array_like=True, gc=False):
    """A typed request: when it came, and how many calls the session had made by then."""

    asked_at: float
    calls_before: int


class Session(Struct, frozen=True, array_like=True, gc=False):
    """`title` is the stored one, or else the first typed request. `opening` has the verdicts of the first calls.

    `later_turns` are the requests among those calls, after the first. `answered` means that it ends on a reply.
    `message_ids` are those of the first and the last row of its conversation. With `drafts_lessons` it holds one of
    our own requests.
    """

    info: SessionInfo
    title: str
    tally: Tally
    score: float | None
    category: str
    task_type: str
    opening: str
    calls_to_success: int | None
    seconds_to_success: float | None
    undecodable: int
    later_turns: tuple[Turn, ...] = ()
    answered: bool = False
    message_ids: tuple[int, int] = (0, 0)
    drafts_lessons: bool = False

    @property
    def id(self) -> str:
        return self.info.id


class Place(Struct, array_like=True, gc=False):
    """Where a pair's rows are. `request_id` is the typed request before it and `reply_id` the answer after, or 0.

    `turn` counts the requests so far.
    """

    message_id: int
    slot: int
    call_id: str
    result_id: int
    request_id: int
    reply_id: int
    reason: str
    turn: int = 0


class Packed(NamedTuple):
    """A session's pairs as stored: a letter each in the first two columns, and joined by SEPARATOR in the next."""

    verdicts: str
    kinds: str
    tools: str
    subjects: str
    requests: str
    places: bytes
    arguments: bytes


class Digest(NamedTuple):
    session: Session
    packed: Packed


class PairEntry(NamedTuple):
    """A pair as lists show it, without its arguments or result."""

    session_id: str
    number: int
    tool: str
    subject: str
    verdict: Verdict
    place: Place
    direct: bool

    @property
    def ref(self) -> str:
        return make_ref(self.session_id, self.place.message_id, self.place.slot)


def overrule_key(exchange: Exchange, seen: Counter[str]) -> str:
    """Names a pair within its session without row ids, which change. Call it for each pair in turn."""
    seen[exchange.identity] += 1
    return f"{exchange.identity} {seen[exchange.identity]}"


class IndexedCall(NamedTuple):
    """What a scan gives of a call. `position` counts the session's calls from 0."""

    position: int
    tool: str
    subject: str
    verdict: Verdict


_arguments = msgspec.msgpack.Decoder(dict[int, str]).decode
_places = msgspec.msgpack.Decoder(list[Place]).decode


class SessionPairs(Sequence[PairEntry]):
    """A session's pairs, unpacked as they are asked for."""

    def __init__(self, session_id: str, packed: Packed) -> None:
        self.session_id = session_id
        self.packed = packed

    @cached_property
    def verdicts(self) -> list[Verdict]:
        return list(map(BY_LETTER.__getitem__, self.packed.verdicts))

    @property
    def kinds(self) -> str:
        """A letter for each call, as `classify` gives them."""
        return self.packed.kinds

    @cached_property
    def tools(self) -> list[str]:
        return self.packed.tools.split(SEPARATOR) if self.packed.verdicts else []

    @cached_property
    def subjects(self) -> list[str]:
        return self.packed.subjects.split(SEPARATOR)

    @cached_property
    def requests(self) -> list[str]:
        return self.packed.requests.split(SEPARATOR) if self.packed.requests else []

    @cached_property
    def places(self) -> list[Place]:
        return _places(self.packed.places)

    @cached_property
    def arguments(self) -> dict[int, str]:
        """By position, those of the few calls whose subject does not say all that they run, read or change."""
        return _arguments(self.packed.arguments)

    def with_whole_command(self, position: int) -> PairEntry:
        """Return the entry with all of its command as its subject, since any step of it may have broken a check."""
        entry, stored = self[position], self.arguments.get(position)
        return entry._replace(subject=(stored and command_in(entry.tool, parse_arguments(stored))) or entry.subject)

    def calls(self) -> Iterator[IndexedCall]:
        """Yield the calls in order, which costs far less than their entries do."""
        return map(IndexedCall, count(), self.tools, self.subjects, self.verdicts)

    def subjects_with(self, word: str) -> list[tuple[int, str]]:
        """Return the position and the case-folded subject of each call that holds a case-folded text."""
        folded = self.packed.subjects.casefold()
        return [each for each in enumerate(folded.split(SEPARATOR)) if word in each[1]] if word in folded else []

    def __len__(self) -> int:
        return len(self.packed.verdicts)

    def __getitem__(self, index: int) -> PairEntry:  # type: ignore[override]
        verdict, place = self.verdicts[index], self.places[index]
        index %= len(self)
        around = self.places[max(0, index - 1) : index + 2]
        direct = sum(other.request_id == place.request_id for other in around) == 1
        return PairEntry(self.session_id, index + 1, self.tools[index], self.subjects[index], verdict, place, direct)
