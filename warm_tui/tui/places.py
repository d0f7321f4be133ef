"""Where one screen can send the operator: `await self.go(ToPairs(session.id))`. routes.py takes them there."""

from collections.abc import Sequence
from dataclasses import dataclass

from warm_tui.history.index.entries import Session
from warm_tui.history.search import Match, Spot
from warm_tui.tui.keys.key import Key


@dataclass(frozen=True)
class ToScreen:
    """A main screen, as it was left."""

    name: str


@dataclass(frozen=True)
class ToPairs:
    """Curate, on one conversation, with the cursor `at` a place and `find` sought. It may then `suggest` picks."""

    session_id: str
    at: Spot | None = None
    find: str = ""
    suggest: bool = False
    came_from: str = ""
    name = "curate"


@dataclass(frozen=True)
class ToFailures:
    """Curate, on the calls of one mistake or lesson. Going back leads to the screen that it `came_from`."""

    title: str
    matches: Sequence[Match]
    came_from: str
    name = "curate"


@dataclass(frozen=True)
class ToMistakes:
    """Mistakes: those made in `sessions`, or in all."""

    sessions: Sequence[Session] | None = None
    name = "mistakes"


@dataclass(frozen=True)
class ToAction:
    """A main screen, for one of its actions."""

    name: str
    key: Key


Place = ToScreen | ToAction | ToPairs | ToFailures | ToMistakes
