"""A mistake: the failures, wasted calls or corrections that share a cause, and the pairs behind it."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct

from warm_tui.hermes.transcript import Request
from warm_tui.history.browser import Browser
from warm_tui.history.failures import records
from warm_tui.history.failures.changes import Change
from warm_tui.history.failures.records import Cause, Failure, Fix
from warm_tui.history.index.entries import PairEntry, Session
from warm_tui.history.pairs import Pair

WEEKS = 12
WEEK_SECONDS = 7 * 86400
ID_CHARS = 8
# Stands for the cause of a call that did not fail, and was wasted all the same.
NO_CAUSE = Cause("", records.OTHER, "", "", "")

_TOOL, _STARTED = attrgetter("failure.tool"), attrgetter("info.started_at")


class Occurrence(Struct, frozen=True, gc=False):
    session: Session
    failure: Failure


class Way(NamedTuple):
    """One way in which a mistake was put right: its newest or best fix, and how many sessions took that way."""

    fix: Fix
    sessions: int


class Said(NamedTuple):
    """Something that the user typed. `turn` counts the session's requests from 1."""

    session: Session
    turn: int


@dataclass(frozen=True)
class Mistake:
    """`occurrences` has the newest session first. `folders` is set if other projects fix the same error otherwise.

    One that is not a habit is a test that fails as part of the work, a wrong guess, a blip or a declined call.
    """

    key: str
    name: str
    occurrences: list[Occurrence]
    is_habit: bool = True
    folders: tuple[str, ...] = ()
    said: Sequence[Said] = ()

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(self.key.encode()).hexdigest()[:ID_CHARS]

    @cached_property
    def tool(self) -> str:
        tools = Counter(map(_TOOL, self.occurrences))
        return max(tools, key=tools.__getitem__, default="")

    @cached_property
    def cause(self) -> Cause:
        return next((each.failure.cause for each in self.occurrences if each.failure.tool == self.tool), NO_CAUSE)

    @cached_property
    def made_in(self) -> list[Session]:
        """Newest first."""
        sessions = {each.session.info.id: each.session for each in self.occurrences}
        sessions |= {each.session.info.id: each.session for each in self.said}
        return sorted(sessions.values(), key=_STARTED, reverse=True)

    @cached_property
    def sessions(self) -> int:
        return len(self.made_in)

    @property
    def failures(self) -> int:
        return len(self.occurrences)

    @cached_property
    def recurs(self) -> bool:
        return self.sessions > 1

    @cached_property
    def ways(self) -> list[Way]:
        """First those with no risk, that most sessions took, and that worked outright."""
        taken: defaultdict[tuple[Change, str], list[tuple[str, Fix]]] = defaultdict(list)
        for each in self.occurrences:
            if fix := each.failure.fix:
                taken[fix.change, fix.risk].append((each.session.id, fix))
        ways = [
            Way(min((fix for _, fix in own), key=lambda fix: fix.went_on_to_fail), len(dict(own)))
            for own in taken.values()
        ]
        return sorted(ways, key=lambda way: (bool(way.fix.risk), -way.sessions, way.fix.went_on_to_fail))

    def sample(self, count: int) -> list[Occurrence]:
        """One for each of the newest sessions, which is one that was put right if there is any."""
        chosen: dict[str, Occurrence] = {}
        for each in self.occurrences:
            first = chosen.get(each.session.info.id)
            if first is None and len(chosen) == count:
                break
            if first is None or _progress(each.failure) > _progress(first.failure):
                chosen[each.session.info.id] = each
        return list(chosen.values())

    def course(self, until: float) -> list[int]:
        """The sessions that made it in each of the weeks before then, oldest first."""
        ago = Counter(int((until - session.info.started_at) // WEEK_SECONDS) for session in self.made_in)
        return [ago[week] for week in reversed(range(WEEKS))]


def _progress(failure: Failure) -> int:
    return bool(failure.fix) + failure.was_put_right


def last_activity(sessions: Sequence[Session], now: float) -> float:
    """Where a course ends, so that an old export shows its own last weeks."""
    return min(now, max((session.info.started_at for session in sessions), default=now))


class Entries(NamedTuple):
    failed: PairEntry
    worked: PairEntry | None
    fix: Fix | None


def entries(browser: Browser, occurrences: Iterable[Occurrence]) -> list[Entries]:
    """Each failed pair, with the one that put it right. One that Hermes has since removed is passed over."""
    found, pairs_of = [], lru_cache(maxsize=1)(browser.pairs)
    for each in occurrences:
        pairs, failure, fix = pairs_of(each.session.id), each.failure, each.failure.fix
        if max(failure.position, fix.position if fix else 0) < len(pairs):
            found.append(Entries(pairs[failure.position], pairs[fix.position] if fix else None, fix))
    return found


def in_full(browser: Browser, occurrence: Occurrence) -> list[Pair]:
    """The failed pair, and after it the one that put it right, if any did."""
    wanted = [entry for each in entries(browser, [occurrence]) for entry in (each.failed, each.worked) if entry]
    loaded = list(browser.load(wanted))
    return loaded if len(loaded) == len(wanted) else []


def typed(browser: Browser, said: Iterable[Said]) -> list[tuple[Session, Request]]:
    """The rows themselves. One that Hermes has since removed is passed over."""
    found = []
    for session, turn in said:
        requests = (item for item in browser.conversation(session) if isinstance(item, Request))
        found += [(session, request) for request in islice(requests, turn - 1, turn)]
    return found
