"""Background work for screens and dialogs, in Textual's workers. No key waits for it."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from textual.app import SuspendNotSupported
from textual.screen import Screen
from textual.worker import get_current_worker

from warm_tui.core.cancelling import Cancelled, IsCancelled
from warm_tui.core.errors import WarmError
from warm_tui.templates import locking
from warm_tui.tui import faults
from warm_tui.tui.typeahead import TypeAhead

# The waits before work that met a fault is tried again.
RETRY_SECONDS = (0.5, 2.0)
# How long quitting waits for changes that are still to be written.
LAST_CHANGES_SECONDS = 30

PATIENCE_SECONDS = 10
LOCK_PATIENCE_SECONDS = 0.2

T = TypeVar("T")
Failed = Callable[[WarmError], object]


class StillWorking(WarmError):
    """A key needs the outcome of work that has not ended."""


class Working(Screen[None]):
    """A task runs on a thread and must not touch a widget. `then` and `failed` run on the app's own thread."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._jobs: dict[str, object] = {}
        self._changes_to_run: deque[Callable[[], None]] = deque()
        self._changes_turn = threading.Lock()
        self._changes_unanswered = 0

    def work(
        self,
        name: str,
        task: Callable[[IsCancelled], T],
        then: Callable[[T], object],
        failed: Failed | None = None,
        *,
        retry: bool = True,
    ) -> None:
        """For reading. A later task of the same name cancels it, and its result is dropped.

        It should often ask whether it is cancelled, since that is also where it gives way to a key.
        After a fault it is tried again, unless `retry` is off because it is not safe to do twice.
        """
        token = self._jobs[name] = object()
        waits = list(RETRY_SECONDS if retry else ())

        def finish(step: Callable[[], object]) -> None:
            if self._jobs.get(name) is token and self.app.is_running:
                del self._jobs[name]
                self.attempt_step(step)

        def start() -> None:
            if self._jobs.get(name) is token:
                self.run_worker(run, name, thread=True)

        def run() -> None:
            worker, app, started_at = get_current_worker(), self.app, time.monotonic()

            def cancelled() -> bool:
                if isinstance(app, TypeAhead):
                    app.give_way(started_at)
                return self._jobs.get(name) is not token or worker.is_cancelled

            try:
                if not cancelled():
                    self.call_later(finish, partial(then, task(cancelled)))
            except Cancelled:
                self.call_later(finish, lambda: None)
            except WarmError as error:
                self.call_later(finish, partial(failed or self.complain, error))
            except Exception as error:
                fault = faults.record(name, error)
                self.app.post_message(faults.Faulted(fault, retrying=bool(waits)))
                if waits:
                    self.call_later(self.set_timer, waits.pop(0), start)
                else:
                    self.call_later(finish, partial(failed, fault) if failed else lambda: None)

        start()

    def work_in_turn(self, task: Callable[[], T], then: Callable[[T], object], failed: Failed | None = None) -> None:
        """For writing. These run one at a time in the order asked, once each, and quitting waits for them."""

        def finish(step: Callable[[], object]) -> None:
            self._changes_unanswered -= 1
            if self.app.is_running:
                self.attempt_step(step)

        def run() -> None:
            try:
                self.call_later(finish, partial(then, task()))
            except Cancelled:
                self.call_later(finish, lambda: None)
            except WarmError as error:
                self.call_later(finish, partial(failed or self.complain, error))
            except Exception as error:
                fault = faults.record("a change", error)
                self.app.post_message(faults.Faulted(fault, retrying=False))
                self.call_later(finish, partial(failed, fault) if failed else lambda: None)

        self._changes_unanswered += 1
        self._changes_to_run.append(run)
        self.run_worker(self.finish_changes, "changes", thread=True)

    def finish_changes(self, patience: float = -1) -> None:
        """Runs, on the caller's thread, the changes that wait. `patience` limits the wait for one under way."""
        if self._changes_turn.acquire(timeout=patience):
            try:
                while self._changes_to_run:
                    self._changes_to_run.popleft()()
            finally:
                self._changes_turn.release()

    async def settled(self, *jobs: str, changes: bool = True, patience: float = PATIENCE_SECONDS) -> None:
        """For a key that needs the outcome of the changes before it, or of these jobs.

        Later keys wait their turn, but one that moves or leaves makes this key give up.
        """
        deadline, app = time.monotonic() + patience, self.app
        while (changes and self._changes_unanswered) or any(map(self.is_working_on, jobs)):
            if time.monotonic() > deadline or (isinstance(app, TypeAhead) and app.operator_has_moved_on):
                raise StillWorking("That key needs a step that is still under way. Try it when the spinner stops.")
            if changes and locking.seconds_waited() > LOCK_PATIENCE_SECONDS:
                raise StillWorking("Another warm-tui is changing templates. Your last change waits for it to finish.")
            await asyncio.sleep(0.002)

    def is_working_on(self, name: str) -> bool:
        return name in self._jobs

    def cancel(self, name: str) -> bool:
        return self._jobs.pop(name, None) is not None

    @property
    def busy(self) -> bool:
        return bool(self._jobs or self._changes_unanswered)

    def complain(self, error: WarmError) -> None:
        self.notify(str(error), severity="warning")

    def attempt_step(self, step: Callable[[], object]) -> None:
        """For steps that no key started. The app catches what a key's action raises."""
        try:
            step()
        except WarmError as error:
            self.complain(error)
        except Cancelled:
            pass  # The app is closing, and has closed the index.

    def outside(self, task: Callable[[], T]) -> T:
        """Give the terminal to another program."""
        try:
            with self.app.suspend():
                try:
                    return task()
                except WarmError as error:
                    # Raised inside, it would leave the app suspended.
                    failure = error
        except SuspendNotSupported as error:
            raise WarmError("This terminal cannot be handed over. Use the command line for this.") from error
        raise failure

    def run_later(self, action: str) -> None:
        """In its turn among the key presses."""
        self.app.call_later(self.app.run_action, action, self)
