"""Mistakes: the drafts above, the lessons below, and the detail of whichever has the cursor."""

import asyncio
from collections.abc import Iterable, Sequence
from functools import partial

from textual.containers import Vertical
from textual.widget import Widget

from warm_tui.core.errors import WarmError
from warm_tui.history.index.entries import Session
from warm_tui.lessons.model import asking
from warm_tui.tui.dialogs.asking import AskDialog
from warm_tui.tui.keys import bindings
from warm_tui.tui.keys.key import Key
from warm_tui.tui.main_screen import MainScreen
from warm_tui.tui.mistakes import changes
from warm_tui.tui.mistakes.drafts import Drafts
from warm_tui.tui.mistakes.lessons import Lessons
from warm_tui.tui.mistakes.pane import Pane
from warm_tui.tui.undoing import Done
from warm_tui.tui.widgets.text import TextView
from warm_tui.views.lines import plain
from warm_tui.views.mistakes import drafted
from warm_tui.warming import switching


class MistakesScreen(MainScreen):
    SECTION = "mistakes"
    BINDINGS = bindings("move", "app", SECTION)
    FILTER_HINT = "pip  tool:terminal  since:30d  cwd:shop"

    def panes(self) -> Iterable[Widget]:
        self.drafts, self.lessons = (
            Drafts(self, self._changed, self._filled),
            Lessons(self, self._changed, self._filled),
        )
        self.detail = TextView(id="lesson", classes="pane")
        self._pane: Pane = self.drafts
        self._done: list[Done] = []
        self._shown = ""
        return Vertical(self.drafts.table, self.lessons.table, id="lists"), self.detail

    def on_mount(self) -> None:
        for title, pane in (("Drafts", self.drafts), ("Lessons", self.lessons)):
            pane.table.entitle(title)
            pane.table.fill(0, lambda _: (), empty=[plain("Reading…", "dim")])

    def _load(self) -> None:
        self.lessons.load()
        self.drafts.load()

    def arrive(self) -> None:
        self.draw_bars()
        self._load()

    def on_screen_resume(self) -> None:
        self._load()

    def open_mistakes(self, sessions: Sequence[Session] | None) -> None:
        self.drafts.within = sessions
        self.focus_first_pane()
        self.drafts.load()

    def history_changed(self) -> None:
        # A search that is under way is left to finish, or a busy Hermes would keep any from ending.
        for name, pane in (("lessons", self.lessons), ("drafts", self.drafts)):
            if not (self.is_working_on(name) and self.state.history.progress):
                pane.load()

    def filter_changed(self) -> None:
        self.lessons.narrow()
        self.drafts.load()

    @property
    def pane(self) -> Pane:
        """The list that has the focus, or had it last."""
        self._pane = next((each for each in (self.drafts, self.lessons) if each.table is self.focused), self._pane)
        return self._pane

    def focus_changed(self) -> None:
        self._show_detail()

    def on_table_moved(self) -> None:
        self._show_detail()

    def _filled(self, pane: Pane) -> None:
        if pane is self.pane:
            self._show_detail()

    def _show_detail(self) -> None:
        self.draw_bars()
        if (detail := self.pane.detail()) is None:
            self.cancel("detail")
            self.detail.entitle("")
            self.detail.show([])
            return
        self.detail.entitle(detail.title, detail.note)
        self.work("detail", detail.draw, partial(self.detail.show, keep_place=detail.note == self._shown))
        self._shown = detail.note

    def label(self, key: Key) -> str:
        if not self.pane.table.count:
            return key.label if key.anywhere else ""
        return self.pane.labels().get(key.action, key.label)

    def copied(self) -> str:
        return self.pane.rule() if self.pane.table.count else super().copied()

    def _changed(self, done: Done) -> None:
        self._done += [done] if done.undo else []
        self.notify(done.message + (f" {self.key('undo')} undoes that." if done.undo else ""))
        self.wake_follower()
        self._load()

    async def action_new(self) -> None:
        def added(done: Done) -> None:
            self._changed(done)
            self.set_focus(self.lessons.table)

        await self.app.push_screen(changes.new_lesson_form(self.state, added))

    async def action_ask(self) -> None:
        query = self.filter.value.strip()
        title = f"Ask your model  /{query}" if query else "Ask your model"
        await self.app.push_screen(AskDialog(title, self.workspace, asking.planner(self.browser, query), drafted))

    async def action_teach(self) -> None:
        await self.pane.teach()

    async def action_edit(self) -> None:
        await self.pane.edit()

    async def action_set_aside(self) -> None:
        await self.pane.set_aside()

    async def action_replay(self) -> None:
        await self.pane.replay()

    async def action_open(self) -> None:
        await self.pane.open()

    async def action_choose(self) -> None:
        if self.pane is not self.drafts:
            raise WarmError(f"Only a draft has rules to choose among. {self.key('edit')} edits this lesson.")
        await self.drafts.choose()

    async def action_undo(self) -> None:
        await self.settled()
        if not (self._done and (undo := self._done.pop().undo)):
            raise WarmError("There is nothing to undo here. Templates keeps every revision of a lesson.")
        self.work_in_turn(undo, lambda _: self._changed(Done(message="Undid the last change.")))

    def action_everything(self) -> None:
        self.drafts.show_everything()

    async def action_switch_on(self) -> None:
        await self.settled()
        if not (to_do := await asyncio.to_thread(switching.still_to_do, self.workspace)):
            raise WarmError(f"Lessons are being sent. {self.key('app.auto')} switches that off.")
        await self.app.push_screen(changes.switch_on_question(self, to_do, self._changed))

    async def action_back(self) -> None:
        if self.drafts.within is not None and not self.filter.value and self.focused is self.drafts.table:
            self.open_mistakes(None)
        else:
            await super().action_back()
