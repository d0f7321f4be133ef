"""The list of lessons."""

from collections.abc import Callable, Sequence

from warm_tui.evidence.standing import Standing
from warm_tui.tui.widgets.table import Table
from warm_tui.views import lessons as view
from warm_tui.views.lines import Line


class LessonList(Table):
    def __init__(self, clock: Callable[[], float]) -> None:
        super().__init__(view.COLUMNS, id="lessons")
        self.every: list[Standing] | None = None
        self.rows: list[Standing] = []
        self._clock = clock

    @property
    def row(self) -> Standing | None:
        return self.rows[self.cursor] if self.rows else None

    def show(self, every: list[Standing], query: str, nothing: Sequence[Line]) -> None:
        """List those that hold the query's words. The cursor goes to a new lesson, or else stays on its own."""
        known = {_place(each) for each in (every if self.every is None else self.every)}
        wanted = next((each for each in every if _place(each) not in known), self.row)
        words, now = query.casefold().split(), self._clock()
        self.every, self.rows = every, [each for each in every if all(word in _text(each) for word in words)]
        cursor = next((at for at, each in enumerate(self.rows) if wanted and _place(each) == _place(wanted)), None)
        self.fill(len(self.rows), lambda at: view.cells(self.rows[at], now), cursor, nothing)


def _place(shown: Standing) -> tuple[str, str]:
    return shown.taught.template, shown.taught.lesson.id


def _text(shown: Standing) -> str:
    return f"{shown.taught.lesson.rule} {view.where(shown.taught)}".casefold()
