"""The base of every widget that draws lines with roles. The roles' colours are in styles/app.tcss."""

from rich.segment import Segment
from rich.style import Style
from textual.content import Content
from textual.geometry import Region
from textual.scroll_view import ScrollView
from textual.strip import Strip

from warm_tui.core.display import one_line
from warm_tui.tui.themes import stands_out
from warm_tui.views.lines import Line

_FILLED = ("current", "badge")
ROLES = ("dim", "strong", "accent", "ok", "failed", "unknown", "changed", "keyword", "string", "number", *_FILLED)


class Painted(ScrollView, inherit_bindings=False):
    ALLOW_SELECT = False
    COMPONENT_CLASSES = {f"role--{role}" for role in (*ROLES, "cursor", "marked")}

    def __init__(self, *, id: str | None = None, classes: str = "") -> None:
        super().__init__(id=id, classes=classes)
        self._styles_by_role: dict[tuple[str, str], Style] = {}
        self._titles = ("", "")
        self.room = 0

    def notify_style_update(self) -> None:
        self._styles_by_role.clear()
        super().notify_style_update()

    def render_lines(self, crop: Region) -> list[Strip]:
        # Textual works the width out anew each time that it is asked, which would be several times a line.
        self.room = self.scrollable_content_region.width
        return super().render_lines(crop)

    def paint(self, line: Line, under: str = "") -> Strip:
        """The line must come from `fit` or `wrap`. `under` is a role for the whole of it."""
        segments: list[Segment] = []
        last = ""
        for text, role in line:
            # The fewer the segments, the faster they are drawn, and blanks look the same in any colour.
            if segments and (role == last or (text.isspace() and last not in (*_FILLED, "changed"))):
                segments[-1] = Segment(segments[-1].text + text, segments[-1].style)
            elif text:
                segments.append(Segment(text, self._style(last := role, under)))
        return Strip(segments).adjust_cell_length(self.room, self._style("", under))

    def _style(self, role: str, under: str) -> Style:
        if (style := self._styles_by_role.get((role, under))) is None:
            style = self.get_component_rich_style(f"role--{under}") if under else self.rich_style
            own = self.get_component_rich_style(f"role--{role}") if role else None
            # Dim text is too faint on the cursor's tint, and on a reversed row a colour would be a block.
            if own and (
                under != "cursor" or (role != "dim" and not style.reverse and stands_out(own.color, style.bgcolor))
            ):
                marks = {name: getattr(own, name) or None for name in ("bold", "dim", "reverse", "underline")}
                style += Style(color=own.color, **marks)
            self._styles_by_role[role, under] = style
        return style

    def entitle(self, title: str, note: str = "") -> None:
        if (title, note) != self._titles:
            self._titles = title, note
            self.border_title, self.border_subtitle = Content(one_line(title)), Content(one_line(note))

    def move(self, lines: int) -> None:
        self.scroll_to(y=max(0, min(self.max_scroll_y, self.scroll_y + lines)), animate=False, immediate=True)
