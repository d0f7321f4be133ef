"""Mistakes: those that have no lesson yet, each with its draft, and the keys that teach one."""

import asyncio
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial

from textual.widget import Widget

from warm_tui.core.cancelling import IsCancelled
from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.evidence.replays import planning, results
from warm_tui.history.index.entries import Session
from warm_tui.lessons import listing, preview, recurring, teaching
from warm_tui.lessons.listing import ListedMistake
from warm_tui.lessons.model import asking
from warm_tui.templates.model import Lesson
from warm_tui.tui.dialogs.asking import AskDialog
from warm_tui.tui.dialogs.choice import Choice
from warm_tui.tui.dialogs.replay import ReplayDialog
from warm_tui.tui.keys import bindings
from warm_tui.tui.keys.key import Key
from warm_tui.tui.lessons import changes, where
from warm_tui.tui.lessons.editor import LessonEditor
from warm_tui.tui.lessons.teaching import Teaching
from warm_tui.tui.main_screen import MainScreen
from warm_tui.tui.mistakes.drafts import DraftList, Found
from warm_tui.tui.places import Place, ToFailures, ToMistakes
from warm_tui.tui.undoing import Done
from warm_tui.tui.widgets.text import TextView
from warm_tui.views import mistakes as view
from warm_tui.views.lessons import replay_lines
from warm_tui.views.lines import BLANK, Line, plain


class MistakesScreen(MainScreen):
    SECTION = "mistakes"
    BINDINGS = bindings("move", "app", SECTION)
    FILTER_HINT = "pip  tool:terminal  since:30d  cwd:shop"

    # The sessions that it is narrowed to, if any
    _within: Sequence[Session] | None = None
    _shown = ""

    def panes(self) -> Iterable[Widget]:
        self.teaching = Teaching(self.host, self._changed)
        self.drafts, self.detail = DraftList(), TextView(id="draft", classes="pane")
        return self.drafts, self.detail

    def actors(self) -> Sequence[object]:
        return (self.teaching,)

    def on_screen_resume(self) -> None:
        self.reload()

    def _changed(self) -> None:
        self.wake_follower()
        self.reload()

    def on_mount(self) -> None:
        self.drafts.entitle("Drafts")
        self.drafts.fill(0, lambda _: (), empty=[plain("Reading…", "dim")])

    def show_place(self, place: Place) -> None:
        super().show_place(place)
        if isinstance(place, ToMistakes):
            self._within = place.sessions
            self.focus_first_pane()
            self.reload()

    def history_changed(self) -> None:
        # A search that is under way is left to finish, or a busy Hermes would keep any from ending.
        if not (self.is_working_on("drafts") and self.state.history.progress):
            self.reload()

    def filter_changed(self) -> None:
        self.reload()

    def reload(self) -> None:
        query, every_session = self.filter.value.strip(), self.state.history.sessions
        sessions = every_session if self._within is None else self._within

        def find(cancelled: IsCancelled) -> Found:
            found = listing.matching(self.browser, query, sessions, cancelled)
            drafts = [each for each in found if not each.taught]
            return Found(
                drafts, len(drafts) < len(found), recurring.last_activity(every_session, self.workspace.clock())
            )

        self.work("drafts", find, self._show, lambda error: self._show(Found([]), str(error)))

    def _show(self, found: Found, problem: str = "") -> None:
        self.drafts.show(found, [BLANK, plain(problem or self._nothing(found), "dim")], not self.filter.value)
        among = "" if self._within is None else f" in {plural(len(self._within), 'listed session')}"
        if sum(each.tally.failed for each in self._within or self.state.history.sessions) > listing.RECENT_FAILURES:
            among += f", from the newest {listing.RECENT_FAILURES:,} failed calls"
        query = f"  /{text}" if (text := self.filter.value.strip()) else ""
        hidden = len(found.mistakes) - len(self.drafts.rows) - len(self.drafts.folded)
        lacking = any(each.is_usually_shown and not each.basis for each in found.mistakes)
        notes = [f"press {self.key('ask')} to ask your model"] if lacking else []
        notes += [f"press {self.key('everything')} for {hidden:,} more"] if hidden else []
        self.drafts.entitle(f"Drafts{among}{query}", " · ".join(notes))
        self._show_detail()

    def _nothing(self, found: Found) -> str:
        if self.state.history.progress:
            return "Reading the history…"
        if self.filter.value or self._within is not None:
            return f"No draft matches. {self.key('app.back')} shows them all."
        if found.mistakes or found.any_taught:
            return f"Every mistake that recurs is taught or dismissed. {self.key('app.lessons')} shows the lessons."
        return f"No call has failed. Press {self.key('ask')} to ask your model about what you typed."

    def on_table_moved(self) -> None:
        self._show_detail()

    def _show_detail(self) -> None:
        self.draw_bars()
        keys, folded = view.Keys(*map(self.key, ("ask", "edit", "choose"))), self.drafts.folded
        if (listed := self.drafts.row) is None:
            self.cancel("detail")
            self.detail.entitle("No rule yet" if folded else "")
            self.detail.show(view.folded(folded, keys, self.key("open")) if folded else [])
            return

        def draw(cancelled: IsCancelled) -> list[Line]:
            measured = replay_lines(next(iter(results.of_lessons(self.workspace, [listed.key])), None))
            shown = preview.of(self.browser, listed, cancelled)
            return view.detail(listed, shown, self.workspace.clock(), keys, measured)

        self.detail.entitle("Your model's draft" if listed.written else listed.mistake.name, listed.mistake.id)
        self.work("detail", draw, partial(self.detail.show, keep_place=listed.mistake.id == self._shown))
        self._shown = listed.mistake.id

    def label(self, key: Key) -> str:
        if key.action == "open" and self.drafts.is_on_the_fold:
            return "List them"
        if (listed := self.drafts.row) is None:
            return key.label if key.anywhere else ""
        if key.action == "choose" and not listed.replaces:
            return ""
        return "Restore" if key.action == "set_aside" and listed.dismissal else key.label

    def copied(self) -> str:
        return self.drafts.row.rule if self.drafts.row else super().copied()

    async def action_ask(self) -> None:
        query = self.filter.value.strip()
        title = f"Ask your model  /{query}" if query else "Ask your model"
        await self.app.push_screen(AskDialog(title, self.workspace, asking.planner(self.browser, query), view.drafted))

    def action_everything(self) -> None:
        self.drafts.everything = not self.drafts.everything
        self._show(self.drafts.found)

    async def action_back(self) -> None:
        if self._within is not None and not self.filter.value and self.focused is self.drafts:
            self.show_place(ToMistakes())
        else:
            await super().action_back()

    async def _current(self) -> ListedMistake:
        await self.settled("drafts")
        if self.drafts.is_on_the_fold:
            raise WarmError(f"This line stands for several mistakes. {self.key('open')} lists them.")
        if self.drafts.row is None:
            raise WarmError("There is no draft here to act on.")
        return self.drafts.row

    def _teach(self, listed: ListedMistake, lesson: Lesson, folders: Sequence[str] | None = None) -> Done:
        put = partial(teaching.teach, self.workspace, listed, lesson, folders=folders)
        cautions, done = view.cautions(listed), changes.stored(self.workspace, "Taught it.", put)
        for caution in cautions:
            self.workspace.tell(caution)
        return done

    async def action_teach(self) -> None:
        listed = await self._current()
        if not listed.basis:
            await self.action_edit()  # The draft only states the failure, so the operator must say what to use.
            return
        await self.teaching.teach(lambda: self._teach(listed, teaching.current_lesson(self.browser, listed)))

    async def action_edit(self) -> None:
        listed, sessions = await self._current(), self.state.history.sessions
        lesson = await asyncio.to_thread(teaching.current_lesson, self.browser, listed)
        form = LessonEditor(
            self.browser,
            sessions,
            lesson,
            partial(self._teach, listed),
            self.teaching.report,
            listed.folders,
            title="Edit the draft, and teach it",
        )
        await self.app.push_screen(form)

    async def action_where(self) -> None:
        listed = await self._current()
        if not listed.basis:
            await self.action_edit()
            return

        def teach(folders: Sequence[str]) -> Done:
            return self._teach(listed, teaching.current_lesson(self.browser, listed), folders)

        await self.app.push_screen(
            where.where_choice(self.state.history.sessions, listed.folders, teach, self.teaching.report_taught)
        )

    async def action_choose(self) -> None:
        listed = await self._current()
        offered = [listed, *await asyncio.to_thread(list, (each for each in listed.replaces if each.basis))]
        if len(offered) == 1:
            raise WarmError(f"Counting gives no other rule for this. {self.key('edit')} lets you write one.")

        def teach(at: int) -> Done:
            # The lesson is this draft's either way, so that neither comes back as new.
            return self._teach(listed, teaching.current_lesson(self.browser, offered[at]), offered[at].folders)

        def whole(at: int) -> list[Line]:
            return [plain(offered[at].rule, "strong"), BLANK, plain(f"From {view.basis(offered[at])}", "dim")]

        options = [plain(each.rule) for each in offered]
        await self.app.push_screen(
            Choice("Teach this rule", options, teach, preview=whole, then=self.teaching.report_taught)
        )

    async def action_set_aside(self) -> None:
        listed = await self._current()
        forth, back = (teaching.restore, teaching.dismiss) if listed.dismissal else (teaching.dismiss, teaching.restore)

        def change() -> Done:
            forth(self.workspace, listed)
            said = "Restored it." if listed.dismissal else "Dismissed it."
            return Done(message=said, undo=partial(back, self.workspace, listed))

        self.teaching.make(change)

    async def action_replay(self) -> None:
        subjects = partial(planning.of_mistakes, self.browser, [await self._current()])
        await self.app.push_screen(ReplayDialog(self.browser, subjects))

    async def action_open(self) -> None:
        if self.drafts.is_on_the_fold:
            self.drafts.unfolded = True
            self._show(self.drafts.found)
            return
        mistake = (await self._current()).mistake
        positions: defaultdict[str, set[int]] = defaultdict(set)
        for each in mistake.occurrences:
            positions[each.session.id] |= {each.failure.position, (each.failure.fix or each.failure).position}
        for session, turn in mistake.said:
            after = sum(place.turn < turn for place in self.browser.pairs(session.id).places)
            positions[session.id] |= {at for at in (after - 1, after) if 0 <= at < session.tally.calls}
        matches = [(session, sorted(positions[session.id])) for session in mistake.made_in]
        await self.go(ToFailures(mistake.name, matches, self.SECTION))
