"""Read state.db without disturbing the Hermes that writes it.

Every read is short and ends before its rows are used, since an open cursor makes the writer's WAL grow, and in
DELETE journal mode makes its commits fail. The file is opened only through SQLite: closing any other handle to it
would drop this process's locks.
"""

import os
import sqlite3
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from warm_tui.core.errors import WarmError
from warm_tui.hermes.records import (
    COMPACTED,
    LIVE,
    NOTICE,
    NOTICE_KINDS,
    SESSION_COLUMNS,
    UNDONE,
    Row,
    SessionInfo,
    describe_sessions,
)

LOCK_WAIT_SECONDS = 2.0
UNLOCKED_TRIES = 5
BATCH_ROWS = 1024
BATCH_BYTES = 4 * 1024 * 1024
BATCH_SESSIONS = 500
ROWS_AT_ONCE = 24

_ID, _CONTENT = itemgetter(0), itemgetter(2)


class NotADatabaseError(WarmError):
    """SQLite does not know the file, which may still be an export."""


class DamagedError(WarmError):
    """SQLite met a broken page."""


class _Survey(NamedTuple):
    """What Hermes's own index tells of a session's rows."""

    fingerprint: str
    rows: int
    inactive: int
    last_id: Any


class StateDb:
    unreadable_sessions = 0
    _surveyed: tuple[str, _Survey] | None = None
    _unlocked_at: tuple[int, ...] | None = None

    def __init__(self, path: Path) -> None:
        self.path = path
        self._open()
        columns = self._message_columns
        if not {"id", "session_id", "role", "content"} <= columns or "id" not in self._session_columns:
            self.close()
            raise WarmError(f"{path} is not a Hermes database: it has no sessions or messages. Give --db a state.db.")

        def column(name: str, missing: str = "NULL") -> str:
            return name if name in columns else missing

        role = "CAST(role AS TEXT)"
        if "display_kind" in columns:
            role = f"CASE WHEN role = 'user' AND display_kind IN {NOTICE_KINDS} THEN '{NOTICE}' ELSE {role} END"
        self._active, self._compacted = column("active", "1"), column("compacted", "0")
        self._timestamp = column("timestamp")
        self._print_columns = f"count(*), sum({self._active} IS 0), max(id), max({self._timestamp})"
        fields = (
            f"id, {role}, CAST(content AS BLOB), CAST({column('tool_call_id')} AS TEXT),"
            f" CAST({column('tool_calls')} AS BLOB), {self._timestamp}"
        )
        state = (
            f"CASE WHEN {self._active} IS NOT 0 THEN {LIVE} WHEN {self._compacted} THEN {COMPACTED} ELSE {UNDONE} END"
        )
        self._select = f"SELECT {fields}, {state} FROM messages"
        self._select_live = f"SELECT {fields}, {LIVE} FROM messages"

    def _open(self) -> None:
        """A reader makes the -wal and -shm files if they are missing, with its own owner and the database's mode.

        Where Hermes could then not write to them, or SQLite will not make them, as Apple's does not, the file is read
        without them, and watched for changes instead.
        """
        real = self.path.resolve()
        wal, shm, journal = (Path(f"{real}-{suffix}") for suffix in ("wal", "shm", "journal"))
        try:
            self._unlocked_at = None
            if _is_ours_to_write(real) or _has_content(journal) or (wal.exists() and shm.exists()):
                try:
                    return self._connect("mode=ro")
                except sqlite3.OperationalError as error:
                    if "unable to open" not in str(error) or _has_content(journal) or (wal.exists() and shm.exists()):
                        raise
            if _has_content(wal):
                raise WarmError(
                    f"The newest rows of {self.path} are in {wal.name}, which cannot be read without {shm.name}, and"
                    " that is not ours to make. Start Hermes once, or give --db a copy of both files."
                )
            self._unlocked_at = _version_of(real)
            self._connect("immutable=1")
        except (sqlite3.Error, UnicodeError) as error:
            if "locked" not in str(error) and _has_content(journal):
                raise WarmError(
                    f"{self.path} has a write that a crash left unfinished. Start Hermes once, which rolls it back."
                ) from error
            raise self._explain(error) from error

    def _connect(self, how: str) -> None:
        self._db = sqlite3.connect(f"{self.path.absolute().as_uri()}?{how}", timeout=LOCK_WAIT_SECONDS, uri=True)
        try:
            self._db.execute("PRAGMA temp_store = MEMORY")  # For the list of one session's ids, which is small.
            self._message_columns = {row[1] for row in self._db.execute("PRAGMA table_info(messages)").fetchall()}
            self._session_columns = {row[1] for row in self._db.execute("PRAGMA table_info(sessions)").fetchall()}
        except (sqlite3.Error, UnicodeError):
            self._db.close()
            raise

    def _explain(self, error: Exception) -> WarmError:
        cause = str(error)
        if "locked" in cause:
            return WarmError(f"{self.path} is locked by another program. Try again when it has finished.")
        if "not a database" in cause:
            return NotADatabaseError(f"{self.path} is damaged, or is not a database. Give --db a state.db or a backup.")
        if "malformed" in cause or isinstance(error, UnicodeError):
            return DamagedError(
                f"{self.path} is damaged ({cause}). Run `hermes sessions repair`, or give --db a backup."
            )
        return WarmError(f"Cannot read {self.path}: {cause}. Check that it is a file that you may read.")

    def _read(self, sql: str, values: Sequence[Any] = (), *, bounded: bool = False) -> tuple[list[Any], bool]:
        """The rows of a query, and whether a bounded read stopped before the last."""
        for _ in range(UNLOCKED_TRIES):
            try:
                found = self._query(sql, values, bounded)
                if not self._changed_unlocked():
                    return found
            except DamagedError:
                if not self._changed_unlocked():
                    raise
            self._db.close()
            self._open()
        raise WarmError(f"{self.path} keeps changing while it is read. Run warm-tui as the account that owns it.")

    def _changed_unlocked(self) -> bool:
        return self._unlocked_at is not None and self._unlocked_at != _version_of(self.path)

    def _query(self, sql: str, values: Sequence[Any], bounded: bool) -> tuple[list[Any], bool]:
        try:
            cursor = self._db.execute(sql, values)
            try:
                return _take_batch(cursor) if bounded else (cursor.fetchall(), False)
            finally:
                cursor.close()
        except sqlite3.Error as error:
            if "decode" in str(error) and self._db.text_factory is str:
                # Slower, so kept for files that need it.
                self._db.text_factory = lambda stored: stored.decode(errors="replace")
                return self._query(sql, values, bounded)
            raise self._explain(error) from error

    def sessions(self, newest: int = 0) -> list[SessionInfo]:
        names = [name for name in SESSION_COLUMNS if name in self._session_columns]
        select = f"SELECT {', '.join(names)}, rowid FROM sessions"
        found: list[Any] = []
        if newest and "started_at" in names:
            found = self._read(f"{select} ORDER BY started_at DESC LIMIT ?", [newest])[0]
        else:
            after = -(2**63)
            while batch := self._read(f"{select} WHERE rowid > ? ORDER BY rowid LIMIT ?", [after, BATCH_SESSIONS])[0]:
                found += batch
                after = batch[-1][-1]
        return describe_sessions(dict(zip(names, row, strict=False)) for row in found if row[0] is not None)

    def fingerprints(self) -> dict[str, str]:
        # These columns are all in one of Hermes's indexes, so no message is read.
        sql = (
            f"SELECT session_id, {self._print_columns} FROM messages"
            f" WHERE session_id > ? GROUP BY session_id ORDER BY session_id LIMIT {BATCH_SESSIONS}"
        )
        prints: dict[str, str] = {}
        after: Any = -(2**63)
        while batch := self._read(sql, [after])[0]:
            prints |= {str(row[0]): str(row[1:]) for row in batch}
            if batch[-1][0] == after:
                break
            after = batch[-1][0]
        return prints

    def fingerprint(self, session_id: str) -> str:
        """One session's entry of `fingerprints`. The reads that follow it see the session no further than this did."""
        self._surveyed = None
        self._surveyed = session_id, self._survey(session_id)
        return self._surveyed[1].fingerprint

    def _survey(self, session_id: str) -> _Survey:
        if self._surveyed and self._surveyed[0] == session_id:
            return self._surveyed[1]
        (found,) = self._read(f"SELECT {self._print_columns} FROM messages WHERE session_id = ?", [session_id])[0]
        rows, inactive, last_id, _ = found
        return _Survey(str(found), rows, inactive, last_id) if rows else _Survey("", 0, 0, 0)

    def rows(self, session_id: str, *, results: bool = True) -> Iterator[Row]:
        return chain.from_iterable(self._batches(session_id, "" if results else " AND role IS NOT 'tool'"))

    def _batches(self, session_id: str, condition: str) -> Iterator[list[Row]]:
        survey = self._survey(session_id)
        select = self._select if survey.inactive else self._select_live
        if survey.rows < BATCH_ROWS:
            # Most sessions fit one batch, and are read fastest in whatever order Hermes's index has them.
            sql = f"{select} WHERE session_id = ? AND +id <= ?{condition}"
            batch, more = self._read(sql, (session_id, survey.last_id), bounded=True)
            if not more:
                yield sorted(batch, key=_ID)
                return
        # Sorting the ids alone spares SQLite from sorting the text that goes with them.
        ids = "SELECT id FROM messages WHERE session_id = ? AND id > ? AND id <= ?"
        sql, after, more = f"{select} WHERE id IN ({ids}){condition} ORDER BY id", -(2**63), True
        while more:
            batch, more = self._read(sql, (session_id, after, survey.last_id), bounded=True)
            yield batch
            if more:
                after = batch[-1][0]

    def fetch(self, session_id: str, ids: Sequence[int]) -> dict[int, Row]:
        sql = f"{self._select} WHERE id IN ({', '.join('?' * len(ids))}) AND +session_id = ?"
        return {row[0]: row for row in self._read(sql, [*ids, session_id])[0]}

    def is_compacted(self, session_id: str) -> bool:
        if "compacted" not in self._message_columns or not self._survey(session_id).inactive:
            return False
        sql = f"SELECT 1 FROM messages WHERE session_id = ? AND {self._active} = 0 AND compacted LIMIT 1"
        return bool(self._read(sql, (session_id,))[0])

    def system_prompt(self, session_id: str) -> str:
        found: list[Any] = []
        if "system_prompt_hash" in self._session_columns:
            sql = (
                "SELECT p.prompt FROM sessions s JOIN system_prompts p ON p.hash = s.system_prompt_hash WHERE s.id = ?"
            )
            with suppress(WarmError):
                found = self._read(sql, [session_id])[0]
        if not found and "system_prompt" in self._session_columns:
            found = self._read("SELECT system_prompt FROM sessions WHERE id = ?", [session_id])[0]
        return str(found[0][0] or "") if found else ""

    def close(self) -> None:
        self._db.close()


def _is_ours_to_write(path: Path) -> bool:
    status = path.stat()
    owned = os.name != "posix" or status.st_uid == os.geteuid()
    return owned and bool(status.st_mode & stat.S_IWUSR) and os.access(path.parent, os.W_OK)


def _has_content(path: Path) -> bool:
    with suppress(FileNotFoundError):
        return path.stat().st_size > 0
    return False


def _version_of(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns


def _take_batch(cursor: sqlite3.Cursor) -> tuple[list[Row], bool]:
    batch: list[Row] = []
    size = 0
    while rows := cursor.fetchmany(ROWS_AT_ONCE):
        batch += rows
        size += sum(map(len, filter(None, map(_CONTENT, rows))))
        if size > BATCH_BYTES or len(batch) >= BATCH_ROWS:
            return batch, True
    return batch, False
