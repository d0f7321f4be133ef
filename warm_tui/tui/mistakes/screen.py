"""Mistakes: what keeps failing, what worked instead, and the lessons taught against it."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from textual.widget import Widget

from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.evidence import stats
from warm_tui.evidence.replays import planning
from warm_tui.history.cancelling import IsCancelled
from warm_tui.history.index.entries import Session
from warm_tui.lessons import drafting, listing, recurring, taught, teaching
from warm_tui.lessons.listing import DISMISSED, ListedMistake
from warm_tui.templates import collection
from warm_tui.templates.model import Lesson
from warm_tui.tui import undoing
from warm_tui.tui.dialogs.choice import Choice
from warm_tui.tui.dialogs.confirm import Confirm
from warm_tui.tui.dialogs.lesson import LessonForm
from warm_tui.tui.dialogs.replay import ReplayDialog
from warm_tui.tui.keys import bindings
from warm_tui.tui.keys.key import Key
from warm_tui.tui.main_screen import MainScreen
from warm_tui.tui.places import ToFailures
from warm_tui.tui.undoing import Done
from warm_tui.tui.widgets.table import Table
from warm_tui.tui.widgets.text import TextView
from warm_tui.views import mistakes as view
from warm_tui.views.lines import BLANK, Line, plain
from warm_tui.warming import provisions, switching

WAYS_OFFERED = 30


class _Found(NamedTuple):
    mistakes: list[ListedMistake]
    figures: stats.ByLesson | None
    until: float = 0


class MistakesScreen(MainScreen):
    SECTION = "mistakes"
    BINDINGS = bindings("move", "app", SECTION)
    FILTER_HINT = "pip  tool:terminal  since:30d  cwd:shop"

    def panes(self) -> Iterable[Widget]:
        self.rows: list[ListedMistake] = []
        self.table, self.detail = Table(view.COLUMNS, id="mistakes"), TextView(id="lesson", classes="pane")
        self._found = _Found([], None)
        self._within: Sequence[Session] | None = None
        self._everything = self._offered_to_switch_on = False
        self._done: list[Done] = []
        return self.table, self.detail

    def on_mount(self) -> None:
        self.table.entitle("Mistakes")
        self.table.fill(0, lambda _: (), empty=[plain("Reading the history…", "dim")])

    def arrive(self) -> None:
        self.draw_bars()
        self._list()

    def on_screen_resume(self) -> None:
        self._list()

    def open_mistakes(self, sessions: Sequence[Session] | None) -> None:
        self._within = sessions
        self._list()

    def history_changed(self) -> None:
        # A search that is under way is left to finish, or a busy Hermes would keep any from ending.
        if not (self.is_working_on("list") and self.state.history.progress):
            self._list()

    def filter_changed(self) -> None:
        self._list()

    def _list(self) -> None:
        query, every_session = self.filter.value.strip(), self.state.history.sessions
        sessions = every_session if self._within is None else self._within

        def find(cancelled: IsCancelled) -> _Found:
            found = listing.matching(self.browser, query, sessions, cancelled)
            until = recurring.last_activity(every_session, self.workspace.clock())
            try:
                return _Found(found, stats.of_lessons(self.browser), until)
            except WarmError as error:
                self.workspace.tell(str(error))
                return _Found(found, None, until)

        self.work("list", find, self._fill, lambda error: self._fill(_Found([], None), str(error)))

    def _fill(self, found: _Found, problem: str = "") -> None:
        was = self.rows[self.table.cursor].mistake.id if self.rows else ""
        usual = [each for each in found.mistakes if each.is_usually_shown]
        # Where nothing has recurred yet, what has happened once is better than an empty screen.
        once = [each for each in found.mistakes if each.state != DISMISSED]
        self._found, self.rows = found, found.mistakes if self._everything else usual or once
        cursor = next((at for at, each in enumerate(self.rows) if each.mistake.id == was), None)
        self.table.fill(len(self.rows), self._cells, cursor, [BLANK, plain(problem or self._nothing(), "dim")])
        among = "" if self._within is None else f" in {plural(len(self._within), 'listed session')}"
        query = f"  /{self.filter.value.strip()}" if self.filter.value.strip() else ""
        hidden = len(found.mistakes) - len(self.rows)
        self.table.entitle(
            f"Mistakes{among}{query}", f"{self.key('everything')} shows {hidden:,} more" if hidden else ""
        )
        self._show_detail(keep_place=cursor is not None)

    def _nothing(self) -> str:
        if self.state.history.progress:
            return "Reading the history…"
        if self.filter.value or self._within is not None:
            return f"No mistake matches. {self.key('app.back')} shows them all."
        return (
            "Every mistake is dismissed."
            if self._found.mistakes
            else "No call has failed, so there is nothing to teach."
        )

    def _cells(self, row: int) -> list[Line]:
        listed, figures = self.rows[row], self._found.figures
        record = figures.get(listed.key, (None, None))[0] if figures and listed.taught else None
        return view.cells(listed, self._found.until, record)

    def on_table_moved(self) -> None:
        self._show_detail()

    def _show_detail(self, keep_place: bool = False) -> None:
        self.draw_bars()
        if not self.rows:
            self.cancel("detail")
            self.detail.entitle("Lesson")
            self.detail.show([])
            return
        listed, figures = self.rows[self.table.cursor], self._found.figures

        def draw(_: object) -> list[Line]:
            measured = view.evidence(*figures.get(listed.key, (None, None))) if figures else []
            return view.detail(listed, recurring.illustration(self.browser, listed.mistake), measured)

        self.detail.entitle(listed.mistake.name, listed.mistake.id)
        self.work("detail", draw, partial(self.detail.show, keep_place=keep_place))

    def label(self, key: Key) -> str:
        listed = self.rows[self.table.cursor] if self.rows else None
        if key.action == "set_aside" and listed:
            return "Retire" if listed.taught else "Restore" if listed.dismissal else key.label
        return super().label(key) if listed or key.action == "filter" else ""

    async def _current(self) -> ListedMistake:
        await self.settled("list")
        if not self.rows:
            raise WarmError("There is no mistake here to act on.")
        return self.rows[self.table.cursor]

    def copied(self) -> str:
        return self.rows[self.table.cursor].rule if self.rows else super().copied()

    def _changed(self, done: Done) -> None:
        self._done += [done] if done.undo else []
        self.notify(done.message + (f" {self.key('undo')} undoes that." if done.undo else ""))
        self.wake_follower()
        self._list()

    def _teach(self, listed: ListedMistake, lesson: Lesson) -> tuple[Done, list[str]]:
        """In a worker. Returns also what is still to do before sessions get it."""
        files, name = (
            collection.store(self.workspace),
            listed.taught.template if listed.taught else taught.DEFAULT_TEMPLATE,
        )
        before = files.load(name).revision if files.has(name) else None
        saved, _ = teaching.teach(self.workspace, listed, lesson)
        message = f"Taught into {saved.name}."
        done = (
            undoing.revised(self.workspace, before, saved, message)
            if before
            else undoing.created(self.workspace, saved.name, message)
        )
        return done, switching.still_to_do(self.workspace)

    def _taught(self, result: tuple[Done, list[str]]) -> None:
        done, to_do = result
        self._changed(done)
        if to_do and not self._offered_to_switch_on:
            self._offered_to_switch_on = True
            install = (
                f"copies the plugin into {self.workspace.home}, enables it, and " if switching.INSTALL in to_do else ""
            )
            holdout = provisions.mode(self.workspace).holdout
            question = (
                f"Give the lessons to every new session? This {install}switches auto on.\n\n"
                f"{holdout:.0%} of sessions stay cold at random, which shows whether they help. {self.key('app.auto')}"
                f" changes that."
            )
            switch = partial(switching.switch_on, self.workspace)
            self.app.push_screen(
                Confirm("Switch it on?", question, switch, then=lambda mode: self.notify(f"Now {mode}."))
            )

    async def action_teach(self) -> None:
        listed = await self._current()
        if not (listed.taught or listed.way):
            await self.action_edit()  # Nothing worked, so the operator must say what to use.
            return
        self.work_in_turn(lambda: self._teach(listed, teaching.current_lesson(self.browser, listed)), self._taught)
        await self.settled(patience=2)

    async def action_edit(self) -> None:
        listed = await self._current()
        lesson = await asyncio.to_thread(teaching.current_lesson, self.browser, listed)
        form = LessonForm(self.browser, self.state.history.sessions, lesson, partial(self._teach, listed), self._taught)
        await self.app.push_screen(form)

    async def action_choose(self) -> None:
        listed = await self._current()
        if not (ways := listed.mistake.ways[:WAYS_OFFERED]):
            raise WarmError(f"Nothing put this mistake right. {self.key('edit')} lets you write the rule.")

        def teach(at: int) -> tuple[Done, list[str]]:
            if not drafting.may_be_taught(ways[at]):
                raise WarmError("That fix switches a safeguard off or does damage, so no rule is drafted from it.")
            return self._teach(listed, drafting.lesson_for(self.browser, listed.mistake, ways[at]))

        def preview(at: int) -> list[Line]:
            pairs, error = recurring.in_full(self.browser, ways[at].occurrence), ways[at].occurrence.failure.cause.line
            shown = view.fix_lines(pairs[0], pairs[1], error) if pairs else []
            return [plain(drafting.rule_for(listed.mistake, ways[at]), "strong"), BLANK, *shown]

        options = [[*view.way_line(way), (f"  {plural(way.sessions, 'session')}", "dim")] for way in ways]
        await self.app.push_screen(Choice("Teach this fix", options, teach, preview=preview, then=self._taught))

    async def action_set_aside(self) -> None:
        listed, workspace = await self._current(), self.workspace

        def step(change: Callable[..., object]) -> str:
            change(workspace, listed)
            return ""

        def change() -> Done:
            if listed.taught:
                saved = teaching.retire(workspace, listed)
                return undoing.revised(workspace, saved.revision - 1, saved, "Retired the lesson.")
            forth, back = (
                (teaching.restore, teaching.dismiss) if listed.dismissal else (teaching.dismiss, teaching.restore)
            )
            return Done(step(forth), "Restored it." if listed.dismissal else "Dismissed it.", partial(step, back))

        self.work_in_turn(change, self._changed)

    async def action_undo(self) -> None:
        await self.settled()
        if not (self._done and (undo := self._done.pop().undo)):
            raise WarmError("There is nothing to undo here. Templates keeps every revision of a lesson.")
        self.work_in_turn(undo, lambda _: self._changed(Done(message="Undid the last change.")))

    async def action_replay(self) -> None:
        listed = await self._current()
        await self.app.push_screen(ReplayDialog(self.browser, lambda: planning.of_mistakes(self.browser, [listed])))

    async def action_open(self) -> None:
        mistake = (await self._current()).mistake
        positions: defaultdict[str, set[int]] = defaultdict(set)
        for session, failure in mistake.occurrences:
            positions[session.id] |= {failure.position, (failure.fix or failure).position}
        sessions = {each.session.id: each.session for each in mistake.occurrences}
        await self.go(
            ToFailures(mistake.name, [(session, sorted(positions[key])) for key, session in sessions.items()])
        )

    def action_everything(self) -> None:
        self._everything = not self._everything
        self._fill(self._found)

    async def action_back(self) -> None:
        if self._within is not None and not self.filter.value and self.focused is self.table:
            self.open_mistakes(None)
        else:
            await super().action_back()
