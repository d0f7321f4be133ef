"""The Lessons pane: what is taught, and how each lesson stands."""

from collections.abc import Callable, Sequence
from functools import partial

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
from warm_tui.tui.main_screen import MainScreen
from warm_tui.tui.mistakes import changes
from warm_tui.tui.mistakes.pane import Detail, Pane
from warm_tui.tui.places import ToFailures
from warm_tui.tui.undoing import Done
from warm_tui.tui.widgets.table import Table
from warm_tui.tui.widgets.text import Drawing
from warm_tui.views import lessons as view
from warm_tui.views.lines import plain
from warm_tui.warming import switching


class Lessons(Pane):
    def __init__(self, screen: MainScreen, changed: Callable[[Done], None], filled: Callable[[Pane], None]) -> None:
        super().__init__(screen, changed, filled)
        self.table = Table(view.COLUMNS, id="lessons", header=False)
        self.rows: list[Standing] = []
        self._every: list[Standing] | None = None
        self._to_do: list[str] = []

    def load(self) -> None:
        def find(_: IsCancelled) -> tuple[list[Standing], list[str]]:
            return standing.every(self.browser), switching.missing(self.workspace)

        self.screen.work(
            "lessons", find, lambda found: self._take(*found), lambda error: self._take([], [], str(error))
        )

    def _take(self, found: list[Standing], to_do: list[str], problem: str = "") -> None:
        known = {_place(each) for each in (found if self._every is None else self._every)}
        self._every, self._to_do = found, to_do
        self.narrow(next((each for each in found if _place(each) not in known), None), problem)

    def narrow(self, new: Standing | None = None, problem: str = "") -> None:
        """To the lessons that hold the filter's words. The cursor goes to a `new` one."""
        was = new or (self.rows[self.table.cursor] if self.rows else None)
        words, key = self.screen.filter.value.casefold().split(), self.screen.key
        self.rows = [each for each in self._every or () if all(word in _text(each) for word in words)]
        cursor = next((at for at, each in enumerate(self.rows) if was and _place(each) == _place(was)), None)
        empty = (
            "No lesson matches."
            if self._every
            else f"None yet. {key('teach')} teaches a draft, and {key('new')} writes a rule."
        )
        now = self.workspace.clock()
        self.table.fill(
            len(self.rows), lambda at: view.cells(self.rows[at], now), cursor, [plain(problem or empty, "dim")]
        )
        off = self._to_do if self._every else []
        why = "the plugin is missing" if switching.INSTALL in off else "auto is off"
        self.table.entitle("Lessons", f"! nothing is being sent: {why}. {key('switch_on')} switches on" if off else "")
        self.table.set_class(bool(off), "-over")
        self.filled(self)

    def detail(self) -> Detail | None:
        if not self.rows:
            return None
        shown = self.rows[self.table.cursor]
        lesson, off = shown.taught.lesson, bool(self._to_do)

        def draw(cancelled: IsCancelled) -> Drawing:
            template = collection.store(self.workspace).load(shown.taught.template)
            lines = view.detail(shown, writing.findings(self.workspace, template, lesson), off)
            if not lesson.cue:
                return lines
            tried = trying.try_lately(self.browser, lesson, shown.taught.folders, cancelled)
            some = tried.some(self.browser, view.CALLS_SHOWN)
            return lambda width: [*lines, *view.past_calls(tried, some, width)]

        return Detail("Lesson", lesson.id, draw)

    def labels(self) -> dict[str, str]:
        shown = self.rows[self.table.cursor]
        return {
            "teach": "Send again" * shown.withdrawn,
            "set_aside": "Remove",
            "open": "Where it held" if shown.held else "Its calls",
            "choose": "",
            "everything": "",
        }

    def rule(self) -> str:
        return self.rows[self.table.cursor].taught.lesson.rule

    async def _current(self) -> Standing:
        await self.screen.settled("lessons")
        if not self.rows:
            raise WarmError(f"There is no lesson here to act on. {self.screen.key('new')} writes one.")
        return self.rows[self.table.cursor]

    async def teach(self) -> None:
        shown = await self._current()
        if not shown.withdrawn:
            raise WarmError("This lesson is taught already.")

        def send() -> Done:
            name = shown.taught.template
            taught.put(self.workspace, taught.stored(self.workspace, name, shown.taught.lesson.id), name=name)
            return Done(message="New sessions get it again.")

        self.screen.work_in_turn(send, self.changed)

    async def edit(self) -> None:
        old = (await self._current()).taught

        def save(written: Lesson, folders: Sequence[str] | None) -> Done:
            edit = partial(writing.edit, self.workspace, old, partial(writing.with_edits, old.lesson, written), folders)
            return changes.stored(self.workspace, "Saved the lesson in", edit)

        folders = None if old.scope is Scope.FIT else old.folders
        form = LessonForm(self.browser, self.screen.state.history.sessions, old.lesson, save, self.changed, folders)
        await self.screen.app.push_screen(form)

    async def set_aside(self) -> None:
        old = (await self._current()).taught

        def remove() -> str:
            return f"Removed the lesson from {taught.remove(self.workspace, old.template, old.lesson.id).name}."

        self.screen.work_in_turn(partial(changes.undoable, self.workspace, remove), self.changed)

    async def replay(self) -> None:
        old = (await self._current()).taught

        def subjects() -> list[planning.Subject]:
            return [
                each for each in planning.of_template(self.browser, old.template) if each.lesson.id == old.lesson.id
            ]

        await self.screen.app.push_screen(ReplayDialog(self.browser, subjects))

    async def open(self) -> None:
        shown = await self._current()
        title = f"{'Held by' if shown.held else 'Calls against'}: {shown.taught.lesson.rule}"

        def go(found: list[Match]) -> None:
            if not found:
                raise WarmError("The history has no call that this lesson is about.")
            self.screen.app.call_later(self.screen.go, ToFailures(title, found))

        self.screen.work("calls", partial(self._calls, shown), go)

    def _calls(self, shown: Standing, cancelled: IsCancelled) -> list[Match]:
        """In the sessions where it held a call, or else those that bear its cue or its sign."""
        lesson, sessions = shown.taught.lesson, self.browser.sessions()
        if shown.held:
            ids = set(shown.held.session_ids)
            sessions = [session for session in sessions if session.id in ids]
            found = {s.id: at for s, at in trying.try_cues(self.browser, [lesson], sessions, cancelled)[0].calls}
            # A call that a script made is stored only as part of that script.
            return [(session, found.get(session.id) or range(session.tally.calls)) for session in sessions]
        own = trying.in_folders(self.browser.without_trials(sessions), shown.taught.folders)
        if lesson.cue:
            return [*trying.try_cues(self.browser, [lesson], own, cancelled)[0].calls]
        failed: dict[str, list[int]] = {}
        for _, each in matching.borne(self.browser, [lesson.sign], own, cancelled):
            failed.setdefault(each.session.id, []).append(each.failure.position)
        return [(session, sorted(failed[session.id])) for session in own if session.id in failed]


def _place(shown: Standing) -> tuple[str, str]:
    return shown.taught.template, shown.taught.lesson.id


def _text(shown: Standing) -> str:
    return f"{shown.taught.lesson.rule} {shown.taught.lesson.cue} {view.where(shown.taught)}".casefold()
