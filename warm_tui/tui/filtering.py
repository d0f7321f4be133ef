"""A screen whose filter takes a query. It completes terms, and makes the best of one that is half typed."""

from collections import Counter
from functools import cached_property

from warm_tui.core.errors import WarmError
from warm_tui.history import completing
from warm_tui.tui.main_screen import MainScreen

# The names of tools are taken from this many of the newest sessions.
SESSIONS_WITH_TOOLS = 200
OPTIONS_SHOWN = 5


class QueryScreen(MainScreen):
    def found_nothing(self) -> bool:
        """Whether the query has ended with an empty list."""
        return False

    @cached_property
    def _tools(self) -> list[str]:
        newest = self.browser.scan(self.state.history.sessions[:SESSIONS_WITH_TOOLS])
        return [name for name, _ in Counter(name for _, pairs in newest for name in pairs.tools).most_common()]

    def _completions(self) -> tuple[str, list[str]]:
        return completing.completions(self.filter.value, self.state.history.sessions, lambda: self._tools)

    def readings(self) -> list[str]:
        """The queries to try in turn. Once the filter is left, it means just what it says."""
        text = self.filter.value
        return completing.readings(text, *self._completions()) if self.focused is self.filter else [text.strip()]

    def no_match(self, noun: str) -> str:
        wider = completing.as_text_search(self.filter.value)
        offer = f" enter looks in all that was said or returned, as {wider} does." if wider else ""
        return f"No {noun} matches.{offer} {self.key('app.back')} clears the filter."

    def widen_the_search(self, otherwise: str) -> None:
        if not (wider := completing.as_text_search(self.filter.value)):
            raise WarmError(otherwise)
        with self.filter.prevent(self.filter.Changed):
            self.filter.value = wider
        self.filter_changed()

    def filter_hints(self) -> list[tuple[str, str, str]]:
        options = self._completions()[1][:OPTIONS_SHOWN]
        return [*super().filter_hints(), *([("tab", "  ".join(options), "next_pane")] if options else [])]

    def action_keep_filter(self) -> None:
        offered, as_typed = self.found_nothing(), self.readings()
        super().action_keep_filter()
        if offered and completing.as_text_search(self.filter.value):
            self.widen_the_search("")
        elif as_typed != self.readings():
            self.filter_changed()

    def action_next_pane(self) -> None:
        start, options = self._completions() if self.focused is self.filter else ("", [])
        if options and options[0] != start and self.filter.value:
            self.filter.value = self.filter.value.removesuffix(start) + options[0]
            self.filter.cursor_position = len(self.filter.value)
        elif self.focused is self.filter:
            self.action_keep_filter()
        else:
            super().action_next_pane()
