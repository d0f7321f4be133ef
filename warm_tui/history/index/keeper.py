"""Keep one history's index open, sound and up to date."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from warm_tui.core import purged
from warm_tui.core.cancelling import Cancelled, IsCancelled, never
from warm_tui.core.errors import LedgerError, WarmError
from warm_tui.core.ledger import overrules, purging
from warm_tui.history.index import sync
from warm_tui.history.index.store import Index, IndexFault, discard, index_name
from warm_tui.workspace import Workspace

# A damaged index is made again once. After that, or if its folder is at fault, it is kept in memory.
FAULTS_ON_DISK, MOST_FAULTS = 2, 4

T = TypeVar("T")


class Keeper:
    """Opens the index when it is first used, and makes it again if it fails. Safe to share between threads."""

    def __init__(self, workspace: Workspace) -> None:
        self.on_progress: Callable[[sync.Progress], None] = lambda _: None
        self._workspace = workspace
        self._path = workspace.cache / index_name(workspace.database, workspace.home)
        self._index: Index | None = None
        self._faults, self._closed = 0, False
        self._opening, self._syncing, self._finding = threading.Lock(), threading.RLock(), threading.Lock()

    def close(self) -> None:
        with self._opening:
            if self._index:
                self._index.close()
            self._index, self._closed = None, True

    def use(self, task: Callable[[Index], T], *, refill: bool = True) -> T:
        """Return what the task gives. If the index fails under it, the task runs again on a new one."""
        while True:
            index = self._open()
            try:
                return task(index)
            except IndexFault as fault:
                with self._opening:
                    if self._index is index:
                        index.close()
                        self._give_up_on(fault)
                if refill:
                    self.refresh()

    def refresh(self, cancelled: IsCancelled = never) -> bool:
        """Bring the index up to date, and return whether anything changed."""
        path = self._workspace.database
        with self._syncing:
            self.keep_purged_out()
            return self.use(
                lambda index: sync.sync(path, index, self._overrules(), self.on_progress, cancelled), refill=False
            )

    def index_newest(self, count: int) -> None:
        self.use(
            lambda index: sync.index_newest(self._workspace.database, index, self._overrules(), count), refill=False
        )

    def find_failures(self, index: Index, session_ids: Sequence[str], cancelled: IsCancelled) -> None:
        """Store the failures of those sessions whose failures the index lacks."""
        with self._finding:
            for _ in sync.sync_failures(self._workspace.database, index, index.without_failures(session_ids)):
                if cancelled():
                    raise Cancelled

    def keep_purged_out(self) -> None:
        traces = purged.read(self._workspace.home)
        with suppress(LedgerError), self._workspace.ledger(create=False) as ledger:  # `_overrules` tells of a fault.
            traces = purging.traces(ledger)
        self.use(lambda index: index.keep_out(traces), refill=False)

    def _overrules(self) -> sync.Overrules:
        try:
            with self._workspace.ledger(create=False) as ledger:
                return overrules.every(ledger)
        except LedgerError as error:
            self._workspace.tell_once(f"Overruled verdicts are not applied. {error}")
            return {}

    def _open(self) -> Index:
        with self._opening:
            if self._closed:
                raise Cancelled
            while self._index is None:
                try:
                    self._index = Index(self._path if self._faults < FAULTS_ON_DISK else None)
                except IndexFault as fault:
                    self._give_up_on(fault)
            return self._index

    def _give_up_on(self, fault: IndexFault) -> None:
        self._index = None
        self._faults += 1 if fault.damaged else FAULTS_ON_DISK
        # On a full disk the index gives its room back, since templates need it more.
        if fault.damaged or "full" in str(fault):
            discard(self._path)
        if self._faults > MOST_FAULTS:
            raise WarmError(f"Cannot keep an index: {fault}. Check the free space and memory.") from fault
        if self._faults >= FAULTS_ON_DISK:
            self._workspace.tell(
                f"Cannot keep the index in {self._path.parent} ({fault}), so it is made on each start."
            )
