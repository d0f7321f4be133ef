"""Which lessons a seed carries, and in what order."""

from warm_tui.core.checks.signs import Sign
from warm_tui.core.seeds.composing import combine, compose
from warm_tui.core.seeds.example import Example
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.core.seeds.seed import Content


def lesson(sessions, **more):
    example = Example("terminal", {"command": f"right {sessions}"}, "{}", "Do it.")
    return Lesson(
        f"Rule {sessions}.", Sign("terminal", f"cause {sessions}"), example, sessions, id=str(sessions), **more
    )


def test_the_pinned_lessons_come_first_and_then_the_five_that_recur_most():
    lessons = (*map(lesson, (3, 9, 2, 7)), lesson(1, pinned=True), *map(lesson, (8, 4, 6)))
    for seed in (compose(Content(lessons)), combine([compose(Content(lessons[:3])), compose(Content(lessons[3:]))])):
        expected = [1, 9, 8, 7, 6, 4]
        assert [line for line in seed.opening.splitlines() if "Rule" in line] == [f"- Rule {n}." for n in expected]
        assert [shot.arguments["command"] for shot in seed.shots] == [f"right {n}" for n in expected]
        assert [each.sessions for each in seed.lessons] == [9, 8, 7, 6, 4, 3, 2, 1]
