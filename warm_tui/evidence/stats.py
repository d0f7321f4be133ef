"""The figures of the Stats screen and of `stats`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from itertools import islice

from warm_tui.core import problems
from warm_tui.core.errors import LedgerError, WarmError
from warm_tui.core.ledger import assignments
from warm_tui.core.ledger.assignments import HOLDOUT, WARM, Assignment
from warm_tui.evidence import after_holds, recent, reviewing
from warm_tui.evidence.after_holds import Week
from warm_tui.evidence.comparing import compare
from warm_tui.evidence.counting import Count, count
from warm_tui.evidence.lessons import LessonRecord, records
from warm_tui.evidence.measures import Comparison, Outcome, outcome_of
from warm_tui.evidence.recent import ProvisionRecord, SessionRecord
from warm_tui.evidence.replays.results import LessonReplay, results_in
from warm_tui.evidence.trials.records import Trial, read_trials
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import Session
from warm_tui.lessons import taught
from warm_tui.templates import collection
from warm_tui.warming import install, stops_off
from warm_tui.warming.stops_off import StopOff

DAYS = 30
# Sessions that were warmed by choice are set beside this many of the latest that were assigned nothing.
UNTOUCHED_SESSIONS = 1000


@dataclass(frozen=True)
class TemplateUse:
    provisions: int
    delivered: int
    held_out: int
    rejected: int
    harmful: bool


@dataclass(frozen=True)
class Stats:
    """`categories` and `task_types` count templates. `total_unmatched` counts sessions that auto had nothing for.

    `auto` is the setting, which sends nothing while there is a `plugin_problem`.
    """

    total_templates: int
    total_examples: int
    total_provisions: int
    total_delivered: int
    total_held_out: int
    total_rejected: int
    categories: dict[str, int]
    task_types: dict[str, int]
    recent_provisions: list[ProvisionRecord]
    provisions_by_template: dict[str, TemplateUse]
    provisions_by_category: dict[str, int]
    provisions_by_day: dict[str, int]
    auto: bool
    holdout: float
    comparisons: list[Comparison]
    trials: list[Trial]
    problems: list[str]
    lessons: list[LessonRecord] = field(default_factory=list)
    replays: list[LessonReplay] = field(default_factory=list)
    total_unmatched: int = 0
    recent_sessions: list[SessionRecord] = field(default_factory=list)
    plugin_problem: str = ""
    week: Week = field(default_factory=Week)
    stops_off: list[StopOff] = field(default_factory=list)


def _use(own: Sequence[Assignment], harmful: bool = False) -> TemplateUse:
    warm = [given for given in own if given.arm == WARM]
    delivered, rejected = sum(a.deliveries > 0 for a in warm), sum(a.rejections > 0 for a in warm)
    return TemplateUse(len(warm), delivered, sum(given.arm == HOLDOUT for given in own), rejected, harmful)


def _use_by_template(counted: Count, harmful: set[str]) -> dict[str, TemplateUse]:
    by_template = defaultdict(list)
    for given in counted.given:
        for part in counted.parts[given.id]:
            by_template[part.template].append(given)
    most_first = sorted(by_template, key=lambda name: -len(by_template[name]))
    return {name: _use(by_template[name], name in harmful) for name in most_first}


def _by_day(warm: Sequence[Assignment], now: float) -> dict[str, int]:
    days = [date.fromtimestamp(now) - timedelta(ago) for ago in reversed(range(DAYS))]
    since = datetime.combine(days[0], datetime.min.time()).timestamp()
    per_day = Counter(date.fromtimestamp(given.at) for given in warm if given.at >= since)
    return {day.isoformat(): per_day[day] for day in days}


def _untouched(counted: Count) -> Iterator[Outcome]:
    assigned = {given.session_id for given in counted.given if given.arm in (WARM, HOLDOUT)}
    others = (own for session_id, own in counted.begun.items() if session_id not in assigned)
    yield from map(outcome_of, islice(others, UNTOUCHED_SESSIONS))


def gather(browser: Browser, sessions: Sequence[Session], *, review: bool = False) -> Stats:
    """It changes nothing, unless it is a `review`. That takes its turn, and the whole history as it is now."""
    workspace = browser.workspace
    listed, in_force = collection.listing(workspace)[0], taught.every(workspace)
    with workspace.ledger(create=False) as ledger:
        counted = count(browser, ledger, sessions)
        lessons = records(ledger, in_force, counted)
        blamed = reviewing.blamed_seeds(ledger, counted, lessons)
        comparisons, shown_to_hurt = compare(counted.tallies, _untouched(counted), blamed)
        try:
            if review and reviewing.act(ledger, counted, lessons, shown_to_hurt):
                lessons = records(ledger, in_force, counted)
        except LedgerError as error:
            workspace.tell_once(str(error))
        mode, trials, replays = assignments.mode(ledger), read_trials(ledger), results_in(ledger)
        recent_sessions = recent.sessions(ledger, counted)
    harmful = {item.name for item in listed if item.harmful or (item.name, item.summary.entry.seed) in shown_to_hurt}
    warm, total = [given for given in counted.given if given.arm == WARM], _use(counted.given)
    off = {(each.template, each.id): each for each in stops_off.every(workspace)}
    lessons = [replace(each, off=off[at].why) if (at := (each.template, each.key)) in off else each for each in lessons]
    return Stats(
        total_templates=len(listed),
        total_examples=sum(item.summary.examples for item in listed),
        total_provisions=total.provisions,
        total_delivered=total.delivered,
        total_held_out=total.held_out,
        total_rejected=total.rejected,
        categories=dict(Counter(item.summary.entry.category for item in listed).most_common()),
        task_types=dict(Counter(item.summary.entry.task_type for item in listed).most_common()),
        recent_provisions=recent.provisions(counted),
        provisions_by_template=_use_by_template(counted, harmful),
        provisions_by_category=dict(Counter(given.category or "" for given in warm).most_common()),
        provisions_by_day=_by_day(warm, workspace.clock()),
        auto=mode.auto,
        holdout=mode.holdout,
        comparisons=comparisons,
        trials=trials,
        problems=[problem.reason for problem in problems.read(workspace.home)[:5]],
        lessons=lessons,
        replays=replays,
        total_unmatched=sum(each.via == "auto" and each.reason == assignments.NOTHING_FITS for each in counted.given),
        recent_sessions=recent_sessions,
        plugin_problem=install.why_not_loaded(workspace),
        week=after_holds.this_week(browser, in_force, sessions),
        stops_off=list(off.values()),
    )


def _history(browser: Browser) -> list[Session]:
    """One that cannot be read is done without, which matters only if the plugin has seen a session."""
    try:
        browser.refresh()
        return browser.sessions()
    except WarmError as error:
        with browser.workspace.ledger(create=False) as ledger:
            if assignments.any_session(ledger):
                browser.workspace.tell_once(f"New sessions are not counted. {error}")
        return []


def current(browser: Browser) -> Stats:
    """It is a review too, unless one is under way."""
    with reviewing.turn(browser.workspace.home) as mine:
        return gather(browser, _history(browser), review=mine)


def review_in_turn(browser: Browser) -> Stats | None:
    """For the plugin. None if a review that is yet to start will do the same."""
    with reviewing.turn(browser.workspace.home, wait=True) as mine:
        return gather(browser, _history(browser), review=True) if mine else None
