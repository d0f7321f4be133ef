"""What all dialogs share: a frame, a line of keys, and `esc` to leave."""

from collections.abc import Callable, Iterable

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from warm_tui.core.errors import WarmError
from warm_tui.hermes.text import one_line, printable
from warm_tui.tui.themes import STYLES
from warm_tui.tui.widgets.bar import Bar


def literal(text: str, classes: str = "") -> Static:
    return Static(Content(printable(text)), classes=classes)


class Dialog(ModalScreen[None]):
    CSS_PATH = STYLES / "dialogs.tcss"
    BINDINGS = [Binding("escape", "close", priority=True, id="app.back")]
    # The key, its label and its action
    HINTS: tuple[tuple[str, str, str], ...] = ()

    def __init__(self, title: str) -> None:
        super().__init__()
        self._title = title

    def body(self) -> Iterable[Widget]:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as frame:
            frame.border_title = Content(one_line(self._title))
            yield from self.body()
            yield literal("", "problem")
            yield Bar(id="hints")

    def on_mount(self) -> None:
        self.query_one(Bar).show(
            [([(key, "accent"), (f" {label}   ", "")], action) for key, label, action in self.HINTS]
        )
        self.set_focus(next(iter(self.focus_chain), None))

    async def on_bar_clicked(self, message: Bar.Clicked) -> None:
        self.app.call_later(self.app.run_action, message.action, self)

    async def action_close(self) -> None:
        if self.is_active:
            await self.app.pop_screen()

    async def attempt(self, act: Callable[[], object]) -> None:
        """Closes if that works. Otherwise it shows why not, and keeps what was typed."""
        if not self.is_active:
            return
        try:
            act()
        except WarmError as error:
            self.query_one(".problem", Static).update(Content(printable(f"✗ {error}")))
            self.add_class("-refused")
        else:
            await self.action_close()
