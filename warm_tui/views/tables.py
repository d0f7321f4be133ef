"""Columns that give way as the width runs out."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from warm_tui.views.lines import Line, fit, plain, width_of


class Column(NamedTuple):
    """Those with no `width` split what is left by their `share`. One is hidden in a table narrower than `needs`.

    `key` names its sort. In a row that has nothing for one that `lends`, the cell before it may have its room.
    """

    title: str
    width: int = 0
    right: bool = False
    needs: int = 0
    key: str = ""
    share: int = 1
    lends: bool = False

    @property
    def gap(self) -> int:
        """Before it. Numbers bring room of their own."""
        return 1 if self.right else 2


def widths(columns: Sequence[Column], total: int) -> list[int]:
    """0 for a hidden column."""
    shown = [column for column in columns if total >= column.needs] or [columns[-1]]
    spare = total - sum(column.width + column.gap for column in shown) + shown[0].gap
    shares = max(1, sum(column.share for column in shown if not column.width))
    return [column.width or max(4, spare * column.share // shares) if column in shown else 0 for column in columns]


def fitted(columns: Sequence[Column], rows: Sequence[Sequence[Line]]) -> list[Column]:
    """Return the columns, no wider than these rows need, which leaves the most room for those with no width."""
    found = []
    for at, column in enumerate(columns):
        may_borrow = at + 1 < len(columns) and columns[at + 1].lends
        own = [cells[at] for cells in rows if not may_borrow or width_of(cells[at + 1])]
        needed = max([len(column.title), *map(width_of, own)]) + column.right
        found.append(column._replace(width=min(column.width, needed)))
    return found


def row(columns: Sequence[Column], sizes: Sequence[int], cells: Sequence[Line]) -> Line:
    line: Line = []
    for column, size, cell in zip(columns, _after_lending(columns, sizes, cells), cells, strict=True):
        if size:
            line += [(" " * column.gap if line else "", ""), *fit(cell, size, column.right)]
    return line


def _after_lending(columns: Sequence[Column], sizes: Sequence[int], cells: Sequence[Line]) -> list[int]:
    lent = list(sizes)
    for at, column in enumerate(columns):
        is_free = column.lends and sizes[at] and not width_of(cells[at])
        if is_free and width_of(cells[at - 1]) + columns[at - 1].right > sizes[at - 1]:
            lent[at - 1], lent[at] = lent[at - 1] + column.gap + sizes[at], 0
    return lent


def fold(columns: Sequence[Column], words: str) -> list[Line]:
    """Return the cells of a row that stands for several."""
    return [[("▸ ", "accent"), (words, "dim")], *([] for _ in columns[1:])]


def header(columns: Sequence[Column], sizes: Sequence[int]) -> Line:
    return row(columns, sizes, [plain(column.title, "dim") for column in columns])


def table(columns: Sequence[Column], rows: Iterable[Sequence[Line]], total: int) -> list[Line]:
    sizes = widths(columns, total)
    return [header(columns, sizes), *(row(columns, sizes, cells) for cells in rows)]
