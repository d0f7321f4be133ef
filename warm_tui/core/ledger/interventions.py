"""How often each lesson has stepped in: its holds, its stops and its reminders, by lesson id."""

from collections.abc import Iterable
from typing import NamedTuple

from ..seeds.lesson import Lesson
from .database import Ledger


class Held(NamedTuple):
    """How many calls a lesson has held and stopped. `session_ids` are newest first."""

    held: int
    stopped: int
    last_at: float
    session_ids: tuple[str, ...]


class HeldInSession(NamedTuple):
    """One lesson's holds and stops in one session. `at` is the time of the last."""

    lesson: str
    session_id: str
    held: int
    stopped: int
    at: float


def count_holds(ledger: Ledger, session_id: str, lessons: Iterable[Lesson], at: float) -> None:
    with ledger.transaction():
        for lesson in lessons:
            ledger.run(
                "INSERT INTO holds VALUES (?, ?, ?, ?, ?) ON CONFLICT (lesson, session_id) DO UPDATE"
                " SET held = held + excluded.held, stopped = stopped + excluded.stopped, at = excluded.at",
                *(lesson.id, session_id, not lesson.stop, lesson.stop, at),
            )


def holds_in(ledger: Ledger, session_id: str) -> dict[str, Held]:
    """Return each lesson's holds in a session and in those that share its assignment, such as its continuations."""
    sharing = (
        "SELECT session_id FROM sessions WHERE assignment = (SELECT assignment FROM sessions WHERE session_id = ?)"
    )
    return _totals(ledger, f"WHERE session_id = ? OR session_id IN ({sharing})", session_id, session_id)


def holds_by_lesson(ledger: Ledger) -> dict[str, Held]:
    """Return each lesson's holds in all sessions. A lesson that has held or stopped nothing is left out."""
    return _totals(ledger, "")


def holds_by_session(ledger: Ledger, where: str = "", *values: str) -> list[HeldInSession]:
    """Return them newest first."""
    columns = ", ".join(HeldInSession._fields)
    return ledger.records(HeldInSession, f"SELECT {columns} FROM holds {where} ORDER BY at DESC", *values)


def _totals(ledger: Ledger, where: str, *values: str) -> dict[str, Held]:
    by_lesson: dict[str, list[HeldInSession]] = {}
    for row in holds_by_session(ledger, where, *values):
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


def reminders_in(ledger: Ledger, assignment: int) -> dict[str, int]:
    """Return how many reminders each lesson has given in a session and its continuations."""
    return dict(ledger.rows("SELECT lesson, sum(given) FROM reminders WHERE assignment = ? GROUP BY 1", assignment))


def count_reminders(ledger: Ledger, assignment: int, session_id: str, ids: Iterable[str]) -> None:
    with ledger.transaction():
        for lesson in ids:
            ledger.run(
                "INSERT INTO reminders VALUES (?, ?, ?, 1)"
                " ON CONFLICT (assignment, lesson, session_id) DO UPDATE SET given = given + 1",
                *(assignment, lesson, session_id),
            )


def reminders_by_lesson(ledger: Ledger) -> dict[str, int]:
    """Return how many reminders each lesson has given in all sessions."""
    return dict(ledger.rows("SELECT lesson, CAST(total(given) AS INTEGER) FROM reminders GROUP BY 1"))
