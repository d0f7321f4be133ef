"""What Hermes has stored about a session, read without writing to state.db."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from ..core.errors import WarmError
from ..core.system_prompt import folder_in

# Hermes's own writers wait far longer for the same lock, so this holds nothing up that would have gone on.
LOCK_WAIT_SECONDS = 2.0
MAX_ANCESTORS = 50

_GO_ON = ("compression", "branched")


def rows(home: Path, sql: str, value: str) -> list[dict[str, Any]]:
    """By column, since columns differ between versions of Hermes. Empty if there is no such table or file."""
    database = home / "state.db"
    try:
        with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", timeout=LOCK_WAIT_SECONDS, uri=True)) as state:
            state.row_factory = sqlite3.Row
            state.text_factory = lambda stored: stored.decode(errors="replace")
            return list(map(dict, state.execute(sql, (value,))))
    except sqlite3.Error as error:
        if "locked" in str(error):
            raise WarmError(f"{database} is locked. The session's next request tries again.") from error
        return []


def _row(home: Path, sql: str, value: str) -> dict[str, Any]:
    return next(iter(rows(home, sql, value)), {})


def _lineage(home: Path, session_id: str) -> Iterator[dict[str, Any]]:
    """The session's row, and then those of its ancestors."""
    for _ in range(MAX_ANCESTORS):
        if not session_id or not (row := _row(home, "SELECT * FROM sessions WHERE id = ?", session_id)):
            return
        yield row
        session_id = row.get("parent_session_id") or ""


def ancestors_of(home: Path, session_id: str) -> list[str]:
    return [parent for row in _lineage(home, session_id) if (parent := row.get("parent_session_id"))]


def conversation_of(home: Path, session_id: str) -> list[str]:
    """Return the session's id, and those of the sessions that it continues or branches from."""
    own, *parents = [*_lineage(home, session_id)] or [{}]
    found = [session_id]
    for child, parent in zip([own, *parents], parents, strict=False):
        if parent.get("end_reason") not in _GO_ON and "_branched_from" not in str(child.get("model_config")):
            break
        found.append(parent["id"])
    return found


def folder_of(home: Path, session_id: str) -> str:
    """Where the session starts, or "". A gateway's own working folder says nothing of that."""
    return next(filter(None, (_folder_in(home, row) for row in _lineage(home, session_id))), "")


def _folder_in(home: Path, row: dict[str, Any]) -> str:
    if row.get("cwd"):
        return str(row["cwd"])
    with suppress(ValueError, TypeError, LookupError):
        return str(json.loads(row["model_config"])["cwd"] or "")
    prompt = row.get("system_prompt")
    if not prompt and (digest := row.get("system_prompt_hash")):
        prompt = _row(home, "SELECT prompt FROM system_prompts WHERE hash = ?", digest).get("prompt")
    return folder_in(str(prompt or ""))


def id_of(home: Path, session_key: str) -> str:
    """The newest session of a gateway's chat, or ""."""
    sql = "SELECT id FROM sessions WHERE session_key = ? ORDER BY started_at DESC LIMIT 1"
    return str(_row(home, sql, session_key).get("id", ""))
