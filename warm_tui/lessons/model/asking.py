"""Put the requests to the model, and keep the drafts of each answer as it comes."""

from dataclasses import dataclass, field
from functools import partial

from msgspec.structs import replace

from warm_tui.core.display import plural
from warm_tui.core.ledger import dismissals, drafts
from warm_tui.hermes import model as models
from warm_tui.history import search
from warm_tui.history.browser import Browser
from warm_tui.lessons import stored, taught
from warm_tui.lessons.comparing import repeats
from warm_tui.lessons.draft import Draft
from warm_tui.lessons.model import answers, arrays, planning
from warm_tui.lessons.model.answers import Dropped
from warm_tui.lessons.model.planning import Request
from warm_tui.lessons.model.sending import Choices, Plan, Planner, Watcher, sendable
from warm_tui.lessons.stored import Evidence, StoredDraft
from warm_tui.workspace import Workspace

_ABOUT = "They hold cleaned extracts of past sessions. Nothing is taught until you say so."


@dataclass
class Drafted:
    """`requests` were answered, and `kept` drafts are new."""

    requests: int = 0
    kept: int = 0
    dropped: list[Dropped] = field(default_factory=list)

    def __str__(self) -> str:
        if not self.requests:
            return "There is nothing new to ask about."
        dropped = f", and dropped {len(self.dropped):,}" if self.dropped else ""
        return f"Kept {plural(self.kept, 'draft')} from {plural(self.requests, 'request')}{dropped}."


def planner(browser: Browser, query: str = "") -> Planner[Drafted]:
    """Return what plans the drafting of lessons from the sessions that match a query."""

    def plan(route: models.Route, choices: Choices, watcher: Watcher) -> Plan[Drafted]:
        watcher.report(planning.GATHERING)
        sessions = browser.without_trials(browser.sessions())
        if query.strip():
            sessions = [session for session, _ in search.matches(browser, query, sessions, watcher.cancelled)]
        shared, left_out = sendable(browser, sessions, route, choices)
        requests = planning.requests_for(browser, shared, choices.again, watcher)
        return Plan(route, requests, _ABOUT, left_out, partial(_send, browser, requests))

    return plan


def _send(browser: Browser, requests: list[Request], model: models.Model, watcher: Watcher) -> Drafted:
    """Whatever ends it, the next run asks only what got no answer."""
    done = Drafted()

    def keep(request: Request, items: arrays.Items) -> None:
        examined = [answers.examine(browser, item, request) for item in items[: answers.MOST_RULES]]
        done.dropped += [each for each in examined if isinstance(each, Dropped)]
        passed = [each for each in examined if not isinstance(each, Dropped)]
        _keep(browser.workspace, passed, request, model.route.model, done)

    done.requests = arrays.ask_each(browser.workspace, model, requests, "rule", keep, watcher, in_part=True)
    return done


def _keep(
    workspace: Workspace, passed: list[tuple[Draft, Evidence]], request: Request, model: str, done: Drafted
) -> None:
    # A lesson for another project does nothing for these sessions.
    folders = {session.info.cwd for each in request.extracts.values() for session in each.extract.sessions}
    lessons = [
        each.lesson for each in taught.every(workspace) if not each.folders or any(map(each.applies_in, folders))
    ]
    with workspace.ledger() as ledger, ledger.transaction():
        dismissed = [Draft(each.rule) for each in dismissals.every(ledger)]
        for draft, evidence in passed:
            if any(repeats(draft, each) for each in lessons):
                done.dropped.append(Dropped(draft.rule, "is already taught"))
            elif any(repeats(draft, each) for each in dismissed):
                done.dropped.append(Dropped(draft.rule, "was dismissed"))
            elif twin := next((each for each in stored.every(ledger) if repeats(draft, each.draft)), None):
                stored.keep(ledger, replace(twin, evidence=twin.evidence | evidence))
                done.dropped.append(Dropped(draft.rule, "repeats another draft, which now has its evidence"))
            else:
                stored.keep(ledger, StoredDraft(draft, evidence, model))
                done.kept += 1
        drafts.mark_asked(ledger, (written.extract.key for written in request.extracts.values()))
