"""The Drafts pane: the mistakes that have no lesson yet."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.evidence.replays import planning, results
from warm_tui.history.cancelling import IsCancelled
from warm_tui.history.index.entries import Session
from warm_tui.lessons import listing, overview, preview, recurring, teaching
from warm_tui.lessons.listing import DISMISSED, ListedMistake
from warm_tui.templates.model import Lesson
from warm_tui.tui.dialogs.choice import Choice
from warm_tui.tui.dialogs.lesson import LessonForm
from warm_tui.tui.dialogs.replay import ReplayDialog
from warm_tui.tui.main_screen import MainScreen
from warm_tui.tui.mistakes import changes
from warm_tui.tui.mistakes.pane import Detail, Pane
from warm_tui.tui.places import ToFailures
from warm_tui.tui.undoing import Done
from warm_tui.tui.widgets.table import Table
from warm_tui.views import mistakes as view
from warm_tui.views.lessons import replay_lines
from warm_tui.views.lines import BLANK, Line, plain
from warm_tui.warming import switching


class _Found(NamedTuple):
    mistakes: list[ListedMistake]
    any_taught: bool = False
    until: float = 0


class Drafts(Pane):
    """`within` has the sessions that it is narrowed to, if any."""

    def __init__(self, screen: MainScreen, changed: Callable[[Done], None], filled: Callable[[Pane], None]) -> None:
        super().__init__(screen, changed, filled)
        self.table = Table(view.COLUMNS, id="drafts", header=False)
        self.rows: list[ListedMistake] = []
        self.within: Sequence[Session] | None = None
        self._found = _Found([])
        self._everything = self._offered_to_switch_on = False

    def load(self) -> None:
        query, every_session = self.screen.filter.value.strip(), self.screen.state.history.sessions
        sessions = every_session if self.within is None else self.within

        def find(cancelled: IsCancelled) -> _Found:
            found = listing.matching(self.browser, query, sessions, cancelled)
            drafts = [each for each in found if not each.taught]
            return _Found(
                drafts, len(drafts) < len(found), recurring.last_activity(every_session, self.workspace.clock())
            )

        self.screen.work("drafts", find, self._fill, lambda error: self._fill(_Found([]), str(error)))

    def _fill(self, found: _Found, problem: str = "") -> None:
        was = self.rows[self.table.cursor].mistake.id if self.rows else ""
        usual = [each for each in found.mistakes if each.is_usually_shown]
        # Where nothing has recurred yet, what has happened once is better than an empty screen.
        once = [each for each in found.mistakes if each.state != DISMISSED and not found.any_taught]
        self._found, self.rows = found, found.mistakes if self._everything else usual or once
        cursor = next((at for at, each in enumerate(self.rows) if each.mistake.id == was), None)
        self.table.fill(len(self.rows), self._cells, cursor, [BLANK, plain(problem or self._nothing(), "dim")])
        among = "" if self.within is None else f" in {plural(len(self.within), 'listed session')}"
        query = f"  /{text}" if (text := self.screen.filter.value.strip()) else ""
        hidden = len(found.mistakes) - len(self.rows)
        lacking = sum(not each.basis for each in usual)
        notes = [f"{lacking:,} with no rule: {self.screen.key('ask')} asks your model"] if lacking else []
        notes += [f"{self.screen.key('everything')} shows {hidden:,} more"] if hidden else []
        self.table.entitle(f"Drafts{among}{query}", " · ".join(notes))
        self.filled(self)

    def _nothing(self) -> str:
        if self.screen.state.history.progress:
            return "Reading the history…"
        if self.screen.filter.value or self.within is not None:
            return f"No draft matches. {self.screen.key('app.back')} shows them all."
        if self._found.mistakes or self._found.any_taught:
            return "Every mistake that recurs is taught or dismissed."
        return f"No call has failed. {self.screen.key('ask')} asks your model about what you typed."

    def _cells(self, row: int) -> list[Line]:
        return view.cells(overview.row_of(self.rows[row], self._found.until))

    def show_everything(self) -> None:
        self._everything = not self._everything
        self._fill(self._found)

    def detail(self) -> Detail | None:
        if not self.rows:
            return None
        listed = self.rows[self.table.cursor]

        keys = view.Keys(*map(self.screen.key, ("ask", "edit", "choose")))

        def draw(cancelled: IsCancelled) -> list[Line]:
            measured = replay_lines(next(iter(results.of_lessons(self.workspace, [listed.key])), None))
            shown = preview.of(self.browser, listed, cancelled)
            return view.detail(listed, shown, self.workspace.clock(), keys, measured)

        return Detail("Your model's draft" if listed.written else listed.mistake.name, listed.mistake.id, draw)

    def labels(self) -> dict[str, str]:
        listed = self.rows[self.table.cursor]
        return {"set_aside": "Restore" if listed.dismissal else "Dismiss"} | ({} if listed.replaces else {"choose": ""})

    def rule(self) -> str:
        return self.rows[self.table.cursor].rule

    async def _current(self) -> ListedMistake:
        await self.screen.settled("drafts")
        if not self.rows:
            raise WarmError("There is no draft here to act on.")
        return self.rows[self.table.cursor]

    def _teach(self, listed: ListedMistake, lesson: Lesson, folders: Sequence[str] | None = None) -> Done:
        put = partial(teaching.teach, self.workspace, listed, lesson, folders=folders)
        return changes.stored(self.workspace, "Taught into", put)

    def _taught(self, done: Done) -> None:
        self.changed(done)
        if not self._offered_to_switch_on:
            self.screen.work("offer", lambda _: switching.still_to_do(self.workspace), self._offer_to_switch_on)

    def _offer_to_switch_on(self, to_do: list[str]) -> None:
        if to_do:
            self._offered_to_switch_on = True
            self.screen.app.push_screen(changes.switch_on_question(self.screen, to_do, self.changed))

    async def teach(self) -> None:
        listed = await self._current()
        if not listed.basis:
            await self.edit()  # The draft only states the failure, so the operator must say what to use.
            return
        self.screen.work_in_turn(
            lambda: self._teach(listed, teaching.current_lesson(self.browser, listed)), self._taught
        )
        await self.screen.settled("offer", patience=2)

    async def edit(self) -> None:
        listed, sessions = await self._current(), self.screen.state.history.sessions
        lesson = await asyncio.to_thread(teaching.current_lesson, self.browser, listed)
        form = LessonForm(self.browser, sessions, lesson, partial(self._teach, listed), self.changed, listed.folders)
        await self.screen.app.push_screen(form)

    async def choose(self) -> None:
        listed = await self._current()
        offered = [listed, *await asyncio.to_thread(list, (each for each in listed.replaces if each.basis))]
        if len(offered) == 1:
            raise WarmError(f"Counting gives no other rule for this. {self.screen.key('edit')} lets you write one.")

        def teach(at: int) -> Done:
            # The lesson is this draft's either way, so that neither comes back as new.
            return self._teach(listed, teaching.current_lesson(self.browser, offered[at]), offered[at].folders)

        def whole(at: int) -> list[Line]:
            return [plain(offered[at].rule, "strong"), BLANK, plain(view.basis(offered[at]), "dim")]

        options = [plain(each.rule) for each in offered]
        await self.screen.app.push_screen(Choice("Teach this rule", options, teach, preview=whole, then=self._taught))

    async def set_aside(self) -> None:
        listed = await self._current()
        forth, back = (teaching.restore, teaching.dismiss) if listed.dismissal else (teaching.dismiss, teaching.restore)

        def step(change: Callable[..., object]) -> str:
            change(self.workspace, listed)
            return ""

        message = "Restored it." if listed.dismissal else "Dismissed it."
        self.screen.work_in_turn(lambda: Done(step(forth), message, partial(step, back)), self.changed)

    async def replay(self) -> None:
        subjects = partial(planning.of_mistakes, self.browser, [await self._current()])
        await self.screen.app.push_screen(ReplayDialog(self.browser, subjects))

    async def open(self) -> None:
        mistake = (await self._current()).mistake
        positions: defaultdict[str, set[int]] = defaultdict(set)
        for each in mistake.occurrences:
            positions[each.session.id] |= {each.failure.position, (each.failure.fix or each.failure).position}
        for session, turn in mistake.said:
            after = sum(place.turn < turn for place in self.browser.pairs(session.id).places)
            positions[session.id] |= {at for at in (after - 1, after) if 0 <= at < session.tally.calls}
        matches = [(session, sorted(positions[session.id])) for session in mistake.made_in]
        await self.screen.go(ToFailures(mistake.name, matches))
