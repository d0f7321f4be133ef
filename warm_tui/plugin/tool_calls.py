"""Give a lesson's rule at the moment that it matters: in place of a call, or with its failed result.

Nothing here opens a file. The lessons are read before each request, and the counts are written with the next.
"""

import json
import time
from collections.abc import Callable, Mapping
from typing import Any

from ..core.ledger import interventions
from ..core.seeds.lesson import broken_by
from ..core.sessions import holds, reminders
from .ledger_access import LedgerAccess
from .sessions import Session, Sessions


class ToolCalls:
    def __init__(self, access: LedgerAccess, sessions: Sessions, confined: Mapping[str, str]) -> None:
        self._access, self._sessions, self._confined = access, sessions, confined

    def on_tool(self, tool_name: str, args: Any, next_call: Callable[[Any], Any], **context: Any) -> Any:
        """Hermes's tool_execution middleware. Some calls pass through it twice, one pass inside the other."""
        caller = context.get("session_id") or ""
        if why := self._confined.get(caller):
            return json.dumps({"error": f"{why}, so no tool runs in it."})
        session = self._sessions.served_by(caller, context.get("task_id") or "")
        if session is None or not session.lessons:
            return next_call(args)
        with self._access.failing_open(caller):
            if refusal := self._refusal(session, caller, tool_name, args, context.get("api_request_id") or ""):
                return refusal
        result = next_call(args)
        if caller == session.id and isinstance(result, str):
            with self._access.failing_open(caller):
                return self._reminded(session, tool_name, args, result)
        return result

    def _refusal(self, session: Session, caller: str, tool: str, arguments: Any, answer: str) -> str:
        own = caller == session.id
        due = [
            lesson
            for lesson in broken_by(session.lessons, tool, arguments)
            if lesson.stop or (own and holds.can_hold(lesson) and session.has_yet_to_read(lesson, answer))
        ]
        if not due:
            return ""
        session.held.update({lesson.id: answer for lesson in due if not lesson.stop})
        at = time.time()
        self._access.later(lambda ledger: interventions.count_holds(ledger, caller or session.id, due, at))
        return holds.refusal(due)

    def _reminded(self, session: Session, tool: str, arguments: Any, result: str) -> str:
        borne = reminders.lessons_for(session.lessons, tool, result, arguments)
        due = [lesson for lesson in borne if session.reminded[lesson.id] < reminders.MOST_PER_SESSION]
        if not due or reminders.without_reminder(result) != result:
            return result
        session.reminded.update(ids := {lesson.id for lesson in due})
        if given := session.assignment:
            self._access.later(lambda ledger: interventions.count_reminders(ledger, given.id, session.id, ids))
        return reminders.with_reminder(result, reminders.wording(due))
