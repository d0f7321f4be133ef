"""A table of any length that asks only for the rows that it shows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from textual import events
from textual.geometry import Size
from textual.message import Message
from textual.strip import Strip

from warm_tui.tui.widgets.painted import Painted
from warm_tui.views import tables
from warm_tui.views.lines import Line, wrap
from warm_tui.views.tables import Column

# Rows that stay in view past the cursor.
MARGIN = 2


class Table(Painted, can_focus=True):
    @dataclass
    class Moved(Message):
        table: "Table"

    @dataclass
    class Opened(Message):
        table: "Table"

    @dataclass
    class Sorted(Message):
        key: str

    def __init__(self, columns: Sequence[Column], *, id: str, header: bool = True) -> None:
        super().__init__(id=id, classes="pane")
        self.columns = columns
        self.count = self.cursor = 0
        self.anchor_row: int | None = None
        self._header = int(header)
        self._cells: Callable[[int], Sequence[Line]] = lambda _: ()
        self._empty: list[Line] = []

    def fill(
        self, count: int, cells: Callable[[int], Sequence[Line]], cursor: int | None = None, empty: Sequence[Line] = ()
    ) -> None:
        """The cursor keeps its place on the screen, whichever row it is now on."""
        offset = self.cursor - self.scroll_offset.y
        self.count, self._cells, self._empty = count, cells, list(empty)
        self.cursor = max(0, min(count - 1, self.cursor if cursor is None else cursor))
        self.virtual_size = Size(0, count + self._header if count else 0)
        self.scroll_to(y=max(0, self.cursor - offset), animate=False, immediate=True, force=True)
        self._reveal()
        self.refresh()

    def move(self, lines: int) -> None:
        self.go_to(self.cursor + lines)

    def go_to(self, row: int) -> None:
        if (row := max(0, min(self.count - 1, row))) != self.cursor:
            (first, last), self.cursor = sorted((self.cursor, row)), row
            self._reveal()
            self.refresh_lines(first + self._header, last - first + 1)
            self.post_message(self.Moved(self))

    def _reveal(self) -> None:
        room = max(1, self.scrollable_content_region.height - self._header)
        margin = min(MARGIN, (room - 1) // 2)
        top = max(self.cursor + margin + 1 - room, min(self.scroll_offset.y, self.cursor - margin))
        self.scroll_to(y=max(0, top), animate=False, immediate=True, force=True)

    def on_resize(self) -> None:
        self.call_later(self._reveal)

    @property
    def marked(self) -> range:
        ends = sorted((self.cursor, self.cursor if self.anchor_row is None else self.anchor_row))
        return range(ends[0], min(self.count, ends[1] + 1))

    def _sizes(self) -> list[int]:
        return tables.widths(self.columns, self.room - 2)

    def width_of(self, title: str) -> int:
        """Of the column whose title starts so."""
        return next(
            size for each, size in zip(self.columns, self._sizes(), strict=True) if each.title.startswith(title)
        )

    def gutter_of(self, row: int) -> tuple[str, str]:
        """The sign before a row, and the role under it."""
        return ("▌", "cursor") if row == self.cursor else ("┆", "marked") if row in self.marked else (" ", "")

    def row_at(self, y: int) -> int:
        return y - self._header + self.scroll_offset.y

    def cells_at(self, y: int) -> Sequence[Line]:
        return self._cells(self.row_at(y))

    def render_line(self, y: int) -> Strip:
        if not self.count:
            lines = list(wrap(self._empty, self.room - 2))
            return self.paint([(" ", ""), *lines[y]] if y < len(lines) else [])
        if y < self._header:
            return self.paint([(" ", ""), *tables.header(self.columns, self._sizes())])
        row = self.row_at(y)
        if row >= self.count:
            return self.paint([])
        sign, under = self.gutter_of(row)
        return self.paint([(sign, "accent"), *tables.row(self.columns, self._sizes(), self.cells_at(y))], under)

    def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) is None or not self.count:
            return
        if at.y < self._header:
            ends = accumulate(
                size and size + column.gap for column, size in zip(self.columns, self._sizes(), strict=True)
            )
            if key := next((column.key for column, end in zip(self.columns, ends, strict=True) if at.x < end), ""):
                self.post_message(self.Sorted(key))
        elif (row := self.row_at(at.y)) < self.count:
            self.go_to(row)
            if event.chain == 2:
                self.post_message(self.Opened(self))
