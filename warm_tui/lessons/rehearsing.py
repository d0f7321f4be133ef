"""Tell what the lessons would do to a command, without running it."""

from collections.abc import Sequence
from dataclasses import dataclass

from warm_tui.core.checks.advised import quoted_in
from warm_tui.core.checks.calls import SHELL, Call
from warm_tui.core.checks.check import alternatives
from warm_tui.core.checks.words import without_placeholders
from warm_tui.core.errors import WarmError
from warm_tui.core.folders import absolute, overlap
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.core.sessions.guard import Guard
from warm_tui.core.sessions.in_force import InForce
from warm_tui.hermes.tools import tool_info
from warm_tui.lessons import taught, wording
from warm_tui.lessons.taught import TaughtLesson
from warm_tui.templates.model import Scope
from warm_tui.workspace import Workspace

HOLD, STOP = "hold", "stop"


@dataclass(frozen=True)
class Action:
    """What one lesson would do, `hold` or `stop`. `why` says what in its check the command meets."""

    id: str
    rule: str
    action: str
    why: str


@dataclass(frozen=True)
class Rehearsal:
    """The command would run if there are no `actions`. Those in `after_an_edit` wait for a step once it is due."""

    actions: list[Action]
    after_an_edit: list[Action]


def rehearse(workspace: Workspace, command: str, folder: str) -> Rehearsal:
    """Judge it as the first call of a session in that folder. It may also be a tool's name with a path or a name."""
    if not command.strip():
        raise WarmError("Give the command to try, such as: git push origin main")
    lessons = [InForce(each.lesson, each.folders) for each in taught.every(workspace) if each.scope is not Scope.FIT]
    guard = Guard(absolute(folder), lessons)
    calls = [guard.conversation.read(*each) for each in _readings(command.strip())]
    now = _broken_by(guard, calls)
    for judge in guard.conversation.checks.of_order.values():
        guard.conversation.progress[judge] = judge.with_all_due()
    later = [lesson for lesson in _broken_by(guard, calls) if lesson not in now]
    return Rehearsal(list(map(_action, now)), list(map(_action, later)))


def _readings(words: str) -> list[tuple[str, dict[str, str]]]:
    """Return each call that they may mean, since `patch` and `pg_dump` could name a tool or a program."""
    tool, rest = wording.split_tool(words)
    as_a_command = (SHELL, {"command": words})
    return [as_a_command] if tool == SHELL else [as_a_command, (tool, {tool_info(tool).subject[0]: rest})]


def _broken_by(guard: Guard, calls: Sequence[Call]) -> list[Lesson]:
    return list({each.lesson.id: each.lesson for call in calls for each in guard.breaches(call)}.values())


def _action(lesson: Lesson) -> Action:
    return Action(
        lesson.id, lesson.rule, STOP if lesson.stop else HOLD, f"The rule counts as broken by {lesson.check}."
    )


def dead_ends(lesson: Lesson, folders: Sequence[str], others: Sequence[TaughtLesson]) -> list[str]:
    """Return a sentence for each other lesson that, together with this one, leaves no way through."""
    return [
        f"`{way}` is what “{first.rule}” asks for, and “{second.rule}” does not let it through"
        for other in others
        if other.lesson.id != lesson.id and overlap(folders, other.folders)
        for first, second in ((lesson, other.lesson), (other.lesson, lesson))
        if (way := _way_barred(first, second))
    ]


def _way_barred(asking: Lesson, barring: Lesson) -> str:
    """Return a call that the one asks for, if the other holds it and every call that would do in its place.

    A mere order is no bar, unless each waits for the other. Nor is it known that a span of a rule is advice, unless
    each holds what the other names.
    """
    if barring.check.require:
        asked, asked_back = _required_by(asking), _required_by(barring)
    elif asking.check.require or asking.check.use:
        return _first_held([*_required_by(asking), asking.check.use], barring)
    else:
        asked, asked_back = [_named_and_let_through(asking)], [_named_and_let_through(barring)]
    way = _first_held(asked, barring)
    return way if way and _first_held(asked_back, asking) else ""


def _required_by(lesson: Lesson) -> list[Sequence[str]]:
    return list(map(alternatives, lesson.check.require))


def _named_and_let_through(lesson: Lesson) -> Sequence[str]:
    return [span for span in quoted_in(lesson.rule) if not is_held(span, lesson)]


def _first_held(choices: Sequence[Sequence[str]], lesson: Lesson) -> str:
    """Return the first way of a choice whose every way the lesson holds, or ""."""
    return next((ways[0] for ways in choices if ways and all(is_held(way, lesson) for way in ways)), "")


def is_held(words: str, lesson: Lesson) -> bool:
    """Return whether the lesson holds or stops the call that they spell, as the first of a session."""
    guard = Guard("", [InForce(lesson)])
    return bool(_broken_by(guard, [guard.conversation.read(*each) for each in _readings(without_placeholders(words))]))
