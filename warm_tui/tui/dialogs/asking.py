"""The one dialog that asks a model: what would be sent, the question, the progress, and what came of it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from textual.binding import Binding
from textual.widget import Widget

from warm_tui.core.cancelling import IsCancelled
from warm_tui.core.errors import WarmError
from warm_tui.hermes.model import Model
from warm_tui.lessons.model.sending import AllLeftOutError, Choices, LeftOut, Plan, Planner, Watcher
from warm_tui.tui.dialogs.base import Dialog
from warm_tui.tui.keys import bindings
from warm_tui.tui.scrolling import Scrolling
from warm_tui.tui.widgets.text import Drawing, TextView
from warm_tui.views.lines import Line, bar, heading, paragraph, plain
from warm_tui.warming import asking
from warm_tui.workspace import Workspace

Hint = tuple[str, str, str]
CLOSE: Hint = ("esc", "Close", "close")
_WORK = "asking"


class AskDialog(Dialog, Scrolling):
    """`planner` is called in a worker, and `draw` gets what its plan returns. Closing stops, and keeps the answers."""

    BINDINGS = [
        *bindings("move"),
        Binding("y", "send", priority=True),
        Binding("n", "close", priority=True),
        Binding("l", "include_local", priority=True),
        Binding("c", "include_chats", priority=True),
        Binding("R", "again", priority=True),
    ]
    HINTS = (CLOSE,)

    def __init__(self, title: str, workspace: Workspace, planner: Planner[Any], draw: Callable[[Any], Drawing]) -> None:
        super().__init__(title)
        self._workspace, self._planner, self._draw_result = workspace, planner, draw
        self._model: Model | None = None
        self._waiting: Plan[Any] | None = None
        self._choices, self._left_out = Choices(), LeftOut()
        self._text = TextView(id="page")
        self.add_class("-large")

    def body(self) -> Iterable[Widget]:
        yield self._text

    def show_page(self, drawing: Drawing, *hints: Hint) -> None:
        self._text.show(drawing)
        self.show_hints(hints or (CLOSE,))

    def show_result(self, done: Any) -> None:
        self.show_page(self._draw_result(done), ("R", "Ask afresh", "again"), *self._offers(), CLOSE)

    def _offers(self) -> list[Hint]:
        local = [("l", "Add local sessions", "include_local")] if self._left_out.local else []
        return local + ([("c", "Add chats", "include_chats")] if self._left_out.chats else [])

    def _failed(self, error: WarmError) -> None:
        if isinstance(error, asking.ReroutedError):
            self._plan(str(error))
            return
        self._left_out = error.left_out if isinstance(error, AllLeftOutError) else LeftOut()
        self.show_page([plain(str(error), "failed")], *self._offers(), CLOSE)

    def on_mount(self) -> None:
        self._plan()

    def action_include_local(self) -> None:
        if not self._left_out.local:
            raise WarmError("No session of a local model is left out.")
        self._choose(replace(self._choices, include_local=True))

    def action_include_chats(self) -> None:
        if not self._left_out.chats:
            raise WarmError("No chat is left out.")
        self._choose(replace(self._choices, include_chats=True))

    def action_again(self) -> None:
        self._choose(replace(self._choices, again=True))

    def _choose(self, choices: Choices) -> None:
        if self.busy:
            raise WarmError("Wait for this step to end, or press esc to stop it.")
        self._choices = choices
        self._plan()

    def _watcher(self, cancelled: IsCancelled) -> Watcher:
        return Watcher(cancelled, partial(self.call_later, self._status), partial(self.call_later, self._progress))

    def _plan(self, note: str = "") -> None:
        def plan(cancelled: IsCancelled) -> tuple[Plan[Any], list[Line]]:
            model = self._model = self._model or asking.operators_model(self._workspace)
            made = self._planner(model.route, self._choices, self._watcher(cancelled))
            lines = [plain(f"{note} {asking.announcement(self._workspace, model, made)}".strip(), "strong")]
            for number, request in enumerate(made.requests, 1):
                lines += heading(f"Request {number} of {len(made.requests)}", f"~{request.tokens:,} tokens")
                lines += paragraph(request.text)
            return made, lines

        self._waiting = None
        self._status("Preparing the requests…")
        self.work(_WORK, plan, lambda found: self._planned(*found), self._failed)

    def _planned(self, plan: Plan[Any], lines: list[Line]) -> None:
        self._waiting, self._left_out = plan, plan.left_out
        if plan.requests:
            self.show_page(
                lines, ("y", "Send", "send"), ("n", "No", "close"), ("↓ ↑", "Read", "page_down"), *self._offers()
            )
        else:
            self.action_send()

    def action_send(self) -> None:
        if (plan := self._waiting) is None or (model := self._model) is None:
            raise WarmError("No request is waiting to be sent.")

        def send(cancelled: IsCancelled) -> Any:
            return asking.send(model, plan, self._watcher(cancelled))

        self._waiting = None
        self._progress(0, len(plan.requests))
        self.work(_WORK, send, self.show_result, self._failed, retry=False)

    def _status(self, status: str) -> None:
        self.show_page([plain(status, "dim")])

    def _progress(self, done: int, total: int) -> None:
        if done < total:
            line = [(bar(done / total, 30, "·"), "accent"), (f" {done:,} of {total:,} answered", "")]
            self.show_page([line], ("esc", "Stop, and keep the answers so far", "close"))

    async def action_close(self) -> None:
        self.cancel(_WORK)
        await super().action_close()
