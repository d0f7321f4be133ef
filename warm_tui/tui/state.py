"""What the screens share, and the thread that keeps it in step with a live Hermes."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from warm_tui.core.errors import WarmError
from warm_tui.history.browser import Browser
from warm_tui.history.cancelling import Cancelled
from warm_tui.history.index.entries import Session
from warm_tui.history.index.sync import Progress
from warm_tui.tui.keys import Keymap
from warm_tui.tui.memory import Memory
from warm_tui.workspace import Workspace

POLL_SECONDS = 1.0
# A look at a busy history is followed by a rest this many times as long, which leaves the machine to Hermes.
REST_FACTOR, LONGEST_REST = 4, 5.0


class Snapshot(NamedTuple):
    """The history at one moment. `problem` says why it cannot be read."""

    sessions: list[Session]
    progress: Progress | None = None
    problem: WarmError | None = None
    unreadable: int = 0


class Reopen(NamedTuple):
    """The app's result when it should start again on something else."""

    demo: bool = False
    profile: str | None = None


@dataclass
class AppState:
    workspace: Workspace
    browser: Browser
    keymap: Keymap
    memory: Memory
    history: Snapshot = field(default_factory=lambda: Snapshot([]))
    cursor_session: str = ""
    cursor_template: str = ""
    tray_status: str = ""
    new_mistakes: int = 0


class Follower:
    """`post` is called on the follower's thread."""

    def __init__(self, browser: Browser, post: Callable[[Snapshot], object]) -> None:
        self._browser, self._post = browser, post
        self._last = Snapshot([])
        self._reload_at = 0.0
        self._signature = ""
        self._stopping, self._waking = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        browser.on_progress = self._on_progress

    def first(self) -> Snapshot:
        try:
            self._last = Snapshot(self._browser.first_rows(), Progress(0, 0))
        except WarmError as error:
            self._last = Snapshot([], problem=error)
        return self._last

    def start(self) -> None:
        if not self._stopping.is_set():
            self._thread.start()

    def wake(self) -> None:
        self._waking.set()

    def stop(self) -> None:
        self._stopping.set()
        self._waking.set()
        if self._thread.is_alive():
            self._thread.join(2)

    def _send(self, snapshot: Snapshot) -> None:
        self._last = snapshot
        self._post(snapshot)

    def _on_progress(self, progress: Progress) -> None:
        if progress.done < progress.total and threading.current_thread() is self._thread:
            sessions = self._last.sessions
            if (started := time.monotonic()) > self._reload_at:
                sessions = self._browser.sessions()
                self._reload_at = time.monotonic() + max(0.5, 60 * (time.monotonic() - started))
            self._send(Snapshot(sessions, progress))

    def _follow(self) -> None:
        while not self._stopping.is_set():
            self._waking.clear()
            started = time.monotonic()
            try:
                self._look()
            except Cancelled:
                return
            except WarmError as error:
                if str(error) != str(self._last.problem):
                    self._send(Snapshot(self._last.sessions, problem=error))
            self._waking.wait(min(LONGEST_REST, max(POLL_SECONDS, REST_FACTOR * (time.monotonic() - started))))

    def _look(self) -> None:
        if not self._signature and self._last.sessions:
            self._send(self._last._replace(sessions=self._browser.sessions()))
        self._browser.refresh(self._stopping.is_set)
        # Another process may have done the indexing, so the index itself is asked whether it has changed.
        signature = self._browser.signature()
        if signature != self._signature or self._last.progress or self._last.problem:
            self._signature = signature
            self._send(Snapshot(self._browser.sessions(), unreadable=self._browser.unreadable()))
