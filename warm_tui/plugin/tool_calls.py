"""Give a lesson's rule at the moment that it matters: in place of a call, or with its failed result.

Nothing here opens a file but a repository's HEAD. The lessons are read before each request, and the counts are written
with the next.
"""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..core.checks.failures import ending_of
from ..core.ledger import interventions
from ..core.sessions import holds, reminders
from ..core.sessions.holds import Breach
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
        if session is None or not session.in_force:
            return next_call(args)
        # A script's calls have no session of their own, and use the shell of the task that runs the script.
        shell = self._sessions.shell_of(session, caller, context.get("task_id") or "")
        call = None
        with self._access.failing_open(caller):
            call = session.guard.conversation.read(tool_name, args, shell) if session.guard else None
            breaches = session.guard.breaches(call) if call else []
            if due := self._due(session, caller, breaches, context.get("api_request_id") or ""):
                return holds.refusal(due)
        result = next_call(args)
        with self._access.failing_open(caller):
            if call:
                session.guard.conversation.record(call, lambda: ending_of(str(result)), shell)
            if caller == session.id and isinstance(result, str):
                return self._reminded(session, tool_name, args, result)
        return result

    def on_finishing(self, session_id: str = "", **_: Any) -> dict[str, str] | None:
        """Hermes's pre_verify hook. It sends the model back, once, if a step is due before the turn may end."""
        session = self._sessions.served_by(session_id)
        with self._access.failing_open(session_id):
            breaches = session.guard.breaches_at_end() if session and session.id == session_id else []
            if session and (due := [each for each in breaches if each.key not in session.held]):
                self._count(session, session_id, due, "")
                return {"action": "continue", "message": holds.wording_at_end(due)}
        return None

    def _due(self, session: Session, caller: str, breaches: Sequence[Breach], answer: str) -> list[Breach]:
        """A stop binds subagents and scripts too. Only the session's own model is held."""
        own = caller == session.id
        due = [each for each in breaches if each.lesson.stop or (own and session.has_yet_to_read(each, answer))]
        if due:
            self._count(session, caller, due, answer)
        return due

    def _count(self, session: Session, caller: str, due: Sequence[Breach], answer: str) -> None:
        session.held.update({each.key: answer for each in due})
        at, lessons = time.time(), [each.lesson for each in due]
        self._access.later(lambda ledger: interventions.count_holds(ledger, caller or session.id, lessons, at))

    def _reminded(self, session: Session, tool: str, arguments: Any, result: str) -> str:
        own = (each.lesson for each in session.in_force if not each.elsewhere)
        borne = reminders.lessons_for(own, tool, result, arguments)
        due = [lesson for lesson in borne if session.reminded[lesson.id] < reminders.MOST_PER_SESSION]
        if not due or reminders.without_reminder(result) != result:
            return result
        session.reminded.update(ids := {lesson.id for lesson in due})
        if given := session.assignment:
            self._access.later(lambda ledger: interventions.count_reminders(ledger, given.id, session.id, ids))
        return reminders.with_reminder(result, reminders.wording(due))
