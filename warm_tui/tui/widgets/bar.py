"""One line of things to click, with a status at its right end: the tabs above a screen, and the keys below it."""

from collections.abc import Sequence
from dataclasses import dataclass

from textual import events
from textual.message import Message
from textual.strip import Strip

from warm_tui.tui.widgets.painted import Painted
from warm_tui.views.lines import Line, fit, safe, width_of

# What to draw, and the action that a click on it runs.
Item = tuple[Line, str]


class Bar(Painted, can_focus=False):
    @dataclass
    class Clicked(Message):
        action: str

    def __init__(self, *, id: str) -> None:
        super().__init__(id=id)
        self._items: list[Item] = []
        self._statuses: Sequence[Line] = ()
        self._kept = 0

    def show(self, items: Sequence[Item], statuses: Sequence[Line] = (), kept: int = 0) -> None:
        """The first status that fits is shown. Where room runs out, items go from the end, but for the last `kept`."""
        items = [(safe(line), action) for line, action in items]
        if (items, statuses) != (self._items, self._statuses):
            self._items, self._statuses, self._kept = items, statuses, kept
            self.refresh()

    def _arranged(self) -> tuple[list[Item], Line]:
        items = list(self._items)

        def spare() -> int:
            return self.size.width - sum(width_of(line) for line, _ in items)

        wanted = width_of(self._statuses[-1]) if self._statuses and self.size.width >= 60 else 0
        while self._kept and len(items) > self._kept and spare() < wanted:
            del items[-self._kept - 1]
        status = next((status for status in self._statuses if width_of(status) <= spare()), [])
        return items, fit(status, max(0, spare()), right=True)

    def render_line(self, y: int) -> Strip:
        items, status = self._arranged()
        return self.paint([*(span for line, _ in items for span in line), *status])

    def on_click(self, event: events.Click) -> None:
        end = 0
        for line, action in self._arranged()[0]:
            end += width_of(line)
            if event.x < end:
                self.post_message(self.Clicked(action))
                return
