"""A history's failed calls, grouped by cause and ranked by the sessions that repeat them."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from warm_tui.history.browser import Browser
from warm_tui.history.failures import changes, records
from warm_tui.history.failures.changes import Change
from warm_tui.history.failures.records import Cause, Failure, Fix
from warm_tui.history.index.entries import PairEntry, Session
from warm_tui.history.pairs import Pair

WEEKS = 12
WEEK_SECONDS = 7 * 86400
ID_CHARS = 8


class Occurrence(NamedTuple):
    session: Session
    failure: Failure


class Way(NamedTuple):
    """One way in which a mistake was put right: its newest or best fix, and how many sessions took that way."""

    occurrence: Occurrence
    fix: Fix
    sessions: int


@dataclass(frozen=True)
class Mistake:
    """`occurrences` has the newest session first. `path` is set for a wrong path that several sessions share.

    `stand_ins` has the programs that keep failing in the same history, each with what worked in its place.
    """

    key: str
    occurrences: list[Occurrence]
    path: str = ""
    stand_ins: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)

    @cached_property
    def id(self) -> str:
        return hashlib.sha256(self.key.encode()).hexdigest()[:ID_CHARS]

    @cached_property
    def tool(self) -> str:
        return Counter(each.failure.tool for each in self.occurrences).most_common(1)[0][0]

    @cached_property
    def cause(self) -> Cause:
        return next(each.failure.cause for each in self.occurrences if each.failure.tool == self.tool)

    @property
    def name(self) -> str:
        return f"{self.path} does not exist" if self.path else self.cause.name

    @cached_property
    def sessions(self) -> int:
        return len({each.session.info.id for each in self.occurrences})

    @property
    def failures(self) -> int:
        return len(self.occurrences)

    @property
    def is_habit(self) -> bool:
        """Not a test that fails as part of the work, a wrong guess at a path, or a blip."""
        kind = self.occurrences[0].failure.cause.kind
        return bool(self.path) or kind not in (records.WORK, records.PATH, records.BLIP)

    @property
    def recurs(self) -> bool:
        return self.sessions > 1

    @cached_property
    def ways(self) -> list[Way]:
        """The best to teach first: one that keeps the safeguards, that most sessions took, and that worked outright."""
        taken: defaultdict[tuple[Change, str], list[tuple[Occurrence, Fix]]] = defaultdict(list)
        for each in self.occurrences:
            if fix := each.failure.fix:
                taken[fix.change, fix.safeguard].append((each, fix))
        ways = [
            Way(
                *min(fixes, key=lambda found: found[1].went_on_to_fail),
                len({each.session.info.id for each, _ in fixes}),
            )
            for fixes in taken.values()
        ]
        return sorted(ways, key=lambda way: (bool(way.fix.safeguard), -way.sessions, way.fix.went_on_to_fail))

    def course(self, until: float) -> list[int]:
        """The sessions that made it in each of the weeks before then, oldest first."""
        ago = Counter(
            int((until - at) // WEEK_SECONDS) for _, at in {(s.info.id, s.info.started_at) for s, _ in self.occurrences}
        )
        return [ago[week] for week in reversed(range(WEEKS))]


def last_activity(sessions: Sequence[Session], now: float) -> float:
    """Where a course ends, so that an old export shows its own last weeks."""
    return min(now, max((session.info.started_at for session in sessions), default=now))


def find(browser: Browser, sessions: Sequence[Session]) -> list[Mistake]:
    """Habits first, by the sessions that repeat them, and the more recent among equals."""
    grouped: defaultdict[str, list[Occurrence]] = defaultdict(list)
    newest_first = sorted(browser.without_trials(sessions), key=lambda session: -session.info.started_at)
    for session, failures in browser.failures(newest_first):
        for failure in failures:
            grouped[failure.cause.key].append(Occurrence(session, failure))
    stand_ins = dict(filter(None, map(_stand_in, grouped.values())))
    mistakes = _shared_paths(grouped) + [Mistake(key, found, "", stand_ins) for key, found in grouped.items() if found]
    return sorted(
        mistakes,
        key=lambda m: (not (m.is_habit and m.recurs), -m.sessions, -m.occurrences[0].session.info.started_at, m.key),
    )


def _stand_in(occurrences: list[Occurrence]) -> tuple[str, str] | None:
    cause = occurrences[0].failure.cause
    if cause.kind not in (records.PROGRAM, records.BROKEN) or not (mistake := Mistake(cause.key, occurrences)).recurs:
        return None
    fix = mistake.ways[0].fix if mistake.ways else None
    replaced = fix and not fix.safeguard and (fix.change.kind, fix.change.old) == (changes.PROGRAM, cause.culprit)
    return (cause.culprit, fix.change.new) if fix and replaced else None


def _shared_paths(grouped: dict[str, list[Occurrence]]) -> list[Mistake]:
    """Takes them out of the wrong guesses. A path that several sessions got wrong, and put right alike, is a habit."""
    by_path: defaultdict[str, list[Occurrence]] = defaultdict(list)
    for each in grouped.get("path", ()):
        by_path[each.failure.cause.culprit].append(each)
    shared = [Mistake(f"path {path}", found, path) for path, found in by_path.items() if path and len(found) > 1]
    shared = [
        mistake for mistake in shared if mistake.ways and mistake.ways[0].sessions > max(1, mistake.sessions * 2 // 3)
    ]
    if paths := {mistake.path for mistake in shared}:
        grouped["path"] = [each for each in grouped["path"] if each.failure.cause.culprit not in paths]
    return shared


class Entries(NamedTuple):
    failed: PairEntry
    worked: PairEntry | None
    fix: Fix | None


def entries(browser: Browser, occurrences: Iterable[Occurrence]) -> list[Entries]:
    """Each failed pair, with the one that put it right. One that Hermes has since removed is passed over."""
    found, pairs = [], None
    for session, failure in occurrences:
        pairs, fix = (
            pairs if pairs is not None and pairs.session_id == session.id else browser.pairs(session.id),
            failure.fix,
        )
        if max(failure.position, fix.position if fix else 0) < len(pairs):
            found.append(Entries(pairs[failure.position], pairs[fix.position] if fix else None, fix))
    return found


def failed_entries(browser: Browser, occurrences: Iterable[Occurrence]) -> list[PairEntry]:
    return [each.failed for each in entries(browser, occurrences)]


def in_full(browser: Browser, occurrence: Occurrence) -> list[Pair]:
    """The failed pair, and after it the one that put it right, if any did."""
    wanted = [entry for each in entries(browser, [occurrence]) for entry in (each.failed, each.worked) if entry]
    loaded = list(browser.load(wanted))
    return loaded if len(loaded) == len(wanted) else []


def illustration(browser: Browser, mistake: Mistake) -> list[Pair]:
    return in_full(browser, mistake.ways[0].occurrence if mistake.ways else mistake.occurrences[0])
