"""A few named fields."""

from collections.abc import Callable, Iterable, Mapping, Sequence

from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widget import Widget

from warm_tui.tui.dialogs.base import Dialog, Then, literal
from warm_tui.tui.widgets.field import Field
from warm_tui.tui.widgets.text import TextView
from warm_tui.views.lines import Line


class Form(Dialog):
    """`fields` has each label's value and placeholder. `submit` takes the values in that order."""

    BINDINGS = [Binding("down", "app.focus_next"), Binding("up", "app.focus_previous")]

    def __init__(
        self,
        title: str,
        fields: Mapping[str, tuple[str, str]],
        submit: Callable[..., object],
        notes: Sequence[Line] = (),
        *,
        then: Then | None = None,
    ) -> None:
        super().__init__(title)
        self._then = then
        self._fields, self._submit, self._notes = fields, submit, notes
        more = (("tab", "Next field", "app.focus_next"),) if len(fields) > 1 else ()
        self.HINTS = (("enter", "Confirm", "submit"), *more, ("esc", "Cancel", "close"))

    def body(self) -> Iterable[Widget]:
        rows = [
            Horizontal(literal(label, "label"), Field(*given), classes="row") for label, given in self._fields.items()
        ]
        yield VerticalScroll(*rows, can_focus=False, classes="fields")
        if self._notes:
            yield TextView(self._notes, classes="notes")

    async def action_submit(self) -> None:
        values = [field.value.strip() for field in self.query(Field)]
        await self.attempt(lambda: self._submit(*values), self._then)

    def on_input_submitted(self) -> None:
        self.app.call_later(self.action_submit)
