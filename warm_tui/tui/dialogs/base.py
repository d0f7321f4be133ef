"""What all dialogs share: a frame, a line of keys, and `esc` to leave."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Static

from warm_tui.core.display import one_line, printable
from warm_tui.core.errors import WarmError
from warm_tui.tui.keys import NO_KEY
from warm_tui.tui.themes import STYLES
from warm_tui.tui.widgets.bar import Bar
from warm_tui.tui.working import StillWorking, Working

# Takes what a dialog's act returned.
Then = Callable[[Any], object]

TYPED_AHEAD_SECONDS = 0.5
# The config file's key for going back closes a dialog, and so does `esc`, whatever that file has made of it.
CLOSING: list[BindingType] = [
    Binding(NO_KEY, "close", priority=True, id="app.back"),
    Binding("escape", "close", priority=True),
]


def literal(text: str, classes: str = "") -> Static:
    return Static(Content(printable(text)), classes=classes)


class Dialog(ModalScreen[None], Working):
    CSS_PATH = STYLES / "dialogs.tcss"
    BINDINGS = CLOSING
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

    async def on_event(self, event: events.Event) -> None:
        # The app can end before a dialog is composed, and then there is nothing to set up.
        if not isinstance(event, events.Mount) or self.query(Bar):
            await super().on_event(event)

    @property
    def focus_chain(self) -> list[Widget]:
        """The fields in the order in which they are composed.

        Textual orders them by position, and a row that has just appeared has none until the next layout.
        """
        return sorted(super().focus_chain, key=self.walk_children(Widget).index)

    def on_mount(self) -> None:
        self.show_hints(self.HINTS)
        self.set_focus(next(iter(self.focus_chain), None))

    def show_hints(self, hints: Iterable[tuple[str, str, str]]) -> None:
        self.query_one(Bar).show([([(key, "accent"), (f" {label}   ", "")], action) for key, label, action in hints])

    async def on_bar_clicked(self, message: Bar.Clicked) -> None:
        self.app.call_later(self.app.run_action, message.action, self)

    async def action_close(self) -> None:
        if self.is_active:
            await self.app.pop_screen()

    async def attempt(self, act: Callable[[], object], then: Then | None = None) -> None:
        """Closes if that works. Otherwise it shows why not, and keeps what was typed.

        With `then`, `act` runs in a worker, and `then` gets its result, even if the dialog was closed meanwhile.
        """
        if not self.is_active or self.has_class("-working"):
            return
        if then:
            await self._attempt_in_turn(act, then)
            return
        try:
            act()
        except WarmError as error:
            self.show_refusal(error)
        else:
            await self.action_close()

    async def _attempt_in_turn(self, act: Callable[[], object], then: Then) -> None:
        # The work is the main screen's, which outlives the dialog and orders it among its own changes.
        owner, app = next(screen for screen in self.app.screen_stack if isinstance(screen, Working)), self.app

        def done(result: object) -> None:
            if self in app.screen_stack and self.is_active:
                app.pop_screen()
            then(result)

        def failed(error: WarmError) -> None:
            (self.show_refusal if self in app.screen_stack else owner.complain)(error)

        self.query_one(".problem", Static).update("Working…")
        self.remove_class("-refused").add_class("-working")
        owner.work_in_turn(act, done, failed)
        # Keys that were typed ahead are meant for the screen below.
        with suppress(StillWorking):
            await owner.settled(patience=TYPED_AHEAD_SECONDS)

    def show_refusal(self, error: WarmError) -> None:
        self.query_one(".problem", Static).update(Content(printable(f"✗ {error}")))
        self.remove_class("-working").add_class("-refused")
