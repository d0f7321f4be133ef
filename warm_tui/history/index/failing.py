"""A session's failures, each with its cause and its fix. Only the rows that this needs are read."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from warm_tui.hermes.calls import arguments_in, own_result
from warm_tui.hermes.records import History, Row
from warm_tui.hermes.tools import SUBJECT_CHARS, canonical
from warm_tui.history.failures import records
from warm_tui.history.failures.calls import Call
from warm_tui.history.failures.causes import cause_of, error_text
from warm_tui.history.failures.fixes import Error, FixFinder
from warm_tui.history.failures.particulars import gist_of, without_words_of
from warm_tui.history.failures.records import Cause, Failure
from warm_tui.history.index.entries import OVERRULED, SessionPairs
from warm_tui.history.outside import is_from_outside
from warm_tui.history.verdicts.outcome import FAILED

_REMOTE_PROGRAMS = ("ssh", "scp", "rsync", "sftp", "mosh")
_OWN_WORDS_CHARS = 300
_READ_TOGETHER = 16


class _StoredCall:
    """What the index knows of a call. The rest is read when it is asked for."""

    __slots__ = ("_arguments", "_rows", "command", "place", "subject", "tool", "verdict")

    def __init__(self, rows: "_Rows", pairs: SessionPairs, position: int) -> None:
        self._rows, self.place = rows, pairs.places[position]
        self._arguments: dict[str, Any] | None = None
        self.tool = canonical(pairs.tools[position])
        self.subject = pairs.subjects[position]
        self.verdict = pairs.verdicts[position]
        self.command = self._command() if self.tool == "terminal" else ""

    def _command(self) -> str:
        command = self.subject if len(self.subject) < SUBJECT_CHARS else self.arguments.get("command")
        return command if type(command) is str and command.strip() else ""

    @property
    def arguments(self) -> dict[str, Any]:
        if self._arguments is None:
            self._arguments = arguments_in(self._rows[self.place.message_id], self.place.slot) or {}
        return self._arguments

    def error(self) -> Error:
        row = self._rows[self.place.result_id]
        text = error_text(own_result(self.place.call_id, row[2] if row else None))
        reason = self.place.reason
        reason = reason.partition(": ")[2] if reason.startswith(OVERRULED) else reason
        return Error(cause_of(self.tool, self.command, text, reason), text)


class _Rows(dict[int, Row | None]):
    """A few of a session's rows by id. One read of several costs little more than a read of one."""

    def __init__(self, history: History, session_id: str) -> None:
        self._fetch = partial(history.fetch, session_id)

    def read_ahead(self, ids: Sequence[int]) -> None:
        self.clear()
        self.update(self._fetch(ids))

    def __missing__(self, row_id: int) -> Row | None:
        return self._fetch([row_id]).get(row_id)


class _StoredCalls(dict[int, _StoredCall]):
    """By position."""

    def __init__(self, rows: _Rows, pairs: SessionPairs) -> None:
        self._rows, self._pairs = rows, pairs

    def __missing__(self, position: int) -> _StoredCall:
        call = self[position] = _StoredCall(self._rows, self._pairs, position)
        return call


def failures_of(history: History, pairs: SessionPairs) -> list[Failure]:
    rows = _Rows(history, pairs.session_id)
    calls = _StoredCalls(rows, pairs)
    failed = [at for at, verdict in enumerate(pairs.verdicts) if verdict is FAILED]
    errors: dict[int, Error] = {}
    for start in range(0, len(failed), _READ_TOGETHER):
        together = {at: calls[at] for at in failed[start : start + _READ_TOGETHER]}
        scripts = [call.place.message_id for call in together.values() if call.tool == "execute_code"]
        rows.read_ahead([*scripts, *(call.place.result_id for call in together.values())])
        errors |= {at: call.error() for at, call in together.items()}
    finder = FixFinder(calls, pairs.tools, pairs.subjects, errors)
    failures = []
    for at, (cause, _) in errors.items():
        fix = finder.fix_of(at)
        about = [calls[at], *([calls[fix.position]] if fix else [])]
        gist, outside = _loose_gist(cause, about), _outside(calls[at], cause)
        failures.append(Failure(at, calls[at].tool, cause, fix, gist, outside, finder.advice_failed(at)))
    return failures


def _loose_gist(cause: Cause, calls: list[_StoredCall]) -> str:
    if cause.kind not in (records.OTHER, records.REFUSED):
        return ""
    texts = [call.command[:_OWN_WORDS_CHARS] or call.subject for call in calls if call.tool != "execute_code"]
    gist = gist_of(cause.line, cause.program)
    return loose if (loose := without_words_of(gist, texts)) != gist else ""


def _outside(call: Call, cause: Cause) -> bool:
    if cause.program in _REMOTE_PROGRAMS or cause.line.startswith("remote:"):
        return True
    runs_code = call.tool == "execute_code"
    return is_from_outside(call.tool, call.arguments if runs_code else {"command": call.command})
