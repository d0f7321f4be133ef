"""The lessons that hold, stop and remind in a session now.

Unlike its seed, these follow the templates, so a stop that is added or removed counts from the next request on.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..folders import is_inside
from ..ledger import assignments, catalog, withdrawals
from ..ledger.assignments import Assignment
from ..ledger.catalog import ALWAYS, FIT
from ..ledger.database import Ledger
from ..seeds.lesson import Lesson
from ..stops_file import Stop
from .selection import why_in_scope

LessonsOf = Callable[[str], tuple[Lesson, ...]]


def lessons(
    ledger: Ledger, given: Assignment | None, folder: Callable[[], str], lessons_of: LessonsOf
) -> tuple[Lesson, ...]:
    """`lessons_of` gives a stored seed's lessons. A trial's session has those of its own seed and no others."""
    frozen = lessons_of(given.seed) if given and given.seed and given.seeding else ()
    if given and given.via == "trial":
        return frozen
    automatic = given is None or given.via == "auto"
    if automatic and not assignments.mode(ledger).auto:
        return ()
    own = {part.template for part in assignments.parts_of(ledger, given)} if given else set()
    pinned = [
        lesson
        for entry in catalog.with_lessons(ledger)
        if entry.template in own or why_in_scope(entry, folder)
        for lesson in lessons_of(entry.seed)
        if lesson.pinned
    ]
    passed_over = {lesson.id for lesson in pinned} | (withdrawals.ids(ledger) if automatic else set())
    return (*pinned, *(lesson for lesson in frozen if not lesson.pinned and lesson.id not in passed_over))


class Reach(NamedTuple):
    """Which stops bind a session: none, or those in scope and those of the `templates` that it was given.

    `templates` is None where the ledger cannot tell, and then any that might have fitted counts.
    """

    binds: bool
    templates: frozenset[str] | None = None


def reach(ledger: Ledger, given: Assignment | None) -> Reach:
    if given is None:
        return Reach(assignments.mode(ledger).auto, frozenset())
    binds = assignments.mode(ledger).auto if given.via == "auto" else given.via != "trial"
    return Reach(binds, frozenset(part.template for part in assignments.parts_of(ledger, given)))


def with_stops(others: Sequence[Lesson], stops: Iterable[Stop], reach: Reach, folder: str | None) -> tuple[Lesson, ...]:
    """Add the stops that bind the session to its other lessons. This needs no ledger.

    `folder` is None while a lock keeps it from being read, and then the stops of every folder count.
    """

    def binds(stop: Stop) -> bool:
        given = stop.scope == FIT if reach.templates is None else stop.template in reach.templates
        here = any(folder is None or (folder and is_inside(folder, each)) for each in stop.folders)
        return given or stop.scope == ALWAYS or here

    known = [replace(lesson, example=None) for lesson in others]
    return (*others, *(stop.lesson for stop in stops if reach.binds and binds(stop) and stop.lesson not in known))
