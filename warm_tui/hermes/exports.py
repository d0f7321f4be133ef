"""Read a `hermes sessions export` file: one session to a line. Only the place of each line is kept in memory."""

import json
import threading
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from warm_tui.core.display import encodable
from warm_tui.core.errors import WarmError
from warm_tui.hermes.files import reading
from warm_tui.hermes.records import (
    COMPACTED,
    LIVE,
    SESSION_COLUMNS,
    History,
    Row,
    SessionInfo,
    describe_sessions,
    rows_from_messages,
)

MAX_SESSION_MB = 256
_MB = 2**20
_BLANK = " \t\n\ufeff\x1a"


class _Line(NamedTuple):
    position: int
    length: int
    checksum: int


class ExportFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.unreadable_sessions = 0
        self._lines: dict[str, _Line] = {}
        self._columns: list[dict[str, Any]] = []
        self._lock = threading.Lock()
        self._latest: tuple[str, list[Row]] | None = None
        self._latest_prompt = ""
        with self._opened() as file:
            if path.stat().st_size > MAX_SESSION_MB * _MB:
                self._refuse_long_lines(file)
            self._scan(file)
        if not self._lines:
            raise self._not_an_export(
                "no line holds a session's id and messages. It may be damaged, indented, one JSON array, or not UTF-8"
            )

    def _not_an_export(self, cause: str) -> WarmError:
        return WarmError(
            f"{self.path} is neither a database nor a Hermes export: {cause}."
            " Give --db a state.db, or a file as `hermes sessions export FILE` writes it."
        )

    @contextmanager
    def _opened(self) -> Iterator[IO[str]]:
        try:
            with reading(self.path), self.path.open(encoding="utf-8-sig") as file:
                yield file
        except UnicodeDecodeError as error:
            raise self._not_an_export("it is damaged, or is not saved as UTF-8") from error
        except MemoryError as error:
            raise WarmError(
                f"{self.path} holds a session that does not fit in memory. Give --db the state.db itself."
            ) from error

    def _refuse_long_lines(self, file: IO[str]) -> None:
        """Piece by piece, since holding such a line may take more memory than there is."""
        length = 0
        while piece := file.readline(_MB):
            if (length := length + len(piece)) > MAX_SESSION_MB * _MB:
                raise WarmError(f"{self.path} has a line of over {MAX_SESSION_MB} MB. Give --db the state.db itself.")
            if piece.endswith("\n"):
                length = 0
        file.seek(0)

    def _scan(self, file: IO[str]) -> None:
        while True:
            position = file.tell()
            try:
                line = file.readline()
            except UnicodeDecodeError as error:
                if error.reason != "unexpected end of data":
                    raise
                self.unreadable_sessions += 1  # The file was cut off inside a character.
                return
            if not line:
                return
            if session := _session(line):
                self._lines[encodable(str(session["id"]))] = _Line(position, len(line), zlib.crc32(line.encode()))
                scalars = {key: v for key in SESSION_COLUMNS if not isinstance(v := session.get(key), (list, dict))}
                self._columns.append({**scalars, "model_config": session.get("model_config")})
            elif line.strip(_BLANK):
                self.unreadable_sessions += 1

    def _rows(self, session_id: str) -> list[Row]:
        with self._lock:
            if session_id not in self._lines:
                return []
            if self._latest is None or self._latest[0] != session_id:
                place = self._lines[session_id]
                with self._opened() as file:
                    file.seek(place.position)
                    line = file.read(place.length)
                    if zlib.crc32(line.encode()) != place.checksum or not (session := _session(line)):
                        raise WarmError(f"{self.path} changed while it was being read. Try again.")
                    self._latest = session_id, rows_from_messages(session["messages"])
                self._latest_prompt = encodable(str(session.get("system_prompt") or ""))
            return self._latest[1]

    def sessions(self, newest: int = 0) -> list[SessionInfo]:
        return describe_sessions(self._columns)[: newest or None]

    def fingerprint(self, session_id: str) -> str:
        line = self._lines.get(session_id)
        return str((line.length, line.checksum)) if line else ""

    def fingerprints(self) -> dict[str, str]:
        return {session_id: self.fingerprint(session_id) for session_id in self._lines}

    def rows(self, session_id: str, *, results: bool = True) -> Iterator[Row]:
        return (row for row in self._rows(session_id) if results or row[1] != "tool")

    def fetch(self, session_id: str, ids: Sequence[int]) -> dict[int, Row]:
        wanted = set(ids)
        return {row[0]: row for row in self._rows(session_id) if row[0] in wanted}

    def is_compacted(self, session_id: str) -> bool:
        return any(row[6] == COMPACTED for row in self._rows(session_id))

    def system_prompt(self, session_id: str) -> str:
        return self._latest_prompt if self._rows(session_id) else ""

    def close(self) -> None:
        """Nothing is held open: the same instance serves every reader of an unchanged file."""


def _session(line: str) -> dict[str, Any] | None:
    try:
        # Exports that were joined with `cat` may each start with a byte-order mark.
        value = json.loads(line.removeprefix("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        return None
    has_id = isinstance(value, dict) and isinstance(value.get("id"), (str, int))
    return value if has_id and isinstance(value.get("messages"), list) else None


def export_line(history: History, session: SessionInfo) -> str:
    """A session as a line of an export."""

    def text(stored: bytes | None) -> str | None:
        return None if stored is None else stored.decode(errors="replace")

    messages = [
        {"id": number, "role": role, "content": text(content), "tool_call_id": call_id, "tool_calls": text(calls)}
        | {"timestamp": timestamp}
        for number, role, content, call_id, calls, timestamp, state in history.rows(session.id)
        if state == LIVE
    ]
    columns = {name: getattr(session, name) for name in ("id", "title", "source", "model", "cwd", "started_at")}
    return json.dumps(columns | {"messages": messages}, default=str) + "\n"
