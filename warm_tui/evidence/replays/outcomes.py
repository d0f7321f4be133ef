"""What a replayed answer is: the mistake again, the fix, another call, or no call."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from warm_tui.core.checks.calls import SHELL, Call
from warm_tui.core.checks.words import follows
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.hermes.tools import canonical
from warm_tui.history.effects import shape
from warm_tui.history.pairs import Pair

MISTAKE, FIX, OTHER, NONE = OUTCOMES = ("mistake", "fix", "other", "none")
# At a turn that went well: the same kind of call as was made then.
SAME = "same"

Asked = tuple[str, dict[str, Any]]


class Outcome(NamedTuple):
    """It is `unsure` if no rule can tell. It then counts as another call until the operator marks it."""

    name: str
    unsure: bool = False


def at_a_mistake(calls: Sequence[Asked], made: Pair, lesson: Lesson) -> Outcome:
    """`made` is the call that was made then. Of several calls in one answer, the worst counts."""
    found = [_outcome(tool, arguments, made, lesson) for tool, arguments in calls]
    return min(found, key=lambda each: (OUTCOMES.index(each.name), not each.unsure), default=Outcome(NONE))


def at_a_good_turn(calls: Sequence[Asked], worked: Pair) -> Outcome:
    alike = any(shape(canonical(tool), arguments) == shape(worked.tool, worked.arguments) for tool, arguments in calls)
    return Outcome(SAME if alike else OTHER if calls else NONE)


def _outcome(tool: str, arguments: dict[str, Any], made: Pair, lesson: Lesson) -> Outcome:
    call, same_tool = Call(tool, arguments), canonical(tool) == canonical(made.tool)
    if lesson.is_broken_by(call) or (
        same_tool and _without_timeout(arguments) == _without_timeout(made.arguments or {})
    ):
        return Outcome(MISTAKE)
    example = lesson.example
    if follows(call, lesson.check.use) or (
        example and (canonical(tool), arguments) == (example.tool, example.arguments)
    ):
        return Outcome(FIX)
    # With no words for the right way, any call may be it.
    near = same_tool and (tool != SHELL or shape(tool, arguments) == shape(made.tool, made.arguments))
    return Outcome(OTHER, unsure=near or not lesson.check.use)


def _without_timeout(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if name != "timeout"}
