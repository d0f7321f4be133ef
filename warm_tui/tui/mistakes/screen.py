"""Mistakes: what keeps failing, what worked instead, and the lessons taught against it."""

from collections.abc import Iterable

from textual.widget import Widget

from warm_tui.history.mistakes import recurring
from warm_tui.tui.keys import bindings
from warm_tui.tui.main_screen import MainScreen
from warm_tui.tui.widgets.text import TextView
from warm_tui.views.lines import plain


class MistakesScreen(MainScreen):
    SECTION = "mistakes"
    BINDINGS = bindings("move", "app", SECTION)

    def panes(self) -> Iterable[Widget]:
        self.listed = TextView([], id="mistakes", classes="pane")
        return (self.listed,)

    def history_changed(self) -> None:
        sessions = self.state.history.sessions
        self.work(
            "mistakes",
            lambda cancelled: recurring.find(self.browser, sessions, 0, cancelled=cancelled),
            lambda found: self.listed.show([plain(mistake.name) for mistake in found]),
        )
