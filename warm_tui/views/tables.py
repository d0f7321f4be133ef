"""Columns that give way as the width runs out."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from warm_tui.views.lines import Line, fit, plain

GAP = 2


class Column(NamedTuple):
    """One with no `width` shares what is left. One is hidden in a table narrower than `needs`. `key` names its sort."""

    title: str
    width: int = 0
    right: bool = False
    needs: int = 0
    key: str = ""


def widths(columns: Sequence[Column], total: int) -> list[int]:
    """0 for a hidden column."""
    shown = [column for column in columns if total >= column.needs]
    spare = total - sum(column.width + GAP for column in shown) + GAP
    share = max(4, spare // max(1, sum(not column.width for column in shown)))
    return [column.width or share if column in shown else 0 for column in columns]


def row(columns: Sequence[Column], sizes: Sequence[int], cells: Sequence[Line]) -> Line:
    line: Line = []
    for column, size, cell in zip(columns, sizes, cells, strict=True):
        if size:
            line += [(" " * GAP if line else "", ""), *fit(cell, size, column.right)]
    return line


def header(columns: Sequence[Column], sizes: Sequence[int]) -> Line:
    return row(columns, sizes, [plain(column.title, "dim") for column in columns])


def table(columns: Sequence[Column], rows: Iterable[Sequence[Line]], total: int) -> list[Line]:
    sizes = widths(columns, total)
    return [header(columns, sizes), *(row(columns, sizes, cells) for cells in rows)]
