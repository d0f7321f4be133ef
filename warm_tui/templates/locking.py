"""One lock for all the files under warm/, held across threads and processes."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from warm_tui.core.errors import WarmError
from warm_tui.core.ownership import make_file
from warm_tui.hermes.files import writing

LOCK_WAIT_SECONDS = 30

# When each thread that is waiting for the lock began to
_waiting_since: dict[int, float] = {}


@cache
def _lock(path: Path) -> Any:
    from filelock import FileLock

    return FileLock(path, timeout=LOCK_WAIT_SECONDS, mode=0o600)


def seconds_waited() -> float:
    """By the thread that has now waited longest for the lock, or 0."""
    now = time.monotonic()
    return now - min(_waiting_since.copy().values(), default=now)


@contextmanager
def locked(home: Path) -> Iterator[None]:
    """A thread that holds the lock may take it again."""
    lock = _lock(home / "warm" / "lock")
    with writing(home / "warm"):
        make_file(home / "warm" / "lock")
        _waiting_since[threading.get_ident()] = time.monotonic()
        try:
            lock.acquire(poll_interval=0.005)
        except TimeoutError as error:
            raise WarmError(f"Another warm-tui holds {lock.lock_file}. Try again when it has finished.") from error
        finally:
            del _waiting_since[threading.get_ident()]
    try:
        yield
    finally:
        lock.release()
