"""Decide whether a call did what the agent asked, from its result's envelope and never from its words alone."""

import re
from collections.abc import Callable
from typing import Any

from warm_tui.core.checks.failures import HOLD_MARK
from warm_tui.core.sessions import holds
from warm_tui.hermes.envelope import Envelope, nested_object, plain_object, unwrap
from warm_tui.hermes.tools import canonical
from warm_tui.history.verdicts.glance import GLANCES, TEXT_RETURNED
from warm_tui.history.verdicts.outcome import FAILED, OK, UNKNOWN, Judgement, failed
from warm_tui.history.verdicts.terminal import judge_terminal, telling_line

Fields = dict[str, Any]

_NO_SIGN: Judgement = (OK, "no sign of failure")
_NOT_RUN = {
    **dict.fromkeys(("approval_required", "pending_approval"), "waiting for approval, so it never ran"),
    **dict.fromkeys(("cancelled", "canceled", "skipped"), "it never ran"),
    "interrupted": "interrupted before it finished",
}
_ONLY_STARTED = frozenset(("dispatched", "running", "started", "queued"))
_FAILED_STATUSES = frozenset(("error", "failed", "failure", "timeout", "blocked", "denied", "not_found", "disabled"))
# What the agent loop writes in place of a result.
_PLAIN_TEXTS: tuple[tuple[re.Pattern[str], Judgement | None], ...] = (
    (re.compile(r"Skipped: |\[Tool execution (skipped|cancelled)"), (UNKNOWN, "it never ran")),
    (re.compile(r"\[(Orphan recovery|Result unavailable)"), (UNKNOWN, "Hermes lost the result")),
    (
        re.compile(r"\[(Duplicate tool output|Old tool output cleared|screenshot removed)"),
        (UNKNOWN, "compaction removed the result"),
    ),
    (
        re.compile(r"\[hermes note: .{0,200}byte-identical"),
        (UNKNOWN, "Hermes stored only that it repeats an earlier result"),
    ),
    (re.compile(r"Tool '.{0,200}' does not exist"), (FAILED, "the tool does not exist")),
    (re.compile(r"Error|ERROR\b|error: |\[(TOOL_)?ERROR\]|BLOCKED: |Unknown tool|MCP error|Failed to "), None),
)
_ERROR_KEYS = frozenset("error_type error_kind error_code errorCode error_message errorMessage exception".split())
# As in reservation_id or orderNumber. The ids that are left out name the call itself, or the work that it started.
_RECORD_ID = re.compile(
    r"(?!(?:session|request|trace|call|tool_call|job|task|run|delegation|approval|process|correlation)_?[iI]d)"
    r"\w+(?:_id|Id|_number|Number)"
)
_STUB_EXIT = re.compile(r"-> exit (-?\d{1,4}), ")
_CUT_EXIT = re.compile(r'(?<!\\)"exit_code": ?(-?\d{1,4})\b')
_CUT_FAILURE = re.compile(r'\{\s*"(?:success": ?false|status": ?"(?:error|timeout)"|error": ?"[^"])')
_BLANK_NUMBERED_LINE = re.compile(r"\s*(\d{0,12})\|?\s*")


def judge(tool: str, arguments: Fields | None, result: bytes | None) -> Judgement:
    if result is None:
        return UNKNOWN, "no result was stored"
    if arguments and (glance := GLANCES.get(tool)) and (plain := glance(arguments, result)):
        return plain
    if (fields := plain_object(result)) is None:
        envelope = unwrap(result)
        if (fields := envelope.fields) is None:
            return _judge_text(tool, envelope)
    if HOLD_MARK in fields and (reason := holds.reason_in(fields)):
        return UNKNOWN, reason
    status = fields.get("status")
    if type(status) is str and status in _NOT_RUN and fields.get("exit_code") != 0 and not _is_record(fields):
        return UNKNOWN, _NOT_RUN[status]
    if (error := fields.get("error")) and fields.get("success") is not True and _is_error(error):
        return failed(_error_text(error))
    rule = _RULES.get(tool) or _RULES.get(canonical(tool))
    return (rule and rule(arguments or {}, fields)) or _judge_any(fields)


def _is_record(fields: Fields) -> bool:
    """In one that has its own id or name, a status describes the thing, and not the call."""
    return "id" in fields or "name" in fields or any(map(_RECORD_ID.fullmatch, fields))


def _is_error(error: Any) -> bool:
    return not (type(error) is str and len(error) < 6 and error.strip().lower() in ("", "none", "null"))


def _error_text(error: Any) -> str:
    if isinstance(error, dict):
        error = error.get("message")
    if not isinstance(error, str):
        return "the result reports an error"
    return telling_line(error) if "Traceback (most" in error else error.strip()[:1000].partition("\n")[0]


def _judge_text(tool: str, envelope: Envelope) -> Judgement:
    text = envelope.text
    if envelope.arguments_lost and not text.startswith("Skipped"):
        return FAILED, "the arguments were not valid JSON"
    for pattern, judgement in _PLAIN_TEXTS:
        if pattern.match(text):
            return judgement or failed(_error_text(text))
    if text.startswith("Traceback (most recent call last)"):
        return failed(telling_line(text))
    if text.startswith(f"[{tool}] ") and "\n" not in text[200:]:
        if exits := _STUB_EXIT.findall(text):
            return (OK if exits[-1] == "0" else FAILED), f"exit {exits[-1]}, by the stub that compaction left"
        return UNKNOWN, "compaction removed the result"
    if text.startswith("{"):
        if _CUT_FAILURE.match(text):
            return FAILED, "the result is cut off, but starts by reporting a failure"
        if tool == "terminal" and (exits := _CUT_EXIT.findall(text[-300:] if len(text) > 600 else text)):
            return (OK if exits[-1] == "0" else FAILED), f"exit {exits[-1]}"
        if tool == "terminal" and (envelope.partial or not text.endswith("}")):
            return UNKNOWN, "the result is cut off before its exit code"
    return (OK, "too large to store whole; no sign of failure in its start") if envelope.partial else _NO_SIGN


def _judge_any(fields: Fields, *, nested: bool = False) -> Judgement:
    """The envelope that most tools share, and the default for tools that we do not know."""
    status, code = fields.get("status"), fields.get("exit_code", fields.get("returncode"))
    status = status.lower() if type(status) is str else ""
    success = fields.get("success", fields.get("ok"))
    if success is False or fields.get("isError") is True or fields.get("is_error") is True:
        return failed(_said(fields) or "the tool reports no success")
    if fields.get("staged") is True:
        return UNKNOWN, "staged, and waiting for approval"
    if success is True:
        return OK, "the tool reports success"
    is_named = "id" in fields or "name" in fields
    if not is_named and status not in ("ok", "success") and not _ERROR_KEYS.isdisjoint(fields):
        kinds = [value for key, value in fields.items() if key in _ERROR_KEYS and value and _is_error(value)]
        if kinds:
            return failed(_said(fields) or _error_text(kinds[0]))

    if nested and (error := fields.get("error")) and _is_error(error):
        return failed(_error_text(error))
    if not nested and (status or code) and not _is_record(fields):
        if status in _FAILED_STATUSES:
            return failed(_said(fields) or f"status {status}")
        if status in _ONLY_STARTED:
            return UNKNOWN, "only started; the outcome is not in the result"
        if type(code) is int and code:
            return failed(f"exit {code}")
    if type(held := fields.get("structuredContent")) is dict and (judged := _judge_any(held, nested=True))[0] is FAILED:
        return judged
    inner = fields.get("result")
    if type(inner) is str and inner.startswith(("Error:", "Error executing", "MCP error")):
        return failed(_error_text(inner))
    return _judge_any(held, nested=True) if inner and (held := nested_object(inner)) else _NO_SIGN


def _said(fields: Fields) -> str:
    return next((_error_text(fields[key]) for key in ("error", "message", "reason", "detail") if fields.get(key)), "")


def _read_file(arguments: Fields, fields: Fields) -> Judgement | None:
    content, total = fields.get("content"), fields.get("total_lines")
    if fields.get("dedup"):
        return OK, "unchanged since the last read"
    if type(content) is not str:
        return None
    if len(content) < 30 and type(total) is int and (blank := _BLANK_NUMBERED_LINE.fullmatch(content)):
        offset = arguments.get("offset")
        offset = offset if type(offset) is int else int(blank[1] or 0)
        if offset > total + 1:
            return failed(f"the offset is past the end of the file ({total} lines), so nothing was read")
    return TEXT_RETURNED


def _write_file(_: Fields, fields: Fields) -> Judgement | None:
    if "bytes_written" not in fields:
        return None
    lint = fields.get("lint")
    return OK, "written, with a lint error" if type(lint) is dict and lint.get("status") == "error" else "written"


def _patch(arguments: Fields, fields: Fields) -> Judgement | None:
    changed = any(fields.get(key) for key in ("diff", "files_created", "files_deleted"))
    if fields.get("success") is True and "patch" in arguments and fields.get("files_modified") and not changed:
        return UNKNOWN, "it reports success, but shows no change"
    return (OK, "applied") if fields.get("success") is True else None


def _search_files(_: Fields, fields: Fields) -> Judgement | None:
    count = fields.get("total_count")
    return (OK, f"{count or 'nothing'} found") if type(count) is int else None


def _execute_code(_: Fields, fields: Fields) -> Judgement | None:
    status, output = fields.get("status"), fields.get("output")
    output = output if type(output) is str else ""
    if status == "success" and not fields.get("exit_code"):
        return OK, "ran to the end"
    if status == "timeout":
        return FAILED, "timed out"
    return failed(telling_line(output) or "the code failed") if status in ("error", "success") else None


def _process(arguments: Fields, fields: Fields) -> Judgement | None:
    status, code = fields.get("status"), fields.get("exit_code")
    if status in ("killed", "already_exited") and arguments.get("action") in ("kill", None):
        return OK, "the process is stopped"
    if status in ("running", "timeout"):
        return (OK, "returned the log") if arguments.get("action") == "log" else (UNKNOWN, "it has not finished")
    if status == "exited" and type(code) is int:
        return failed(f"the process exited with {code}") if code else (OK, "the process exited with 0")
    return None


def _delegate_task(_: Fields, fields: Fields) -> Judgement | None:
    results = fields.get("results")
    statuses = [str(child.get("status")) for child in results if type(child) is dict] if type(results) is list else []
    if bad := [status for status in statuses if status in _FAILED_STATUSES or status == "interrupted"]:
        return failed(f"{len(bad)} of {len(statuses)} subagents ended as {bad[0]}")
    if statuses and type(results) is list and (died := next(filter(_never_worked, results), None)):
        return failed(
            f"a subagent ended before it did any work: {_error_text(died.get('error') or died.get('summary'))}"
        )
    return (OK, "the subagents finished") if statuses else None


def _never_worked(child: Any) -> bool:
    """Hermes calls a subagent completed if it has any summary, even a provider's error."""
    if type(child) is not dict:
        return False
    tokens = child.get("tokens")
    unanswered = (
        type(tokens) is dict and not any(tokens.values()) and child.get("exit_reason") not in (None, "completed")
    )
    return (
        bool(child.get("error")) or child.get("exit_reason") == "error" or (unanswered and not child.get("tool_trace"))
    )


def _web_extract(_: Fields, fields: Fields) -> Judgement | None:
    pages = fields.get("results")
    if type(pages) is not list or not pages:
        return None
    errors = [page["error"] for page in pages if type(page) is dict and page.get("error")]
    if len(errors) == len(pages):
        return failed(_error_text(errors[0]))
    if all(type(page) is dict and "content" in page and not str(page["content"] or "").strip() for page in pages):
        return failed("no page had any text")
    return OK, f"fetched {len(pages) - len(errors)} of {len(pages)}"


# A rule that returns None leaves the result to the shared envelope.
_RULES: dict[str, Callable[[Fields, Fields], Judgement | None]] = {
    "terminal": judge_terminal,
    "read_file": _read_file,
    "write_file": _write_file,
    "patch": _patch,
    "search_files": _search_files,
    "execute_code": _execute_code,
    "process": _process,
    "delegate_task": _delegate_task,
    "web_extract": _web_extract,
}
