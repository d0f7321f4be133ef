"""The panes of Templates: the list, the chosen template's examples, and the detail of either."""

from collections.abc import Iterable

from textual.widget import Widget

from warm_tui.core.errors import WarmError
from warm_tui.hermes.text import plural
from warm_tui.templates import collection
from warm_tui.templates.checks import Finding
from warm_tui.templates.collection import Listed
from warm_tui.templates.model import Template
from warm_tui.templates.rendering import tokens_of
from warm_tui.templates.store import Broken
from warm_tui.tui.keys.key import Key
from warm_tui.tui.main_screen import MainScreen
from warm_tui.tui.widgets.table import Table
from warm_tui.tui.widgets.text import TextView
from warm_tui.views import pairs as pair_view
from warm_tui.views import templates as view
from warm_tui.views.lines import BLANK, Line, plain

POLL_SECONDS = 1.0
_WHILE_REVIEWING = {"open": "Source", "delete": "Drop", "edit": "Intent"}


def name_of(item: Listed | Broken) -> str:
    return item.name if isinstance(item, Broken) else item.template.name


class TemplateListScreen(MainScreen):
    FILTER_HINT = "Words in the name, description, tags, status or category"

    def panes(self) -> Iterable[Widget]:
        self.rows: list[Listed | Broken] = []
        self._everything: list[Listed | Broken] = []
        self._findings: list[Finding] = []
        self._signature: object = None
        self._from_examples = False
        self.table, self.examples = (
            Table(view.COLUMNS, id="templates"),
            Table(view.EXAMPLE_COLUMNS, id="examples", header=False),
        )
        self.detail = TextView(id="detail", classes="pane")
        return self.table, self.detail, self.examples

    @property
    def focus_chain(self) -> list[Widget]:
        return [pane for pane in (self.table, self.examples, self.detail) if pane.display]

    def on_mount(self) -> None:
        self.set_interval(POLL_SECONDS, self._poll)

    def arrive(self) -> None:
        super().arrive()
        self.attempt(self.reload)

    def _poll(self) -> None:
        if self.is_active and collection.signature(self.workspace) != self._signature:
            self.attempt(self.reload)

    @property
    def item(self) -> Listed | Broken:
        if not self.rows:
            raise WarmError("There is no template here to act on.")
        return self.rows[self.table.cursor]

    @property
    def listed(self) -> Listed:
        if isinstance(self.item, Broken):
            raise WarmError(self.item.problem)
        return self.item

    @property
    def template(self) -> Template:
        return self.listed.template

    def reload(self, name: str = "") -> None:
        self.state.cursor_template = name or self.state.cursor_template
        self._signature = collection.signature(self.workspace)
        listed, broken = collection.listing(self.workspace)
        self._everything = [*sorted(listed, key=lambda item: not item.waiting), *broken]
        self.filter_changed()

    def filter_changed(self) -> None:
        words = self.filter.value.casefold().split()

        def about(item: Listed | Broken) -> str:
            if isinstance(item, Broken):
                return f"{item.name} broken"
            t = item.template
            return " ".join([t.name, t.description, *t.tags, t.status, t.category, t.task_type])

        self.rows = rows = [item for item in self._everything if all(word in about(item).casefold() for word in words)]
        cursor = next((i for i, item in enumerate(rows) if name_of(item) == self.state.cursor_template), None)
        nothing: list[Line] = [plain(f"No template matches. {self.key('app.back')} clears the filter.", "dim")]
        if not self._everything:
            ways = {
                "app.sessions": "choose a session, and pick its best calls",
                "build": "mine many sessions for a template",
                "import": "import a shared or an older template",
            }
            nothing = [
                BLANK,
                plain("No templates yet.", "strong"),
                BLANK,
                *([(f"{self.key(k)}  ", "accent"), (way, "")] for k, way in ways.items()),
            ]
        self.set_class(not self._everything, "-empty")
        self.table.fill(len(rows), lambda row: view.cells(rows[row]), cursor, nothing)
        self._show_template(self.examples.cursor)

    def on_table_moved(self, message: Table.Moved) -> None:
        if message.table is self.table:
            self._show_template(0)
        else:
            self._show_detail()

    def focus_changed(self) -> None:
        if self.focused in (self.table, self.examples):
            self._from_examples = self.focused is self.examples
            self._show_detail()

    @property
    def reviewing(self) -> bool:
        """Whether keys act on an example, as they do while the detail shows one."""
        return self.focused is self.examples or (self.focused is self.detail and self._from_examples)

    def label(self, key: Key) -> str:
        item = self.item if self.rows else None
        if not isinstance(item, Listed):
            return {"build": "Build", "import": "Import", "delete": "Delete" if item else ""}.get(key.action, "")
        if self.reviewing and key.action in _WHILE_REVIEWING:
            return _WHILE_REVIEWING[key.action]
        settled = item.template.status == "active" and not item.waiting
        hidden = {"approve": settled, "deny": not item.waiting, "archive": not settled}
        return "" if hidden.get(key.action) else super().label(key)

    def _show_template(self, example: int) -> None:
        item = self.item if self.rows else None
        waiting = sum(isinstance(each, Listed) and each.waiting for each in self._everything)
        query = f"  /{self.filter.value}" if self.filter.value else ""
        self.table.entitle(
            f"Templates{query}", f"{waiting} waiting for you" if waiting else plural(len(self.rows), "template")
        )
        self.state.cursor_template = name_of(item) if item else ""
        self._findings = collection.findings(self.workspace, item.template) if isinstance(item, Listed) else []
        held = item.template.examples if isinstance(item, Listed) else ()
        flags = {finding.example: "failed" if finding.serious else "unknown" for finding in reversed(self._findings)}
        self.examples.fill(
            len(held),
            lambda row: view.example_cells(row + 1, held[row], tokens_of(held[row]), flags.get(row + 1, "")),
            example,
        )
        self.examples.entitle("Examples", f"{self.key('open')} reviews them" if held else "")
        self._show_detail()
        self.draw_bars()

    def _show_detail(self) -> None:
        item = self.item if self.rows else None
        self.detail.entitle(name_of(item) if item else "Template")
        if not isinstance(item, Listed):
            self.detail.show(
                [plain(item.problem, "failed"), BLANK, plain("The file is left as it is.", "dim")] if item else []
            )
        elif self.reviewing and item.template.examples:
            number = self.examples.cursor + 1
            found, example = [f for f in self._findings if f.example == number], item.template.examples[number - 1]
            self.detail.entitle(f"{name_of(item)}: example {number} of {len(item.template.examples)}", example.source)
            self.detail.show([*([*view.findings(found), BLANK] if found else []), *pair_view.example(example)])
        else:
            choices = f"{self.key('approve')} approves, {self.key('deny')} denies" if item.waiting else ""
            self.detail.entitle(name_of(item), choices)
            self.detail.show(
                view.overview(item, self._findings, self.workspace.thresholds.seed_budget)
                + view.examples_in_full(item.template.examples)
            )
