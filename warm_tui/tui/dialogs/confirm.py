"""A question with a yes and a no."""

from collections.abc import Callable, Iterable

from textual.binding import Binding
from textual.widget import Widget

from warm_tui.tui.dialogs.base import Dialog, Then, literal


class Confirm(Dialog):
    BINDINGS = [Binding("y,enter", "accept", priority=True), Binding("n", "close", priority=True)]
    HINTS = (("y", "Yes", "accept"), ("n", "No", "close"))

    def __init__(self, title: str, question: str, accept: Callable[[], object], *, then: Then | None = None) -> None:
        super().__init__(title)
        self._then = then
        self._question, self._accept = question, accept

    def body(self) -> Iterable[Widget]:
        yield literal(self._question)

    async def action_accept(self) -> None:
        await self.attempt(self._accept, self._then)
