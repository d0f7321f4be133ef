"""The base of every widget that draws lines with roles. The roles' colours are in styles/app.tcss."""

from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.scroll_view import ScrollView
from textual.strip import Strip

from warm_tui.hermes.text import one_line
from warm_tui.views.lines import Line

ROLES = ("dim", "strong", "accent", "ok", "failed", "unknown", "keyword", "string", "number", "current", "badge")


class Painted(ScrollView, inherit_bindings=False):
    COMPONENT_CLASSES = {f"role--{role}" for role in (*ROLES, "cursor", "marked")}

    def paint(self, line: Line, under: str = "") -> Strip:
        """The line must come from `fit` or `wrap`. `under` is a role for the whole of it."""
        base = self.get_component_rich_style(f"role--{under}") if under else self.rich_style
        segments = [Segment(text, self._style(role, base)) for text, role in line if text]
        return Strip(segments).adjust_cell_length(self.scrollable_content_region.width, base)

    def _style(self, role: str, base: Style) -> Style:
        if not role:
            return base
        own = self.get_component_rich_style(f"role--{role}")
        return base + Style(color=own.color, bold=own.bold or None, reverse=own.reverse or None)

    def entitle(self, title: str, note: str = "") -> None:
        self.border_title, self.border_subtitle = Content(one_line(title)), Content(one_line(note))

    def move(self, lines: int) -> None:
        self.scroll_to(y=max(0, min(self.max_scroll_y, self.scroll_y + lines)), animate=False, immediate=True)
