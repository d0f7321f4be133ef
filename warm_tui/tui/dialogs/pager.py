"""A long text to read."""

from collections.abc import Iterable

from textual.binding import Binding
from textual.widget import Widget

from warm_tui.core.display import encodable
from warm_tui.tui.dialogs.base import Dialog
from warm_tui.tui.keys import bindings
from warm_tui.tui.scrolling import Scrolling
from warm_tui.tui.widgets.text import Drawing, TextView
from warm_tui.views.lines import text_of


class Pager(Dialog, Scrolling):
    BINDINGS = [
        *bindings("move"),
        Binding("q,enter,question_mark", "close", priority=True),
        Binding("y", "copy", priority=True, id="app.copy"),
    ]
    HINTS: tuple[tuple[str, str, str], ...] = (
        ("↓ ↑", "Scroll", "page_down"),
        ("y", "Copy", "copy"),
        ("esc", "Close", "close"),
    )

    def __init__(self, title: str, drawing: Drawing, at_a_match: bool = False) -> None:
        super().__init__(title)
        self._at_a_match = at_a_match
        self._drawing = drawing if callable(drawing) else list(drawing)
        self.add_class("-large")

    def body(self) -> Iterable[Widget]:
        yield TextView(self._drawing, id="page")

    def on_mount(self) -> None:
        if self._at_a_match:
            page = self.query_one(TextView)
            self.call_after_refresh(page.jump_to, lambda line: any(role == "changed" for _, role in line))

    def action_copy(self) -> None:
        lines = self._drawing(self.size.width) if callable(self._drawing) else self._drawing
        self.app.copy_to_clipboard(encodable(self.get_selected_text() or "\n".join(map(text_of, lines))))
        self.notify("Copied the text.")
