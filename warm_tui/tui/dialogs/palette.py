"""The command palette: every action of a screen, found by typing."""

from collections.abc import Callable, Iterable

from textual.binding import Binding
from textual.widget import Widget

from warm_tui.core.errors import WarmError
from warm_tui.tui.dialogs.base import Dialog
from warm_tui.tui.keys import KEYS, Keymap
from warm_tui.tui.widgets.field import Field
from warm_tui.tui.widgets.table import Table
from warm_tui.views.lines import plain
from warm_tui.views.tables import Column


class Palette(Dialog):
    """`run` takes the name of the chosen action."""

    BINDINGS = [Binding("down", "move(1)"), Binding("up", "move(-1)")]
    HINTS = (("enter", "Run", "choose"), ("↓ ↑", "Move", "move(1)"), ("esc", "Cancel", "close"))

    def __init__(self, section: str, keymap: Keymap, run: Callable[[str], object]) -> None:
        super().__init__("Commands")
        self._run = run
        self._commands = [
            (key, keymap.all(f"{name}.{key.action}"))
            for name in (section, "app")
            for key in KEYS[name]
            if key.action != "palette"
        ]
        self._found = self._commands
        self._field = Field(placeholder="Type to find a command")
        self._table = Table([Column(""), Column("", 10, right=True)], id="commands", header=False)
        self._table.can_focus = False
        self._table.remove_class("pane")

    def body(self) -> Iterable[Widget]:
        return self._field, self._table

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        words = self._field.value.casefold().split()
        self._found = found = [
            (key, keys)
            for key, keys in self._commands
            if all(w in f"{key.help} {key.action}".casefold() for w in words)
        ]
        self._table.fill(
            len(found),
            lambda row: [plain(found[row][0].help), plain(found[row][1], "accent")],
            0,
            [plain("No command matches.", "dim")],
        )

    def action_move(self, rows: int) -> None:
        self._table.move(rows)

    def on_input_submitted(self) -> None:
        self.app.call_later(self.action_choose)

    def on_table_opened(self) -> None:
        self.app.call_later(self.action_choose)

    async def action_choose(self) -> None:
        def choose() -> None:
            if not self._found:
                raise WarmError("No command matches. Type fewer words.")
            self._run(self._found[self._table.cursor][0].action)

        await self.attempt(choose)
