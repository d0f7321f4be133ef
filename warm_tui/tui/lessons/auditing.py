"""What the Lessons screen does with instructions: reading them, their detail, and the keys that act on one."""

from collections.abc import Callable
from functools import partial

from warm_tui.auditing import asking, counting, deciding
from warm_tui.auditing.asking import Audited
from warm_tui.auditing.counting import Counted, Instruction, Overview
from warm_tui.core.checks.check import Check
from warm_tui.core.errors import WarmError
from warm_tui.history.index.entries import PairEntry, Session
from warm_tui.history.search import Spot
from warm_tui.instructions.wording import as_a_rule
from warm_tui.templates.model import Lesson
from warm_tui.tui.dialogs.asking import AskDialog
from warm_tui.tui.keys.key import Key
from warm_tui.tui.lessons import changes
from warm_tui.tui.lessons.editor import LessonEditor
from warm_tui.tui.lessons.instruction_list import InstructionList
from warm_tui.tui.lessons.teaching_screen import TeachingScreen
from warm_tui.tui.places import ToFailures, ToPairs
from warm_tui.tui.undoing import Done
from warm_tui.tui.widgets.text import Drawing, TextView
from warm_tui.views import instructions as view
from warm_tui.views.lines import plain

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


class Auditing:
    """It fills `table` for a screen, and calls `shown` when it has."""

    def __init__(self, screen: TeachingScreen, shown: Callable[[], object]) -> None:
        self.table = InstructionList()
        self._screen, self._shown, self._browser = screen, shown, screen.browser
        self._found: Overview | None = None
        self._from_the_top = False

    def read(self, unless_under_way: bool = False) -> None:
        """With `unless_under_way` a count is left to finish, or a busy Hermes would keep any from ending."""
        screen = self._screen

        def take(found: Overview, sessions: object) -> None:
            self._found = found
            self.show(self._from_the_top)
            self._from_the_top = False
            if sessions is not screen.state.history.sessions:
                self.read()

        def failed(error: WarmError) -> None:
            self._found = None
            self.table.say(str(error))

        if not (unless_under_way and screen.is_working_on(_READING)):
            then = partial(take, sessions=screen.state.history.sessions)
            screen.work(_READING, lambda cancelled: counting.overview(self._browser, "", cancelled), then, failed)

    def show(self, from_the_top: bool = False) -> None:
        if self._found:
            self.table.show(self._found, self._screen.filter.value.strip(), self._screen.key("audit"), from_the_top)
        self._shown()

    def show_detail(self, pane: TextView) -> None:
        row, now, how_to_give = self.table.row, self._screen.workspace.clock(), self._screen.key("edit")

        def draw(_: object) -> Drawing:
            if not isinstance(row, Counted):
                return [plain(row.why, "unknown")] if row else []
            calls = counting.calls_of(self._browser, row, SESSIONS_SHOWN)
            return lambda width: [*view.detail(row, how_to_give), *view.calls(row, calls, now, width)]

        pane.entitle(*(("Instruction", row.instruction.id) if isinstance(row, Counted) else ("",)))
        self._screen.work("detail", draw, pane.show)

    def label(self, key: Key) -> str:
        labels = dict.fromkeys(("audit", "new", "filter", "try", "undo"), key.label)
        if isinstance(row := self.table.row, Counted):
            own = row.instruction
            labels |= {"enforce": "Enforce" * bool(own.check and not own.lesson)}
            labels |= {"edit": "Correct" if own.check else "Give a check"}
            labels |= {"remove": "Restore" if own.dismissed else "Dismiss"}
            labels |= dict.fromkeys(("open", "calls"), key.label * bool(row.calls))
        return labels.get(key.action, "")

    def copied(self) -> str:
        if (row := self.table.row) is None:
            raise WarmError("There is nothing to copy here.")
        return row.instruction.quote if isinstance(row, Counted) else row.why

    async def audit(self) -> None:
        self._screen.set_focus(self.table)
        dialog = AuditDialog("Audit your rules", self._screen.workspace, asking.planner(self._browser), view.audited)
        self._from_the_top = True
        self._screen.cancel(_READING)
        await self._screen.app.push_screen(dialog)

    async def _current(self) -> Counted:
        await self._screen.settled(_READING)
        if not isinstance(row := self.table.row, Counted):
            raise WarmError(
                row.why if row else f"There is no instruction here. {self._screen.key('audit')} finds them."
            )
        return row

    async def enforce(self) -> None:
        own, workspace = (await self._current()).instruction, self._screen.workspace
        if own.lesson or not own.check:
            give = f"Only an instruction with a check can hold a call. {self._screen.key('edit')} gives it one."
            raise WarmError("It is enforced already. Its lesson is in the list above." if own.lesson else give)
        put = partial(deciding.enforce, workspace, own)
        said = "A call that breaks it is now held."
        self._screen.work_in_turn(partial(changes.stored, workspace, said, put), self._screen.taught)
        await self._screen.settled("offer", patience=2)

    async def edit(self) -> None:
        own, screen = (await self._current()).instruction, self._screen

        def correct(check: Check) -> str:
            deciding.correct(screen.workspace, own, check)
            return ""

        def save(written: Lesson, _: object) -> Done:
            correct(written.check)
            return Done(message="Saved your check.", undo=partial(correct, Check.from_data(own.check)))

        def open_editor(told: list[Session]) -> None:
            lesson, title = deciding.lesson_for(own), "Correct the check" if own.check else "Give it a check"
            editor = LessonEditor(
                self._browser, told, lesson, save, screen.changed, own.folders, title=title, only_the_check=True
            )
            screen.app.push_screen(editor)

        screen.work("told", lambda cancelled: counting.sessions_told(self._browser, own, cancelled), open_editor)
        await screen.settled("told")

    async def dismiss(self) -> None:
        own = (await self._current()).instruction
        self._screen.work_in_turn(partial(self._dismiss, own), self._screen.changed)

    def _dismiss(self, own: Instruction) -> Done:
        def set_to(dismissed: bool) -> str:
            deciding.dismiss(self._screen.workspace, own, dismissed)
            return ""

        set_to(not own.dismissed)
        said = "It is listed again." if own.dismissed else "Dismissed it. The filter still finds it, by: dismissed."
        return Done(message=said, undo=partial(set_to, own.dismissed))

    async def open(self, every_call: bool = False) -> None:
        row, screen = await self._current(), self._screen
        if not row.calls:
            raise WarmError("No call in the history broke it.")
        sessions = {each.id: each for each in screen.state.history.sessions}
        matches = [(sessions[name], positions) for name, positions in row.calls if name in sessions]

        def go_to_the_latest(found: list[tuple[Session, list[PairEntry]]]) -> None:
            for session, entries in (each for each in found if each[1]):
                screen.app.call_later(
                    screen.go, ToPairs(session.id, Spot.of(entries[-1].ref), came_from=screen.SECTION)
                )

        if every_call:
            await screen.go(
                ToFailures(f"Calls that broke: {as_a_rule(row.instruction.quote)}", matches, screen.SECTION)
            )
        else:
            screen.work("calls", lambda _: counting.calls_of(self._browser, row, 1), go_to_the_latest)
