"""Walk a session's rows once, matching each call with its own result."""

import zlib
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from msgspec import Struct

from warm_tui.core.notes import is_summary, typed_request
from warm_tui.hermes.calls import IN_BATCH, Call, own_result, parse_calls
from warm_tui.hermes.content import message_text
from warm_tui.hermes.copies import find_copies
from warm_tui.hermes.records import UNDONE, History, Row, SessionInfo

_NO_ROW: Row = (0, "", None, None, None, None, UNDONE)
_BESIDE_THE_CONVERSATION = ("session_meta", "system")


class Request(Struct, gc=False):
    """Words that a person typed."""

    message_id: int
    text: str
    timestamp: Any


class Reply(Struct, gc=False):
    """An assistant row without calls."""

    message_id: int
    content: bytes


class Exchange(Struct, gc=False):
    """One call and its result, as stored. `result` is None if there is none."""

    message_id: int
    slot: int
    call_id: str
    tool: str
    arguments: str
    said: bytes | None
    timestamp: Any
    result_id: int = 0
    result: bytes | None = None
    result_timestamp: Any = None

    @property
    def identity(self) -> str:
        """The same after Hermes rewrites a session under new row ids."""
        return f"{self.call_id} {self.tool} {zlib.crc32(self.arguments.encode()):08x}"


class Transcript:
    """Iterate once. `messages` and `undecodable` are complete when the iteration ends."""

    def __init__(self, rows: Iterable[Row]) -> None:
        self._rows = rows
        self.messages = 0
        self.undecodable = 0

    @classmethod
    def of(cls, history: History, session: SessionInfo) -> "Transcript":
        if not (session.repeats_parent or history.is_compacted(session.id)):
            return cls(history.rows(session.id))
        parent = history.rows(session.parent_id, results=False) if session.repeats_parent else ()
        copies = find_copies(history.rows(session.id, results=False), parent)
        return cls(_without_copies(history.rows(session.id), copies))

    def __iter__(self) -> Iterator[Request | Reply | Exchange]:
        messages, asking = 0, _NO_ROW
        calls: list[Call] = []
        results: list[Row] = []
        for row in self._rows:
            row_id, role, content, result_id, stored_calls, timestamp, state = row
            if state == UNDONE:
                continue
            messages += 1
            if role == "tool":
                # Most calls are alone, and answered at once under their own id.
                if len(calls) == 1 and not results and calls[0][0] == result_id:
                    call_id, tool, arguments = calls.pop()
                    yield Exchange(
                        asking[0], 0, call_id, tool, arguments, asking[2], asking[5], row_id, content or b"", timestamp
                    )
                elif calls:
                    results.append(row)
                continue
            if calls and role not in _BESIDE_THE_CONVERSATION:
                yield from _match(asking, calls, results)
                calls, results = [], []
            try:
                if role == "assistant":
                    if stored_calls and (calls := parse_calls(stored_calls)):
                        asking = row
                    elif content and not (content.startswith(b"[") and is_summary(content.decode(errors="replace"))):
                        yield Reply(row_id, content)
                elif role == "user" and (typed := typed_request(message_text(content))):
                    yield Request(row_id, typed, timestamp)
                elif not role:
                    self.undecodable += 1
            except ValueError:
                self.undecodable += 1
        if calls:
            yield from _match(asking, calls, results)
        self.messages = messages


def _without_copies(rows: Iterable[Row], copies: Collection[int]) -> Iterator[Row]:
    """The results that follow a copy are copies too."""
    in_copy = False
    for row in rows:
        row_id, role, *_, state = row
        if role != "tool" and role not in _BESIDE_THE_CONVERSATION and state != UNDONE:
            in_copy = row_id in copies
        if not (in_copy if role == "tool" else row_id in copies):
            yield row


def _match(asking: Row, calls: list[Call], results: list[Row]) -> list[Exchange]:
    """By id among the results that directly follow, in order where an id repeats; then by position."""
    ids = [call[0] for call in calls]
    if IN_BATCH in " ".join(ids):
        batched = [call_id for call_id in ids if IN_BATCH in call_id]
        results = [part for row in results for part in _parts_of(row, batched)]
    if ids == [row[3] for row in results]:
        return [
            Exchange(asking[0], slot, *calls[slot], asking[2], asking[5], row[0], row[2] or b"", row[5])
            for slot, row in enumerate(results)
        ]
    by_id: dict[str, list[Row]] = {}
    for row in reversed(results):
        by_id.setdefault(row[3] or "", []).append(row)
    matched = [by_id[call[0]].pop() if call[0] and by_id.get(call[0]) else None for call in calls]
    taken = {row[0] for row in matched if row}
    spare = [row for row in reversed(results) if row[0] not in taken]
    exchanges = []
    for slot, (call, result) in enumerate(zip(calls, matched, strict=True)):
        # Two different ids are two different calls, unless one extends the other, as on the Responses API.
        if result is None and spare and _may_answer(call[0], spare[-1][3] or ""):
            result = spare.pop()
        exchange = Exchange(asking[0], slot, *call, asking[2], asking[5])
        if result:
            exchange.result_id, exchange.result, exchange.result_timestamp = result[0], result[2] or b"", result[5]
        exchanges.append(exchange)
    return exchanges


def _parts_of(row: Row, batched: list[str]) -> list[Row]:
    """The result of a batch, as one row for each call in it."""
    row_id, role, content, result_id, calls, timestamp, state = row
    own = [call_id for call_id in batched if call_id.rpartition(IN_BATCH)[0] == result_id]
    return [(row_id, role, own_result(call_id, content), call_id, calls, timestamp, state) for call_id in own] or [row]


def _may_answer(call_id: str, result_id: str) -> bool:
    return not call_id or not result_id or call_id.split("|")[0] == result_id.split("|")[0]
