"""A launch by `run` or a trial, which the process that hosts its session must find with no help from the environment.

Newer versions of Hermes run every session in one long-lived gateway. So a launch is known by a lock on a file in
warm/launches, which ends with the launcher however that ends, and holds across containers.
"""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ..folders import is_same
from ..ownership import make_file

TICKET_VARIABLE = "WARM_TUI_TICKET"
# A file with no lock on it is left alone for this long, since its launcher may be about to take one.
STALE_SECONDS = 60


class Launch(NamedTuple):
    """Its first message may hold secrets, so only its length and digest are kept. A `probe` may run no tool."""

    ticket: str
    at: float
    folder: str
    query_chars: int = 0
    query_digest: str = ""
    probe: bool = False

    def could_be(self, message: str, folder: str) -> bool:
        """Whether a session that opens so may be this launch's. Hermes may add to either end of the message."""
        if self.query_chars:
            ends = (message.strip()[: self.query_chars], message.strip()[-self.query_chars :])
            return self.query_digest in map(_digest, ends)
        return self.starts_in(folder)

    def starts_in(self, folder: str) -> bool:
        return not folder or is_same(folder, self.folder)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def new(folder: str, query: str = "", probe: bool = False) -> Launch:
    return Launch(os.urandom(12).hex(), time.time(), folder, len(query.strip()), _digest(query.strip()), probe)


def _path(home: Path, ticket: str, kind: str) -> Path:
    return home / "warm" / "launches" / f"{ticket}.{kind}"


def _lock(path: Path) -> sqlite3.Connection:
    """SQLite's lock, since it is the one that the standard library has on every system."""
    make_file(path)
    held = sqlite3.connect(path, timeout=1, isolation_level=None, check_same_thread=False)
    held.execute("PRAGMA journal_mode = OFF")
    held.execute("BEGIN EXCLUSIVE")
    return held


def _is_locked(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", timeout=0, uri=True)) as probe:
            probe.execute("PRAGMA user_version")
    except sqlite3.Error as error:
        return "locked" in str(error)
    return False


@contextmanager
def under_way(home: Path, launch: Launch) -> Iterator[None]:
    with closing(_lock(_path(home, launch.ticket, "lock"))):
        make_file(record := _path(home, launch.ticket, "json"))
        record.write_text(json.dumps(launch))
        try:
            yield
        finally:
            record.unlink(missing_ok=True)
    for path in record.parent.iterdir():
        with suppress(OSError):
            over = path.stem == launch.ticket or path.stat().st_mtime < time.time() - STALE_SECONDS
            if over and not _is_locked(path.with_suffix(".lock")):
                path.unlink()


def live(home: Path) -> list[Launch]:
    """Oldest first."""
    found = []
    for path in (home / "warm" / "launches").glob("*.json"):
        with suppress(OSError, ValueError, TypeError):
            if _is_locked(path.with_suffix(".lock")):
                found.append(Launch(*json.loads(path.read_bytes())))
    return sorted(found, key=lambda launch: launch.at)


def host(home: Path, launch: Launch) -> sqlite3.Connection:
    """For the process that runs the launch's session. It holds what this returns until it ends."""
    return _lock(_path(home, launch.ticket, "host"))


def host_lives(home: Path, launch: Launch) -> bool:
    return _is_locked(_path(home, launch.ticket, "host"))
