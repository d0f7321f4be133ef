"""What the two lists of Mistakes share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import NamedTuple

from warm_tui.history.cancelling import IsCancelled
from warm_tui.tui.main_screen import MainScreen
from warm_tui.tui.undoing import Done
from warm_tui.tui.widgets.table import Table
from warm_tui.tui.widgets.text import Drawing


class Detail(NamedTuple):
    """For the row under the cursor. `draw` runs in a worker."""

    title: str
    note: str
    draw: Callable[[IsCancelled], Drawing]


class Pane(ABC):
    """A table, and what the keys do to its row. It calls `changed` after a change, and `filled` on new rows."""

    table: Table

    def __init__(self, screen: MainScreen, changed: Callable[[Done], None], filled: Callable[["Pane"], None]) -> None:
        self.screen, self.changed, self.filled = screen, changed, filled
        self.workspace, self.browser = screen.workspace, screen.browser

    @abstractmethod
    def load(self) -> None: ...

    @abstractmethod
    def detail(self) -> Detail | None: ...

    @abstractmethod
    def labels(self) -> dict[str, str]:
        """By action, where the footer differs from the key's own label. "" leaves a key out."""

    @abstractmethod
    def rule(self) -> str: ...

    @abstractmethod
    async def teach(self) -> None: ...

    @abstractmethod
    async def edit(self) -> None: ...

    @abstractmethod
    async def set_aside(self) -> None: ...

    @abstractmethod
    async def replay(self) -> None: ...

    @abstractmethod
    async def open(self) -> None: ...
