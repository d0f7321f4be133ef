"""A hold or a stop: a lesson's rule, given in place of running a call that bears its cue."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from .ledger import Ledger
from .lesson import Lesson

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


class Held(NamedTuple):
    """How many calls a lesson has held and stopped. `session_ids` are newest first."""

    held: int
    stopped: int
    last_at: float
    session_ids: tuple[str, ...]


class _Row(NamedTuple):
    lesson: str
    session_id: str
    held: int
    stopped: int
    at: float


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


def count(ledger: Ledger, session_id: str, lessons: Iterable[Lesson], at: float) -> None:
    with ledger.transaction():
        for lesson in lessons:
            ledger.run(
                "INSERT INTO holds VALUES (?, ?, ?, ?, ?) ON CONFLICT (lesson, session_id) DO UPDATE"
                " SET held = held + excluded.held, stopped = stopped + excluded.stopped, at = excluded.at",
                *(lesson.id, session_id, not lesson.stop, lesson.stop, at),
            )


def given_in(ledger: Ledger, session_id: str) -> dict[str, Held]:
    """By lesson id, in a session and in those that share its assignment, such as its continuations."""
    sharing = (
        "SELECT session_id FROM sessions WHERE assignment = (SELECT assignment FROM sessions WHERE session_id = ?)"
    )
    return _totals(ledger, f"WHERE session_id = ? OR session_id IN ({sharing})", session_id, session_id)


def totals(ledger: Ledger) -> dict[str, Held]:
    """By lesson id. A lesson that has held or stopped nothing is not in it."""
    return _totals(ledger, "")


def _totals(ledger: Ledger, where: str, *values: str) -> dict[str, Held]:
    by_lesson: dict[str, list[_Row]] = {}
    for row in ledger.records(_Row, f"SELECT {', '.join(_Row._fields)} FROM holds {where} ORDER BY at DESC", *values):
        by_lesson.setdefault(row.lesson, []).append(row)
    return {
        lesson: Held(
            sum(row.held for row in rows),
            sum(row.stopped for row in rows),
            rows[0].at,
            tuple(row.session_id for row in rows),
        )
        for lesson, rows in by_lesson.items()
    }
