"""The orders in which lessons can be listed."""

from collections.abc import Callable
from typing import Any

from warm_tui.evidence.standing import Standing
from warm_tui.views import lessons as view
from warm_tui.views.lines import text_of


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
    "status": ("Status", lambda each: text_of(view.state(each))),
    "where": ("Where", lambda each: each.taught.folders),
}
