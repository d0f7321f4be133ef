"""The dialogs of Curate. What they change is done in a worker, and `then` follows it."""

from textual.widgets import Select

from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.curating import picking, traits
from warm_tui.curating.tray import Picks
from warm_tui.history import overruling
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import PairEntry
from warm_tui.history.verdicts.outcome import Verdict
from warm_tui.templates import collection
from warm_tui.templates.model import Scope, Template
from warm_tui.tui.dialogs.base import Then
from warm_tui.tui.dialogs.choice import Choice
from warm_tui.tui.dialogs.form import Form, OneOf, Text
from warm_tui.tui.lessons import where
from warm_tui.views import folders as folder_view
from warm_tui.views import templates as view
from warm_tui.views.lines import Line, mark, plain
from warm_tui.workspace import Workspace


def overrule_choice(browser: Browser, entry: PairEntry, then: Then) -> Choice:
    verdicts = [*Verdict, None]
    options = [[mark(v), (f" {v}", "")] if v else plain("  Its own verdict again") for v in verdicts]
    current = int(entry.verdict is Verdict.OK)
    return Choice(
        "Overrule the verdict",
        options,
        lambda at: overruling.overrule(browser, entry, verdicts[at]),
        current,
        then=then,
    )


def notes_on(workspace: Workspace, picks: Picks) -> list[Line]:
    cost = view.cost(picks, picking.tokens(picks), workspace.thresholds.seed_budget)
    return [cost, *view.findings(collection.findings(workspace, Template("tray", picks))), *view.replacements(picks)]


class SaveForm(Form):
    """It proposes the picks' own folders, since what was picked in a project is mostly of use there."""

    def __init__(self, browser: Browser, picks: Picks, notes: list[Line], then: Then) -> None:
        def save(name: str, description: str, tags: str, scope: str, folders: str) -> Template:
            named = where.as_edited(folders, own)
            if named and scope != Scope.FOLDERS and named != list(own):
                raise WarmError("Folders go with the scope folders. Choose that, or leave them out.")
            return picking.save_as(browser, picks, name, description, tags, Scope(scope), named)

        own = picking.folders_of(browser, picks)
        fields: dict[str, Text | OneOf] = {
            "Name": Text(collection.store(browser.workspace).free_name(traits.name_for_picks(picks))),
            "Description": Text("", "What it is for"),
            "Tags": Text("", "a, b"),
            "Scope": OneOf(Scope.FOLDERS if own else Scope.FIT, list(Scope)),
            "Folders": Text(folder_view.listed(own), where.SCOPE_HINT),
        }
        self._notes = notes
        examples = plural(sum(not pick.follows for pick in picks), "example")
        super().__init__(f"Save {examples} as a template", fields, save, notes, then=then)
        self.HINTS = (("enter", "Save", "submit"), *self.HINTS[1:])
        self.add_class("-dense")

    def on_select_changed(self, message: Select.Changed) -> None:
        if self.notes:
            self.notes.show([plain(f"Under auto, it goes to {view.GOES_TO[Scope(str(message.value))]}."), *self._notes])


def add_choice(browser: Browser, picks: Picks, save_key: str, then: Then) -> Choice:
    if not (names := list(collection.store(browser.workspace).files())):
        raise WarmError(f"There is no template to add to yet. {save_key} saves a new one.")
    title, options = f"Add {plural(len(picks), 'pick')} to", [plain(name) for name in names]
    return Choice(title, options, lambda at: picking.add_to(browser, picks, names[at]), then=then)
