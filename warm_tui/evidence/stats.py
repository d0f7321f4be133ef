"""The figures of the Stats screen and of `stats`."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from warm_tui.core import assignments, catalog, problems, withdrawals
from warm_tui.core.assignments import HOLDOUT, WARM, Assignment
from warm_tui.core.errors import LedgerError, WarmError
from warm_tui.evidence.cases import cases_of, conversations
from warm_tui.evidence.comparing import compare
from warm_tui.evidence.lessons import LessonRecord, records
from warm_tui.evidence.measures import HURTS, Comparison, outcome_of
from warm_tui.evidence.replays.results import LessonReplay, results_in
from warm_tui.evidence.trials.records import Trial, read_trials
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import Session
from warm_tui.templates import collection
from warm_tui.templates.model import Status

RECENT = 100
DAYS = 30


@dataclass(frozen=True)
class ProvisionRecord:
    """`delivered` means that the plugin saw a provider answer a request that held the seed."""

    at: float
    template: str
    revision: int | None
    via: str
    hint: str
    reason: str
    session_id: str | None
    delivered: bool
    delivery: str
    form: str
    left_out: list[str]
    rejections: int


@dataclass(frozen=True)
class TemplateUse:
    provisions: int
    delivered: int
    held_out: int
    rejected: int
    harmful: bool


@dataclass(frozen=True)
class Stats:
    """`categories` and `task_types` count templates. `total_unmatched` counts sessions that auto had nothing for."""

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

    def of_lesson(self, key: str) -> tuple[LessonRecord | None, LessonReplay | None]:
        return next((r for r in self.lessons if r.key == key), None), next(
            (r for r in self.replays if r.key == key), None
        )


def _delivery(given: Assignment) -> str:
    if given.fallback:
        return f"went cold: {given.fallback}"
    if given.deliveries:
        notes = ["as text"] if given.form == "text" else []
        notes += [f"{len(given.left_out.splitlines())} left out"] if given.left_out else []
        return ", ".join(["delivered", *notes])
    if given.session_id is None:
        return "waiting for its session" if given.ticket else "handed out; delivery unseen"
    return f"not delivered: {given.last_error}" if given.last_error else "assigned; not yet delivered"


def _record(a: Assignment) -> ProvisionRecord:
    sent = (a.deliveries > 0, _delivery(a), a.form, a.left_out.splitlines(), a.rejections)
    return ProvisionRecord(a.at, a.template or "", a.revision, a.via, a.hint, a.reason, a.session_id, *sent)


def _use(own: Sequence[Assignment], harmful: bool = False) -> TemplateUse:
    warm = [given for given in own if given.arm == WARM]
    delivered, rejected = sum(a.deliveries > 0 for a in warm), sum(a.rejections > 0 for a in warm)
    return TemplateUse(len(warm), delivered, sum(given.arm == HOLDOUT for given in own), rejected, harmful)


def gather(browser: Browser, sessions: Sequence[Session]) -> Stats:
    """Also takes out of auto the lessons and the templates that are shown to hurt."""
    workspace, sessions = browser.workspace, browser.without_trials(sessions)
    listed = collection.listing(workspace)[0]
    taught = [
        (item.name, each) for item in listed if item.summary.status is Status.ACTIVE for each in item.summary.lessons
    ]
    with workspace.ledger(create=False) as ledger:
        given, mode, trials = assignments.every(ledger), assignments.mode(ledger), read_trials(ledger)
        begun, parts = conversations(sessions), assignments.parts_by_assignment(ledger)
        cases = cases_of(given, begun, workspace.clock())
        assigned = {case.assignment.session_id for case in cases}
        untouched = [outcome_of(own) for session_id, own in begun.items() if session_id not in assigned]
        comparisons, shown_to_hurt = compare(cases, parts, untouched)
        lessons = records(browser, ledger, taught, given, cases, sessions)
        replays = results_in(ledger)
        try:
            catalog.flag_harmful(ledger, shown_to_hurt)
            for each in (each for each in lessons if each.conclusion == HURTS and not each.withdrawn):
                withdrawals.withdraw(ledger, each.key, each.template, each.rule)
        except LedgerError as error:
            workspace.tell(str(error))
        withdrawn = withdrawals.ids(ledger)
    harmful = {item.name for item in listed if item.harmful or (item.name, item.summary.entry.seed) in shown_to_hurt}
    warm = [assignment for assignment in given if assignment.arm == WARM]
    by_template = defaultdict(list)
    for assignment in given:
        for part in parts[assignment.id]:
            by_template[part.template].append(assignment)

    per_day = Counter(date.fromtimestamp(assignment.at) for assignment in warm)
    days = (date.fromtimestamp(workspace.clock()) - timedelta(ago) for ago in reversed(range(DAYS)))
    total = _use(given)
    return Stats(
        total_templates=len(listed),
        total_examples=sum(item.summary.examples for item in listed),
        total_provisions=total.provisions,
        total_delivered=total.delivered,
        total_held_out=total.held_out,
        total_rejected=total.rejected,
        categories=dict(Counter(item.summary.entry.category for item in listed).most_common()),
        task_types=dict(Counter(item.summary.entry.task_type for item in listed).most_common()),
        recent_provisions=[_record(assignment) for assignment in reversed(warm[-RECENT:])],
        provisions_by_template={
            name: _use(own, name in harmful)
            for name, own in sorted(by_template.items(), key=lambda both: -len(both[1]))
        },
        provisions_by_category=dict(Counter(assignment.category or "" for assignment in warm).most_common()),
        provisions_by_day={day.isoformat(): per_day[day] for day in days},
        auto=mode.auto,
        holdout=mode.holdout,
        comparisons=comparisons,
        trials=trials,
        problems=[problem.reason for problem in problems.read(workspace.home)[:5]],
        lessons=[replace(each, withdrawn=each.key in withdrawn) for each in lessons],
        replays=replays,
        total_unmatched=sum(each.via == "auto" and each.reason == assignments.NOTHING_FITS for each in given),
    )


def current(browser: Browser) -> Stats:
    """Reads the history only if there is a session to compare, and does without one that cannot be read."""
    workspace, sessions = browser.workspace, []
    with workspace.ledger(create=False) as ledger:
        any_to_compare = assignments.any_to_compare(ledger)
    try:
        if any_to_compare:
            browser.refresh()
            sessions = browser.sessions()
    except WarmError as error:
        workspace.tell(f"Warm and cold are not compared. {error}")
    return gather(browser, sessions)


def of_lessons(browser: Browser) -> dict[str, tuple[LessonRecord | None, LessonReplay | None]]:
    """Each lesson's live record and its replay, by its id. It changes nothing."""
    workspace = browser.workspace
    listed = collection.listing(workspace)[0]
    taught = [
        (item.name, each) for item in listed if item.summary.status is Status.ACTIVE for each in item.summary.lessons
    ]
    with workspace.ledger(create=False) as ledger:
        given, sessions = assignments.every(ledger), browser.sessions() if taught else []
        cases = cases_of(given, conversations(browser.without_trials(sessions)), workspace.clock())
        live = {each.key: each for each in records(browser, ledger, taught, given, cases, sessions)}
        replayed = {each.key: each for each in results_in(ledger)}
    return {key: (live.get(key), replayed.get(key)) for key in [*live, *replayed]}
