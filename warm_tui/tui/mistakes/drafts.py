"""The list of drafts: the mistakes that have no lesson yet."""

from collections.abc import Sequence
from typing import NamedTuple

from warm_tui.lessons.listing import DISMISSED, ListedMistake
from warm_tui.tui.widgets.row_list import RowList
from warm_tui.views import mistakes as view
from warm_tui.views.lines import Line


class Found(NamedTuple):
    """The mistakes with no lesson. `until` is when their charts end."""

    mistakes: list[ListedMistake]
    any_taught: bool = False
    until: float = 0


class DraftList(RowList[ListedMistake]):
    """With `everything`, it also lists the dismissed and the one-off."""

    def __init__(self) -> None:
        super().__init__(
            view.COLUMNS, lambda each: view.cells(each, self.found.until), lambda each: each.mistake.id, id="drafts"
        )
        self.found = Found([])
        self.everything = self.unfolded = False

    def show(self, found: Found, nothing: Sequence[Line], may_fold: bool) -> None:
        usual = [each for each in found.mistakes if each.is_usually_shown]
        # Where nothing has recurred yet, what has happened once is better than an empty screen.
        once = [each for each in found.mistakes if each.state != DISMISSED and not found.any_taught]
        self.found, shown = found, found.mistakes if self.everything else usual or once
        rows = view.with_a_fold(shown, may_fold and not (self.everything or self.unfolded))
        self.list_rows(rows.single, nothing, folded=rows.folded, fold=rows.fold)
