"""Open a history of either kind, and tell cheaply whether it has changed."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from warm_tui.core.errors import WarmError
from warm_tui.hermes.records import History
from warm_tui.hermes.statedb import NotADatabaseError, StateDb


class NoHistoryError(WarmError):
    """There is no file to read."""


class Stamp(NamedTuple):
    """What the file system says of a history. A new row shows in the WAL long before it shows in the main file."""

    inode: int
    size: int
    modified_ns: int
    wal_size: int
    wal_modified_ns: int


def stamp(path: Path) -> Stamp:
    try:
        main = path.stat()
    except (FileNotFoundError, NotADirectoryError) as error:
        raise NoHistoryError(
            f"There is no Hermes database at {path}. Give --home, --profile or --db, or try --demo."
        ) from error
    except OSError as error:
        raise WarmError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.") from error
    try:
        wal = os.stat(f"{path.resolve()}-wal")
        # A reader leaves an empty WAL behind, which is no change.
        wal_part = (wal.st_size, wal.st_mtime_ns) if wal.st_size else (0, 0)
    except OSError:
        wal_part = (0, 0)
    return Stamp(main.st_ino, main.st_size, max(main.st_mtime_ns, main.st_ctime_ns), *wal_part)


@lru_cache(maxsize=1)
def _export(path: Path, _stamp: Stamp) -> History:
    from warm_tui.hermes.exports import ExportFile

    return ExportFile(path)


@contextmanager
def open_history(path: Path) -> Iterator[History]:
    """Opening is cheap, so each task opens its own. That also follows a file that was swapped."""
    now = stamp(path)
    if not path.is_file():
        raise WarmError(f"{path} is not a file. Give --db a state.db or an export, or give --home the folder.")
    if now.size == 0 and now.wal_size == 0:
        raise WarmError(f"{path} is empty. Start a Hermes session first, or give --db another file.")
    history: History
    try:
        history = StateDb(path)
    except NotADatabaseError:
        history = _export(path, now)
    with closing(history):
        yield history
