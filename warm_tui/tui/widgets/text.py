"""Wrapped text that draws only its visible lines, and wraps a long text a part at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.geometry import Size
from textual.selection import Selection
from textual.strip import Strip

from warm_tui.tui.widgets.painted import Painted
from warm_tui.views.lines import Line, text_of, wrap

LINES_AT_ONCE = 400
LINES_ABOVE = 2

# Lines, or what draws them for a width.
Drawing = Iterable[Line] | Callable[[int], Iterable[Line]]


class TextView(Painted, can_focus=True):
    ALLOW_SELECT = True

    def __init__(self, drawing: Drawing = (), *, id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self._drawing = drawing if callable(drawing) else list(drawing)
        self._rest: Iterator[Line] = iter(())
        self._width = 0
        self.found = -1
        self.lines: list[Line] = []

    @property
    def text(self) -> str:
        return "\n".join(text_of(line).rstrip() for line in self.lines)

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
        strip = self.paint(self.lines[y] if y < len(self.lines) else [], "marked" if y == self.found else "")
        if self.text_selection and (span := self.text_selection.get_span(y)):
            start, end = (cell_len(strip.text[:at] if at >= 0 else strip.text.rstrip()) for at in span)
            tint = Style(bgcolor=self.screen.get_component_rich_style("screen--selection").bgcolor)
            chosen = Strip(Segment.apply_style(strip.crop(start, end), post_style=tint))
            strip = Strip.join([strip.crop(0, start), chosen, strip.crop(max(start, end))])
        return strip.apply_offsets(0, y)

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        return selection.extract(self.text), "\n"

    def selection_updated(self, selection: Selection | None) -> None:
        self.refresh()

    def jump_to(self, wanted: Callable[[Line], bool]) -> None:
        """Scroll to the first line that is wanted, and mark it."""
        self.lines += self._rest
        self.virtual_size = Size(self._width, len(self.lines))
        self.found = next((y for y, line in enumerate(self.lines) if wanted(line)), -1)
        self.scroll_to(y=max(0, self.found - LINES_ABOVE), animate=False, immediate=True, force=True)
        self.refresh()


class Caption(TextView, can_focus=False):
    """A few lines between panes, as tall as they are."""

    def _layout_text(self) -> None:
        super()._layout_text()
        self.styles.height = max(1, len(self.lines))
