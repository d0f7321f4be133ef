"""Keep the app in step with a live Hermes. `follow` runs in a worker for as long as the app does."""

import threading
import time
from collections.abc import Callable

from warm_tui.core.cancelling import Cancelled
from warm_tui.core.errors import WarmError
from warm_tui.history.browser import Browser
from warm_tui.history.index.store import Index
from warm_tui.history.index.sync import Progress
from warm_tui.tui import faults
from warm_tui.tui.state import Snapshot

POLL_SECONDS = 1.0
# A look at a busy history is followed by a rest this many times as long, which leaves the machine to Hermes.
REST_FACTOR, LONGEST_REST = 4, 5.0


class Follower:
    """`post`, `on_fault` and `give_way` are called on the worker's thread. The last may pause it for a key."""

    def __init__(
        self,
        browser: Browser,
        post: Callable[[Snapshot], object],
        on_fault: Callable[[faults.Fault], object],
        give_way: Callable[[], object],
    ) -> None:
        self._browser, self._post, self._on_fault, self._give_way = browser, post, on_fault, give_way
        self._last = Snapshot([])
        self._reload_at = 0.0
        self._signature = self._last_fault = ""
        self._counted: object = None
        self._thread_id = 0
        self._stopping, self._waking, self._following = threading.Event(), threading.Event(), threading.Lock()
        browser.index.on_progress = self._on_progress

    def first(self) -> Snapshot:
        try:
            self._last = Snapshot(self._browser.first_rows(), Progress(0, 0))
        except WarmError as error:
            self._last = Snapshot([], problem=error)
        return self._last

    def wake(self) -> None:
        self._waking.set()

    def stop(self) -> None:
        self._stopping.set()
        self._waking.set()
        if self._following.acquire(timeout=2):
            self._following.release()

    def _cancelled(self) -> bool:
        self._give_way()
        return self._stopping.is_set()

    def _send(self, snapshot: Snapshot) -> None:
        self._last = snapshot
        self._post(snapshot)

    def _on_progress(self, progress: Progress) -> None:
        if progress.done < progress.total and threading.get_ident() == self._thread_id:
            sessions = self._last.sessions
            if (started := time.monotonic()) > self._reload_at:
                sessions = self._browser.sessions()
                self._reload_at = time.monotonic() + max(0.5, 60 * (time.monotonic() - started))
            self._send(self._last._replace(sessions=sessions, progress=progress, problem=None))

    def follow(self) -> None:
        self._thread_id = threading.get_ident()
        with self._following:
            while not self._stopping.is_set():
                self._waking.clear()
                started = time.monotonic()
                try:
                    self._look()
                except Cancelled:
                    return
                except WarmError as error:
                    self._report(error)
                except Exception as error:
                    if repr(error) != self._last_fault:
                        self._last_fault = repr(error)
                        self._on_fault(fault := faults.record("following Hermes", error))
                        self._report(fault)
                self._waking.wait(min(LONGEST_REST, max(POLL_SECONDS, REST_FACTOR * (time.monotonic() - started))))

    def _report(self, problem: WarmError) -> None:
        if str(problem) != str(self._last.problem):
            self._send(self._last._replace(progress=None, problem=problem))

    def _look(self) -> None:
        from warm_tui.auditing import counting
        from warm_tui.evidence import breaches
        from warm_tui.instructions import record
        from warm_tui.lessons import listing
        from warm_tui.templates import collection

        if not self._signature and self._last.sessions:
            self._send(self._last._replace(sessions=self._browser.sessions()))
        self._browser.refresh(self._cancelled)
        # Another process may have done the indexing, so the index itself is asked whether it has changed.
        signature, now = self._browser.index.use(Index.signature), self._last
        if signature != self._signature or now.progress or now.problem:
            now = now._replace(
                sessions=self._browser.sessions(), progress=None, problem=None, unreadable=self._browser.unreadable()
            )
        counted = (signature, collection.signature(self._browser.workspace), record.stamp(self._browser.workspace.home))
        if counted != self._counted:
            now = now._replace(arms=self._browser.arms())
        # The sessions do not wait for the mistakes, which take as long again to find.
        if now is not self._last:
            self._send(now)
        if counted != self._counted:
            news = sum(each.is_news for each in listing.every(self._browser, now.sessions, self._cancelled))
            broken = breaches.broken_this_week(self._browser, now.sessions, self._cancelled)
            broken += counting.broken_this_week(self._browser, self._cancelled)
            if (news, broken) != (now.new_mistakes, now.broken_lessons):
                self._send(now._replace(new_mistakes=news, broken_lessons=broken))
        self._signature, self._counted, self._last_fault = signature, counted, ""
