"""A list of any length whose rows have several lines. It draws only those in view, and scrolls by rows."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from textual.geometry import Region, Size
from textual.strip import Strip

from warm_tui.tui.widgets.table import Table
from warm_tui.views.lines import Line, fit
from warm_tui.views.tables import Column

ROWS_REMEMBERED = 512


class TallRows(Table):
    def __init__(self, *, id: str) -> None:
        super().__init__([Column("")], id=id, header=False)
        self._drawn = lru_cache(maxsize=ROWS_REMEMBERED)(self.draw_row)
        self._in_view: list[tuple[int, Line]] = []

    def draw_row(self, row: int, width: int) -> Sequence[Line]:
        """One line or more."""
        raise NotImplementedError

    def redraw(self) -> None:
        self._drawn.cache_clear()
        self._reveal()

    def fill(
        self, count: int, cells: Callable[[int], Sequence[Line]], cursor: int | None = None, empty: Sequence[Line] = ()
    ) -> None:
        self._drawn.cache_clear()
        super().fill(count, cells, cursor, empty)

    def _lines_of(self, row: int) -> Sequence[Line]:
        # The width allows for a scrollbar, so that rows do not wrap anew when one appears.
        return self._drawn(row, max(8, self.content_region.width - 3))

    def _rows_within(self, lines: int, start: int, step: int) -> int:
        """How many rows from `start` on fit into that many lines. One always does."""
        rows = 0
        while (
            0 <= start + step * rows < self.count and (lines := lines - len(self._lines_of(start + step * rows))) >= 0
        ):
            rows += 1
        return max(1, rows)

    def move(self, lines: int) -> None:
        step = 1 if lines > 0 else -1
        far = abs(lines) > self.size.height
        self.go_to(self.cursor + (lines if far else step * self._rows_within(abs(lines), self.cursor, step)))

    def go_to_top_of_view(self, row: int) -> None:
        """For a jump, after which what follows matters more than what came before."""
        if not any(row == shown for shown, _ in self._in_view[: len(self._in_view) // 2]):
            self.scroll_to(y=max(0, row - 1), animate=False, immediate=True, force=True)
        self.go_to(row)
        self._reveal()

    def _reveal(self) -> None:
        height = self.scrollable_content_region.height
        if self.count and height > 0:
            last_top = self.count - self._rows_within(height, self.count - 1, -1)
            self.virtual_size = Size(0, last_top + height)
            below = min(self.count - 1, self.cursor + 1)
            earliest = min(self.cursor, below + 1 - self._rows_within(height, below, -1))
            top = min(last_top, max(earliest, min(self.scroll_offset.y, self.cursor - 1)))
            self.scroll_to(y=max(0, top), animate=False, immediate=True, force=True)
        self.refresh()

    def render_lines(self, crop: Region) -> list[Strip]:
        self._in_view = []
        for row in range(self.scroll_offset.y, self.count):
            if len(self._in_view) >= self.size.height:
                break
            self._in_view += [(row, line) for line in self._lines_of(row)]
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if not self.count:
            return super().render_line(y)
        if y >= len(self._in_view):
            return self.paint([])
        row, line = self._in_view[y]
        sign, under = self.gutter_of(row)
        return self.paint([(sign, "accent"), *fit(line, max(0, self.room - 1))], under)

    def row_at(self, y: int) -> int:
        return self._in_view[y][0] if y < len(self._in_view) else self.count
