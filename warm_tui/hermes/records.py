"""A history, in the same shape whether it comes from state.db, an export or a list of messages."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, Protocol

from msgspec import Struct

from warm_tui.core.display import encodable
from warm_tui.hermes.endpoints import is_local

STRUCTURED_PREFIX = b"\x00json:"
LIVE, COMPACTED, UNDONE = 0, 1, 2
SUBAGENT, BRANCH, CONTINUATION, RESET = "subagent", "branch", "continuation", "reset"
# The role that user rows of these display kinds are given: scaffolding that nobody typed.
NOTICE = "notice"
NOTICE_KINDS = (
    "hidden",
    "auto_continue",
    "model_switch",
    "personality_switch",
    "async_delegation_complete",
    "process_complete",
    "internal_notification",
)
ROLES = frozenset(("user", "assistant", "tool", "system", "developer", "function", "session_meta"))
LAST_TIMESTAMP = 2**33

# id, role, content, tool_call_id, tool_calls, timestamp, state. A plain tuple, because there are millions.
Row = tuple[int, str, bytes | None, str | None, bytes | None, Any, int]

TOKEN_COLUMNS = ("input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens")
SESSION_COLUMNS = (
    *("id", "source", "created_source", "model", "model_config", "parent_session_id", "started_at", "ended_at"),
    *("end_reason", "title", "cwd", "transcript_revision", "actual_cost_usd", "estimated_cost_usd", *TOKEN_COLUMNS),
    *("billing_provider", "billing_base_url"),
)
_MARKERS = {"_delegate_from": SUBAGENT, "_branched_from": BRANCH, "_reset_from": RESET}


class SessionInfo(Struct, frozen=True, array_like=True, gc=False):
    id: str
    title: str = ""
    source: str = ""
    model: str = ""
    cwd: str = ""
    started_at: float = 0.0
    parent_id: str = ""
    lineage: str = ""
    tokens: int = 0
    cost: float | None = None
    revision: int = 0
    local: bool = False  # It ran on a model on the operator's own machines.

    @property
    def repeats_parent(self) -> bool:
        return self.lineage in (BRANCH, CONTINUATION)


class History(Protocol):
    unreadable_sessions: int

    def sessions(self, newest: int = 0) -> list[SessionInfo]:
        """Newest first; only that many, if `newest` is given."""

    def fingerprints(self) -> dict[str, str]:
        """For each session with rows, a text that changes when its rows do."""

    def fingerprint(self, session_id: str) -> str:
        """One of those, or ""."""

    def rows(self, session_id: str, *, results: bool = True) -> Iterator[Row]:
        """A session's rows in order, undone ones too; without the tool rows if `results` is false."""

    def fetch(self, session_id: str, ids: Sequence[int]) -> dict[int, Row]: ...

    def is_compacted(self, session_id: str) -> bool: ...

    def system_prompt(self, session_id: str) -> str:
        """What the session was sent, or "" if that is not stored."""

    def close(self) -> None: ...


def _number(value: Any) -> float:
    return float(value) if value and type(value) in (int, float) and abs(value) < 2**53 else 0.0  # NaN is not less.


def seconds(value: Any) -> float:
    """A timestamp as seconds since 1970, or 0."""
    if isinstance(value, str):
        try:
            value = float(value) if value.replace(".", "", 1).isdigit() else datetime.fromisoformat(value).timestamp()
        except (ValueError, OverflowError, OSError):
            return 0.0
    number = _number(value)
    number = number / 1000 if number > LAST_TIMESTAMP else number
    return number if 0 < number <= LAST_TIMESTAMP else 0.0


def _text(value: Any) -> str:
    return "" if value is None else encodable(str(value))


def _lineage(session: Mapping[str, Any], parent: Mapping[str, Any] | None) -> str:
    parent_id = session.get("parent_session_id")
    config = session.get("model_config")
    if parent_id and isinstance(config, str):
        try:
            config = json.loads(config)
        except (ValueError, RecursionError):
            config = None
    # A continuation inherits its parent's markers, so one counts only if it names this row's own parent.
    for marker, kind in _MARKERS.items():
        if parent_id and isinstance(config, dict) and config.get(marker) == parent_id:
            return kind
    if parent and seconds(session.get("started_at")) >= seconds(parent.get("ended_at")):
        if parent.get("end_reason") == "compression":
            return CONTINUATION
        if parent.get("end_reason") == "branched":
            return BRANCH
    if session.get("source") == SUBAGENT:
        return SUBAGENT
    if parent and parent.get("end_reason") in ("session_reset", "new_session", "idle", "daily"):
        return RESET if seconds(session.get("started_at")) >= seconds(parent.get("ended_at")) else SUBAGENT
    return SUBAGENT if parent_id else ""


def describe_sessions(columns: Iterable[Mapping[str, Any]]) -> list[SessionInfo]:
    """Sessions from their stored columns, newest first."""
    by_id = {_text(session["id"]): session for session in columns}
    described = []
    for session_id, session in by_id.items():
        get = session.get
        parent_id = _text(get("parent_session_id"))
        source = get("created_source") or "local" if get("source") == "local" else get("source")
        described.append(
            SessionInfo(
                session_id,
                _text(get("title")),
                _text(source),
                _text(get("model")),
                _text(get("cwd")),
                seconds(get("started_at")),
                parent_id,
                _lineage(session, by_id.get(parent_id)),
                int(sum(map(_number, map(get, TOKEN_COLUMNS)))),
                _number(get("actual_cost_usd")) or _number(get("estimated_cost_usd")) or None,
                int(_number(get("transcript_revision"))),
                is_local(_text(get("billing_provider")), _text(get("model")), _text(get("billing_base_url"))),
            )
        )
    return sorted(described, key=lambda info: (info.started_at, info.id), reverse=True)


def _stored(value: Any, prefix: bytes = b"") -> bytes | None:
    if value is None or isinstance(value, bytes):
        return value
    if isinstance(value, str):
        return encodable(value).encode()
    try:
        return prefix + json.dumps(value, default=_plain_value).encode()
    except (RecursionError, ValueError, TypeError):
        return prefix + b"unreadable"


def _plain_value(value: Any) -> Any:
    # The providers' SDKs hand out pydantic models, which callers often keep in their message lists.
    return value.model_dump() if hasattr(value, "model_dump") else str(value)


def rows_from_messages(messages: Iterable[Any]) -> list[Row]:
    """OpenAI-style messages as the rows that Hermes would store for them."""
    given = [m.model_dump() if hasattr(m, "model_dump") else m for m in messages]
    given = [m if isinstance(m, Mapping) else {} for m in given]
    ids = [m.get("id") for m in given]
    numbered = all(type(i) is int and 0 < i < 2**63 for i in ids) and len(set(ids)) == len(ids)
    rows: list[Row] = []
    for number, message in enumerate(given, 1):
        get = message.get
        role = _text(get("role")).strip().lower()
        role = role if role in ROLES else ""
        if role == "user" and get("display_kind") in NOTICE_KINDS:
            role = NOTICE
        content = get("content")
        # A tool's result may be given as the object itself, where a list of parts is Hermes's structured content.
        prefix = b"" if role == "tool" and isinstance(content, dict) else STRUCTURED_PREFIX
        state = LIVE if get("active") != 0 else COMPACTED if get("compacted") else UNDONE
        calls = _stored(get("tool_calls") or None)
        row_id = message["id"] if numbered else number
        rows.append(
            (row_id, role, _stored(content, prefix), _text(get("tool_call_id")), calls, get("timestamp"), state)
        )
    return rows
