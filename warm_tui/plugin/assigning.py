"""Decide, once, what a session gets: the launcher's template, a fitting one, a place in the holdout, or nothing."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..core import assignments
from ..core.assignments import COLD, WARM, Assignment
from ..core.errors import WarmError
from ..core.ledger import Ledger
from ..core.notes import CRON_PREAMBLE, SKILL_INSTRUCTION
from ..core.selection import for_session
from . import stored_session

MAX_ANCESTORS = 50


def assign(ledger: Ledger, home: Path, session_id: str, first_message: Any) -> None:
    with ledger.transaction():
        if assignments.of_session(ledger, session_id) is None:
            chosen = _from_ticket(ledger) or _automatic(ledger, home, session_id, _task_hint(first_message))
            assignments.bind(ledger, session_id, chosen)


def _from_ticket(ledger: Ledger) -> int | None:
    ticket = os.environ.get(assignments.TICKET_VARIABLE)
    if not ticket:
        return None
    given = assignments.of_ticket(ledger, ticket)
    if given is None:
        raise WarmError("Hermes was launched from another home's ledger. Choose the profile with `warm-tui --profile`.")
    if given.session_id is None:
        return given.id
    if given.via == "trial":
        return assignments.record(ledger, COLD, "trial", reason="started by a trial's session")
    # A later session of the launched process, such as /new, is warm too. A Hermes that the agent starts is not.
    if given.process == os.getpid():
        return assignments.record(ledger, WARM, given.via, given, hint=given.hint, reason=given.reason)
    return None


def _automatic(ledger: Ledger, home: Path, session_id: str, hint: str) -> int:
    mode = assignments.mode(ledger)
    selection = for_session(ledger, hint, lambda: _folder(home, session_id)) if mode.auto else None
    if selection is None:
        return assignments.record(ledger, COLD, "auto", reason="no template fits" if mode.auto else str(mode))
    return assignments.draw(ledger, selection, mode.holdout)


def _folder(home: Path, session_id: str) -> str:
    with suppress(sqlite3.Error):
        return stored_session.folder_in(stored_session.read(home, session_id))
    return ""


def _task_hint(message: Any) -> str:
    if isinstance(message, list):
        message = " ".join(str(part.get("text", "")) for part in message if isinstance(part, dict))
    text = str(message or "")
    if text.startswith(CRON_PREAMBLE):
        return text.partition("]\n\n")[2] or text
    return text.rpartition(SKILL_INSTRUCTION)[2]


def inherit(ledger: Ledger, home: Path, session_id: str) -> Assignment | None:
    """A branch or a continuation follows the assignment of the session that it came from."""
    ancestor = session_id
    for _ in range(MAX_ANCESTORS):
        if not (ancestor := stored_session.read(home, ancestor).get("parent_session_id") or ""):
            break
        if found := assignments.of_session(ledger, ancestor):
            assignments.bind(ledger, session_id, found.id)
            return found
    return None
