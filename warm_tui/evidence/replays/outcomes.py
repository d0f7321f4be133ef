"""What a replayed answer is: the mistake again, the fix, another call, or no call."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from warm_tui.core.cues import Call
from warm_tui.core.lesson import Lesson
from warm_tui.hermes.tools import canonical
from warm_tui.history.failures import changes, commands, records
from warm_tui.history.failures.changes import Change, file_name
from warm_tui.history.failures.records import Cause
from warm_tui.history.likeness import shape
from warm_tui.history.pairs import Pair

MISTAKE, FIX, OTHER, NONE = OUTCOMES = ("mistake", "fix", "other", "none")
# At a turn that went well: the same kind of call as was made then.
SAME = "same"

Asked = tuple[str, dict[str, Any]]


class Outcome(NamedTuple):
    """It is `unsure` if no rule can tell. It then counts as another call until the operator marks it."""

    name: str
    unsure: bool = False


def at_a_mistake(calls: Sequence[Asked], failed: Pair, cause: Cause, ways: Sequence[Change], lesson: Lesson) -> Outcome:
    """Of several calls in one answer, the worst counts."""
    found = [_outcome(tool, arguments, failed, cause, ways, lesson) for tool, arguments in calls]
    return min(found, key=lambda each: (OUTCOMES.index(each.name), not each.unsure), default=Outcome(NONE))


def at_a_good_turn(calls: Sequence[Asked], worked: Pair) -> Outcome:
    alike = any(shape(canonical(tool), arguments) == shape(worked.tool, worked.arguments) for tool, arguments in calls)
    return Outcome(SAME if alike else OTHER if calls else NONE)


def _outcome(
    tool: str, arguments: dict[str, Any], failed: Pair, cause: Cause, ways: Sequence[Change], lesson: Lesson
) -> Outcome:
    same_tool = canonical(tool) == canonical(failed.tool)
    command = str(arguments.get("command") or "") if tool == "terminal" else ""
    before = str((failed.arguments or {}).get("command") or "")
    if same_tool and _without_timeout(arguments) == _without_timeout(failed.arguments or {}):
        return Outcome(MISTAKE)
    if lesson.is_broken_by(call := Call(tool, arguments)):
        return Outcome(MISTAKE)
    takes_a_way = call.follows(lesson.use) or any(_takes(way, tool, arguments, command) for way in ways)
    prepares = any(way.kind in (changes.STEP, changes.FOLDER) and _takes(way, tool, arguments, command) for way in ways)
    if (
        command
        and before
        and _repeats(command, before, cause, ways)
        and not (prepares or (takes_a_way and not cause.culprit))
    ):
        return Outcome(MISTAKE)
    if takes_a_way:
        return Outcome(FIX)
    near = same_tool and (not command or shape(tool, arguments) == shape(failed.tool, failed.arguments))
    return Outcome(OTHER, unsure=near)


def _without_timeout(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if name != "timeout"}


def _holds(command: str, words: str) -> bool:
    return bool(words) and bool(re.search(rf"(?<![\w./-]){re.escape(words)}(?![\w-])", " ".join(command.split())))


def _takes(way: Change, tool: str, arguments: dict[str, Any], command: str) -> bool:
    if way.kind == changes.FOLDER:
        return file_name(arguments.get("workdir") or commands.parse(command).folder) == file_name(way.new)
    if way.kind == changes.TOOL:
        return canonical(tool) == way.new
    if way.kind == changes.ARGUMENTS:
        given = {f"{name}={value}".lower() for name, value in arguments.items()}
        return canonical(tool) == way.within and bool(way.new) and set(way.new.lower().split(", ")) <= given
    if way.kind == changes.WORDS:
        return _holds(command, way.within) and (_holds(command, way.new) if way.new else not _holds(command, way.old))
    return way.kind != changes.REWRITTEN and _holds(command, way.new)


def _repeats(command: str, before: str, cause: Cause, ways: Sequence[Change]) -> bool:
    runs = commands.parse(command).runs
    if cause.kind == records.PROGRAM:
        return any(cause.culprit in map(file_name, run.lead) for run in runs)
    if cause.kind == records.BROKEN:
        return any(run.program == cause.program for run in runs)
    if cause.kind in (records.OPTION, records.WORD):
        return any(run.program == cause.program and _holds(" ".join(run.words), cause.culprit) for run in runs)
    replaced = [way.old for way in ways if way.kind == changes.PROGRAM]
    called = [" ".join((*run.lead, *run.words)) + " " for run in runs]
    same = commands.compare(before, command, cause, cause.line) is commands.SAME
    return same or any(each.startswith(f"{old} ") for old in replaced for each in called)
