"""A short table of things. It keeps its cursor on one, folds some away, and wraps its first column if there is room."""

from collections.abc import Callable, Container, Hashable, Sequence
from typing import Generic, TypeVar

from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from warm_tui.tui.widgets.table import Table
from warm_tui.views import tables
from warm_tui.views.lines import Line, at_most, width_of
from warm_tui.views.tables import Column

MOST_LINES_A_ROW = 3

T = TypeVar("T")


def has_words(text: str, query: str) -> bool:
    return all(word in text.casefold() for word in query.casefold().split())


def _unlabelled(line: Line) -> Line:
    """Return it with its first part's last space set apart, so that wrapping does not take that part for a label."""
    (text, role), *rest = filter(lambda span: span[0], line)
    return [(text.rstrip(), role), (text[len(text.rstrip()) :], ""), *rest]


class RowList(Table, Generic[T]):
    """`name_of` tells a thing from the others, from one listing to the next. The `folded` have one row, the last."""

    class Listed(Message):
        """The rows have changed."""

    def __init__(
        self, columns: Sequence[Column], cells_of: Callable[[T], list[Line]], name_of: Callable[[T], Hashable], id: str
    ) -> None:
        super().__init__(columns, id=id)
        self._cells_of, self._name_of = cells_of, name_of
        self.rows: Sequence[T] = ()
        self.folded: Sequence[T] = ()
        # Each line's row and cells, while all the rows fit with their first cells wrapped
        self._wrapped: list[tuple[int, Sequence[Line]]] = []

    @property
    def row(self) -> T | None:
        return self.rows[self.cursor] if self.cursor < len(self.rows) else None

    @property
    def is_on_the_fold(self) -> bool:
        return bool(self.folded) and self.row is None

    def list_rows(
        self,
        rows: Sequence[T],
        nothing: Sequence[Line],
        *,
        wanted: Container[Hashable] = (),
        from_the_top: bool = False,
        folded: Sequence[T] = (),
        fold: str = "",
    ) -> None:
        """The cursor goes to a `wanted` name, or else to the top, or stays on its own. `fold` names the `folded`."""
        wanted = wanted or ({self._name_of(self.row)} if self.row and not from_the_top else ())
        places = (at for at, each in enumerate(rows) if self._name_of(each) in wanted)
        self.rows, self.folded = rows, folded

        def cells(at: int) -> list[Line]:
            return self._cells_of(rows[at]) if at < len(rows) else tables.fold(self.columns, fold)

        self.fill(len(rows) + bool(folded), cells, next(places, 0 if from_the_top else None), nothing)
        self.post_message(self.Listed())

    def _wrap(self) -> list[tuple[int, Sequence[Line]]]:
        height, width = self.size.height - 1, self._sizes()[0]
        every = [self._cells(row) for row in range(self.count)] if self.count < height else []
        for most in range(MOST_LINES_A_ROW, 1, -1):
            lines: list[tuple[int, Sequence[Line]]] = []
            for row, (text, *others) in enumerate(every):
                first, *rest = at_most([_unlabelled(text)], width - 2, most) if width_of(text) > width else [text]
                lines.append((row, [first, *others]))
                lines += [(row, [[("  ", ""), *line], *([] for _ in others)]) for line in rest]
            if self.count < len(lines) <= height:
                return lines
        return []

    def render_lines(self, crop: Region) -> list[Strip]:
        self.room = self.scrollable_content_region.width
        self._wrapped = self._wrap()
        return super().render_lines(crop)

    def go_to(self, row: int) -> None:
        super().go_to(row)
        if self._wrapped:
            self.refresh()

    def row_at(self, y: int) -> int:
        if not self._wrapped:
            return super().row_at(y)
        return self._wrapped[y - 1][0] if y <= len(self._wrapped) else self.count

    def cells_at(self, y: int) -> Sequence[Line]:
        return self._wrapped[y - 1][1] if self._wrapped else super().cells_at(y)
