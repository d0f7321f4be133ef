"""The lessons that hold, stop and remind in a session now.

Unlike its seed, these follow the templates, so a stop that is added or removed counts from the next request on.
"""

from collections.abc import Callable

from ..ledger import assignments, catalog, withdrawals
from ..ledger.assignments import Assignment
from ..ledger.database import Ledger
from ..seeds.lesson import Lesson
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
