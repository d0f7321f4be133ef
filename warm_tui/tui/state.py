"""What the screens share."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from warm_tui.core.errors import WarmError
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import Session
from warm_tui.history.index.sync import Progress
from warm_tui.tui.keys import Keymap
from warm_tui.tui.memory import Memory
from warm_tui.workspace import Workspace

if TYPE_CHECKING:
    from warm_tui.tui.undoing import Done


class Snapshot(NamedTuple):
    """The history at one moment. `problem` says why it cannot be read. `new_mistakes` is None until counted."""

    sessions: list[Session]
    progress: Progress | None = None
    problem: WarmError | None = None
    unreadable: int = 0
    arms: Mapping[str, str] = {}
    new_mistakes: int | None = None
    broken_lessons: int = 0


class Reopen(NamedTuple):
    """The app's result when it should start again on something else."""

    demo: bool = False
    profile: str | None = None


@dataclass
class AppState:
    workspace: Workspace
    browser: Browser
    keymap: Keymap
    memory: Memory
    history: Snapshot = field(default_factory=lambda: Snapshot([]))
    cursor_session: str = ""
    # The template that the cursor goes to when they are next listed
    wanted_template: str = ""
    tray_status: str = ""
    # The changes that were made on Mistakes or Lessons, which either can undo
    lesson_changes: "list[Done]" = field(default_factory=list)
