"""Lessons: what Hermes is told, whether it obeys, and the detail of the row under the cursor."""

import os
from collections.abc import Iterable, Sequence
from functools import partial

from textual.containers import Container, Vertical
from textual.widget import Widget

from warm_tui.tui.keys import bindings
from warm_tui.tui.keys.key import Key
from warm_tui.tui.lessons import where
from warm_tui.tui.lessons.instruction_list import InstructionList
from warm_tui.tui.lessons.lesson_list import LessonList
from warm_tui.tui.lessons.teaching import Teaching
from warm_tui.tui.lessons.trying_out import TryDialog
from warm_tui.tui.main_screen import MainScreen
from warm_tui.tui.widgets.text import Caption, TextView
from warm_tui.views import lessons as view
from warm_tui.views.lines import Line, plain
from warm_tui.warming import switching

# A list has a border and a header. A longer one than this takes no more room from the other.
FRAME_LINES, MOST_LINES = 3, 24
# With more than this in both lists, a small window shows only the one that is in use.
ROWS_THAT_ALWAYS_FIT = 5


class LessonsScreen(MainScreen):
    SECTION = "lessons"
    BINDINGS = bindings("move", "app", SECTION)
    FILTER_HINT = "Any words of a row, such as  push  stop  shop  never came up,  or  broken"

    _shown = ""

    def panes(self) -> Iterable[Widget]:
        self.teaching = Teaching(self.host, self.reload)
        self.lessons, self.instructions = (
            LessonList(self.host, self.teaching),
            InstructionList(self.host, self.teaching),
        )
        # The list that last had the focus
        self.current: LessonList | InstructionList = self.lessons
        self.summary, self.detail = Caption(id="summary"), TextView(id="lesson", classes="pane")
        lists = Vertical(self.lessons, self.instructions, id="lists", classes="group")
        return self.summary, Container(lists, self.detail, id="split")

    def actors(self) -> Sequence[object]:
        return self.current, self.lessons, self.instructions, self.teaching

    def on_screen_resume(self) -> None:
        self.reload()

    def reload(self) -> None:
        self.wake_follower()
        self.lessons.found.read()
        self.instructions.read()

    def history_changed(self) -> None:
        self.lessons.found.read()
        self.instructions.read(unless_under_way=True)

    def filter_changed(self) -> None:
        for each in (self.lessons, self.instructions):
            each.narrow(self.filter.value.strip())

    def focus_changed(self) -> None:
        if isinstance(self.focused, LessonList | InstructionList):
            self.current = self.focused
            self._show_detail()
        elif self.focused is self.detail and not self.current.count:
            # The way from the lessons to their detail leads through the list of instructions, which may be empty.
            self.current = self.lessons
            self._show_detail()

    def action_keep_filter(self) -> None:
        """The focus goes to a list in which something matches."""
        self.set_focus(
            next((each for each in (self.current, self.lessons, self.instructions) if each.count), self.current)
        )

    def on_row_list_listed(self) -> None:
        self.summary.show([] if self.lessons.found.every is None else self._summary())
        self._show_detail()

    def on_table_moved(self) -> None:
        self._show_detail()

    def _why_nothing_is_sent(self) -> list[Line]:
        why = "the plugin is missing" if switching.INSTALL in self.lessons.found.to_do else "auto is off"
        said = f"Nothing is being sent: {why}. {self.key('switch_on')} switches it on."
        return [plain(said, "failed")] if self.lessons.found.to_do else []

    def _summary(self) -> list[Line]:
        """Return what is off, first, and then the week."""
        found, own = self.lessons.found, self.lessons.found.own
        problem = [plain(f"✗ {found.problem}", "failed")] if found.problem else []
        if not own and not problem:
            ways = f"{self.key('enforce')} adds a ready-made rule, " * bool(self.lessons.with_presets)
            ways += f"{'and ' * bool(ways)}{self.key('new')} writes your own."
            return [[("No lesson yet. ", "strong"), (ways, "")]]
        off = [each.off for each in own if each.off]
        stops = f"✗ {'A stop is' if len(off) == 1 else f'{len(off)} stops are'} off. " if off else "✗ "
        first = self._why_nothing_is_sent() or [plain(why, "failed") for why in off[:1]]
        week = view.week_line(found.week) if found.week else plain("Counting…", "dim")
        return [*([(stops, "failed"), *line] for line in first), *(problem or [week])]

    def _share_the_room(self) -> None:
        """Give each list a height that goes by its length."""
        is_crowded = self.lessons.count + self.instructions.count > ROWS_THAT_ALWAYS_FIT
        for each in (self.lessons, self.instructions):
            each.styles.height = f"{min(MOST_LINES, max(each.count, 2) + FRAME_LINES)}fr"
        has_rows = bool(self.instructions.count)
        self.lessons.set_class(self.current is self.instructions and has_rows and is_crowded, "-resting")
        self.instructions.set_class(self.current is self.lessons and (is_crowded or not has_rows), "-resting")
        self.instructions.set_class(not has_rows, "-bare")

    def _show_detail(self) -> None:
        self.draw_bars()
        self._share_the_room()
        title, name, draw = self.current.under_the_cursor()
        self.detail.entitle(title, name)
        self.work("detail", lambda _: draw(), partial(self.detail.show, keep_place=bool(name) and name == self._shown))
        self._shown = name

    def label(self, key: Key) -> str:
        return self.current.label(key)

    def copied(self) -> str:
        return self.current.copied() or super().copied()

    async def action_try(self) -> None:
        """It starts in the folder of the lesson under the cursor, or else of the latest session."""
        sessions, shown = self.state.history.sessions, self.lessons.row
        starts = (*(shown.taught.folders if shown else ()), *(each.info.cwd for each in sessions[:1]), os.getcwd())
        folder, projects = next(filter(None, starts)), list(where.projects_of(sessions))
        await self.app.push_screen(TryDialog(self.workspace, folder, projects, self._why_nothing_is_sent()))
