"""The list of lessons, which sorts and filters."""

from collections.abc import Callable, Sequence
from typing import Any

from warm_tui.evidence.standing import Standing
from warm_tui.tui.widgets.table import Table
from warm_tui.views import lessons as view
from warm_tui.views.lines import Line


def _words(line: Line) -> str:
    return "".join(text for text, _ in line)


def _need_of_a_look(shown: Standing) -> tuple[int, ...]:
    """A stop that is off comes first, then what is broken lately. What never came up comes last."""
    found = shown.breaches
    counts = (found.this_week, found.since.matches, found.since.occasions, found.before.matches) if found else (0,) * 4
    never_came_up = bool(found and not found.tried.occasions)
    return not shown.off, shown.withdrawn, *(-count for count in counts), not found, never_came_up


def _share_broken(shown: Standing) -> tuple[float, int]:
    counts = shown.breaches and (shown.breaches.since if shown.breaches.since.occasions else shown.breaches.before)
    return (-counts.matches / counts.occasions, -counts.matches) if counts and counts.occasions else (1, 0)


# By a column's key: what the order is called, and its key
SORTS: dict[str, tuple[str, Callable[[Standing], Any]]] = {
    "lately": ("Broken lately", _need_of_a_look),
    "broken": ("Share of times broken", _share_broken),
    "newest": ("Newest", lambda each: -((each.breaches and each.breaches.taught_at) or 0)),
    "rule": ("Rule", lambda each: each.taught.lesson.rule.casefold().lstrip("`")),
    "status": ("Status", lambda each: _words(view.state(each))),
    "where": ("Where", lambda each: each.taught.folders),
}


class LessonList(Table):
    """Presets that are on offer stand below the lessons."""

    def __init__(self) -> None:
        super().__init__(view.COLUMNS, id="lessons")
        self.rows: list[Standing] = []
        self.sort, self.reverse = next(iter(SORTS)), False
        self._known: set[tuple[str, str]] | None = None

    @property
    def row(self) -> Standing | None:
        return self.rows[self.cursor] if self.rows else None

    def show(self, every: Sequence[Standing], query: str, nothing: Sequence[Line], from_the_top: bool = False) -> None:
        """List those that hold the query's words. The cursor goes to a new lesson, or else stays on its own."""
        places = {_place(each) for each in every if not each.is_preset}
        new = places - (places if self._known is None else self._known)
        wanted = new or ({_place(self.row)} if self.row and not from_the_top else set())
        words = query.casefold().split()
        rows = [each for each in every if all(word in _text(each) for word in words)] if words else every
        rows = sorted(rows, key=SORTS[self.sort][1], reverse=self.reverse)
        self.rows, self._known = sorted(rows, key=lambda each: each.is_preset), places
        cursor = next((at for at, each in enumerate(self.rows) if _place(each) in wanted), 0 if from_the_top else None)
        self.columns = view.columns_for(list(map(view.cells, every)))
        self.fill(len(self.rows), lambda at: view.cells(self.rows[at]), cursor, nothing)


def _place(shown: Standing) -> tuple[str, str]:
    return shown.taught.template, shown.taught.lesson.id


def _text(shown: Standing) -> str:
    """Return what the filter looks in: the row as it is drawn, the check, and the folders in full."""
    lesson, lately = shown.taught.lesson, "broken" if shown.breaches and shown.breaches.this_week else ""
    parts = [*map(_words, view.cells(shown)), *lesson.check.texts, lesson.sign.text, view.where(shown.taught), lately]
    return " ".join(parts).casefold()
