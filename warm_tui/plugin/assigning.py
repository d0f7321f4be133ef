"""Decide, once, what a session gets: the launcher's template, those in scope, a place in the holdout, or nothing."""

import os
import sqlite3
import sys
import time
from pathlib import Path

from ..core import platforms
from ..core.ledger import assignments
from ..core.ledger.assignments import COLD, WARM
from ..core.ledger.database import Ledger
from ..core.notes import typed_request
from ..core.sessions import launches
from ..core.sessions.launches import TICKET_VARIABLE, Launch
from ..core.sessions.selection import for_session

_OWN_PROGRAMS = ("hermes", "hermes-agent", "hermes-acp")
_OWN_PACKAGES = ("hermes_cli", "tui_gateway", "acp_adapter")


class Assigner:
    """`confined` has the trial sessions that may run no tool, each with the reason."""

    def __init__(self, home: Path) -> None:
        self._home, self._loaded_at = home, time.time()
        self._hosting: list[sqlite3.Connection] = []
        self.confined: dict[str, str] = {}

    def assign(self, ledger: Ledger, session_id: str, platform: str, message: str, folder: str) -> None:
        with ledger.transaction():
            if assignments.of_session(ledger, session_id) is None:
                chosen = self._launched(ledger, session_id, message, folder) if platform in platforms.LOCAL else None
                chosen = chosen or _automatic(ledger, typed_request(message), folder, platforms.is_chat(platform))
                assignments.bind(ledger, session_id, chosen)

    def _launched(self, ledger: Ledger, session_id: str, message: str, folder: str) -> int | None:
        ticket = os.environ.get(TICKET_VARIABLE)
        found = [
            (launch, given)
            for launch in launches.live(self._home)
            if (given := assignments.of_ticket(ledger, launch.ticket))
        ]
        waiting = [(launch, given) for launch, given in found if given.session_id is None]
        # A gateway may hold the variables of one launch while it hosts the session of another.
        waiting.sort(key=lambda both: (not both[0].could_be(message, folder), both[0].ticket != ticket))
        for launch, given in waiting:
            if launch.ticket == ticket or (_hosts_for_others() and launch.could_be(message, folder)):
                if given.via == "trial":
                    self._take_trial(session_id, launch)
                return given.id
        for launch, given in found:
            if given.via == "trial" and launch.ticket == ticket:
                return assignments.record(ledger, COLD, "trial", reason="started by a trial's session")
            # A later session of the launched Hermes, such as /new, is warm too. One that the agent starts is not.
            same_hermes = given.process == os.getpid() and (launch.ticket == ticket or not launch.query_chars)
            if given.via == "run" and same_hermes and launch.starts_in(folder):
                return assignments.record(ledger, WARM, given.via, given, hint=given.hint, reason=given.reason)

        return None

    def _take_trial(self, session_id: str, launch: Launch) -> None:
        if launch.probe:
            self.confined[session_id] = "This session only checks a trial's set-up"
        elif self._loaded_at < launch.at:
            self.confined[session_id] = "This Hermes was not started by the trial, which cannot confine it"
        self._hosting.append(launches.host(self._home, launch))


def _hosts_for_others() -> bool:
    """Only a gateway runs a session whose launcher's variables it never got. Any other Hermes serves its own user."""
    program = Path(sys.argv[0])
    is_hermes = program.stem in _OWN_PROGRAMS or program.parent.name in _OWN_PACKAGES
    return not is_hermes or ("gateway" in sys.argv and "chat" not in sys.argv)


def own_folder(platform: str) -> str:
    """Return where a session starts if this process alone can tell, as when state.db is damaged, or else ""."""
    return os.getcwd() if platform == "cli" and not _hosts_for_others() else ""


def _automatic(ledger: Ledger, hint: str, folder: str, chat: bool) -> int:
    mode = assignments.mode(ledger)
    selection = for_session(ledger, hint, lambda: folder, chat) if mode.auto else None
    if selection is None:
        return assignments.record(ledger, COLD, "auto", reason=assignments.NOTHING_FITS if mode.auto else str(mode))
    return assignments.draw(ledger, selection, mode.holdout)


def inherit(ledger: Ledger, session_id: str, ancestors: list[str]) -> None:
    """A branch or a continuation follows the assignment of the session that it came from."""
    if found := next(filter(None, (assignments.of_session(ledger, each) for each in ancestors)), None):
        assignments.bind(ledger, session_id, found.id)
