"""Read from state.db the calls that a resumed session has made, so that a step that was due is due still."""

import json
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from ..core.checks.failures import Ending, ending_of
from ..core.sessions.guard import EarlierCall
from . import stored_session

# Compaction shortens long arguments in the copies that it stores.
KEY_CHARS = 80

_ROWS_OF_FAMILY = """
    WITH RECURSIVE family (id, is_subagent) AS (
        SELECT value, 0 FROM json_each(?)
        UNION SELECT child.id, 1 FROM sessions child JOIN family ON child.parent_session_id = family.id
        WHERE is_subagent OR child.source = 'subagent' OR instr(child.model_config, '_delegate_from'))
    SELECT messages.*, is_subagent FROM family JOIN messages ON messages.session_id = family.id
    WHERE role IN ('assistant', 'tool') ORDER BY messages.id
"""


def of(home: Path, session_id: str) -> Iterator[EarlierCall]:
    """Yield those of the session, of the sessions that it continues, and of their subagents, in order."""
    waiting: dict[tuple[str, str], dict[str, Any]] = {}
    seen: set[tuple[str, ...]] = set()
    # A context opens with copies of earlier calls. These are the contexts that have got past them.
    begun: set[tuple[str, bool]] = set()
    for row in stored_session.rows(home, _ROWS_OF_FAMILY, json.dumps(stored_session.conversation_of(home, session_id))):
        own = row["session_id"]
        if row.get("active") == 0 and not row.get("compacted"):
            continue  # It was undone.
        with suppress(ValueError, TypeError, LookupError):
            for call in json.loads(row["tool_calls"] or "[]"):
                function, context = call["function"], (own, bool(row.get("compacted")))
                key = (call["id"], function["name"], function["arguments"][:KEY_CHARS])
                if context in begun or key not in seen:
                    waiting[own, call["id"]] = function
                    begun.add(context)
                seen.add(key)
            if function := waiting.pop((own, row["tool_call_id"]), None):
                ending: partial[Ending] = partial(ending_of, str(row["content"] or ""))
                yield EarlierCall(function["name"], json.loads(function["arguments"]), ending, own * row["is_subagent"])
