"""The instructions that Hermes's own files give, the files that never arrive whole, and the keys that act on one."""

import asyncio
from collections.abc import Callable
from functools import partial

from warm_tui.auditing import asking, counting, deciding
from warm_tui.auditing.asking import Audited
from warm_tui.auditing.counting import Counted, Overview
from warm_tui.auditing.undelivered import Undelivered
from warm_tui.core.checks.check import Check
from warm_tui.core.errors import WarmError
from warm_tui.history.index.entries import Session
from warm_tui.history.search import Spot
from warm_tui.instructions.wording import as_a_rule
from warm_tui.templates.model import Lesson
from warm_tui.tui.dialogs.asking import AskDialog
from warm_tui.tui.host import Host
from warm_tui.tui.keys.key import Key
from warm_tui.tui.lessons import changes
from warm_tui.tui.lessons.editor import LessonEditor
from warm_tui.tui.lessons.teaching import Teaching
from warm_tui.tui.places import ToFailures, ToPairs
from warm_tui.tui.undoing import Done
from warm_tui.tui.widgets.row_list import RowList, has_words
from warm_tui.tui.widgets.text import Drawing
from warm_tui.views import instructions as view
from warm_tui.views import tables
from warm_tui.views.lines import BLANK, Line, plain, text_of

Row = Counted | Undelivered
TITLE = "Already in your files"
SESSIONS_SHOWN = 8
_READING = "instructions"


class AuditDialog(AskDialog):
    """It gives way to the list as soon as the answers are in, unless it has something to explain."""

    def show_result(self, done: Audited) -> None:
        if done.requests and not done.dropped:
            self.notify(str(done))
            self.app.call_later(self.action_close)
        else:
            super().show_result(done)


class InstructionList(RowList[Row]):
    def __init__(self, host: Host, teaching: Teaching) -> None:
        super().__init__(view.COLUMNS, _cells, _name, id="instructions")
        (self._state, self._jobs, self._key, self._go), self._teaching = host, teaching
        self._workspace, self._browser = host.state.workspace, host.state.browser
        self._found: Overview | None = None
        self._query = ""
        self._notes: list[str] = []
        self._from_the_top = self._unfolded = False

    def on_mount(self) -> None:
        self._say("Reading…")

    def _say(self, text: str) -> None:
        """Show this in place of any rows."""
        self.list_rows([], [plain(text, "dim")])
        self.entitle(TITLE)

    def read(self, unless_under_way: bool = False) -> None:
        """With `unless_under_way` a count is left to finish, or a busy Hermes would keep any from ending."""
        sessions = self._state.history.sessions

        def take(found: Overview) -> None:
            self._found = found
            self._list(self._from_the_top)
            self._from_the_top = False
            if sessions is not self._state.history.sessions:
                self.read()

        def failed(error: WarmError) -> None:
            self._found = None
            self._say(str(error))

        if not (unless_under_way and self._jobs.is_working_on(_READING)):
            self._jobs.work(_READING, lambda cancelled: counting.overview(self._browser, "", cancelled), take, failed)

    def narrow(self, query: str) -> None:
        self._query = query
        self._list()

    def _list(self, from_the_top: bool = False) -> None:
        """List those that hold the query's words, the broken ones first. The dismissed are listed only by a query."""
        if (found := self._found) is None:
            return
        query, audit = self._query, self._key("audit")
        counted = [each for each in found.counted if query or not each.instruction.dismissed]
        broken = sum(bool(each.instruction.matches and each.instruction.line) for each in counted)
        every: list[Row] = [*counted[:broken], *found.undelivered, *counted[broken:]]
        unchecked = [each for each in counted if not (each.instruction.check or each.instruction.missing_path)]
        folded = [] if query or self._unfolded or len(unchecked) < 2 else unchecked
        rows = [each for each in every if each not in folded and has_words(_text(each), query)]
        how = f"Press {audit} to audit your AGENTS.md, memory and SOUL.md, and see which of their rules get broken."
        nothing = [plain("No instruction matches." if every else how, "dim")]
        fold = f"{len(folded):,} {'more ' if rows else ''}have no check"
        self.columns = tables.fitted(view.COLUMNS, list(map(_cells, every)))
        self.list_rows(rows, nothing, from_the_top=from_the_top, folded=folded, fold=fold)
        self._notes = [f"{broken:,} of {len(counted):,} broken"] * bool(counted and not query)
        self._notes += [f"press {audit} to audit {view.files_in_short(found.unasked)}"] * bool(found.unasked)
        self._notes = self._notes or [f"press {audit} to audit them"] * (not every)
        self._entitle()

    def _entitle(self) -> None:
        way_here = [f"{self._key('move.next_pane')} goes here"] * bool(self.count and not self.has_focus)
        self.entitle(TITLE, " · ".join([*self._notes, *way_here]))

    def watch_has_focus(self, has_focus: bool) -> None:
        super().watch_has_focus(has_focus)
        self._entitle()

    def under_the_cursor(self) -> tuple[str, str, Callable[[], Drawing]]:
        """Return the title of the row under the cursor, its id, and what draws it."""
        row, now, edit = self.row, self._workspace.clock(), self._key("edit")
        if self.is_on_the_fold:
            how = f"Nothing is counted for these. {self._key('open')} lists them, and {edit} then gives one a check."
            return (
                "No check",
                "",
                lambda: [plain(how), BLANK, *([("• ", "dim"), *_cells(each)[0]] for each in self.folded)],
            )
        if not isinstance(row, Counted):
            return "", "", lambda: [plain(row.why, "unknown")] if row else []

        def draw() -> Drawing:
            calls = counting.calls_of(self._browser, row, SESSIONS_SHOWN)
            return lambda width: [*view.detail(row, edit), *view.calls(row, calls, now, width)]

        return "Instruction", row.instruction.id, draw

    def label(self, key: Key) -> str:
        labels = dict.fromkeys(("audit", "new", "filter", "try", "undo"), key.label)
        labels |= {"open": "List them"} if self.is_on_the_fold else {}
        if isinstance(row := self.row, Counted):
            own = row.instruction
            labels |= {"enforce": "Enforce" * bool(own.check and not own.lesson)}
            labels |= {"edit": "Correct" if own.check else "Give a check"}
            labels |= {"remove": "Restore" if own.dismissed else "Dismiss"}
            labels |= dict.fromkeys(("open", "calls"), key.label * bool(row.calls))
        return labels.get(key.action, "")

    def copied(self) -> str:
        return self.row.instruction.quote if isinstance(self.row, Counted) else self.row.why if self.row else ""

    async def action_audit(self) -> None:
        self.screen.set_focus(self)
        dialog = AuditDialog("Audit your rules", self._workspace, asking.planner(self._browser), view.audited)
        self._from_the_top = True
        self._jobs.cancel(_READING)
        await self.app.push_screen(dialog)

    # The keys that act on a row

    async def _current(self) -> Counted:
        await self._jobs.settled(_READING)
        if self.is_on_the_fold:
            raise WarmError(f"This line stands for several instructions. {self._key('open')} lists them.")
        if not isinstance(row := self.row, Counted):
            raise WarmError(row.why if row else f"There is no instruction here. {self._key('audit')} finds them.")
        return row

    def action_where(self) -> None:
        raise WarmError(f"That key is for a lesson. {self._key('enforce')} makes one of an instruction.")

    action_replay = action_where

    async def action_enforce(self) -> None:
        own = (await self._current()).instruction
        if own.lesson or not own.check:
            give = f"Only an instruction with a check can hold a call. {self._key('edit')} gives it one."
            raise WarmError("It is enforced already. Its lesson is in the list above." if own.lesson else give)
        put = partial(deciding.enforce, self._workspace, own)
        await self._teaching.teach(partial(changes.stored, self._workspace, "It is now a lesson, with a hold.", put))

    async def action_edit(self) -> None:
        own = (await self._current()).instruction
        correct = partial(deciding.correct, self._workspace, own)

        def save(written: Lesson, _: object) -> Done:
            correct(written.check)
            return Done(message="Saved your check.", undo=partial(correct, Check.from_data(own.check)))

        def open_editor(told: list[Session]) -> None:
            lesson, title = deciding.lesson_for(own), "Correct the check" if own.check else "Give it a check"
            editor = LessonEditor(
                self._browser, told, lesson, save, self._teaching.report, own.folders, title=title, only_the_check=True
            )
            if self._jobs.is_active:
                self.app.push_screen(editor)

        self._jobs.work("told", lambda cancelled: counting.sessions_told(self._browser, own, cancelled), open_editor)
        await self._jobs.settled("told")

    async def action_remove(self) -> None:
        own = (await self._current()).instruction
        dismiss = partial(deciding.dismiss, self._workspace, own)

        def change() -> Done:
            dismiss(not own.dismissed)
            said = "It is listed again." if own.dismissed else "Dismissed it. The filter still finds it, by: dismissed."
            return Done(message=said, undo=partial(dismiss, own.dismissed))

        self._teaching.make(change)

    async def _broken(self) -> Counted:
        if not (row := await self._current()).calls:
            raise WarmError("No call in the history broke it.")
        return row

    async def action_open(self) -> None:
        if self.is_on_the_fold:
            self._unfolded = True
            self._list()
            return
        ((session, calls),) = await asyncio.to_thread(counting.calls_of, self._browser, await self._broken(), 1)
        if not calls:
            raise WarmError("Hermes has since removed the calls that broke it.")
        await self._go(ToPairs(session.id, Spot.of(calls[-1].ref), came_from="lessons"))

    async def action_calls(self) -> None:
        row, sessions = await self._broken(), {each.id: each for each in self._state.history.sessions}
        matches = [(sessions[name], positions) for name, positions in row.calls if name in sessions]
        await self._go(ToFailures(f"Calls that broke: {as_a_rule(row.instruction.quote)}", matches, "lessons"))


def _cells(row: Row) -> list[Line]:
    return view.cells(row) if isinstance(row, Counted) else view.undelivered_cells(row)


def _name(row: Row) -> str:
    return row.instruction.id if isinstance(row, Counted) else row.source


def _text(row: Row) -> str:
    more = f"{row.instruction.state} {row.instruction.source}" if isinstance(row, Counted) else row.source
    return " ".join([*map(text_of, _cells(row)), more])
