"""What every use of a model shares: which sessions may go where, and the plan that is shown before anything is sent.

A feature gives a `Planner`. `warming/asking.py`, `cli/asking.py` and `tui/dialogs/asking.py` do the rest.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from warm_tui.core.cancelling import Cancelled, IsCancelled, never
from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.hermes.model import Model, Route
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import Session
from warm_tui.history.population import chats_among

Done = TypeVar("Done")


@dataclass(frozen=True)
class Choices:
    """What the operator chose. With `again`, what was answered before is asked afresh."""

    again: bool = False
    include_local: bool = False
    include_chats: bool = False


@dataclass(frozen=True)
class Watcher:
    """Whoever waits for the work. `on_progress` gets how many requests are answered, and how many there are."""

    cancelled: IsCancelled = never
    on_status: Callable[[str], object] = lambda _: None
    on_progress: Callable[[int, int], object] = lambda *_: None

    def report(self, status: str) -> None:
        """Say what is being prepared, or raise `Cancelled` if nobody waits for it any more."""
        if self.cancelled():
            raise Cancelled
        self.on_status(status)


class LeftOut(NamedTuple):
    """How many sessions are not sent because they ran on a local model, and how many because they are chats."""

    local: int = 0
    chats: int = 0

    def __str__(self) -> str:
        local = [f"{plural(self.local, 'session')} that ran on a local model"] if self.local else []
        chats = [f"{plural(self.chats, 'chat')}, where others may have typed"] if self.chats else []
        return f"It leaves out {' and '.join(local + chats)}." if local or chats else ""


class AllLeftOutError(WarmError):
    """All the sessions that could be asked about are left out."""

    def __init__(self, message: str, left_out: LeftOut) -> None:
        super().__init__(f"{message} {left_out}")
        self.left_out = left_out


class Request(Protocol):
    """A cleaned request, whole, as the operator reads it."""

    @property
    def text(self) -> str: ...

    @property
    def tokens(self) -> int: ...


@dataclass(frozen=True)
class Plan(Generic[Done]):
    """The requests that wait for a yes. `about` says, in whole sentences, what they hold.

    `send` puts them to the model, and keeps each answer as it comes. It is also called when there are none.
    """

    route: Route
    requests: Sequence[Request]
    about: str
    left_out: LeftOut
    send: Callable[[Model, Watcher], Done]

    def __str__(self) -> str:
        if not self.requests:
            return f"There is nothing new to ask about. {self.left_out}".strip()
        size = f"{plural(len(self.requests), 'request')}, ~{sum(each.tokens for each in self.requests):,} tokens in all"
        return f"This sends {size}, to {self.route}. {self.about} {self.left_out}".strip()


Planner = Callable[[Route, Choices, Watcher], Plan[Done]]


def sendable(
    browser: Browser, sessions: Sequence[Session], route: Route, choices: Choices
) -> tuple[list[Session], LeftOut]:
    """Return the sessions that may go by this route, and how many may not. One may be left out for both reasons."""
    local = {each.id for each in sessions if each.info.local and route.hosted and not choices.include_local}
    chats = set() if choices.include_chats else chats_among(browser.sessions()) & {each.id for each in sessions}
    return [each for each in sessions if each.id not in local and each.id not in chats], LeftOut(len(local), len(chats))
