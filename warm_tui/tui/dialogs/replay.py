"""A replay: its question, its progress, its results, and the answers that the operator must mark."""

from collections.abc import Callable, Iterable
from functools import partial

from textual.binding import Binding
from textual.widget import Widget

from warm_tui.core.errors import WarmError
from warm_tui.core.replays import Answer
from warm_tui.evidence.replays import asking, planning, results
from warm_tui.evidence.replays.planning import Plan, Subject
from warm_tui.evidence.replays.results import LessonReplay, Turn
from warm_tui.history.browser import Browser
from warm_tui.history.cancelling import IsCancelled
from warm_tui.tui.dialogs.base import Dialog
from warm_tui.tui.keys import bindings
from warm_tui.tui.scrolling import Scrolling
from warm_tui.tui.widgets.text import Drawing, TextView
from warm_tui.views import replays as view
from warm_tui.views.lines import BLANK, bar, plain

_CLOSE = ("esc", "Close", "close")
_MARKS = (
    ("m", "The mistake", "mark('mistake')"),
    ("f", "The fix", "mark('fix')"),
    ("o", "Another call", "mark('other')"),
)


class ReplayDialog(Dialog, Scrolling):
    """`subjects` is called in a worker. Closing cancels, and the answers so far are kept."""

    BINDINGS = [
        *bindings("move"),
        Binding("y,enter", "start", priority=True),
        Binding("n", "close", priority=True),
        Binding("R", "again", priority=True),
        *(Binding(key, action, priority=True) for key, _, action in _MARKS),
    ]
    HINTS = (_CLOSE,)

    def __init__(self, browser: Browser, subjects: Callable[[], list[Subject]]) -> None:
        super().__init__("Replay")
        self._browser, self._subjects = browser, subjects
        self._waiting: Plan | None = None
        self._keys: list[str] = []
        self._unsure: Answer | None = None
        self._text = TextView(id="page")
        self.add_class("-large")

    def body(self) -> Iterable[Widget]:
        yield self._text

    def _show(self, drawing: Drawing, *hints: tuple[str, str, str]) -> None:
        self._text.show(drawing)
        self.show_hints(hints or (_CLOSE,))

    def _failed(self, error: WarmError) -> None:
        self._show([plain(str(error), "failed")])

    def on_mount(self) -> None:
        self._plan(again=False)

    def action_again(self) -> None:
        if not self.busy:
            self._plan(again=True)

    def _plan(self, again: bool) -> None:
        def plan(_: object) -> tuple[Plan, str]:
            made = planning.plan(self._browser, self._subjects(), again=again)
            return made, asking.announcement(self._browser.workspace, made)

        self._unsure = None
        self._show([plain("Choosing the turns…", "dim")])
        self.work("replay", plan, lambda found: self._ask(*found), self._failed)

    def _ask(self, plan: Plan, announcement: str) -> None:
        self._waiting, self._keys = plan, plan.keys
        if plan.questions:
            self._show(
                [plain(announcement), BLANK, plain("Start?", "strong")], ("y", "Start", "start"), ("n", "No", "close")
            )
        else:
            self.action_start()

    def action_start(self) -> None:
        if (plan := self._waiting) is None:
            return
        self._waiting = None

        def run(cancelled: IsCancelled) -> int:
            return asking.run(
                self._browser.workspace, plan, partial(self.call_later, self._progress), cancelled
            ).provider_errors

        self._progress(0, len(plan.requests))
        self.work("replay", run, self._finished, self._failed, retry=False)

    def _progress(self, done: int, total: int) -> None:
        if done < total:
            line = [(bar(done / total, 30, "·"), "accent"), (f" {done:,} of {total:,} answered", "")]
            self._show([line], ("esc", "Stop, and keep the answers so far", "close"))

    def _finished(self, provider_errors: int) -> None:
        if provider_errors:
            self.notify(
                f"{provider_errors:,} of the requests met a provider error. Replay again to ask those.",
                severity="warning",
            )
        self.work("replay", lambda _: self._read(), self._report, self._failed)

    def _read(self) -> tuple[list[LessonReplay], list[Turn]]:
        with self._browser.workspace.ledger(create=False) as ledger:
            found = [each for each in results.results_in(ledger) if each.key in self._keys]
        return found, results.unsure_turns(self._browser.workspace, self._keys)

    def _report(self, read: tuple[list[LessonReplay], list[Turn]]) -> None:
        found, unsure = read
        self._unsure = answer = next((answer for turn in unsure for answer in turn if answer.unsure), None)
        if answer:
            question = [plain(f"No rule can tell. What is the {answer.arm} answer?", "unknown"), BLANK]
            self._show(
                lambda width: [
                    *question,
                    *view.side_by_side(unsure[0], answer.arm, width),
                    BLANK,
                    *view.results(found, width),
                ],
                *_MARKS,
                _CLOSE,
            )
        else:
            self._show(partial(view.results, found), ("R", "Ask anew", "again"), _CLOSE)

    def action_mark(self, outcome: str) -> None:
        if (answer := self._unsure) is None:
            raise WarmError("No answer is waiting to be marked.")
        self._unsure = None
        self.work_in_turn(lambda: results.mark(self._browser.workspace, answer, outcome), lambda _: self._finished(0))

    async def action_close(self) -> None:
        self.cancel("replay")
        await super().action_close()
