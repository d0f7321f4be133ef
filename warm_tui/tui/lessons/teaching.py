"""What Mistakes and Lessons share: writing a lesson, undoing a change to one, and switching them on."""

import asyncio
from collections.abc import Callable, Sequence

from warm_tui.core.display import cold_share
from warm_tui.core.errors import WarmError
from warm_tui.tui.change_stack import Changes
from warm_tui.tui.dialogs.confirm import Confirm
from warm_tui.tui.host import Host
from warm_tui.tui.lessons.changes import new_lesson_form
from warm_tui.tui.undoing import Done
from warm_tui.views import folders
from warm_tui.warming import provisions, switching


class Teaching(Changes):
    """Changes to lessons. The first time that nothing would send a new one, it offers to switch that on."""

    _has_offered = False

    def __init__(self, host: Host, reload: Callable[[], object]) -> None:
        super().__init__(host, lambda _: reload(), host.state.lesson_changes)
        self._workspace = host.state.workspace

    async def teach(self, change: Callable[[], Done]) -> None:
        """Make a change that adds a lesson. The next key waits, since it may be the answer to the offer."""
        self._host.jobs.work_in_turn(change, self.report_taught)
        await self._host.jobs.settled("offer")

    def report_taught(self, done: Done) -> None:
        jobs = self._host.jobs

        def offer(to_do: list[str]) -> None:
            # Elsewhere, a key that was meant for something else would answer it.
            if to_do and jobs.is_active:
                self._has_offered = True
                jobs.app.push_screen(self._question(to_do))

        self.report(done)
        if not self._has_offered:
            jobs.work("offer", lambda _: switching.still_to_do(self._workspace), offer)

    def _question(self, to_do: Sequence[str]) -> Confirm:
        workspace = self._workspace
        install = f"copies the plugin into {folders.written(str(workspace.home))}, enables it, and "
        question = (
            f"Give the lessons to every new session? This {install if switching.INSTALL in to_do else ''}switches auto"
            f" on.\n\nYour own rules and your stops go to every session. For the other lessons,"
            f" {cold_share(provisions.mode(workspace).holdout)}, which shows whether they help."
            f" {self._host.key('app.auto')} changes that."
        )
        return Confirm(
            "Switch it on?", question, lambda: Done(message=f"Now {switching.switch_on(workspace)}."), then=self.report
        )

    async def action_new(self) -> None:
        await self._host.jobs.app.push_screen(new_lesson_form(self._host.state, self.report))

    async def action_undo(self) -> None:
        if not await self.undo():
            raise WarmError("There is nothing to undo here. Templates keeps every revision of a lesson.")

    async def action_switch_on(self) -> None:
        await self._host.jobs.settled()
        if not (to_do := await asyncio.to_thread(switching.still_to_do, self._workspace)):
            raise WarmError(f"Lessons are being sent. {self._host.key('app.auto')} switches that off.")
        await self._host.jobs.app.push_screen(self._question(to_do))
