"""Keys that are typed before the app is ready for them. They act in order, and none has to wait behind a slow one."""

import asyncio
import time
from collections.abc import Awaitable, Container
from contextlib import suppress
from typing import Any, TypeVar

from textual import events
from textual.app import App
from textual.message import Message

from warm_tui.tui.widgets.painted import Painted

# How long a key that moves or leaves gives the one before it to get what it is waiting for.
GRACE_SECONDS = 0.2
# How long a key has the interpreter to itself, which is enough to draw its answer.
ANSWER_SECONDS = 0.05
# How long a key waits for a widget to handle what came before it.
WIDGET_SECONDS = 5.0

T = TypeVar("T")


class TypeAhead(App[T]):
    # The keys that move or leave, by name or by character
    moving_on: Container[str | None] = ()
    # Those of them that only move a cursor, by name
    moving: Container[str | None] = ()
    _run = ""
    _opening: Awaitable[object] | None = None
    # The newest key that has not had its turn, and when it came
    _newest: tuple[events.Key, float] | None = None
    _last_key_at = 0.0
    # The key that is having its turn, and whether it has come back unhandled from the widgets
    _in_turn: events.Key | None = None
    _came_back = False
    _leaving = False

    @property
    def operator_has_moved_on(self) -> bool:
        """Whether a key that is waiting for work should give up."""
        if self._leaving or not (newest := self._newest):
            return self._leaving
        key, came = newest
        return (key.key in self.moving_on or key.character in self.moving_on) and (
            time.monotonic() > came + GRACE_SECONDS
        )

    def give_way(self, started_at: float) -> None:
        """Pause the calling thread while a key is answered, if its work began before that key came."""
        if started_at < self._last_key_at and (left := self._last_key_at + ANSWER_SECONDS - time.monotonic()) > 0:
            time.sleep(left)

    def leave(self, code: int) -> None:
        self._leaving = True
        self.exit(return_code=code)

    def post_message(self, message: Message) -> bool:
        if isinstance(message, events.Key) and not message.is_forwarded:
            self._last_key_at = time.monotonic()
            self._newest = message, self._last_key_at
        elif message is self._in_turn:
            # Textual would queue it behind the keys that are waiting, and run its binding after theirs.
            self._came_back = True
            return True
        return super().post_message(message)

    def push_screen(self, *arguments: Any, **options: Any) -> Any:
        self._opening = super().push_screen(*arguments, **options)
        return self._opening

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, (events.Key, events.Paste)) or event.is_forwarded:
            await super().on_event(event)
            return
        if self._newest and event is self._newest[0]:
            self._newest = None
        # A key that was typed ahead is for the dialog that is opening, which cannot take it until it is composed.
        if opening := self._opening:
            self._opening = None
            await opening
        if not self._run or self._run != self._run_of(event):
            await self._let_the_widgets_catch_up()
        # A key can still be on its way when the app ends, and then no screen is left to take it.
        if not self.screen_stack:
            return
        self._run = self._run_of(event)
        self._in_turn, self._came_back = event if isinstance(event, events.Key) else None, False
        await super().on_event(event)
        if event.is_forwarded and self._run != "typing":
            await self._let_the_widgets_catch_up()
        self._in_turn = None
        if self._came_back and self.screen_stack:
            await super().on_event(event)

    def _run_of(self, event: events.Key | events.Paste) -> str:
        """Return "typing" or "moving" for a key that need not wait for one of its kind, which saves drawing each."""
        if not (isinstance(event, events.Key) and self.screen_stack and self.focused):
            return ""
        if self.focused.check_consume_key(event.key, event.character):
            return "typing"
        return "moving" if isinstance(self.focused, Painted) and event.key in self.moving else ""

    async def _let_the_widgets_catch_up(self) -> None:
        """Wait until the messages that are on their way from the focused widget up to its screen are handled."""
        for node in (self.focused or self.screen).ancestors_with_self if self.screen_stack else ():
            taken = asyncio.Event()
            if node is not self and node.call_later(taken.set):
                with suppress(TimeoutError):
                    await asyncio.wait_for(taken.wait(), WIDGET_SECONDS)
