"""The figures of the Stats screen and of `stats`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from warm_tui.core import assignments, catalog, problems
from warm_tui.core.assignments import HOLDOUT, WARM, Assignment
from warm_tui.core.errors import LedgerError, WarmError
from warm_tui.evidence.comparing import compare
from warm_tui.evidence.measures import Comparison
from warm_tui.evidence.trials.records import Trial, read_trials
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import Session
from warm_tui.templates import collection
from warm_tui.workspace import Workspace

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
    """`categories` and `task_types` count templates."""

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


def gather(workspace: Workspace, sessions: Sequence[Session]) -> Stats:
    """Also flags the templates that a random comparison shows to hurt."""
    listed = collection.listing(workspace)[0]
    with workspace.ledger(create=False) as ledger:
        given, mode, trials = assignments.every(ledger), assignments.mode(ledger), read_trials(ledger)
        comparisons, shown_to_hurt = compare(given, sessions)
        try:
            catalog.flag_harmful(ledger, shown_to_hurt)
        except LedgerError as error:
            workspace.tell(str(error))
    harmful = {i.template.name for i in listed if i.harmful or (i.template.name, i.seed.digest) in shown_to_hurt}
    warm = [assignment for assignment in given if assignment.arm == WARM]
    names = [name for name, _ in Counter(a.template for a in given if a.template).most_common()]
    per_day = Counter(date.fromtimestamp(assignment.at) for assignment in warm)
    days = (date.fromtimestamp(workspace.clock()) - timedelta(ago) for ago in reversed(range(DAYS)))
    total = _use(given)
    return Stats(
        total_templates=len(listed),
        total_examples=sum(len(item.template.examples) for item in listed),
        total_provisions=total.provisions,
        total_delivered=total.delivered,
        total_held_out=total.held_out,
        total_rejected=total.rejected,
        categories=dict(Counter(str(item.template.category) for item in listed).most_common()),
        task_types=dict(Counter(str(item.template.task_type) for item in listed).most_common()),
        recent_provisions=[_record(assignment) for assignment in reversed(warm[-RECENT:])],
        provisions_by_template={
            name: _use([a for a in given if a.template == name], name in harmful) for name in names
        },
        provisions_by_category=dict(Counter(assignment.category or "" for assignment in warm).most_common()),
        provisions_by_day={day.isoformat(): per_day[day] for day in days},
        auto=mode.auto,
        holdout=mode.holdout,
        comparisons=comparisons,
        trials=trials,
        problems=[problem.reason for problem in problems.read(workspace.home)[:5]],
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
    return gather(workspace, sessions)
