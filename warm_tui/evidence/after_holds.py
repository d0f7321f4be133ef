"""What the agent did after each hold and stop, and the week's count of them. These are counts, and no claim."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from warm_tui.core.cancelling import IsCancelled, never
from warm_tui.core.checks.check import Check, Kind
from warm_tui.core.ledger import interventions
from warm_tui.core.ledger.interventions import HeldInSession
from warm_tui.core.sessions.holds import REASONS
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import Place, Session
from warm_tui.lessons import trying
from warm_tui.lessons.recurring import WEEK_SECONDS
from warm_tui.lessons.taught import TaughtLesson


class Next(StrEnum):
    """It is `unseen` if the history lacks the held call, as when a script made it or Hermes has pruned it."""

    RIGHT_WAY = "right_way"
    AGAIN = "again"
    NOTHING = "nothing"
    UNSEEN = "unseen"


class Hold(NamedTuple):
    """One hold or stop. `position` is that of its call, and `next_position` that of the call that decided `next`."""

    lesson: str
    session_id: str
    at: float
    is_stop: bool
    next: Next = Next.UNSEEN
    position: int | None = None
    next_position: int | None = None


@dataclass(frozen=True)
class AfterHolds:
    """How many holds and stops were followed by each `Next`."""

    right_way: int = 0
    again: int = 0
    nothing: int = 0
    unseen: int = 0

    @classmethod
    def of(cls, holds: Iterable[Hold]) -> "AfterHolds":
        return cls(**Counter(each.next.value for each in holds))


@dataclass(frozen=True)
class Week:
    """The last seven days. A call that two lessons held counts once."""

    sessions: int = 0
    held: int = 0
    stopped: int = 0
    after: AfterHolds = AfterHolds()


def every(
    browser: Browser,
    lessons: Sequence[TaughtLesson],
    sessions: Sequence[Session],
    since: float = 0,
    cancelled: IsCancelled = never,
) -> list[Hold]:
    """Return the holds that the ledger has from that time on, newest first."""
    with browser.workspace.ledger(create=False) as ledger:
        recorded = [each for each in interventions.holds_by_session(ledger) if each.at >= since]
    session_ids, lesson_ids = {each.session_id for each in recorded}, {each.lesson for each in recorded}
    holding = {each.lesson.id: each.lesson.placed(each.folders) for each in lessons if each.lesson.id in lesson_ids}
    own = [session for session in sessions if session.id in session_ids]
    places = {session.id: pairs.places for session, pairs in browser.scan(own, cancelled)}
    # By lesson and session: whether each call that the check applies to broke it
    judged: dict[tuple[str, str], dict[int, bool]] = {}
    tried = trying.try_checks(browser, list(holding.values()), own, cancelled)
    for lesson, found in zip(holding, tried, strict=True):
        for broken, calls in ((True, found.calls), (False, found.kept)):
            for session, positions in calls:
                judged.setdefault((lesson, session.id), {}).update(dict.fromkeys(positions, broken))
    holds: list[Hold] = []
    for row in recorded:
        kinds = [False] * row.held + [True] * row.stopped
        calls_judged = dict(sorted(judged.get((row.lesson, row.session_id), {}).items()))
        seen = []
        if calls_judged and (check := holding[row.lesson].check).before_finishing:
            seen = _sent_back(row, calls_judged)
        elif calls_judged:
            seen = list(_refused(row, check, calls_judged, places.get(row.session_id, ())))
        holds += seen[: len(kinds)]
        holds += [Hold(row.lesson, row.session_id, row.at, is_stop) for is_stop in kinds[len(seen) :]]
    return holds


def _refused(row: HeldInSession, check: Check, judged: dict[int, bool], places: Sequence[Place]) -> Iterator[Hold]:
    """Yield each refused call with what followed it before the user next spoke."""
    judged = {at: broken for at, broken in judged.items() if at < len(places)}
    for at in (at for at, broken in judged.items() if broken and places[at].reason in REASONS.values()):
        # A call of the same answer was made before the model had read the rule.
        later = [
            other
            for other in judged
            if other > at
            and places[other].turn == places[at].turn
            and places[other].message_id != places[at].message_id
        ]
        if check.kind is Kind.ORDER:  # A step falls due again and again, so only the next try tells.
            later = later[:1]
        elif check.editing and not check.adding:  # To look at such a file is not yet to do the work.
            later = [other for other in later if judged[other]]
        deciding = next((other for other in later if judged[other]), next(iter(later), None))
        outcome = Next.NOTHING if deciding is None else Next.AGAIN if judged[deciding] else Next.RIGHT_WAY
        is_stop = places[at].reason == REASONS["stopped"]
        yield Hold(row.lesson, row.session_id, row.at, is_stop, outcome, at, deciding)


def _sent_back(row: HeldInSession, judged: dict[int, bool]) -> list[Hold]:
    """The history does not show which end of a turn was held, so those that still broke the check count first."""
    ends = sorted(judged, key=lambda at: not judged[at])
    return [
        Hold(row.lesson, row.session_id, row.at, bool(row.stopped), Next.NOTHING if judged[at] else Next.RIGHT_WAY, at)
        for at in ends
    ]


def week(sessions: Sequence[Session], holds: Iterable[Hold], now: float) -> Week:
    start = now - WEEK_SECONDS
    calls: dict[object, Hold] = {}
    # Of two lessons that held one call, the one with the worse outcome speaks for it.
    order = (Next.UNSEEN, Next.NOTHING, Next.RIGHT_WAY, Next.AGAIN)
    for number, hold in enumerate(sorted(holds, key=lambda each: order.index(each.next))):
        if hold.at >= start:
            calls[number if hold.position is None else (hold.session_id, hold.position)] = hold
    stopped = sum(each.is_stop for each in calls.values())
    begun = sum(session.info.started_at >= start for session in sessions)
    return Week(begun, len(calls) - stopped, stopped, AfterHolds.of(calls.values()))


def this_week(browser: Browser, lessons: Sequence[TaughtLesson], sessions: Sequence[Session]) -> Week:
    now, sessions = browser.workspace.clock(), browser.without_trials(sessions)
    return week(sessions, every(browser, lessons, sessions, now - WEEK_SECONDS), now)
