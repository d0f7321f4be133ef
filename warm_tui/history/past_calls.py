"""A session's calls as checks read them: from the index, and from the history only where the index holds too little."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

from warm_tui.core.checks.calls import SHELL, Call, Place
from warm_tui.core.checks.failures import Ending, ending_of
from warm_tui.core.checks.sieve import BETWEEN_CALLS
from warm_tui.hermes.calls import arguments_in, own_result, parse_arguments
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.records import RESET, History
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import OVERRULED, Session, SessionPairs
from warm_tui.history.verdicts.outcome import FAILED, OK

FAMILIES_AT_ONCE = 200
# An agent makes the same call again and again, so this many are kept as they were read.
CALLS_KEPT = 1000

_Read = Callable[[str, str, str | None, Place], Call]


def _read_call(tool: str, subject: str, stored_arguments: str | None, place: Place) -> Call:
    if stored_arguments is None:
        return Call(tool, {"command" if tool == SHELL else "path": subject}, place)
    return Call(tool, parse_arguments(stored_arguments), place)


class PastCalls:
    """The calls of one session, each known by its position. `first_id` is that of its family's first row."""

    def __init__(self, history: History, session: Session, pairs: SessionPairs, first_id: int, read: _Read) -> None:
        self.session, self._history, self._first_id, self._read = session, history, first_id, read
        self._pairs = pairs
        self._stored = pairs.arguments
        self.tools = self._pairs.tools

    @cached_property
    def text(self) -> str:
        """The commands and paths of all the calls, for a sieve."""
        if not self._stored:
            return BETWEEN_CALLS.join(self._pairs.subjects)
        whole = {at: text.replace("\\n", " ").replace("\\t", " ") for at, text in self._stored.items()}
        return BETWEEN_CALLS.join(whole.get(at, subject) for at, subject in enumerate(self._pairs.subjects))

    def in_brief(self, at: int, place: Place) -> Call:
        """Return a command with all its arguments, or a call to a file tool with its paths alone."""
        if (tool := self.tools[at]) == "search_files":
            return Call(tool, self.arguments(at), place)
        return self._read(tool, self._pairs.subjects[at], self._stored.get(at), place)

    def arguments(self, at: int) -> dict[str, Any] | None:
        """Return None if Hermes has since removed the call."""
        place = self._pairs.places[at]
        return arguments_in(self._history.fetch(self.session.id, [place.message_id]).get(place.message_id), place.slot)

    def failed(self, at: int) -> bool:
        return self._pairs.verdicts[at] is FAILED

    def ending(self, at: int) -> Ending:
        """Return what the plugin made of the result, which is read only where the verdict may say something else."""
        place = self._pairs.places[at]
        if self._pairs.verdicts[at] is OK and ", but " not in place.reason and OVERRULED not in place.reason:
            return Ending.WORKED
        row = self._history.fetch(self.session.id, [place.result_id]).get(place.result_id)
        return ending_of(readable_text(own_result(place.call_id, row[2]))) if row else Ending.NEVER_RAN

    def ends_of_turns(self) -> list[int]:
        """Return the position of the last call of each turn that ended on an answer."""
        places = self._pairs.places
        last = {place.turn: at for at, place in enumerate(places)}
        return [at for at in last.values() if places[at].reply_id]

    def time_of(self, at: int, of_reply: bool = False) -> tuple[bool, int, int]:
        """Return what sorts a family's calls. A child whose rows an export numbers anew comes last."""
        place = self._pairs.places[at]
        numbered_anew = bool(self.session.info.lineage) and self.session.message_ids[0] <= self._first_id
        return numbered_anew, place.reply_id if of_reply else place.message_id, place.slot


def families(wanted: Sequence[Session], every: Sequence[Session]) -> list[list[Session]]:
    """Return the wanted sessions' conversations: each a session with its continuations, branches and subagents."""
    by_id = {session.id: session for session in (*every, *wanted)}

    def first_of(session: Session) -> str:
        seen = {session.id}
        while session.info.lineage not in ("", RESET) and (parent := by_id.get(session.info.parent_id)):
            if parent.id in seen:
                break
            seen.add((session := parent).id)
        return session.id

    found = {first: [by_id[first]] for first in map(first_of, wanted)}
    for session in by_id.values():
        if session.info.parent_id and session.id != (first := first_of(session)) and first in found:
            found[first].append(session)
    return list(found.values())


def read_families(browser: Browser, grouped: Sequence[Sequence[Session]]) -> Iterator[list[list[PastCalls]]]:
    """Yield their calls, some families at a time."""
    if not grouped:
        return
    read = lru_cache(CALLS_KEPT)(_read_call)
    with browser.history() as history:
        for start in range(0, len(grouped), FAMILIES_AT_ONCE):
            batch = grouped[start : start + FAMILIES_AT_ONCE]
            pairs = {session.id: own for session, own in browser.scan([each for family in batch for each in family])}
            yield [
                [PastCalls(history, each, pairs[each.id], family[0].message_ids[0], read) for each in family]
                for family in batch
                if all(each.id in pairs for each in family)
            ]
