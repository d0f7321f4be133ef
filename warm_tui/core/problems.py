"""Why the plugin left a session cold, kept beside the ledger because the ledger may be the cause."""

import json
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from .ownership import make_file

MAX_LOG_BYTES = 256 * 1024


class Problem(NamedTuple):
    at: float
    session_id: str
    reason: str


def _path(home: Path) -> Path:
    return home / "warm" / "problems.log"


def note(home: Path, session_id: str, reason: str) -> None:
    path = _path(home)
    with suppress(OSError):
        if path.exists() and path.stat().st_size > MAX_LOG_BYTES:
            path.replace(path.with_suffix(".old"))
        make_file(path)
        with path.open("a", encoding="utf-8") as log:
            log.write(json.dumps([time.time(), session_id, reason]) + "\n")


def read(home: Path) -> list[Problem]:
    """Newest first."""
    found = []
    with suppress(OSError):
        for line in _path(home).read_bytes().splitlines():
            with suppress(ValueError, TypeError):
                at, session_id, reason = json.loads(line)
                found.append(Problem(float(at), str(session_id), str(reason)))
    return found[::-1]
