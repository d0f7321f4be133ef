"""Hermes's history still holds a value that was purged, so it is taken out of each row as that is read."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from warm_tui.core import purged
from warm_tui.core.purged import Trace
from warm_tui.hermes.records import History, Row, SessionInfo


class _Without:
    def __init__(self, history: History, traces: Sequence[Trace]) -> None:
        self._history, self._traces = history, traces
        self.unreadable_sessions = history.unreadable_sessions
        self.fingerprints, self.fingerprint = history.fingerprints, history.fingerprint
        self.is_compacted, self.close = history.is_compacted, history.close

    def _bytes(self, stored: bytes) -> bytes:
        for trace in self._traces:
            stored = trace.out_of(stored)
        return stored

    def _row(self, row: Row) -> Row:
        row_id, role, content, call_id, calls, at, state = row
        return row_id, role, content and self._bytes(content), call_id, calls and self._bytes(calls), at, state

    def sessions(self, newest: int = 0) -> list[SessionInfo]:
        return [
            replace(info, title=purged.without(info.title, self._traces)) for info in self._history.sessions(newest)
        ]

    def rows(self, session_id: str, *, results: bool = True) -> Iterator[Row]:
        return map(self._row, self._history.rows(session_id, results=results))

    def fetch(self, session_id: str, ids: Sequence[int]) -> dict[int, Row]:
        return {row_id: self._row(row) for row_id, row in self._history.fetch(session_id, ids).items()}

    def system_prompt(self, session_id: str) -> str:
        return purged.without(self._history.system_prompt(session_id), self._traces)


def without(history: History, traces: Sequence[Trace]) -> History:
    return _Without(history, traces) if traces else history
