"""The lessons that hold, stop and remind in a session now.

Unlike its seed, these follow the templates, so a stop that is added or removed counts from the next request on.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ..folders import is_inside
from ..ledger import assignments, catalog, withdrawals
from ..ledger.assignments import Assignment
from ..ledger.catalog import ALWAYS, FIT, FOLDERS
from ..ledger.database import Ledger
from ..seeds.lesson import Lesson
from ..stops_file import Stop

LessonsOf = Callable[[str], tuple[Lesson, ...]]


class InForce(NamedTuple):
    """A lesson whose check applies to what is done in `folders`, or with none everywhere.

    It is `elsewhere` if the session started outside them, and then only its check counts.
    """

    lesson: Lesson
    folders: tuple[str, ...] = ()
    elsewhere: bool = False


def lessons(ledger: Ledger, given: Assignment | None, folder: str, lessons_of: LessonsOf) -> list[InForce]:
    """`lessons_of` gives a stored seed's lessons. A trial's session has those of its own seed and no others."""
    frozen = lessons_of(given.seed) if given and given.seed and given.seeding else ()
    if given and given.via == "trial":
        return list(map(InForce, frozen))
    automatic = given is None or given.via == "auto"
    if automatic and not assignments.mode(ledger).auto:
        return []
    own = {part.template for part in assignments.parts_of(ledger, given)} if given else set()
    published = [
        each
        for entry in catalog.with_lessons(ledger)
        for each in _placed(
            lessons_of(entry.seed), entry.scope, entry.folders.split("\n"), entry.template in own, folder
        )
    ]
    pinned = [each for each in published if each.lesson.pinned]
    passed_over = {each.lesson.id for each in pinned if not each.elsewhere}
    passed_over |= withdrawals.ids(ledger) if automatic else set()
    folders = {each.lesson.id: each.folders for each in published if not each.elsewhere}
    tested = (lesson for lesson in frozen if not lesson.pinned and lesson.id not in passed_over)
    return [*pinned, *(InForce(lesson, folders.get(lesson.id, ())) for lesson in tested)]


def _placed(own: Iterable[Lesson], scope: str, folders: Sequence[str], given: bool, start: str) -> list[InForce]:
    """A template that was `given` to a session outside its folders was asked for by name, and so applies anywhere."""
    folders = tuple(filter(None, folders)) if scope == FOLDERS else ()
    if start and any(is_inside(start, each) for each in folders):
        return [InForce(lesson, folders) for lesson in own]
    if given or scope == ALWAYS:
        return list(map(InForce, own))
    return [InForce(lesson, folders, elsewhere=True) for lesson in own if folders and lesson.check]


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


def with_stops(others: Sequence[InForce], stops: Iterable[Stop], reach: Reach, folder: str | None) -> list[InForce]:
    """Add the stops that bind the session to its other lessons. This needs no ledger.

    `folder` is None while a lock keeps it from being read, and then the stops of every folder count everywhere.
    """

    def placed(stop: Stop) -> list[InForce]:
        given = stop.scope == FIT if reach.templates is None else stop.template in reach.templates
        anywhere = given or (folder is None and stop.scope == FOLDERS)
        return _placed([stop.lesson], stop.scope, stop.folders, anywhere, folder or "")

    known = {_identity(each) for each in others if each.lesson.stop}
    return [*others, *(each for stop in stops if reach.binds for each in placed(stop) if _identity(each) not in known)]


def _identity(placed: InForce) -> tuple[object, ...]:
    return placed.lesson.id, placed.lesson.check, placed.folders, placed.elsewhere
