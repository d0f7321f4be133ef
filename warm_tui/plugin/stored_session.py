"""What Hermes has stored about a session, read without writing to state.db."""

import json
import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

LOCK_WAIT_SECONDS = 0.25

_FOLDER_IN_PROMPT = re.compile(r"^Current working directory: (.+)$", re.MULTILINE)


def read(home: Path, session_id: str) -> dict[str, Any]:
    """The session's row by column, since columns differ between versions of Hermes. Empty if there is none yet."""
    database = home / "state.db"
    if not database.exists():
        return {}
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", timeout=LOCK_WAIT_SECONDS, uri=True)) as state:
        state.row_factory = sqlite3.Row
        state.text_factory = lambda stored: stored.decode(errors="replace")
        return dict(state.execute("SELECT * FROM sessions WHERE id = ?", (session_id,)).fetchone() or {})


def folder_in(row: dict[str, Any]) -> str:
    """Where the session starts, or "". A gateway's own working folder says nothing of that."""
    if row.get("cwd"):
        return str(row["cwd"])
    with suppress(ValueError, TypeError, LookupError):
        return str(json.loads(row["model_config"])["cwd"] or "")
    told = _FOLDER_IN_PROMPT.search(str(row.get("system_prompt") or ""))
    return told[1].strip() if told else ""


def id_of(home: Path, session_key: str) -> str:
    """The newest session of a gateway's chat, or ""."""
    address = f"{(home / 'state.db').as_uri()}?mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, timeout=LOCK_WAIT_SECONDS, uri=True)) as state:
        sql = "SELECT id FROM sessions WHERE session_key = ? ORDER BY started_at DESC LIMIT 1"
        return "".join(state.execute(sql, (session_key,)).fetchone() or ())
    return ""
