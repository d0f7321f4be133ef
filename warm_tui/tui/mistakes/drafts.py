"""The list of drafts: the mistakes that have no lesson yet."""

from collections.abc import Sequence
from typing import NamedTuple

from warm_tui.lessons.listing import DISMISSED, ListedMistake
from warm_tui.tui.widgets.table import Table
from warm_tui.views import mistakes as view
from warm_tui.views.lines import Line


class Found(NamedTuple):
    """The mistakes with no lesson. `until` is when their charts end."""

    mistakes: list[ListedMistake]
    any_taught: bool = False
    until: float = 0


class DraftList(Table):
    """With `everything`, it also lists the dismissed and the one-off. The `folded` have one row, the last."""

    def __init__(self) -> None:
        super().__init__(view.COLUMNS, id="drafts")
        self.found = Found([])
        self.rows: list[ListedMistake] = []
        self.folded: list[ListedMistake] = []
        self.everything = self.unfolded = False

    @property
    def row(self) -> ListedMistake | None:
        return self.rows[self.cursor] if self.cursor < len(self.rows) else None

    @property
    def is_on_the_fold(self) -> bool:
        return bool(self.folded) and self.row is None

    def show(self, found: Found, nothing: Sequence[Line], may_fold: bool) -> None:
        was = self.row.mistake.id if self.row else ""
        usual = [each for each in found.mistakes if each.is_usually_shown]
        # Where nothing has recurred yet, what has happened once is better than an empty screen.
        once = [each for each in found.mistakes if each.state != DISMISSED and not found.any_taught]
        self.found, self.rows, self.folded = found, found.mistakes if self.everything else usual or once, []
        lacking = [each for each in self.rows if not each.basis]
        if may_fold and len(lacking) > 1 and not (self.everything or self.unfolded):
            self.rows, self.folded = [each for each in self.rows if each.basis], lacking
        cursor = next((at for at, each in enumerate(self.rows) if each.mistake.id == was), None)
        self.fill(len(self.rows) + bool(self.folded), self._cells_of, cursor, nothing)

    def _cells_of(self, row: int) -> list[Line]:
        if row == len(self.rows):
            return view.folded_cells(len(self.folded))
        return view.cells(self.rows[row], self.found.until)
