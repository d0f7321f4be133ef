"""Add a lesson's rule to a failed result that bears its sign."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from ..core import assignments, catalog, reminders, withdrawals
from ..core.assignments import Assignment
from ..core.ledger import Ledger
from ..core.lesson import Lesson
from .ledger_access import LedgerAccess

REMEMBERED_SEEDS = 50


class Reminders:
    def __init__(self, access: LedgerAccess, confined: Mapping[str, str]) -> None:
        self._access, self._confined = access, confined
        self._lessons: dict[str, tuple[Lesson, ...]] = {}

    def on_tool(self, tool_name: str, args: Any, next_call: Callable[[Any], Any], **context: Any) -> Any:
        """Hermes's tool_execution middleware. Some calls pass through it twice, one pass inside the other."""
        session_id = context.get("session_id") or ""
        if why := self._confined.get(session_id):
            return json.dumps({"error": f"{why}, so no tool runs in it."})
        result = next_call(args)
        if session_id and isinstance(result, str):
            with self._access.failing_open(session_id), self._access.ledger() as ledger:
                return self._reminded(ledger, session_id, tool_name, args, result)
        return result

    def _reminded(self, ledger: Ledger, session_id: str, tool: str, arguments: Any, result: str) -> str:
        given = assignments.of_session(ledger, session_id)
        if given is None or not given.seeding or reminders.without_reminder(result) != result:
            return result
        borne = reminders.lessons_for(self._lessons_of(ledger, given), tool, result, arguments)
        if not borne:
            return result
        counts = reminders.given_in(ledger, given.id)
        withdrawn = withdrawals.ids(ledger) if given.via == "auto" else set()
        due = [
            lesson
            for lesson in borne
            if counts.get(lesson.id, 0) < reminders.MOST_PER_SESSION and lesson.id not in withdrawn
        ]
        if not due:
            return result
        reminders.count(ledger, given.id, session_id, [lesson.id for lesson in due])
        return reminders.with_reminder(result, reminders.wording(due))

    def _lessons_of(self, ledger: Ledger, given: Assignment) -> tuple[Lesson, ...]:
        if given.seed is None:
            return ()
        if given.seed not in self._lessons:
            if len(self._lessons) >= REMEMBERED_SEEDS:
                self._lessons.clear()
            self._lessons[given.seed] = catalog.load_seed(ledger, given.seed).lessons
        return self._lessons[given.seed]
