"""Keys that are typed before the app is ready for them. They act in order, and none has to wait behind a slow one."""

import asyncio
import time
from collections.abc import Awaitable, Container
from contextlib import suppress
from typing import Any, TypeVar

from textual import events
from textual.app import App
from textual.message import Message

# How long a key that moves or leaves gives the one before it to get what it is waiting for.
GRACE_SECONDS = 0.2
FIELD_SECONDS = 1.0
# How long a key has the interpreter to itself, which is enough to draw its answer.
ANSWER_SECONDS = 0.05

T = TypeVar("T")


class TypeAhead(App[T]):
    # The keys that move or leave, by name or by character
    moving_on: Container[str | None] = ()
    _opening: Awaitable[object] | None = None
    # The newest key that has not had its turn, and when it came
    _newest: tuple[events.Key, float] | None = None
    _last_key_at = 0.0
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

    @property
    def _in_a_dialog(self) -> bool:
        return bool(self.screen_stack) and self.screen.is_modal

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
        return super().post_message(message)

    def push_screen(self, *arguments: Any, **options: Any) -> Any:
        self._opening = super().push_screen(*arguments, **options)
        return self._opening

    async def on_event(self, event: events.Event) -> None:
        if self._newest and event is self._newest[0]:
            self._newest = None
        # A key that was typed ahead is for the dialog that is opening, which cannot take it until it is composed.
        if isinstance(event, (events.Key, events.Paste)) and (opening := self._opening):
            self._opening = None
            await opening
        # A key such as enter acts at once, so a dialog's field must first have taken what was typed before it.
        if isinstance(event, events.Key) and not (event.is_printable or event.is_forwarded) and self._in_a_dialog:
            taken = asyncio.Event()
            if self.focused and self.focused.call_later(taken.set):
                with suppress(TimeoutError):
                    await asyncio.wait_for(taken.wait(), FIELD_SECONDS)
        # A key can still be on its way when the app ends, and then no screen is left to take it.
        if self.screen_stack or not isinstance(event, (events.Key, events.Paste)):
            await super().on_event(event)
