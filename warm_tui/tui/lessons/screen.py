"""Lessons: what Hermes is told, whether it obeys, and the detail of the row under the cursor."""

from collections.abc import Iterable, Sequence
from functools import partial

from textual.containers import Vertical
from textual.widget import Widget

from warm_tui.core.errors import WarmError
from warm_tui.evidence import standing
from warm_tui.evidence.replays import planning
from warm_tui.evidence.standing import Standing
from warm_tui.history.cancelling import IsCancelled
from warm_tui.history.search import Match
from warm_tui.lessons import matching, taught, trying, writing
from warm_tui.templates import collection
from warm_tui.templates.model import Lesson, Scope
from warm_tui.tui.dialogs.lesson import LessonForm
from warm_tui.tui.dialogs.replay import ReplayDialog
from warm_tui.tui.keys import bindings
from warm_tui.tui.keys.key import Key
from warm_tui.tui.lessons import changes
from warm_tui.tui.lessons.lesson_list import LessonList
from warm_tui.tui.lessons.teaching_screen import TeachingScreen
from warm_tui.tui.places import ToFailures
from warm_tui.tui.undoing import Done
from warm_tui.tui.widgets.text import Drawing, TextView
from warm_tui.views import lessons as view
from warm_tui.views.lines import plain
from warm_tui.warming import switching


class LessonsScreen(TeachingScreen):
    SECTION = "lessons"
    BINDINGS = bindings("move", "app", SECTION)
    FILTER_HINT = "Words in the rule or its folder"

    def panes(self) -> Iterable[Widget]:
        self.lessons = LessonList(self.workspace.clock)
        self.detail = TextView(id="lesson", classes="pane")
        self._to_do: list[str] = []
        self._shown = ""
        return Vertical(self.lessons, id="lists", classes="group"), self.detail

    def on_mount(self) -> None:
        self.lessons.entitle("Lessons")
        self.lessons.fill(0, lambda _: (), empty=[plain("Reading…", "dim")])

    def reload(self) -> None:
        def find(_: IsCancelled) -> tuple[list[Standing], list[str]]:
            return standing.every(self.browser), switching.missing(self.workspace)

        self.work("lessons", find, lambda found: self._show(*found), lambda error: self._show([], [], str(error)))

    def history_changed(self) -> None:
        # A count that is under way is left to finish, or a busy Hermes would keep any from ending.
        if not (self.is_working_on("lessons") and self.state.history.progress):
            self.reload()

    def filter_changed(self) -> None:
        self._show(self.lessons.every or [], self._to_do)

    def _show(self, every: list[Standing], to_do: list[str], problem: str = "") -> None:
        self._to_do, off = to_do, to_do if every else []
        none = f"None yet. {self.key('new')} writes a rule, and {self.key('app.mistakes')} has drafts to teach."
        self.lessons.show(
            every, self.filter.value, [plain(problem or ("No lesson matches." if every else none), "dim")]
        )
        why = "the plugin is missing" if switching.INSTALL in off else "auto is off"
        note = f"! nothing is being sent: {why}. {self.key('switch_on')} switches on"
        self.lessons.entitle("Lessons", note if off else "")
        self.lessons.set_class(bool(off), "-over")
        self._show_detail()

    def on_table_moved(self) -> None:
        self._show_detail()

    def _show_detail(self) -> None:
        self.draw_bars()
        if (shown := self.lessons.row) is None:
            self.cancel("detail")
            self.detail.entitle("")
            self.detail.show([])
            return
        lesson, off = shown.taught.lesson, bool(self._to_do)

        def draw(cancelled: IsCancelled) -> Drawing:
            template = collection.store(self.workspace).load(shown.taught.template)
            lines = view.detail(shown, writing.findings(self.workspace, template, lesson), off)
            if not lesson.check:
                return lines
            tried = trying.try_lately(self.browser, lesson, shown.taught.folders, cancelled)
            some = tried.some(self.browser, view.CALLS_SHOWN)
            return lambda width: [*lines, *view.past_calls(tried, some, width)]

        self.detail.entitle("Lesson", lesson.id)
        self.work("detail", draw, partial(self.detail.show, keep_place=lesson.id == self._shown))
        self._shown = lesson.id

    def label(self, key: Key) -> str:
        if (shown := self.lessons.row) is None:
            return key.label if key.anywhere else ""
        return "Send again" * shown.withdrawn if key.action == "enforce" else key.label

    def copied(self) -> str:
        return self.lessons.row.taught.lesson.rule if self.lessons.row else super().copied()

    async def _current(self) -> Standing:
        await self.settled("lessons")
        if self.lessons.row is None:
            raise WarmError(f"There is no lesson here to act on. {self.key('new')} writes one.")
        return self.lessons.row

    async def action_enforce(self) -> None:
        shown = await self._current()
        if not shown.withdrawn:
            raise WarmError("This lesson is taught already.")

        def send() -> Done:
            name = shown.taught.template
            taught.put(self.workspace, taught.stored(self.workspace, name, shown.taught.lesson.id), name=name)
            return Done(message="New sessions get it again.")

        self.work_in_turn(send, self.changed)

    async def action_edit(self) -> None:
        old = (await self._current()).taught

        def save(written: Lesson, folders: Sequence[str] | None) -> Done:
            edit = partial(writing.edit, self.workspace, old, partial(writing.with_edits, old.lesson, written), folders)
            return changes.stored(self.workspace, "Saved the lesson in", edit)

        folders = None if old.scope is Scope.FIT else old.folders
        form = LessonForm(self.browser, self.state.history.sessions, old.lesson, save, self.changed, folders)
        await self.app.push_screen(form)

    async def action_remove(self) -> None:
        old = (await self._current()).taught

        def remove() -> str:
            return f"Removed the lesson from {taught.remove(self.workspace, old.template, old.lesson.id).name}."

        self.work_in_turn(partial(changes.undoable, self.workspace, remove), self.changed)

    async def action_replay(self) -> None:
        old = (await self._current()).taught

        def subjects() -> list[planning.Subject]:
            return [
                each for each in planning.of_template(self.browser, old.template) if each.lesson.id == old.lesson.id
            ]

        await self.app.push_screen(ReplayDialog(self.browser, subjects))

    async def action_open(self) -> None:
        shown = await self._current()
        title = f"{'Held by' if shown.held else 'Calls against'}: {shown.taught.lesson.rule}"

        def go(found: list[Match]) -> None:
            if not found:
                raise WarmError("The history has no call that this lesson is about.")
            self.app.call_later(self.go, ToFailures(title, found, self.SECTION))

        self.work("calls", partial(self._calls, shown), go)

    def _calls(self, shown: Standing, cancelled: IsCancelled) -> list[Match]:
        """In the sessions where it held a call, or else those that bear its cue or its sign."""
        lesson, sessions = shown.taught.lesson, self.browser.sessions()
        if shown.held:
            ids = set(shown.held.session_ids)
            sessions = [session for session in sessions if session.id in ids]
            found = {
                s.id: at for s, at in trying.try_checks(self.browser, [lesson.placed()], sessions, cancelled)[0].calls
            }
            # A call that a script made is stored only as part of that script.
            return [(session, found.get(session.id) or range(session.tally.calls)) for session in sessions]
        own = trying.in_folders(self.browser.without_trials(sessions), shown.taught.folders)
        if lesson.check:
            return [*trying.try_checks(self.browser, [lesson.placed(shown.taught.folders)], own, cancelled)[0].calls]
        failed: dict[str, list[int]] = {}
        for _, each in matching.borne(self.browser, [lesson.sign], own, cancelled):
            failed.setdefault(each.session.id, []).append(each.failure.position)
        return [(session, sorted(failed[session.id])) for session in own if session.id in failed]
