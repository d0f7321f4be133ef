"""The changes that a screen has made, for undo and redo."""

from collections.abc import Callable

from warm_tui.tui.host import Host
from warm_tui.tui.undoing import Done, Step


class Changes:
    """Makes a screen's changes in turn, reports them, and takes them back.

    `made` holds those that can be undone, oldest first. `reload` gets each one that is reported.
    """

    def __init__(self, host: Host, reload: Callable[[Done], object], made: list[Done]) -> None:
        self._host, self._reload, self.made = host, reload, made
        self._undone: list[Done] = []

    def make(self, change: Callable[[], Done]) -> None:
        self._host.jobs.work_in_turn(change, self.report)

    def report(self, done: Done) -> None:
        if done.undo:
            self.made.append(done)
            self._undone.clear()
        self._reload(done)
        if done.message:
            self._host.jobs.notify(done.message + (f" {self._host.key('undo')} undoes that." if done.undo else ""))

    async def undo(self) -> bool:
        """Return whether there was a change to take back."""
        await self._host.jobs.settled()
        return self._step(self.made, self._undone, lambda done: done.undo, "Undid the last change.")

    async def redo(self) -> bool:
        """Return whether there was a change to make again."""
        await self._host.jobs.settled()
        return self._step(self._undone, self.made, lambda done: done.redo, "Made the change again.")

    def _step(self, source: list[Done], target: list[Done], step_of: Callable[[Done], Step | None], said: str) -> bool:
        if not source or (step := step_of(done := source.pop())) is None:
            return False

        def stepped(name: str | None) -> None:
            target.append(done)
            self.report(Done(name or "", said))

        self._host.jobs.work_in_turn(step, stepped)
        return True
