"""A replay's dialog, which ends with the answers that the operator must mark."""

from collections.abc import Callable
from dataclasses import replace

from textual.binding import Binding

from warm_tui.core.errors import WarmError
from warm_tui.core.ledger.replays import Answer
from warm_tui.evidence.replays import asking, results
from warm_tui.evidence.replays.asking import Replay
from warm_tui.evidence.replays.planning import Subject
from warm_tui.evidence.replays.results import Turn
from warm_tui.history.browser import Browser
from warm_tui.tui.dialogs.asking import CLOSE, AskDialog
from warm_tui.views import replays as view
from warm_tui.views.lines import BLANK, Line, plain

_MARKS = (
    ("m", "The mistake", "mark('mistake')"),
    ("f", "The fix", "mark('fix')"),
    ("o", "Another call", "mark('other')"),
)


class ReplayDialog(AskDialog):
    """`subjects` is called in a worker."""

    BINDINGS = [Binding(key, action, priority=True) for key, _, action in _MARKS]

    def __init__(self, browser: Browser, subjects: Callable[[], list[Subject]]) -> None:
        planner = asking.planner(browser, subjects)
        super().__init__("Replay", browser.workspace, planner, lambda done: lambda width: _report(done, width))
        self._to_mark: tuple[Replay, Answer] | None = None

    def show_result(self, done: Replay) -> None:
        def read(_: object) -> tuple[Replay, list[Turn]]:
            marked = replace(done, results=results.of_lessons(self._workspace, done.keys))
            return marked, results.unsure_turns(self._workspace, done.keys)

        self.work("marks", read, lambda found: self._ask_for_a_mark(*found), self._failed)

    def _ask_for_a_mark(self, done: Replay, unsure: list[Turn]) -> None:
        answer = next((answer for turn in unsure for answer in turn if answer.unsure), None)
        if answer is None:
            super().show_result(done)
            return

        def page(width: int) -> list[Line]:
            question = plain(f"No rule can tell. What is the {answer.arm} answer?", "unknown")
            return [question, BLANK, *view.side_by_side(unsure[0], answer.arm, width), BLANK, *_report(done, width)]

        self._to_mark = done, answer
        self.show_page(page, *_MARKS, CLOSE)

    def action_mark(self, outcome: str) -> None:
        if self._to_mark is None or self._waiting or self.busy:
            raise WarmError("No answer is waiting to be marked.")
        (done, answer), self._to_mark = self._to_mark, None
        self.work_in_turn(lambda: results.mark(self._workspace, answer, outcome), lambda _: self.show_result(done))


def _report(done: Replay, width: int) -> list[Line]:
    unanswered = plain(f"{view.unanswered(done.provider_errors)} Replay again to ask those.", "unknown")
    return [*([unanswered, BLANK] if done.provider_errors else []), *view.results(done.results, width)]
