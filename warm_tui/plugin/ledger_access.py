"""The plugin's hold on the ledger: one connection for all of Hermes's threads, which never lets a fault out."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..core import problems
from ..core.errors import LedgerError, WarmError
from ..core.ledger.database import Ledger, ledger_path

LOCK_WAIT_SECONDS = 0.5
REST_SECONDS = 30.0
MOST_UNWRITTEN = 10_000


class LedgerAccess:
    def __init__(self, home: Path) -> None:
        self.home = home
        self._path = ledger_path(home)
        self._lock = threading.RLock()
        self._ledger: Ledger | None = None
        self._inode = 0
        self._resting_until = 0.0
        self._waits = True
        self._unwritten: deque[Callable[[Ledger], object]] = deque(maxlen=MOST_UNWRITTEN)
        self._last_problem = ("", "")

    @contextmanager
    def ledger(self) -> Iterator[Ledger]:
        """The ledger, opened again if the file was replaced under a long-lived gateway."""
        with self._lock:
            try:
                inode = self._path.stat().st_ino
            except OSError as error:
                raise LedgerError(f"The ledger {self._path} is missing. Run `warm-tui plugin install`.") from error
            if self._ledger is None or inode != self._inode:
                self._ledger, self._inode = Ledger(self.home, timeout=LOCK_WAIT_SECONDS), inode
                self._waits = True
            if self._waits == self.resting:
                self._waits = not self._waits
                self._ledger.wait_for_locks(LOCK_WAIT_SECONDS * self._waits)
            yield self._ledger

    def later(self, change: Callable[[Ledger], object]) -> None:
        """It is made by the next `write`. This takes no lock."""
        self._unwritten.append(change)

    def write(self, session_id: str, change: Callable[[Ledger], object] | None = None) -> None:
        """A change that meets a locked ledger is kept, and made with the next one or when Hermes ends."""
        self._unwritten.extend(filter(None, [change]))
        if self._unwritten:
            with self.failing_open(session_id), self.ledger() as ledger:
                with ledger.transaction():
                    for each in (waiting := self._unwritten.copy()):
                        each(ledger)
                for _ in waiting:
                    self._unwritten.popleft()

    def finish(self) -> None:
        self._resting_until = 0.0
        self.write("")

    @property
    def resting(self) -> bool:
        """After a ledger fault, nothing waits for a lock for a while, so that no request is slowed by it again."""
        return time.monotonic() < self._resting_until

    @contextmanager
    def failing_open(self, session_id: str) -> Iterator[None]:
        """Whatever goes wrong in the block, Hermes carries on and the reason is written down."""
        try:
            yield
        except Exception as error:
            if isinstance(error, LedgerError) and not self.resting:
                self._resting_until = time.monotonic() + REST_SECONDS
            reason = str(error) if isinstance(error, WarmError) else f"The plugin met a {type(error).__name__}."
            if (session_id, reason) != self._last_problem:
                self._last_problem = (session_id, reason)
                problems.note(self.home, session_id, reason)
