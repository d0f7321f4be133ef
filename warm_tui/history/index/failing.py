"""A session's failures, each with its cause and its fix. Only the rows that this needs are read."""

from functools import cached_property
from typing import Any

from warm_tui.core.notes import typed_request
from warm_tui.hermes.calls import own_result, parse_arguments, parse_calls
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.records import History
from warm_tui.hermes.tools import SUBJECT_CHARS, canonical
from warm_tui.history.failures import records
from warm_tui.history.failures.calls import Call
from warm_tui.history.failures.causes import cause_of, error_text, gist_of
from warm_tui.history.failures.fixes import Error, FixFinder
from warm_tui.history.failures.particulars import without_words_of
from warm_tui.history.failures.records import Cause, Failure
from warm_tui.history.index.entries import OVERRULED, SessionPairs
from warm_tui.history.outside import is_from_outside
from warm_tui.history.verdicts.outcome import BY_LETTER, FAILED

_REMOTE_PROGRAMS = ("ssh", "scp", "rsync", "sftp", "mosh")
_OWN_WORDS_CHARS = 300


class _StoredCall:
    """What the index knows of a call. The rest is read when it is asked for."""

    def __init__(self, history: History, pairs: SessionPairs, position: int) -> None:
        self._history, self._session_id, self.place = history, pairs.session_id, pairs.places[position]
        self.tool = canonical(pairs.tools[position])
        self.subject = pairs.subjects[position]
        self.verdict = BY_LETTER[pairs.packed.verdicts[position]]
        self.request_id = self.place.request_id

    def _column(self, row_id: int, column: int) -> Any:
        row = self._history.fetch(self._session_id, [row_id]).get(row_id)
        return row[column] if row else None

    @cached_property
    def arguments(self) -> dict[str, Any]:
        try:
            return parse_arguments(parse_calls(self._column(self.place.message_id, 4) or b"")[self.place.slot][2]) or {}
        except (LookupError, ValueError):
            return {}  # Hermes has rewritten the session, which is then indexed again.

    @cached_property
    def command(self) -> str:
        if self.tool != "terminal":
            return ""
        command = self.subject if len(self.subject) < SUBJECT_CHARS else self.arguments.get("command")
        return command if type(command) is str and command.strip() else ""

    @property
    def request(self) -> str:
        return typed_request(readable_text(self._column(self.request_id, 2)))

    def error(self) -> Error:
        text = error_text(own_result(self.place.call_id, self._column(self.place.result_id, 2)))
        reason = self.place.reason
        reason = reason.partition(": ")[2] if reason.startswith(OVERRULED) else reason
        return Error(cause_of(self.tool, self.command, text, reason), text)


class _StoredCalls(dict[int, _StoredCall]):
    """By position."""

    def __init__(self, history: History, pairs: SessionPairs) -> None:
        self._history, self._pairs = history, pairs

    def __missing__(self, position: int) -> _StoredCall:
        call = self[position] = _StoredCall(self._history, self._pairs, position)
        return call


def failures_of(history: History, pairs: SessionPairs) -> list[Failure]:
    calls = _StoredCalls(history, pairs)
    errors = {at: calls[at].error() for at, letter in enumerate(pairs.packed.verdicts) if letter == FAILED[0]}
    finder = FixFinder(calls, pairs.tools, pairs.subjects, errors)
    failures = []
    for at, (cause, _) in errors.items():
        fix = finder.fix_of(at)
        about = [calls[at], *([calls[fix.position]] if fix else [])]
        failures.append(Failure(at, calls[at].tool, cause, fix, _loose_gist(cause, about), _outside(calls[at], cause)))
    return failures


def _loose_gist(cause: Cause, calls: list[_StoredCall]) -> str:
    if cause.kind not in (records.OTHER, records.REFUSED):
        return ""
    texts = [call.command[:_OWN_WORDS_CHARS] for call in calls if call.command] or [
        value for call in calls for value in call.arguments.values() if type(value) is str and len(value) < 80
    ]
    gist = gist_of(cause.line, cause.program)
    return loose if (loose := without_words_of(gist, texts)) != gist else ""


def _outside(call: Call, cause: Cause) -> bool:
    if cause.program in _REMOTE_PROGRAMS or cause.line.startswith("remote:"):
        return True
    runs_code = call.tool == "execute_code"
    return is_from_outside(call.tool, call.arguments if runs_code else {"command": call.command})
