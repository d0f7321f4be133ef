"""What a screen lends to the widgets that carry out its keys."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from warm_tui.tui.places import Place
from warm_tui.tui.state import AppState
from warm_tui.tui.working import Working


class Host(NamedTuple):
    """`jobs` runs background work, `key` names an action's key for a sentence, and `go` leads to another screen."""

    state: AppState
    jobs: Working
    key: Callable[[str], str]
    go: Callable[[Place], Awaitable[None]]
