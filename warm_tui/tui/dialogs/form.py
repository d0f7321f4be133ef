"""A few named fields."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from textual.actions import SkipAction
from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.widget import Widget
from textual.widgets import Select, TextArea

from warm_tui.core.display import printable
from warm_tui.tui.dialogs.base import Dialog, Then, literal
from warm_tui.tui.widgets.field import Field
from warm_tui.tui.widgets.text import TextView
from warm_tui.views.lines import Line


class Text(NamedTuple):
    """Typing replaces the value, unless it is one `to_add_to`."""

    value: str
    placeholder: str = ""
    several_lines: bool = False
    to_add_to: bool = False


class OneOf(NamedTuple):
    value: str
    options: Sequence[str]


def _widget(given: Text | OneOf) -> Field | TextArea | Select[str]:
    if isinstance(given, OneOf):
        return Select(
            [(str(each), str(each)) for each in given.options], value=str(given.value), allow_blank=False, compact=True
        )
    if given.several_lines:
        box = TextArea(printable(given.value), placeholder=given.placeholder, compact=True, highlight_cursor_line=False)
        box.cursor_blink = False
        return box
    field = Field(given.value, given.placeholder)
    field.select_on_focus = not given.to_add_to
    return field


class Form(Dialog):
    """`fields` is by label. `submit` takes the values in that order."""

    BINDINGS = [
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
        Binding("ctrl+s", "submit", priority=True),
        Binding("enter", "submit_from_a_field", priority=True),
    ]

    def __init__(
        self,
        title: str,
        fields: Mapping[str, Text | OneOf],
        submit: Callable[..., object],
        notes: Sequence[Line] = (),
        *,
        then: Then | None = None,
    ) -> None:
        super().__init__(title)
        self._widgets = {label: _widget(given) for label, given in fields.items()}
        self._submit, self._then = submit, then
        self.notes = TextView(notes, classes="notes") if notes else None
        # A box of several lines and a list have their own use for enter.
        confirm = "enter" if all(isinstance(widget, Field) for widget in self._widgets.values()) else "ctrl+s"
        more = (("tab", "Next field", "app.focus_next"),) if len(fields) > 1 else ()
        self.HINTS = ((confirm, "Confirm", "submit"), *more, ("esc", "Cancel", "close"))

    def body(self) -> Iterable[Widget]:
        rows = [Horizontal(literal(label, "label"), widget, classes="row") for label, widget in self._widgets.items()]
        yield VerticalScroll(*rows, can_focus=False, classes="fields")
        if self.notes:
            yield self.notes

    @property
    def values(self) -> list[str]:
        return [
            (each.text if isinstance(each, TextArea) else str(each.value)).strip() for each in self._widgets.values()
        ]

    async def action_close(self) -> None:
        if opened := next(
            (each for each in self._widgets.values() if isinstance(each, Select) and each.expanded), None
        ):
            opened.expanded = False
            opened.focus()
        else:
            await super().action_close()

    async def action_submit(self) -> None:
        values = self.values
        await self.attempt(lambda: self._submit(*values), self._then)

    async def action_submit_from_a_field(self) -> None:
        if not isinstance(self.focused, Field):
            raise SkipAction
        await self.action_submit()
