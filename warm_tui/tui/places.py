"""Where one screen can send the operator: `await self.go(ToPairs(session.id))`. routes.py takes them there."""

from collections.abc import Sequence
from dataclasses import dataclass

from warm_tui.history.index.entries import Session


@dataclass(frozen=True)
class ToScreen:
    """A main screen, as it was left."""

    name: str


@dataclass(frozen=True)
class ToSession:
    """Sessions, with the cursor on this one."""

    session_id: str


@dataclass(frozen=True)
class ToPairs:
    """Curate, on one session's pairs, with the cursor on `ref`. With `suggest`, it then suggests picks."""

    session_id: str
    ref: str = ""
    suggest: bool = False


@dataclass(frozen=True)
class ToMistakes:
    """Mistakes: those made in `sessions`, or in all, that match `query`, with the cursor on `mistake_id`.

    `about` says in a few words which sessions these are, for a title.
    """

    sessions: Sequence[Session] | None = None
    about: str = ""
    query: str = ""
    mistake_id: str = ""


Place = ToScreen | ToSession | ToPairs | ToMistakes
