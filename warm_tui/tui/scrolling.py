"""The keys that move in whichever pane has the focus."""

from textual.screen import Screen

from warm_tui.tui.widgets.painted import Painted

FAR = 10**9


class Scrolling(Screen[None]):
    def _move(self, lines: int = 0, pages: int = 0) -> None:
        if isinstance(self.focused, Painted):
            self.focused.move(lines + pages * max(1, self.focused.size.height - 2))

    def action_down(self) -> None:
        self._move(1)

    def action_up(self) -> None:
        self._move(-1)

    def action_page_down(self) -> None:
        self._move(pages=1)

    def action_page_up(self) -> None:
        self._move(pages=-1)

    def action_top(self) -> None:
        self._move(-FAR)

    def action_bottom(self) -> None:
        self._move(FAR)

    def action_next_pane(self) -> None:
        self.focus_next()

    def action_previous_pane(self) -> None:
        self.focus_previous()
