"""Fields for one line of text."""

from textual.widgets import Input, TextArea
from textual.widgets.text_area import Edit, EditResult

from warm_tui.core.display import printable


class Field(Input):
    """Holds nothing that a terminal would act on, even from a paste."""

    def __init__(self, value: str = "", placeholder: str = "", *, id: str | None = None) -> None:
        super().__init__(printable(value), placeholder, id=id, compact=True)
        self.cursor_blink = False

    def replace(self, text: str, start: int, end: int) -> None:
        super().replace(printable(text).replace("\n", " "), start, end)


class WrappingField(TextArea):
    """One line of text that wraps. The arrows lead out of it at its top and its bottom."""

    def __init__(self, value: str = "", placeholder: str = "") -> None:
        super().__init__(printable(value), placeholder=placeholder, compact=True, highlight_cursor_line=False)
        self.cursor_blink = False

    def on_mount(self) -> None:
        self.move_cursor(self.document.end)

    def edit(self, edit: Edit) -> EditResult:
        edit.text = printable(edit.text).replace("\n", " ")
        return super().edit(edit)

    def action_cursor_down(self, select: bool = False) -> None:
        if self.navigator.is_last_wrapped_line(self.cursor_location) and not select:
            self.screen.focus_next()
        else:
            super().action_cursor_down(select)

    def action_cursor_up(self, select: bool = False) -> None:
        if self.navigator.is_first_wrapped_line(self.cursor_location) and not select:
            self.screen.focus_previous()
        else:
            super().action_cursor_up(select)
