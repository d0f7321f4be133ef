"""One of a list, with a preview if there is one to show."""

from collections.abc import Callable, Iterable, Sequence

from textual.binding import Binding
from textual.widget import Widget

from warm_tui.tui.dialogs.base import Dialog, Then
from warm_tui.tui.keys import bindings
from warm_tui.tui.scrolling import Scrolling
from warm_tui.tui.widgets.table import Table
from warm_tui.tui.widgets.text import Drawing, TextView
from warm_tui.views.lines import Line
from warm_tui.views.tables import Column


class Choice(Dialog, Scrolling):
    """`choose` and `preview` take the position of an option. `below` draws a fixed text, in a worker."""

    BINDINGS = [
        *bindings("move"),
        Binding("enter", "choose", priority=True),
    ]
    HINTS = (("enter", "Choose", "choose"), ("esc", "Cancel", "close"))

    def __init__(
        self,
        title: str,
        options: Sequence[Line],
        choose: Callable[[int], object],
        current: int = 0,
        preview: Callable[[int], Sequence[Line]] | None = None,
        *,
        below: Callable[[], Drawing] | None = None,
        then: Then | None = None,
    ) -> None:
        super().__init__(title)
        self._below, self._then = below, then
        self._choose, self._preview = choose, preview
        self._options, self._current = options, current
        self._table = Table([Column("")], id="options", header=False)
        self._table.remove_class("pane")
        self._table.styles.height = min(len(options), 6 if preview or below else 14)
        self.set_class(bool(preview or below), "-large")

    def body(self) -> Iterable[Widget]:
        yield self._table
        if self._preview or self._below:
            yield TextView(self._preview(self._current) if self._preview else [], id="preview")

    def on_mount(self) -> None:
        self._table.fill(len(self._options), lambda row: [self._options[row]], self._current)
        if below := self._below:
            self.work("preview", lambda _: below(), self.query_one(TextView).show)

    def on_table_moved(self) -> None:
        if self._preview:
            self.query_one(TextView).show(self._preview(self._table.cursor))

    def on_table_opened(self) -> None:
        self.app.call_later(self.action_choose)

    async def action_choose(self) -> None:
        position = self._table.cursor
        await self.attempt(lambda: self._choose(position), self._then)
