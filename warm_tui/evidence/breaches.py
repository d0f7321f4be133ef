"""How often each lesson is broken: before it was taught, since, and week by week. A held call counts as broken."""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from warm_tui.auditing import counting
from warm_tui.core.cancelling import IsCancelled, never
from warm_tui.core.errors import WarmError
from warm_tui.core.ledger import catalog, withdrawals
from warm_tui.core.ledger.assignments import COLD
from warm_tui.evidence import after_holds
from warm_tui.evidence.after_holds import Hold, Week
from warm_tui.hermes.tools import canonical
from warm_tui.history import signs
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import Session
from warm_tui.instructions import finding, sources
from warm_tui.lessons import remembered, taught, trying
from warm_tui.lessons.recurring import WEEK_SECONDS, WEEKS, last_activity
from warm_tui.lessons.taught import TaughtLesson
from warm_tui.lessons.trying import Tried

T = TypeVar("T")


@dataclass(frozen=True)
class Broken:
    """Of the `occasions` on which a lesson came up, `matches` broke it."""

    matches: int = 0
    occasions: int = 0


class Breaches(NamedTuple):
    """`weeks` has the oldest first. `this_week` counts the calls that broke it lately, and since it was taught.

    The sessions that were left `cold`, and so were not told, count in none of the others.
    """

    tried: Tried
    taught_at: float | None
    before: Broken
    since: Broken
    cold: Broken
    weeks: list[Broken]
    this_week: int
    holds: list[Hold]


class Counted(NamedTuple):
    """`lessons` has None for one with neither a check nor a sign."""

    lessons: list[Breaches | None]
    week: Week


def count(
    browser: Browser,
    lessons: Sequence[TaughtLesson],
    sessions: Sequence[Session],
    cancelled: IsCancelled = never,
    kept_as: str = "lessons",
) -> Counted:
    """`kept_as` names the set of sessions, by default the whole history, for which the results are remembered."""
    now, sessions = browser.workspace.clock(), browser.without_trials(sessions)
    with browser.workspace.ledger(create=False) as ledger:
        taught_at = catalog.first_taught(ledger)
    holds = after_holds.every(browser, lessons, sessions, cancelled=cancelled)
    placed = [each.lesson.placed(each.folders) for each in lessons]
    tried = trying.in_order(remembered.judge(browser, kept_as, placed, sessions, cancelled), sessions)
    tried = _as_audited(browser, lessons, tried, taught_at, cancelled)
    signed = [each for each in lessons if each.lesson.sign and not each.lesson.check]
    of_signs = iter(_try_signs(browser, signed, sessions, cancelled))
    cold = {session_id for session_id, arm in browser.arms().items() if arm == COLD}
    until, found = last_activity(sessions, now), list[Breaches | None]()
    for each, of_check in zip(lessons, tried, strict=True):
        lesson, own = each.lesson, [hold for hold in holds if hold.lesson == each.lesson.id]
        if lesson.check or lesson.sign:
            calls = of_check if lesson.check else next(of_signs)
            found.append(_in_time(calls, taught_at.get(lesson.id), own, () if lesson.pinned else cold, until, now))
        else:
            found.append(None)
    return Counted(found, after_holds.week(sessions, holds, now))


def broken_this_week(browser: Browser, sessions: Sequence[Session], cancelled: IsCancelled = never) -> int:
    """Return how many of the lessons that are sent were broken in the last seven days."""
    if not (lessons := taught.every(browser.workspace)):
        return 0
    with browser.workspace.ledger(create=False) as ledger:
        withdrawn = withdrawals.ids(ledger)
    start = browser.workspace.clock() - WEEK_SECONDS
    lately = [session for session in sessions if session.info.started_at >= start]
    counted = count(browser, [each for each in lessons if each.lesson.id not in withdrawn], lately, cancelled, "week")
    return sum(bool(each and each.this_week) for each in counted.lessons)


def _as_audited(
    browser: Browser,
    lessons: Sequence[TaughtLesson],
    tried: list[Tried],
    taught_at: Mapping[str, float],
    cancelled: IsCancelled,
) -> list[Tried]:
    """Before an instruction was enforced, only the sessions that were told it could break it."""
    enforcing = {at: own.instruction for at, each in enumerate(lessons) if (own := each.lesson.written_in)}
    try:
        found = finding.every(sources.gather(browser, cancelled)) if enforcing else {}
    except WarmError:  # The list of instructions tells of the fault.
        return tried
    return [
        counting.once_told(browser, own, told.readers, taught_at.get(lessons[at].lesson.id))
        if (told := found.get(enforcing.get(at, "")))
        else own
        for at, own in enumerate(tried)
    ]


def _try_signs(
    browser: Browser, lessons: Sequence[TaughtLesson], sessions: Sequence[Session], cancelled: IsCancelled
) -> list[Tried]:
    """Every call to a sign's tool is an occasion, and one that fails with the sign breaks the lesson."""
    if not lessons:
        return []
    failed = signs.failures_with(browser, (each.lesson.sign for each in lessons), sessions, cancelled)
    places = {each.folders for each in lessons}
    inside = {folders: {session.id for session in trying.in_folders(sessions, folders)} for folders in places}
    tried, tools = [Tried() for _ in lessons], [canonical(each.lesson.sign.tool) for each in lessons]
    for session, pairs in browser.scan(sessions, cancelled):
        calls_to = {tool: [at for at, name in enumerate(pairs.tools) if name == tool] for tool in set(tools)}
        for lesson, tool, own in zip(lessons, tools, tried, strict=True):
            if session.id in inside[lesson.folders]:
                kept = calls_to[tool]
                if broken := failed[lesson.lesson.sign].get(session.id):
                    own.calls.append((session, broken))
                    kept = [at for at in kept if at not in broken]
                own.kept += [(session, kept)] if kept else []
    return tried


def _in_time(
    tried: Tried, taught_at: float | None, holds: list[Hold], cold: Container[str], until: float, now: float
) -> Breaches:
    """A call is dated by its session's start. In a session that was open then, "since" starts at the first hold."""
    first_held: dict[str, int] = {}
    for hold in holds:
        if hold.position is not None:
            first_held[hold.session_id] = min(hold.position, first_held.get(hold.session_id, hold.position))

    def periods(session: Session, positions: Sequence[int]) -> list[tuple[str, int]]:
        name = "cold" if session.id in cold else "since"
        if taught_at is None or session.info.started_at < taught_at:
            name = "before"
        later = sum(at >= first_held[session.id] for at in positions) if session.id in first_held else 0
        return [(name, len(positions) - later), ("since", later)] if later else [(name, len(positions))]

    by_period, by_week = Counter[tuple[str, bool]](), Counter[tuple[int, bool]]()
    lately = 0
    for is_broken, calls in ((True, tried.calls), (False, tried.kept)):
        for session, positions in calls:
            started = session.info.started_at
            for name, times in periods(session, positions):
                by_period[name, is_broken] += times
                by_week[max(0, int((until - started) // WEEK_SECONDS)), is_broken] += times * (name != "cold")
                lately += times * (is_broken and name == "since" and started >= now - WEEK_SECONDS)

    def total(counts: Counter[tuple[T, bool]], key: T) -> Broken:
        return Broken(counts[key, True], counts[key, True] + counts[key, False])

    return Breaches(
        tried,
        taught_at,
        before=total(by_period, "before"),
        since=total(by_period, "since"),
        cold=total(by_period, "cold"),
        weeks=[total(by_week, week) for week in reversed(range(WEEKS))],
        this_week=max(lately, sum(hold.at >= now - WEEK_SECONDS for hold in holds)),
        holds=holds,
    )
