"""Tell what the lessons would do to a command, without running it."""

from collections.abc import Sequence
from dataclasses import dataclass

from warm_tui.core.checks.advised import call_of
from warm_tui.core.checks.calls import SHELL
from warm_tui.core.checks.check import alternatives
from warm_tui.core.errors import WarmError
from warm_tui.core.folders import absolute, overlap
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.core.sessions.guard import Guard
from warm_tui.core.sessions.holds import can_hold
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
    tool, rest = wording.split_tool(command.strip())
    call = guard.conversation.read(tool, {tool_info(tool).subject[0]: rest})
    now = guard.breaches(call)
    for judge in guard.conversation.checks.of_order.values():
        guard.conversation.progress[judge] = judge.with_all_due()
    later = [each for each in guard.breaches(call) if each.lesson not in (breach.lesson for breach in now)]
    return Rehearsal([_action(each.lesson) for each in now], [_action(each.lesson) for each in later])


def _action(lesson: Lesson) -> Action:
    return Action(lesson.id, lesson.rule, STOP if lesson.stop else HOLD, f"It is broken by {lesson.check}.")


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
    """Return a call that the one asks for, if the other holds it and every call that would do in its place."""
    for ways in (*map(alternatives, asking.check.require), asking.check.use) if can_hold(barring) else ():
        calls = [call_of(way) for way in ways if wording.split_tool(way)[0] == SHELL]
        all_commands = bool(ways) and len(calls) == len(ways)
        if all_commands and (all(map(barring.is_broken_by, calls)) or _wait_for_each_other(asking, barring, ways)):
            return ways[0]
    return ""


def _wait_for_each_other(asking: Lesson, barring: Lesson, ways: Sequence[str]) -> bool:
    def waits(lesson: Lesson, words: str) -> bool:
        guard = Guard("", [InForce(lesson)])
        return bool(guard.breaches(guard.conversation.read(SHELL, {"command": words})))

    theirs = [alternatives(each) for each in barring.check.require]
    return all(waits(barring, way) for way in ways) and any(all(waits(asking, way) for way in own) for own in theirs)
