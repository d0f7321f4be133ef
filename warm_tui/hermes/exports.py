"""Read a `hermes sessions export` file: one session to a line. Only the place of each line is kept in memory."""

import codecs
import io
import json
import shutil
import tempfile
import threading
import weakref
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from warm_tui.core.display import encodable
from warm_tui.core.errors import WarmError
from warm_tui.hermes.records import COMPACTED, SESSION_COLUMNS, Row, SessionInfo, describe_sessions, rows_from_messages
from warm_tui.hermes.text import decode_file, parse_json, wide_encoding

MAX_SESSION_MB = 256
_MAX_BYTES = MAX_SESSION_MB * 1024 * 1024
_SNIFF_BYTES = 4096


def looks_like_export(path: Path) -> bool:
    with path.open("rb") as file:
        return decode_file(file.read(_SNIFF_BYTES)).lstrip().startswith(("{", "["))


def _parse(line: bytes) -> Any:
    try:
        line.decode()
    except UnicodeDecodeError:
        return parse_json(decode_file(line))
    return parse_json(line.removeprefix(codecs.BOM_UTF8))


class ExportFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.unreadable_sessions = 0
        self._places: dict[str, tuple[int, int, int]] = {}
        self._columns: list[dict[str, Any]] = []
        self._lock = threading.Lock()
        self._latest: tuple[str, list[Row]] | None = None
        self._latest_prompt = ""
        self._copy: IO[bytes] | None = None
        with path.open("rb") as file:
            self._normalise(file)
            self._scan(self._copy or file)
        if not self._places:
            raise WarmError(
                f"{path} is not a Hermes export: no line holds a session's id and messages."
                " Make one with `hermes sessions export FILE`."
            )

    def _normalise(self, file: IO[bytes]) -> None:
        """Rewrite UTF-16, CR line ends, an array or indented JSON as plain lines, in a private temporary file."""
        start = file.read(_SNIFF_BYTES)
        file.seek(0)
        text = decode_file(start).lstrip()
        if text.startswith("[") or text.partition("\n")[0].rstrip() == "{":
            data = file.read(_MAX_BYTES + 1)
            if len(data) > _MAX_BYTES:
                raise self._too_large()
            self._copy = tempfile.TemporaryFile()  # noqa: SIM115
            self._copy.writelines(json.dumps(session).encode() + b"\n" for session in self._values(decode_file(data)))
        elif (encoding := wide_encoding(start)) or self._ends_lines_with_cr(file):
            self._copy = tempfile.TemporaryFile()  # noqa: SIM115
            reader = io.TextIOWrapper(file, encoding or "utf-8", "replace")
            shutil.copyfileobj(reader, codecs.getwriter("utf-8")(self._copy))
        if self._copy:
            weakref.finalize(self, self._copy.close)

    @staticmethod
    def _ends_lines_with_cr(file: IO[bytes]) -> bool:
        first = file.readline(_MAX_BYTES)
        file.seek(0)
        return b"}\r{" in first or b"}\r\r{" in first

    def _values(self, text: str) -> Iterator[Any]:
        decoder, position = json.JSONDecoder(strict=False), 0
        while position < len(text):
            if text[position].isspace():
                position += 1
                continue
            try:
                value, position = decoder.raw_decode(text, position)
            except (ValueError, RecursionError) as error:
                raise WarmError(f"{self.path} is not valid JSON ({error}). Export the sessions again.") from error
            yield from value if isinstance(value, list) else [value]

    def _too_large(self) -> WarmError:
        return WarmError(f"{self.path} holds a JSON value of over {MAX_SESSION_MB} MB. Give --db the state.db itself.")

    def _scan(self, file: IO[bytes]) -> None:
        offset = file.seek(0)
        while line := file.readline(_MAX_BYTES + 1):
            if len(line) > _MAX_BYTES:
                raise self._too_large()
            if line.removeprefix(codecs.BOM_UTF8).strip(b" \t\r\n\x1a"):
                self._note(line, offset)
            offset += len(line)

    def _note(self, line: bytes, offset: int) -> None:
        try:
            session = _parse(line)
        except ValueError:
            session = None
        if isinstance(session, dict) and isinstance(session.get("id"), (str, int)) and _messages(session) is not None:
            self._places[encodable(str(session["id"]))] = (offset, len(line), zlib.crc32(line))
            scalars = {key: value for key in SESSION_COLUMNS if not isinstance(value := session.get(key), (list, dict))}
            self._columns.append({**scalars, "model_config": session.get("model_config")})
        else:
            self.unreadable_sessions += 1

    def _rows(self, session_id: str) -> list[Row]:
        with self._lock:
            if session_id not in self._places:
                return []
            if self._latest is None or self._latest[0] != session_id:
                offset, length, checksum = self._places[session_id]
                try:
                    if self._copy:
                        self._copy.seek(offset)
                        line = self._copy.read(length)
                    else:
                        with self.path.open("rb") as file:
                            file.seek(offset)
                            line = file.read(length)
                except OSError as error:
                    raise WarmError(f"Cannot read {self.path}: {error.strerror}. Put the file back.") from error
                if zlib.crc32(line) != checksum:
                    raise WarmError(f"{self.path} changed while it was being read. Try again.")
                session = _parse(line)
                self._latest = session_id, rows_from_messages(_messages(session) or ())
                self._latest_prompt = encodable(str(session.get("system_prompt") or ""))
            return self._latest[1]

    def sessions(self, newest: int = 0) -> list[SessionInfo]:
        return describe_sessions(self._columns)[: newest or None]

    def fingerprint(self, session_id: str) -> str:
        return str(self._places[session_id][1:]) if session_id in self._places else ""

    def fingerprints(self) -> dict[str, str]:
        return {session_id: self.fingerprint(session_id) for session_id in self._places}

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


def _messages(session: dict[str, Any]) -> list[Any] | None:
    messages = session.get("messages")
    return messages if isinstance(messages, list) else None
