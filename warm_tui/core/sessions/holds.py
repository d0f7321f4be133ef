"""A hold or a stop: a lesson's rule, given in place of running a call that bears its cue."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..seeds.lesson import Lesson

# No column of Hermes's marks a call that did not run, so the result opens with this key.
MARK = "warm_tui_hold"
HELD, STOPPED = "held", "stopped"
REASONS = {HELD: "held by a lesson, so it never ran", STOPPED: "stopped by a lesson, so it never ran"}

_WORDING = {
    HELD: "This call was not run, because of a rule here: {} Follow the rule. If the call is right all the same,"
    " repeat it and it will run.",
    STOPPED: "This call was not run, because of a rule here: {} Follow the rule. Do not repeat the call, which will"
    " never run, or look for a way round the rule.",
}
_OURS = re.compile(rf'\s*(?:<untrusted_tool_result[^{{]*)?\{{"{MARK}": ?"(?:{HELD}|{STOPPED})"')


def can_hold(lesson: Lesson) -> bool:
    """A call that has a sign fails by itself, and the rule comes as a reminder."""
    return bool(lesson.cue) and (lesson.stop or not lesson.sign)


def _kind(lessons: Iterable[Lesson]) -> str:
    return STOPPED if any(lesson.stop for lesson in lessons) else HELD


def wording(lessons: Sequence[Lesson]) -> str:
    rules = dict.fromkeys(lesson.rule + "." * (lesson.rule[-1:] not in ".!?") for lesson in lessons)
    return _WORDING[_kind(lessons)].format(" ".join(rules))


def refusal(lessons: Sequence[Lesson]) -> str:
    """The call's result. Hermes's loop guard counts a terminal call as failed only by its exit code."""
    return json.dumps({MARK: _kind(lessons), "error": wording(lessons), "exit_code": 1}, ensure_ascii=False)


def is_held(result_text: str) -> bool:
    """Whether this is the result of a call that was held or stopped. One that only quotes such a result is not."""
    return bool(_OURS.match(result_text))


def reason_in(fields: Mapping[str, Any]) -> str:
    """`is_held` for a parsed result: why the call never ran, or ""."""
    return REASONS.get(str(fields.get(MARK)), "")
