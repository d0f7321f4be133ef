"""A tick, and one of a few words side by side. The state of each shows without colour."""

from collections.abc import Sequence

from textual import events
from textual.message import Message
from textual.strip import Strip
from textual.widgets import Checkbox

from warm_tui.tui.widgets.painted import Painted
from warm_tui.views.lines import fit


class Tick(Checkbox):
    def __init__(self, label: str, value: bool = False) -> None:
        super().__init__(label, value, compact=True)

    @property
    def BUTTON_INNER(self) -> str:  # type: ignore[override]
        return "[✓]" if self.value else "[ ]"

    BUTTON_LEFT = BUTTON_RIGHT = ""


class Radio(Painted, can_focus=True):
    class Changed(Message):
        pass

    def __init__(self, options: Sequence[str], chosen: int) -> None:
        super().__init__()
        self._options, self.chosen = options, chosen

    def _labels(self) -> list[str]:
        return [f"({'●' if at == self.chosen else ' '}) {text}  " for at, text in enumerate(self._options)]

    def render_line(self, y: int) -> Strip:
        own = "accent" if self.has_focus else ""
        line = [(text, own if at == self.chosen else "dim") for at, text in enumerate(self._labels())]
        return self.paint(fit(line, self.room))

    def _step(self, step: int) -> None:
        self.chosen = (self.chosen + step) % len(self._options)
        self.refresh()
        self.post_message(self.Changed())

    def on_key(self, event: events.Key) -> None:
        if step := {"right": 1, "space": 1, "left": -1}.get(event.key):
            event.stop()
            self._step(step)

    def on_click(self, event: events.Click) -> None:
        end = 0
        for at, text in enumerate(self._labels()):
            if event.x < (end := end + len(text)):
                self._step(at - self.chosen)
                return
