"""Ask the model for drafts: what would be sent, the question, the progress, and what came of it."""

from collections.abc import Iterable
from contextlib import closing
from functools import partial

from textual.binding import Binding
from textual.widget import Widget

from warm_tui.core.errors import WarmError
from warm_tui.hermes.model import Model, Stopped
from warm_tui.history.browser import Browser
from warm_tui.history.cancelling import Cancelled, IsCancelled
from warm_tui.lessons.model import asking, planning
from warm_tui.lessons.model.asking import Drafted
from warm_tui.lessons.model.planning import Plan
from warm_tui.tui.dialogs.base import Dialog
from warm_tui.tui.keys import bindings
from warm_tui.tui.scrolling import Scrolling
from warm_tui.tui.widgets.text import TextView
from warm_tui.views import mistakes as view
from warm_tui.views.lines import Line, bar, heading, paragraph, plain
from warm_tui.warming.asking import REROUTED, operators_model, what_it_installs

_CLOSE = ("esc", "Close", "close")
_LOCAL = ("l", "Include local sessions", "include_local")


class AskDialog(Dialog, Scrolling):
    """Closing cancels, and the drafts so far are kept."""

    BINDINGS = [
        *bindings("move"),
        Binding("y", "send", priority=True),
        Binding("n", "close", priority=True),
        Binding("l", "include_local", priority=True),
    ]
    HINTS = (_CLOSE,)

    def __init__(self, browser: Browser, query: str) -> None:
        super().__init__(f"Ask your model  /{query}" if query else "Ask your model")
        self._browser, self._query = browser, query
        self._waiting: Plan | None = None
        self._model: Model | None = None
        self._include_local = False
        self._text = TextView(id="page")
        self.add_class("-large")

    def body(self) -> Iterable[Widget]:
        yield self._text

    def _show(self, lines: list[Line], *hints: tuple[str, str, str]) -> None:
        self._text.show(lines)
        self.show_hints(hints or (_CLOSE,))

    def _failed(self, error: WarmError) -> None:
        self._show([plain(str(error), "failed")])

    def on_mount(self) -> None:
        self._plan()

    def action_include_local(self) -> None:
        if not (self._waiting and self._waiting.kept_local):
            raise WarmError("No session of a local model is left out.")
        self._include_local = True
        self._plan()

    def _plan(self, note: str = "") -> None:
        def plan(cancelled: IsCancelled) -> tuple[Plan, list[Line]]:
            workspace = self._browser.workspace
            model = self._model = self._model or operators_model(workspace)
            on_status = partial(self.call_later, self._status)
            made = planning.plan(self._browser, model.route, self._query, self._include_local, cancelled, on_status)
            installs = what_it_installs(workspace, model) if made.requests else ""
            lines = [plain(f"{note} {made}{installs}".strip(), "strong")]
            for number, request in enumerate(made.requests, 1):
                lines += heading(f"Request {number} of {len(made.requests)}", f"~{request.tokens:,} tokens")
                lines += paragraph(request.text)
            return made, lines

        self._waiting = None
        self._status(planning.GATHERING)
        self.work("drafting", plan, lambda found: self._ask(*found), self._failed)

    def _status(self, status: str) -> None:
        self._show([plain(status, "dim")])

    def _ask(self, plan: Plan, lines: list[Line]) -> None:
        self._waiting, local = plan, [_LOCAL] * bool(plan.kept_local)
        if plan.requests:
            self._show(lines, ("y", "Send", "send"), ("↓ ↑", "Read it", "page_down"), *local, ("n", "No", "close"))
        else:
            self._show(lines, *local, _CLOSE)

    def action_send(self) -> None:
        if (plan := self._waiting) is None or not plan.requests or (model := self._model) is None:
            raise WarmError("No request is waiting to be sent.")
        self._waiting = None

        def run(cancelled: IsCancelled) -> Drafted | None:
            with closing(model):
                try:
                    if not model.connect(cancelled):
                        return None
                except Stopped:
                    raise Cancelled from None
                return asking.run(self._browser, model, plan, partial(self.call_later, self._progress), cancelled)

        def ran(done: Drafted | None) -> None:
            if done is None:
                self._plan(REROUTED)
            else:
                self._show(view.drafted(done), ("esc", "See the drafts", "close"))

        self._progress(0, len(plan.requests))
        self.work("drafting", run, ran, self._failed, retry=False)

    def _progress(self, done: int, total: int) -> None:
        if done < total:
            line = [(bar(done / total, 30, "·"), "accent"), (f" {done:,} of {total:,} answered", "")]
            self._show([line], ("esc", "Stop, and keep the drafts so far", "close"))

    async def action_close(self) -> None:
        self.cancel("drafting")
        await super().action_close()
