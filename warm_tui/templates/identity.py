"""Give a lesson its id, once."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count

from warm_tui.core.checks.signs import Sign
from warm_tui.core.seeds.lesson import Lesson, first_id
from warm_tui.templates.cleaning.cleaner import RULE, Cleaner


def new_id(lesson: Lesson, taken: Collection[str] = ()) -> str:
    """The same lesson gets the same id, so one that is taught again, or was replayed as a draft, has its record."""
    cleaner = Cleaner()
    rule = " ".join(cleaner.text(lesson.rule, RULE).split())
    sign = Sign(lesson.sign.tool, cleaner.text(lesson.sign.text, RULE))
    ids = (first_id(f"{rule} {number}" if number else rule, sign) for number in count())
    return next(each for each in ids if each not in taken)


def identified(lessons: Sequence[Lesson]) -> tuple[Lesson, ...]:
    """One that was written or copied by hand has no id, or that of another."""
    stored, found = {lesson.id for lesson in lessons}, dict[str, Lesson]()
    for lesson in lessons:
        if not lesson.id or lesson.id in found:
            lesson = replace(lesson, id=new_id(lesson, stored | found.keys()))
        found[lesson.id] = lesson
    return tuple(found.values())
