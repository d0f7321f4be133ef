"""A whole conversation, with search and a jump to the next failure."""

from collections.abc import Iterable

from textual.binding import Binding
from textual.widget import Widget

from warm_tui.core.errors import WarmError
from warm_tui.tui.dialogs.pager import Pager
from warm_tui.tui.widgets.field import Field
from warm_tui.tui.widgets.text import TextView
from warm_tui.views.lines import mark


class Reader(Pager):
    BINDINGS = [
        Binding("slash", "search", priority=True),
        Binding("n", "next_match", priority=True),
        Binding("escape", "back", priority=True),
        Binding("f", "next_failure", priority=True),
    ]
    HINTS = (
        ("/", "Search", "search"),
        ("n", "Next", "next_match"),
        ("f", "Next failure", "next_failure"),
        *Pager.HINTS[1:],
    )

    def body(self) -> Iterable[Widget]:
        yield from super().body()
        self._sought = Field(placeholder="Text to find", id="sought")
        self._sought.display = False
        yield self._sought

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.focused is not self._sought or action == "back"

    def action_search(self) -> None:
        self._sought.display = True
        self.set_focus(self._sought)

    async def action_back(self) -> None:
        if self.focused is self._sought:
            self._sought.display = False
            self.set_focus(self.query_one(TextView))
        else:
            await self.action_close()

    def on_input_submitted(self) -> None:
        self.set_focus(self.query_one(TextView))
        self.run_later("next_match")

    def action_next_match(self) -> None:
        if not (sought := self._sought.value.casefold()):
            raise WarmError("/ says what to find.")
        if not self.query_one(TextView).jump_to(lambda line: sought in "".join(text for text, _ in line).casefold()):
            raise WarmError("That text is not in this conversation.")

    def action_next_failure(self) -> None:
        if not self.query_one(TextView).jump_to(lambda line: mark("failed") in line):
            raise WarmError("No call failed in this conversation.")
