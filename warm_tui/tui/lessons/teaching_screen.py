"""What Mistakes and Lessons share: writing a lesson, undoing a change to one, and switching them on."""

import asyncio

from warm_tui.core.errors import WarmError
from warm_tui.tui.lessons import changes
from warm_tui.tui.main_screen import MainScreen
from warm_tui.tui.undoing import Done
from warm_tui.warming import switching


class TeachingScreen(MainScreen):
    _offered_to_switch_on = False

    def reload(self) -> None:
        """Read the screen's rows again."""
        raise NotImplementedError

    def arrive(self) -> None:
        self.draw_bars()
        self.reload()

    def on_screen_resume(self) -> None:
        self.reload()

    def changed(self, done: Done) -> None:
        self.state.lesson_undos += [done.undo] if done.undo else []
        self.notify(done.message + (f" {self.key('undo')} undoes that." if done.undo else ""))
        self.wake_follower()
        self.reload()

    def taught(self, done: Done) -> None:
        """Report a new lesson and, the first time that nothing would send it, offer to switch that on."""

        def offer(to_do: list[str]) -> None:
            if to_do:
                self._offered_to_switch_on = True
                self.app.push_screen(changes.switch_on_question(self, to_do, self.changed))

        self.changed(done)
        if not self._offered_to_switch_on:
            self.work("offer", lambda _: switching.still_to_do(self.workspace), offer)

    async def action_new(self) -> None:
        await self.app.push_screen(changes.new_lesson_form(self.state, self.changed))

    async def action_undo(self) -> None:
        await self.settled()
        if not self.state.lesson_undos:
            raise WarmError("There is nothing to undo here. Templates keeps every revision of a lesson.")
        self.work_in_turn(self.state.lesson_undos.pop(), lambda _: self.changed(Done(message="Undid the last change.")))

    async def action_switch_on(self) -> None:
        await self.settled()
        if not (to_do := await asyncio.to_thread(switching.still_to_do, self.workspace)):
            raise WarmError(f"Lessons are being sent. {self.key('app.auto')} switches that off.")
        await self.app.push_screen(changes.switch_on_question(self, to_do, self.changed))
