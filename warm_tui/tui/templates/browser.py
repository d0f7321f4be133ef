"""What Templates shows, and what its cursors are on. The keys that change things are in screen.py."""

from collections.abc import Iterable

from textual.widget import Widget

from warm_tui.core.errors import WarmError
from warm_tui.templates import collection, sharing
from warm_tui.templates.collection import Listed, Opened
from warm_tui.templates.model import Example, Status, Template
from warm_tui.templates.store import Broken
from warm_tui.tui.keys.key import Key
from warm_tui.tui.main_screen import MainScreen
from warm_tui.tui.templates.template_list import ContentTable, TemplateTable
from warm_tui.tui.widgets.table import Table
from warm_tui.tui.widgets.text import TextView
from warm_tui.views import templates as view
from warm_tui.views.lines import BLANK, Line, plain

POLL_SECONDS = 1.0
_ON_AN_EXAMPLE = {"open": "Source", "delete": "Drop", "edit": "Intent", "run": ""}
_ON_A_LESSON = {
    "open": "Source",
    "delete": "Drop",
    "run": "Replay",
    "trim": "",
    "later": "",
    "earlier": "",
    "editor": "",
}


class TemplateBrowser(MainScreen):
    SECTION = "templates"
    FILTER_HINT = "Words in the name, description, tags, status, scope or category"

    def panes(self) -> Iterable[Widget]:
        self.table, self.contents = TemplateTable(), ContentTable()
        self.detail = TextView(id="detail", classes="pane")
        self._signature: object = None
        self._from_contents = False
        return self.table, self.detail, self.contents

    @property
    def focus_chain(self) -> list[Widget]:
        return [pane for pane in (self.table, self.contents, self.detail) if pane.display]

    def on_mount(self) -> None:
        self.set_interval(POLL_SECONDS, self._poll)

    def _poll(self) -> None:
        if self.is_active and not self.busy:
            self.reload(if_changed=True)

    def arrive(self) -> None:
        super().arrive()
        self.reload()

    # What is shown

    def reload(self, if_changed: bool = False) -> None:
        known = self._signature if if_changed else None

        def read(_: object) -> tuple[object, list[Listed | Broken]] | None:
            if (signature := collection.signature(self.workspace)) == known:
                return None
            listed, broken = collection.listing(self.workspace)
            return signature, [*sorted(listed, key=lambda item: not item.waiting), *broken]

        def show(found: tuple[object, list[Listed | Broken]] | None) -> None:
            if found:
                self._signature, self.table.everything = found
                self.filter_changed()
                if if_changed:  # It may have been edited by hand, and Hermes reads only the ledger.
                    self.work("publish", lambda _: collection.publish(self.workspace), lambda _: None)

        self.work("list", read, show)

    def filter_changed(self) -> None:
        nothing: list[Line] = [plain(f"No template matches. {self.key('app.back')} clears the filter.", "dim")]
        if not self.table.everything:
            ways = {
                "app.mistakes": "teach a lesson against a mistake that keeps coming back",
                "app.sessions": "choose a session, and pick its best calls",
                "build": "mine many sessions for a template",
                "import": "import a shared or an older template",
            }
            nothing = [BLANK, plain("No templates yet.", "strong"), BLANK]
            nothing += ([(f"{self.key(action)}  ", "accent"), (way, "")] for action, way in ways.items())
        self.set_class(not self.table.everything, "-empty")
        self.table.show(self.filter.value, self.state.cursor_template, nothing)
        self._open()

    def on_table_moved(self, message: Table.Moved) -> None:
        if message.table is self.table:
            self._open()
        else:
            self._show_detail()

    def focus_changed(self) -> None:
        if self.focused in (self.table, self.contents):
            self._from_contents = self.focused is self.contents
            self._entitle_contents()
            self._show_detail()

    def _open(self) -> None:
        item, was = self.table.item, self.contents.opened
        self.state.cursor_template = item.name if item else ""
        self.draw_bars()

        def show(opened: Opened | None, problem: str = "") -> None:
            same = opened and was and opened.listed.name == was.listed.name
            self.contents.show(opened, self.contents.cursor if same else 0)
            self._entitle_contents()
            if opened is None:
                self.detail.entitle(item.name if item else "Template")
                self.detail.show(
                    [plain(problem, "failed"), BLANK, plain("The file is left as it is.", "dim")] if problem else []
                )
            elif opened != was:
                self._show_detail()

        if isinstance(item, Listed):
            self.work(
                "open",
                lambda _: collection.open_listed(self.workspace, item),
                show,
                lambda error: show(None, str(error)),
            )
        else:
            self.cancel("open")
            show(None, item.problem if item else "")

    def _entitle_contents(self) -> None:
        hint = f"{self.key('app.back')} goes back" if self.reviewing else f"{self.key('open')} reviews them"
        self.contents.entitle(self.contents.heading, hint if self.contents.count else "")

    @property
    def reviewing(self) -> bool:
        """Whether keys act on one lesson or example, as they do while the detail shows one."""
        return self.focused is self.contents or (self.focused is self.detail and self._from_contents)

    def _show_detail(self) -> None:
        self.draw_bars()
        if (opened := self.contents.opened) is None:
            return
        if self.reviewing and self.contents.count:
            self.cancel("detail")
            title, note, lines = self.contents.detail(opened)
            self.detail.entitle(title, note)
            self.detail.show(lines)
            return
        choices = f"{self.key('approve')} approves, {self.key('deny')} denies" if opened.listed.waiting else ""
        budget = self.workspace.thresholds.seed_budget
        self.detail.entitle(opened.listed.name, choices)
        self.work(
            "detail",
            lambda _: view.overview(opened, budget) + view.examples_in_full(opened.tidy),
            self.detail.show,
        )

    def label(self, key: Key) -> str:
        if not isinstance(item := self.table.item, Listed):
            return {"build": "Build", "import": "Import", "delete": "Delete" if item else ""}.get(key.action, "")
        renamed = _ON_AN_EXAMPLE if self.contents.example_number > 0 else _ON_A_LESSON
        if self.reviewing and key.action in renamed:
            return renamed[key.action]
        settled = item.summary.status is Status.ACTIVE and not item.waiting
        hidden = {"approve": settled, "deny": not item.waiting, "archive": not settled}
        return "" if hidden.get(key.action) else super().label(key)

    # What the keys act on

    async def _item(self) -> Listed | Broken:
        await self.settled("list", "open")
        if (item := self.table.item) is None:
            raise WarmError("There is no template here to act on.")
        if item.name != self.state.cursor_template:  # The cursor has only just moved.
            self._open()
            await self.settled("open")
        return item

    async def _opened(self) -> Opened:
        item = await self._item()
        if self.contents.opened is None:
            raise WarmError(item.problem if isinstance(item, Broken) else f"{item.name} cannot be read.")
        return self.contents.opened

    async def _template(self) -> Template:
        return (await self._opened()).template

    async def _example(self) -> tuple[Template, Example, int]:
        """With its place among the template's examples."""
        template = await self._template()
        if not self.reviewing or not isinstance(example := self.contents.part, Example):
            raise WarmError(f"That acts on one example. {self.key('open')} steps through them.")
        return template, example, self.contents.example_number - 1

    def copied(self) -> str:
        return sharing.export(self.workspace, self.table.item.name, "chat") if self.table.item else super().copied()
