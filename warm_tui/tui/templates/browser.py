"""The widget that lists the templates, with the content and the detail of the one under the cursor."""

from textual.containers import Container
from textual.message import Message

from warm_tui.core.errors import WarmError
from warm_tui.templates import collection
from warm_tui.templates.collection import Listed, Opened
from warm_tui.templates.model import Example, Template
from warm_tui.templates.store import Broken
from warm_tui.tui.change_stack import Changes
from warm_tui.tui.host import Host
from warm_tui.tui.templates.contents import ContentTable
from warm_tui.tui.templates.template_list import TemplateTable
from warm_tui.tui.widgets.table import Table
from warm_tui.tui.widgets.text import TextView
from warm_tui.views import templates as view
from warm_tui.views.lines import BLANK, Line, plain


class TemplateBrowser(Container):
    class Changed(Message):
        """A cursor is on something else, so other keys may apply."""

    def __init__(self, host: Host, changes: Changes) -> None:
        self.table, self.contents = TemplateTable(), ContentTable(host, changes)
        self.detail = TextView(id="detail", classes="pane")
        super().__init__(self.table, self.detail, self.contents, id="browser")
        self._state, self._workspace, self._jobs, self._key = host.state, host.state.workspace, host.jobs, host.key
        self._signature: object = None
        self._query = ""
        self._from_contents = False

    def reload(self, if_changed: bool = False) -> None:
        known = self._signature if if_changed else None

        def read(_: object) -> tuple[object, list[Listed | Broken]] | None:
            if (signature := collection.signature(self._workspace)) == known:
                return None
            listed, broken = collection.listing(self._workspace)
            return signature, [*sorted(listed, key=lambda item: not item.waiting), *broken]

        def show(found: tuple[object, list[Listed | Broken]] | None) -> None:
            if found:
                self._signature, self.table.everything = found
                self.narrow(self._query)
                if if_changed:  # It may have been edited by hand, and Hermes reads only the ledger.
                    self._jobs.work("publish", lambda _: collection.publish(self._workspace), lambda _: None)

        self._jobs.work("list", read, show)

    def narrow(self, query: str) -> None:
        self._query = query
        nothing: list[Line] = [plain(f"No template matches. {self._key('app.back')} clears the filter.", "dim")]
        if not self.table.everything:
            ways = {
                "app.mistakes": "teach a lesson against a mistake that keeps coming back",
                "app.lessons": "write a rule of your own, or add a ready-made one",
                "app.sessions": "choose a session, and pick its best calls",
                "build": "mine many sessions for a template",
                "import": "import a shared or an older template",
            }
            nothing = [BLANK, plain("No templates yet.", "strong"), BLANK]
            nothing += ([(f"{self._key(action)}  ", "accent"), (way, "")] for action, way in ways.items())
        self.set_class(not self.table.everything, "-empty")
        self.table.show(query, self._state.wanted_template, nothing)
        self._state.wanted_template = ""
        self._open()

    def on_table_moved(self, message: Table.Moved) -> None:
        if message.table is self.table:
            self._open()
        else:
            self._show_detail()

    @property
    def reviewing(self) -> bool:
        """Whether keys act on one lesson or example, as they do while the detail shows one."""
        focused = self.screen.focused
        return focused is self.contents or (focused is self.detail and self._from_contents)

    def on_descendant_focus(self) -> None:
        if (focused := self.screen.focused) in (self.table, self.contents):
            self._from_contents = focused is self.contents
            self._entitle_contents()
            self._show_detail()

    def _open(self) -> None:
        item, was = self.table.row, self.contents.opened
        self.post_message(self.Changed())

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
            self._jobs.work(
                "open",
                lambda _: collection.open_listed(self._workspace, item),
                show,
                lambda error: show(None, str(error)),
            )
        else:
            self._jobs.cancel("open")
            show(None, item.problem if item else "")

    def _entitle_contents(self) -> None:
        hint = f"{self._key('app.back')} goes back" if self.reviewing else f"{self._key('open')} reviews them"
        self.contents.entitle(self.contents.heading, hint if self.contents.count else "")

    def _show_detail(self) -> None:
        self.post_message(self.Changed())
        if (opened := self.contents.opened) is None:
            return
        if self.reviewing and self.contents.count:
            self._jobs.cancel("detail")
            title, note, lines = self.contents.detail(opened)
            self.detail.entitle(title, note)
            self.detail.show(lines)
            return
        choices = f"{self._key('approve')} approves, {self._key('deny')} denies" if opened.listed.waiting else ""
        budget = self._workspace.thresholds.seed_budget
        self.detail.entitle(opened.listed.name, choices)
        self._jobs.work(
            "detail",
            lambda _: view.overview(opened, budget) + view.examples_in_full(opened.tidy),
            self.detail.show,
        )

    # What the keys act on

    async def item(self) -> Listed | Broken:
        await self._jobs.settled("list", "open")
        if (item := self.table.row) is None:
            raise WarmError("There is no template here to act on.")
        return item

    async def opened(self) -> Opened:
        item = await self.item()
        if self.contents.opened is None:
            raise WarmError(item.problem if isinstance(item, Broken) else f"{item.name} cannot be read.")
        return self.contents.opened

    async def template(self) -> Template:
        return (await self.opened()).template

    @property
    def example(self) -> Example | None:
        """The one that is being reviewed, if it is an example."""
        part = self.contents.part if self.reviewing and self.contents.count else None
        return part if isinstance(part, Example) else None
