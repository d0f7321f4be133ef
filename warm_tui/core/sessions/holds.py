"""A hold or a stop: a lesson's rule, given in place of running a call that breaks it."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from ..checks.failures import HOLD_MARK
from ..seeds.lesson import Lesson

HELD, STOPPED = "held", "stopped"
REASONS = {HELD: "held by a lesson, so it never ran", STOPPED: "stopped by a lesson, so it never ran"}

_NOT_RUN = "This call was not run, because of a rule here:"
_OR_REPEAT = "Follow the rule. If the call is right all the same, repeat it and it will run."
_NEVER = "Follow the rule. Do not repeat the call, which will never run, or look for a way round the rule."
_THEN_AGAIN = "Then make this call again."
_NOT_DONE = "The work is not finished, because of a rule here:"
_OURS = re.compile(rf'\s*(?:<untrusted_tool_result[^{{]*)?\{{"{HOLD_MARK}": ?"(?:{HELD}|{STOPPED})"')


class Breach(NamedTuple):
    """A lesson that a call breaks. With a check of order, `next_step` is due for the `episode`th time."""

    lesson: Lesson
    next_step: str = ""
    episode: int = 0

    @property
    def key(self) -> str:
        """A lesson holds once a session, or once each time that its step falls due."""
        return f"{self.lesson.id} {self.episode}" if self.episode else self.lesson.id


def can_hold(lesson: Lesson) -> bool:
    """A call that has a sign fails by itself, and the rule comes as a reminder."""
    return bool(lesson.check) and (lesson.stop or not lesson.sign)


def wording(breaches: Sequence[Breach]) -> str:
    """Return what the model is told in place of the call's result."""
    if any(each.lesson.stop and not each.next_step for each in breaches):
        return f"{_NOT_RUN} {_rules(breaches)} {_NEVER}"
    if all(each.next_step for each in breaches):
        return f"{_NOT_RUN} {_rules(breaches)} {_next_steps(breaches)} {_THEN_AGAIN}"
    return " ".join(filter(None, (_NOT_RUN, _rules(breaches), _next_steps(breaches), _OR_REPEAT)))


def wording_at_end(breaches: Sequence[Breach]) -> str:
    """Return what the model is told when it is sent back at the end of a turn."""
    return f"{_NOT_DONE} {_rules(breaches)} {_next_steps(breaches)}"


def _rules(breaches: Iterable[Breach]) -> str:
    return " ".join(dict.fromkeys(each.lesson.rule + "." * (each.lesson.rule[-1:] not in ".!?") for each in breaches))


def _next_steps(breaches: Iterable[Breach]) -> str:
    return " ".join(dict.fromkeys(f"Now {each.next_step}." for each in breaches if each.next_step))


def refusal(breaches: Sequence[Breach]) -> str:
    """Return the call's result. Hermes's loop guard counts a terminal call as failed only by its exit code."""
    kind = STOPPED if any(each.lesson.stop for each in breaches) else HELD
    return json.dumps({HOLD_MARK: kind, "error": wording(breaches), "exit_code": 1}, ensure_ascii=False)


def is_held(result_text: str) -> bool:
    """Whether this is the result of a call that was held or stopped. One that only quotes such a result is not."""
    return bool(_OURS.match(result_text))


def reason_in(fields: Mapping[str, Any]) -> str:
    """`is_held` for a parsed result: why the call never ran, or ""."""
    return REASONS.get(str(fields.get(HOLD_MARK)), "")
