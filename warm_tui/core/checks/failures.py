"""Whether a result reports a failure, as far as can be told in an instant inside Hermes.

`history/verdicts` has the full judgement, which replaces this one wherever the history can be read.
"""

import json
import re
from collections.abc import Mapping
from enum import Enum, auto
from typing import Any

from ..shell.steps import Step, command_in, steps

_FAILED_STATUSES = ("error", "failed", "failure", "timeout", "blocked", "denied", "not_found", "disabled")
_NEVER_RAN = ("approval_required", "pending_approval", "cancelled", "canceled", "skipped", "interrupted")
_FAILED_TEXT = re.compile(
    r"\s*(?:Error|ERROR\b|error: |\[(?:TOOL_)?ERROR\]|BLOCKED: |Unknown tool|MCP error|Failed to |Traceback \(most"
    r"|Tool '.{0,200}' does not exist)"
)
COMMAND_CHARS = 2000
# No column of Hermes's marks a call that a lesson kept from running, so its result opens with this key.
HOLD_MARK = "warm_tui_hold"

_lenient = json.JSONDecoder(strict=False)


class Ending(Enum):
    WORKED = auto()
    FAILED = auto()
    NEVER_RAN = auto()


def ending_of(result: str) -> Ending:
    """Return how a call ended, by its result's envelope alone. The history and the plugin both go by this."""
    fields = _fields(result)
    if fields and (HOLD_MARK in fields or fields.get("status") in (*_NEVER_RAN, "blocked", "denied")):
        return Ending.NEVER_RAN
    return Ending.FAILED if (_failed(fields) if fields else _FAILED_TEXT.match(result)) else Ending.WORKED


def reports_failure(result: str, arguments: Mapping[str, Any] | None = None) -> bool:
    """Given the arguments, also true of a command that may have failed behind a pipe. Only a sign can confirm that."""
    fields = _fields(result)
    if fields is None:
        return bool(_FAILED_TEXT.match(result))
    return _failed(fields) or (fields.get("exit_code") == 0 and _may_hide_one(_steps(arguments)))


def _fields(result: str) -> dict[str, Any] | None:
    text = result.lstrip()
    if text.startswith("<untrusted_tool_result"):
        text = text.partition("\n\n")[2]
    try:
        return _lenient.raw_decode(text)[0] if text.startswith("{") else None
    except (ValueError, RecursionError):
        return None


def _failed(fields: dict[str, Any]) -> bool:
    status, success = fields.get("status"), fields.get("success", fields.get("ok"))
    if success is True or status in _NEVER_RAN:
        return False
    if success is False or fields.get("isError") is True or fields.get("is_error") is True:
        return True
    if (error := fields.get("error")) and str(error).strip().lower() not in ("", "none", "null"):
        return True
    # In a record that has its own id or name, a status describes the thing that was looked up.
    if "id" not in fields and "name" not in fields:
        code = fields.get("exit_code", fields.get("returncode"))
        if status in _FAILED_STATUSES or (type(code) is int and code != 0):
            return True
    parts = fields.get("results")
    if isinstance(parts, list) and parts and all(isinstance(part, dict) and part.get("error") for part in parts):
        return True
    inner = fields.get("result")
    return _failed(inner) if isinstance(inner, dict) else isinstance(inner, str) and reports_failure(inner)


def _steps(arguments: Mapping[str, Any] | None) -> list[Step]:
    return steps(command_in("terminal", arguments)[:COMMAND_CHARS])


def _may_hide_one(chain: list[Step]) -> bool:
    if all(step.joint in ("", "&&") for step in chain):
        return False
    return not all(step.only_shows for step in chain)
