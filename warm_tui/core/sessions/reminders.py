"""A reminder: a lesson's rule, added to a failed result that bears its sign."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from ..aliases import canonical
from ..checks.failures import reports_failure
from ..checks.signs import plain_text
from ..seeds.lesson import Lesson

MOST_PER_SESSION = 2
# Every reminder holds this, so a reader can pass over other results unread.
MARK = "warm_tui_reminder"
OPENING = "This has failed here before."

_STRING = r'"(?:[^"\\]|\\.)*"'
_ADDED = re.compile(rf', "{MARK}": {_STRING}(?=\s*\}})|\n\n\[{MARK}: {_STRING}\]')


def lessons_for(
    lessons: Iterable[Lesson], tool: str, result: str, arguments: Mapping[str, Any] | None = None
) -> list[Lesson]:
    """Those whose sign the result bears, if it is a failure. The arguments show one that a pipe has hidden."""
    tool = canonical(tool)
    own = [lesson for lesson in lessons if lesson.sign.text and canonical(lesson.sign.tool) == tool]
    if not own or not reports_failure(result, arguments):
        return []
    text = plain_text(without_reminder(result))
    # Searching a long result for each of many signs is slow, and a sign's inner words must stand whole in it.
    words = set(text.split())
    return [each for each in own if words.issuperset(each.sign.text.split()[1:-1]) and each.sign.is_in(tool, text)]


def wording(lessons: Iterable[Lesson]) -> str:
    return " ".join([OPENING, *dict.fromkeys(lesson.rule for lesson in lessons)])


def with_reminder(result: str, reminder: str) -> str:
    """A JSON object stays one, with one more key, since Hermes's loop guard parses it to know that the call failed."""
    quoted = json.dumps(reminder, ensure_ascii=False)
    if _is_object(result):
        end = len(result.rstrip()[:-1].rstrip())
        return f'{result[:end]}, "{MARK}": {quoted}{result[end:]}'
    return f"{result}\n\n[{MARK}: {quoted}]"


def without_reminder(result: str) -> str:
    """The result as the tool gave it, whatever Hermes has since wrapped around it or added to it."""
    return _ADDED.sub("", result) if MARK in result else result


def _is_object(text: str) -> bool:
    try:
        return text.startswith("{") and bool(json.loads(text, strict=False))
    except (ValueError, RecursionError):
        return False
