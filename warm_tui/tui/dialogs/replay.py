"""A replay: its question, its progress, its results, and the answers that the operator must mark."""

from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial

from textual.binding import Binding
from textual.widget import Widget

from warm_tui.core.errors import WarmError
from warm_tui.core.ledger.replays import Answer
from warm_tui.evidence.replays import asking, planning, results
from warm_tui.evidence.replays.asking import Replay
from warm_tui.evidence.replays.planning import Plan, Subject
from warm_tui.evidence.replays.results import LessonReplay, Turn
from warm_tui.hermes.model import Model, Stopped
from warm_tui.history.browser import Browser
from warm_tui.history.cancelling import Cancelled, IsCancelled
from warm_tui.tui.dialogs.base import Dialog
from warm_tui.tui.keys import bindings
from warm_tui.tui.scrolling import Scrolling
from warm_tui.tui.widgets.text import Drawing, TextView
from warm_tui.views import replays as view
from warm_tui.views.lines import BLANK, bar, plain
from warm_tui.warming.asking import REROUTED, operators_model

_CLOSE = ("esc", "Close", "close")
_LOCAL = ("l", "Include local sessions", "include_local")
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
        Binding("l", "include_local", priority=True),
        *(Binding(key, action, priority=True) for key, _, action in _MARKS),
    ]
    HINTS = (_CLOSE,)

    def __init__(self, browser: Browser, subjects: Callable[[], list[Subject]]) -> None:
        super().__init__("Replay")
        self._browser, self._subjects = browser, subjects
        self._waiting: Plan | None = None
        self._model: Model | None = None
        self._again = self._include_local = self._offers_local = False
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
        self._offers_local = isinstance(error, planning.AllLocalError)
        self._show([plain(str(error), "failed")], *[_LOCAL] * self._offers_local, _CLOSE)

    def on_mount(self) -> None:
        self._plan()

    def action_again(self) -> None:
        if not self.busy:
            self._again = True
            self._plan()

    def action_include_local(self) -> None:
        if not self._offers_local:
            raise WarmError("No session of a local model is left out.")
        self._include_local = True
        self._plan()

    def _plan(self, note: str = "") -> None:
        def plan(_: object) -> tuple[Plan, str]:
            workspace = self._browser.workspace
            model = self._model = self._model or operators_model(workspace)
            made = planning.plan(
                self._browser, model.route, self._subjects(), again=self._again, include_local=self._include_local
            )
            return made, f"{note} {asking.announcement(workspace, model, made)}".strip()

        self._unsure = self._waiting = None
        self._offers_local = False
        self._show([plain("Choosing the turns…", "dim")])
        self.work("replay", plan, lambda found: self._ask(*found), self._failed)

    def _ask(self, plan: Plan, announcement: str) -> None:
        self._waiting, self._keys, self._offers_local = plan, plan.keys, bool(plan.kept_local)
        if plan.questions:
            hints = [("y", "Start", "start"), *[_LOCAL] * self._offers_local, ("n", "No", "close")]
            self._show([plain(announcement), BLANK, plain("Start?", "strong")], *hints)
        else:
            self._waiting = None
            self._finished(0)

    def action_start(self) -> None:
        if (plan := self._waiting) is None or (model := self._model) is None:
            return
        self._waiting, self._offers_local = None, False

        def run(cancelled: IsCancelled) -> Replay | None:
            with closing(model):
                try:
                    if not model.connect(cancelled):
                        return None
                except Stopped:
                    raise Cancelled from None
                progress = partial(self.call_later, self._progress)
                return asking.run(self._browser.workspace, model, plan, progress, cancelled)

        def ran(done: Replay | None) -> None:
            if done is None:
                self._plan(REROUTED)
            else:
                self._finished(done.provider_errors)

        self._progress(0, len(plan.requests))
        self.work("replay", run, ran, self._failed, retry=False)

    def _progress(self, done: int, total: int) -> None:
        if done < total:
            line = [(bar(done / total, 30, "·"), "accent"), (f" {done:,} of {total:,} answered", "")]
            self._show([line], ("esc", "Stop, and keep the answers so far", "close"))

    def _finished(self, provider_errors: int) -> None:
        if provider_errors:
            self.notify(f"{view.unanswered(provider_errors)} Replay again to ask those.", severity="warning")
        self.work("replay", lambda _: self._read(), self._report, self._failed)

    def _read(self) -> tuple[list[LessonReplay], list[Turn]]:
        workspace = self._browser.workspace
        return results.of_lessons(workspace, self._keys), results.unsure_turns(workspace, self._keys)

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
