"""Whether a result reports a failure, as far as can be told in an instant inside Hermes.

`history/verdicts` has the full judgement, which replaces this one wherever the history can be read.
"""

import json
import re
from collections.abc import Mapping, Sequence
from enum import Enum, auto
from functools import lru_cache
from typing import Any

from ..shell.steps import SETUP, Step, command_in, steps

_FAILED_STATUSES = ("error", "failed", "failure", "timeout", "blocked", "denied", "not_found", "disabled")
_NEVER_RAN = ("approval_required", "pending_approval", "cancelled", "canceled", "skipped", "interrupted")
_FAILED_TEXT = re.compile(
    r"\s*(?:Error|ERROR\b|error: |\[(?:TOOL_)?ERROR\]|BLOCKED: |Unknown tool|MCP error|Failed to |Traceback \(most"
    r"|Tool '.{0,200}' does not exist)"
)
# The lines with which compilers, linters and test runners say that they failed, such as `2 failed in 0.3s`
_RUN_FAILED = re.compile(
    r"(?:remote: )?(?:fatal|error)(?:\[E\d+\])?: |(?:ERROR|FATAL): |E: |npm (?:ERR!|error) |panic: "
    r"|FAILED (?:\S+::|\((?:failures|errors)=)|FAIL\s|--- FAIL|test result: FAILED|BUILD FAIL(?:ED|URE)"
    r"|=* ?(?:\d+ \w+, ){0,5}[1-9]\d* (?:failed|errors?)\b(?:,| in \d)|Tests?(?: Suites| Files)?:? +[1-9]\d* failed"
    r"|Found [1-9]\d* errors?\b|\S+:\d+(?::\d+)?: (?:fatal )?error\b|\S+: error TS\d+|Error response from daemon"
    r"|\S+\.go:\d+:\d+: |[✖✗×] \d+ problems? \([1-9]|\S+\(\d+,\d+\): error |\s*[1-9]\d* failing\b|\[ERROR\] (?:Failed"
    r"|COMPIL)"
    r"|\d+ (?:examples?|tests?|runs?),.* [1-9]\d* failures?|make(?:\[\d+\])?: \*\*\* "
    r"|Segmentation fault|Cannot connect to the Docker|Error from server|CONFLICT \(|No module named "
    r"|Failed to (?:start|restart|connect) |.*: cannot open .*\(No such file|\S+: Permission denied \(publickey"
)
_ENDS_WELL = re.compile(r"Successfully |\[notice\] |OK$|=* ?\d+ passed(?!.*(?:failed|error))")
# bash: line 1: cd: shop: No such file or directory
_CD_FAILED = re.compile(r"\bcd: ?\S")
COMMAND_CHARS, OUTPUT_CHARS, LAST_LINES = 2000, 2000, 12
# No column of Hermes's marks a call that a lesson kept from running, so its result opens with this key.
HOLD_MARK = "warm_tui_hold"

_lenient = json.JSONDecoder(strict=False)


class Ending(Enum):
    WORKED = auto()
    FAILED = auto()
    NEVER_RAN = auto()
    # It failed at a `cd`.
    FOUND_NO_FOLDER = auto()
    # Its status is 0, and its output ends as a failed run's does. That counts only if the line `hides_its_status`.
    SHOWS_FAILURE = auto()


def ending_of(result: str) -> Ending:
    """Return how a call ended, by its result alone. The history and the plugin both go by this."""
    fields = _fields(result)
    if fields and (HOLD_MARK in fields or fields.get("status") in (*_NEVER_RAN, "blocked", "denied")):
        return Ending.NEVER_RAN
    output = str(fields.get("output")) if fields and "exit_code" in fields else ""
    if _failed(fields) if fields else _FAILED_TEXT.match(result):
        return Ending.FOUND_NO_FOLDER if _CD_FAILED.search(output, 0, OUTPUT_CHARS) else Ending.FAILED
    lines = [line.rstrip() for line in output[-OUTPUT_CHARS:].split("\n") if line.strip()]
    return Ending.SHOWS_FAILURE if summary_of_failure(lines[-LAST_LINES:]) else Ending.WORKED


def summary_of_failure(last_lines: Sequence[str]) -> str:
    """Return the last line that says that a run failed, or "" if there is none or the output ends well."""
    summaries = list(filter(_RUN_FAILED.match, last_lines))
    return summaries[-1] if summaries and not _ENDS_WELL.match(last_lines[-1]) else ""


def hides_its_status(line: str) -> bool:
    """Return whether it exits 0 though its work failed, as `make lint | tail` and `make lint || true` do."""
    return _may_hide_one(chain := steps(line)) and not has_a_fallback(chain)


def has_a_fallback(chain: Sequence[Step]) -> bool:
    return any(step.joint == "||" and step.program not in SETUP for step in chain)


def reports_failure(result: str, arguments: Mapping[str, Any] | None = None) -> bool:
    """Given the arguments, also true of a command that may have failed behind a pipe. Only a sign can confirm that."""
    fields = _fields(result)
    if fields is None:
        return bool(_FAILED_TEXT.match(result))
    return _failed(fields) or (fields.get("exit_code") == 0 and _may_hide_one(_steps(arguments)))


@lru_cache(maxsize=1)
def leading_json(text: str) -> tuple[Any, int]:
    """Return the JSON value that the text opens with, and where it ends.

    The plugin asks three things of each result, so the last answer is kept. Callers never change it.
    """
    return _lenient.raw_decode(text)


def _fields(result: str) -> dict[str, Any] | None:
    text = result.lstrip()
    if text.startswith("<untrusted_tool_result"):
        text = text.partition("\n\n")[2]
    try:
        return leading_json(text)[0] if text.startswith("{") else None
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
