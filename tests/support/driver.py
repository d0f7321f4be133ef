"""Drive the app with key presses, and read what it draws."""

import asyncio
import re
import time
from contextlib import asynccontextmanager

from textual import events
from textual.keys import key_to_character

from warm_tui.tui.app import FOLLOWING, WarmApp

PATIENCE_SECONDS = 60


class Driver:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def screen(self):
        return self.app.screen

    @property
    def text(self):
        return "\n".join(strip.text for strip in self.screen._compositor.render_strips())

    @property
    def told(self):
        return "\n".join(note.message for note in self.app._notifications)

    async def until(self, condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, f"never happened:\n{self.text}\n{self.told}"
            await asyncio.sleep(0.01)

    async def settle(self):
        def idle():
            working = any(getattr(screen, "busy", False) for screen in self.app.screen_stack)
            history = self.app.state.history
            return (
                not working
                and not history.progress
                and (history.problem or history.new_mistakes is not None)
                and all(w.group == FOLLOWING for w in self.app.workers)
            )

        # A job's result can post a message that starts another job, so one quiet moment is not enough.
        quiet = 0
        while quiet < 2:
            # The app takes its messages in order, so this one comes after every key that was sent.
            taken = asyncio.Event()
            await self.until(taken.is_set if self.app.call_later(taken.set) else lambda: True)
            await self.pilot.pause(0)
            quiet = quiet + 1 if idle() else 0
            await self.until(idle)

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def burst(self, *keys):
        """Send all the keys before the app has had a turn."""
        for key in keys:
            self.app.post_message(events.Key(key, key_to_character(key)))
        await self.settle()

    async def type(self, text):
        await self.pilot.press(*text)
        await self.settle()

    async def tabs_counted(self):
        """Wait for a whole look at the history that starts after now, since the tabs' counts come from it."""
        follower, looked = self.app.follower, []

        def look():
            del follower._look
            try:
                follower._look()
            finally:
                looked.append(True)

        follower._look = look
        follower.wake()
        await self.until(lambda: looked)
        await self.settle()

    async def picture(self):
        """An SVG that is the same on every run."""
        await self.settle()
        await self.tabs_counted()
        await self.until(lambda: not any(getattr(screen, "_spins", 0) for screen in self.app.screen_stack))
        await self.pilot.pause()
        return re.sub(r"terminal-\d+-", "", self.app.export_screenshot(simplify=True))


@asynccontextmanager
async def running(workspace, size=(120, 40), faults_expected=False, sixteen_colours=False, **options):
    app = WarmApp(workspace, sixteen_colours=sixteen_colours)
    async with app.run_test(size=size, **options) as pilot:
        driver = Driver(app, pilot)
        await driver.settle()
        yield driver
    # The app outlives a fault in background work, but a test must not.
    if app.faults and not faults_expected:
        raise app.faults[0]
