"""The index's file. It is disposable: whatever is wrong with it, the answer is to start again."""

import hashlib
import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from warm_tui.core.purged import Trace
from warm_tui.history.caches import code_checksum
from warm_tui.history.failures.records import Failure
from warm_tui.history.index.entries import Digest, Packed, Session, SessionPairs

LOCK_WAIT_SECONDS = 30.0
# A session's pairs mostly fit one page of this size, which makes them quicker to write and to read.
PAGE_BYTES = 16384

_SCHEMA = """
    CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE IF NOT EXISTS sessions (
        id TEXT PRIMARY KEY, started_at REAL NOT NULL, signature TEXT NOT NULL, summary BLOB NOT NULL) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS newest ON sessions (started_at, id);
    CREATE TABLE IF NOT EXISTS pairs (
        id TEXT PRIMARY KEY, verdicts, kinds, tools, subjects, requests, places, arguments);
    CREATE TABLE IF NOT EXISTS failures (id TEXT PRIMARY KEY, found BLOB NOT NULL);
"""
_decode_session = msgspec.msgpack.Decoder(Session).decode
_decode_failures = msgspec.msgpack.Decoder(list[Failure]).decode
_NO_PAIRS = Packed("", "", "", "", "", b"\x90", b"\x80")


class IndexFault(Exception):
    """The index cannot be used as it is. `damaged` means that its content is at fault, and not its folder."""

    def __init__(self, cause: Exception) -> None:
        super().__init__(str(cause))
        self.damaged = not isinstance(cause, (sqlite3.OperationalError, OSError)) or any(
            sign in str(cause) for sign in ("no such", "decode", "has no column", "malformed", "file format")
        )


@contextmanager
def _as_a_fault() -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, msgspec.MsgspecError, TypeError, ValueError, AttributeError) as error:
        raise IndexFault(error) from error


def rules_version() -> int:
    """Any change to the code that decides what is stored outdates the index."""
    return code_checksum("core", "hermes", "history") >> 1 or 1


def index_name(history: Path, home: Path) -> str:
    """Scores follow the home's overrules, so two homes that read one history have an index each."""
    return hashlib.sha256(os.fsencode(f"{history.resolve()}\n{home}")).hexdigest()[:20] + ".db"


class Index:
    """Safe to share between threads. With no path it lives in memory."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._writes = 0
        try:
            if path and not path.exists():
                path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                _remove_files(path, ("-wal", "-shm"))
                with suppress(FileExistsError):
                    os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
            self._db = sqlite3.connect(path or ":memory:", timeout=LOCK_WAIT_SECONDS, check_same_thread=False)
        except (sqlite3.Error, OSError) as error:
            raise IndexFault(error) from error
        try:
            self._prepare()
        except (sqlite3.Error, UnicodeError) as error:
            self._db.close()
            raise IndexFault(error) from error

    def _prepare(self) -> None:
        # A killed process leaves the file whole. Only a power cut can damage it, and then it is made again.
        self._db.execute("PRAGMA synchronous = OFF")
        if self._db.execute("PRAGMA user_version").fetchone()[0] != rules_version():
            with suppress(sqlite3.OperationalError):  # Another process is making the same change.
                self._db.execute(f"PRAGMA page_size = {PAGE_BYTES}")
                self._db.execute("PRAGMA journal_mode = WAL")
            drop = "".join(f"DROP TABLE IF EXISTS {table};" for table in ("meta", "sessions", "pairs", "failures"))
            self._db.execute("BEGIN IMMEDIATE")
            if self._db.execute("PRAGMA user_version").fetchone()[0] != rules_version():
                for statement in f"{drop}{_SCHEMA}PRAGMA user_version = {rules_version()}".split(";"):
                    self._db.execute(statement)
            self._db.commit()
            # The dropped tables' text stays in the file's free pages, where no purge would look for it.
            with suppress(sqlite3.OperationalError):
                self._db.execute("VACUUM")
                self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def purged(self) -> list[Trace]:
        """The values that nothing stored here may hold."""
        return msgspec.json.decode(self.meta("purged") or "[]", type=list[Trace])

    def keep_out(self, purged: Sequence[Trace]) -> None:
        """It starts again if they are not those that it was made without."""
        if list(purged) != self.purged():
            self._write(*((f"DELETE FROM {table}", [()]) for table in ("meta", "sessions", "pairs", "failures")))
            self.set_meta(purged=msgspec.json.encode(purged).decode())
            self._rows("VACUUM")
            self._rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def _rows(self, sql: str, values: Sequence[Any] = ()) -> list[Any]:
        with _as_a_fault(), self._lock:
            return self._db.execute(sql, values).fetchall()

    def _write(self, *statements: tuple[str, Iterable[Sequence[Any]]]) -> None:
        with _as_a_fault(), self._lock, self._db:
            for sql, rows in statements:
                self._db.executemany(sql, rows)

    def meta(self, key: str) -> str:
        return next((str(row[0]) for row in self._rows("SELECT value FROM meta WHERE key = ?", [key])), "")

    def set_meta(self, **values: str) -> None:
        self._write(("INSERT OR REPLACE INTO meta VALUES (?, ?)", values.items()))

    def signature(self) -> str:
        """Return a text that changes whenever the index does, in any process."""
        return f"{id(self)} {self._rows('PRAGMA data_version')} {self._writes}"

    def count(self) -> int:
        return int(self._rows("SELECT count(*) FROM sessions")[0][0])

    def signatures(self) -> dict[str, str]:
        return dict(self._rows("SELECT id, signature FROM sessions"))

    def signature_of(self, session_id: str) -> str:
        rows = self._rows("SELECT signature FROM sessions WHERE id = ?", [session_id])
        return str(rows[0][0]) if rows else ""

    def put(self, digests: Sequence[tuple[str, Digest]]) -> None:
        """Each with its signature."""
        encode = msgspec.msgpack.encode
        summaries = [
            (d.session.id, d.session.info.started_at, signature, encode(d.session)) for signature, d in digests
        ]
        self._write(
            ("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?)", summaries),
            (
                "INSERT OR REPLACE INTO pairs VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                [(d.session.id, *d.packed) for _, d in digests],
            ),
            ("DELETE FROM failures WHERE id = ?", [(d.session.id,) for _, d in digests]),
        )
        self._writes += 1

    def put_failures(self, found: Sequence[tuple[str, str, list[Failure]]]) -> None:
        """Each with its session's id and signature. One that has been indexed again since is passed over."""
        sql = "INSERT OR REPLACE INTO failures SELECT id, ? FROM sessions WHERE id = ? AND signature = ?"
        self._write((sql, [(msgspec.msgpack.encode(failures), *session) for *session, failures in found]))

    def without_failures(self, session_ids: Sequence[str]) -> list[str]:
        """Those whose failures are still to be found."""
        known = {session_id for (session_id,) in self._rows("SELECT id FROM failures")}
        return [session_id for session_id in session_ids if session_id not in known]

    def drop(self, session_ids: Iterable[str]) -> None:
        if ids := [(session_id,) for session_id in session_ids]:
            self._write(*((f"DELETE FROM {table} WHERE id = ?", ids) for table in ("sessions", "pairs", "failures")))
            self._writes += 1

    def failures(self, sessions: Sequence[Session]) -> list[tuple[Session, list[Failure]]]:
        """Those that have been found, in the order given."""
        with _as_a_fault():
            return [(each, _decode_failures(found)) for each, (found,) in self._rows_of(sessions, "failures", "found")]

    def _sessions(self, clause: str, *values: Any) -> list[Session]:
        with _as_a_fault():
            return [_decode_session(row[0]) for row in self._rows(f"SELECT summary FROM sessions {clause}", values)]

    def sessions(self, newest: int = 0) -> list[Session]:
        return self._sessions("ORDER BY started_at DESC, id DESC LIMIT ?", newest or -1)

    def starting_with(self, prefix: str, limit: int) -> list[Session]:
        return self._sessions("WHERE id >= ? AND id < ? ORDER BY id LIMIT ?", prefix, prefix + "\U0010ffff", limit)

    def pairs(self, session_id: str) -> SessionPairs:
        rows = self._rows(f"SELECT {', '.join(Packed._fields)} FROM pairs WHERE id = ?", [session_id])
        found = SessionPairs(session_id, Packed(*rows[0]) if rows else _NO_PAIRS)
        with _as_a_fault():
            if not len(found) == len(found.places) == len(found.tools) <= len(found.subjects):
                raise ValueError("its columns differ in length")
        return found

    def scan(self, sessions: Sequence[Session]) -> list[tuple[Session, SessionPairs]]:
        """Return each session's pairs, in the order given."""
        rows = self._rows_of(sessions, "pairs", *Packed._fields)
        return [(session, SessionPairs(session.id, Packed._make(row))) for session, row in rows]

    def _rows_of(self, sessions: Sequence[Session], table: str, *columns: str) -> list[tuple[Session, Any]]:
        """Return each session that has a row in the table with some columns of that, in the order given."""
        sql = f"SELECT id, {', '.join(columns)} FROM {table} WHERE id IN (SELECT value FROM json_each(?))"
        found = {row[0]: row[1:] for row in self._rows(sql, [json.dumps([session.id for session in sessions])])}
        return [(session, found[session.id]) for session in sessions if session.id in found]


def _remove_files(path: Path, suffixes: Iterable[str]) -> None:
    for suffix in suffixes:
        with suppress(OSError):
            os.unlink(f"{path}{suffix}")


def discard(path: Path) -> None:
    _remove_files(path, ("-wal", "-shm", ""))
