"""A one-line text field."""

from textual.widgets import Input

from warm_tui.core.display import printable


class Field(Input):
    """Holds nothing that a terminal would act on, even from a paste."""

    def __init__(self, value: str = "", placeholder: str = "", *, id: str | None = None) -> None:
        super().__init__(printable(value), placeholder, id=id, compact=True)
        self.cursor_blink = False

    def replace(self, text: str, start: int, end: int) -> None:
        super().replace(printable(text).replace("\n", " "), start, end)
