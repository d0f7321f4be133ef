"""The dialogs of Curate. What they change is done in a worker, and `then` follows it."""

from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.curating import picking, traits
from warm_tui.curating.tray import Picks
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import PairEntry
from warm_tui.history.verdicts.outcome import Verdict
from warm_tui.templates import collection
from warm_tui.templates.model import Template
from warm_tui.tui.dialogs.base import Then
from warm_tui.tui.dialogs.choice import Choice
from warm_tui.tui.dialogs.form import Form, Text
from warm_tui.views import templates as view
from warm_tui.views.lines import Line, mark, plain
from warm_tui.workspace import Workspace


def overrule_choice(browser: Browser, entry: PairEntry, then: Then) -> Choice:
    verdicts = [*Verdict, None]
    options = [[mark(v), (f" {v}", "")] if v else plain("  Its own verdict again") for v in verdicts]
    current = int(entry.verdict is Verdict.OK)
    return Choice("Overrule the verdict", options, lambda at: browser.overrule(entry, verdicts[at]), current, then=then)


def notes_on(workspace: Workspace, picks: Picks) -> list[Line]:
    cost = view.cost(picks, picking.tokens(picks), workspace.thresholds.seed_budget)
    return [cost, *view.findings(collection.findings(workspace, Template("tray", picks))), *view.replacements(picks)]


def save_form(browser: Browser, picks: Picks, notes: list[Line], then: Then) -> Form:
    fields = {
        "Name": Text(collection.store(browser.workspace).free_name(traits.name_for(picks))),
        "Description": Text("", "What it is for; auto matches tasks against this"),
        "Tags": Text("", "a, b"),
    }
    title = f"Save {plural(len(picks), 'example')} as a template"
    return Form(title, fields, lambda *values: picking.save_as(browser, picks, *values), notes, then=then)


def add_choice(browser: Browser, picks: Picks, save_key: str, then: Then) -> Choice:
    if not (names := list(collection.store(browser.workspace).files())):
        raise WarmError(f"There is no template to add to yet. {save_key} saves a new one.")
    title, options = f"Add {plural(len(picks), 'pick')} to", [plain(name) for name in names]
    return Choice(title, options, lambda at: picking.add_to(browser, picks, names[at]), then=then)
