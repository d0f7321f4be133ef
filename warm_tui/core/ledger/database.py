"""The ledger's file: opening it, its format, its settings and its record of changes."""

import json
import os
import sqlite3
import time
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast, get_args, get_type_hints

from ..errors import LedgerError, WarmError
from ..ownership import make_file
from .migrations import MIGRATIONS

FORMAT_VERSION = len(MIGRATIONS)
OPERATOR = "operator"
Record = TypeVar("Record")


class Change(NamedTuple):
    at: float
    actor: str
    action: str
    template: str
    detail: str


@cache
def _field_types(kind: Any) -> dict[str, set[type]]:
    hints = {name: set(get_args(hint) or (hint,)) for name, hint in get_type_hints(kind).items()}
    return {name: types | {int} if float in types else types for name, types in hints.items()}


def ledger_path(home: Path) -> Path:
    return home / "warm" / "ledger.db"


def agent(session_id: str) -> str:
    """The actor's name for the agent in a session."""
    return f"agent in {session_id}"


class Ledger:
    """One connection. With create=False a missing ledger reads as an empty one, and no file is made.

    `before_upgrade` is called before a ledger of an earlier format is migrated. `path` names one that was moved aside.
    """

    def __init__(
        self,
        home: Path,
        *,
        path: Path | None = None,
        create: bool = True,
        timeout: float = 10.0,
        clock: Callable[[], float] = time.time,
        before_upgrade: Callable[[], object] = lambda: None,
    ) -> None:
        self.home, self.path = home, path or ledger_path(home)
        self.clock = clock
        with self._explained():
            self._db = sqlite3.connect(
                self._address(create), timeout=timeout, uri=True, isolation_level=None, check_same_thread=False
            )
        try:
            self._bring_up_to_date(before_upgrade)
        except WarmError:
            self.close()
            raise

    def _address(self, create: bool) -> str:
        if not self.path.exists():
            if not create:
                return ":memory:"
            make_file(self.path)
        # SQLite cannot read a closed WAL database, as format 1 is, in a read-only folder in any other way.
        frozen = not os.access(self.path.parent, os.W_OK) and not Path(f"{self.path}-wal").exists()
        return self.path.absolute().as_uri() + ("?immutable=1" if frozen else "")

    def _bring_up_to_date(self, before_upgrade: Callable[[], object]) -> None:
        version = self.value("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise LedgerError(f"{self.path} has format {version}, from a newer warm-tui. Upgrade warm-tui to open it.")
        if version == 0:
            self._migrate()
        elif version < FORMAT_VERSION and os.access(self.path, os.W_OK) and os.access(self.path.parent, os.W_OK):
            before_upgrade()
            self._migrate()
        elif version < FORMAT_VERSION:
            self._read_through_a_copy()
        self._leave_wal()

    def _migrate(self) -> None:
        """In one transaction, so that a kill or a full disk leaves the old format whole."""
        with self.transaction(), self._explained():
            for migrate in MIGRATIONS[self.value("PRAGMA user_version") :]:
                migrate(self._db)
            self.run(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _read_through_a_copy(self) -> None:
        """For an earlier format in a home that we may only read."""
        stored, self._db = self._db, sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        with closing(stored), self._explained():
            stored.backup(self._db)
        self._migrate()
        self.run("PRAGMA query_only = ON")

    def _leave_wal(self) -> None:
        """WAL can corrupt a file that processes share, on older SQLite and on network or container mounts.

        Format 1 used it. The change needs the file to itself, so it is tried at each opening until it goes through.
        """
        if self.value("PRAGMA journal_mode") == "wal":
            with suppress(sqlite3.OperationalError):
                self._db.execute("PRAGMA journal_mode = DELETE")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            if "locked" in cause:
                remedy = "Try again when the other program has finished."
            elif any(sign in cause for sign in ("malformed", "not a database", "no such")):
                remedy = "It is damaged: move it aside, and a new one is made from your templates."
            else:
                remedy = "Check the folder's permissions and free space."
            raise LedgerError(f"Cannot use the ledger {self.path}: {cause}. {remedy}") from error

    def wait_for_locks(self, seconds: float) -> None:
        self.run(f"PRAGMA busy_timeout = {round(seconds * 1000)}")

    def scratch_copy(self) -> "Ledger":
        """In memory, to try a change on."""
        copy = Ledger(self.path, create=False)
        with self._explained():
            self._db.backup(copy._db)
        return copy

    def close(self) -> None:
        self._db.close()

    def __enter__(self) -> "Ledger":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self._db.in_transaction:
            yield
            return
        self.run("BEGIN IMMEDIATE")
        try:
            yield
            self.run("COMMIT")
        finally:
            if self._db.in_transaction:
                self._db.rollback()

    def run(self, sql: str, *values: Any) -> int:
        """Execute a statement, and return the id of the row that it inserted."""
        with self._explained():
            return self._db.execute(sql, values).lastrowid or 0

    def rows(self, sql: str, *values: Any) -> Sequence[Any]:
        with self._explained():
            return self._db.execute(sql, values).fetchall()

    def records(self, kind: type[Record], sql: str, *values: Any) -> list[Record]:
        """Rows as named tuples. SQLite lets a column hold anything, so each value is checked against its field."""
        rows, types = self.rows(sql, *values), _field_types(cast(Hashable, kind))
        for name, allowed, column in zip(types, types.values(), zip(*rows, strict=True), strict=False):
            if not allowed.issuperset(map(type, column)) or (
                name == "at" and not 0 <= min(column) <= max(column) < 2**33
            ):
                raise self.damaged(f"The column {name}")
        return [kind(*row) for row in rows]

    def damaged(self, what: str) -> LedgerError:
        return LedgerError(f"{what} in {self.path} is damaged. Move the file aside to start a new ledger.")

    def value(self, sql: str, *values: Any) -> Any:
        found = self.rows(sql, *values)
        return found[0][0] if found else None

    def setting(self, key: str, default: Any = None) -> Any:
        stored = self.value("SELECT value FROM settings WHERE key = ?", key)
        try:
            value = default if stored is None else json.loads(stored)
        except (TypeError, ValueError) as error:
            raise self.damaged(f"The setting {key}") from error
        if isinstance(default, (int, float)) and not (isinstance(value, (int, float)) and 0 <= value <= 1):
            raise self.damaged(f"The setting {key}")
        return value

    def set(self, key: str, value: Any) -> None:
        self.run("INSERT OR REPLACE INTO settings VALUES (?, ?)", key, json.dumps(value))

    def log(self, actor: str, action: str, template: str = "", detail: str = "") -> None:
        self.run("INSERT INTO changes VALUES (NULL, ?, ?, ?, ?, ?)", self.clock(), actor, action, template, detail)

    def changes(self) -> list[Change]:
        return self.records(Change, "SELECT at, actor, action, template, detail FROM changes ORDER BY id DESC")

    def signature(self) -> object:
        """Cheap, and different whenever the ledger has changed in a way that shows."""
        counts = (
            "SELECT count(*), count(session_id), total(deliveries > 0), total(rejections),"
            " total(length(fallback || last_error)),"
            " (SELECT count(*) FROM changes), (SELECT total(length(result)) FROM trial_runs),"
            " (SELECT total(length(draft)) FROM drafts) FROM assignments"
        )
        latest = (self.rows(f"SELECT count(*), max(at) FROM {table}") for table in ("replay_answers", "holds"))
        return self.rows(counts), *latest
