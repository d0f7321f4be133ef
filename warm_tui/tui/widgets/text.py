"""Wrapped text that draws only its visible lines, and wraps a long text a part at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from textual.geometry import Size
from textual.strip import Strip

from warm_tui.tui.widgets.painted import Painted
from warm_tui.views.lines import Line, wrap

LINES_AT_ONCE = 400

# Lines, or what draws them for a width.
Drawing = Iterable[Line] | Callable[[int], Iterable[Line]]


class TextView(Painted, can_focus=True):
    def __init__(self, drawing: Drawing = (), *, id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self._drawing = drawing if callable(drawing) else list(drawing)
        self._rest: Iterator[Line] = iter(())
        self._width = 0
        self.lines: list[Line] = []

    @property
    def text(self) -> str:
        return "\n".join("".join(text for text, _ in line).rstrip() for line in self.lines)

    def show(self, drawing: Drawing, *, keep_place: bool = False) -> None:
        self._drawing = drawing if callable(drawing) else list(drawing)
        self._layout_text()
        if not keep_place:
            self.scroll_to(y=0, animate=False, immediate=True)

    @property
    def _room(self) -> int:
        """A cell is left free beside the scrollbar."""
        return max(0, self.scrollable_content_region.width - 1)

    def on_resize(self) -> None:
        if self._room != self._width:
            self._layout_text()

    def _layout_text(self) -> None:
        self._width = self._room
        self.lines = []
        if self._width:
            self._rest = wrap(self._drawing(self._width) if callable(self._drawing) else self._drawing, self._width)
            self._take(self._rest)

    def _take(self, rest: Iterator[Line]) -> None:
        if rest is self._rest:
            self.lines += (more := list(islice(rest, LINES_AT_ONCE)))
            self.virtual_size = Size(self._width, len(self.lines))
            self.refresh()
            if len(more) == LINES_AT_ONCE:
                self.set_timer(0.002, lambda: self._take(rest))

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        return self.paint(self.lines[y] if y < len(self.lines) else [])
