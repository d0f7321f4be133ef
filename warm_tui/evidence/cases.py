"""The sessions that were warm or held out, each measured over a window that resuming it cannot change."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct, field

from warm_tui.core.ledger.assignments import HOLDOUT, WARM, Assignment
from warm_tui.evidence.measures import Outcome
from warm_tui.hermes.records import CONTINUATION, RESET
from warm_tui.history.index.entries import OPENING_CALLS, Session

WINDOW_SECONDS = 3600
# The sources of the sessions that a program starts, which do other work than a person's.
UNATTENDED = frozenset(("cron", "webhook", "kanban", "batch", "tool"))


class Measured(Struct, frozen=True):
    """What the ledger keeps of a session. `tools` are those called in its window.

    `mistakes` counts each lesson's mistake, and `mended` has the lessons whose wrong call worked, both by its id.
    """

    model: str = ""
    attended: bool = True
    outcome: Outcome = field(default_factory=Outcome)
    tools: tuple[str, ...] = ()
    mistakes: dict[str, int] = field(default_factory=dict)
    mended: tuple[str, ...] = ()
    messages: int = 0


class Case(NamedTuple):
    assignment: Assignment
    measured: Measured

    @property
    def warm(self) -> bool:
        return self.assignment.arm == WARM


class Window(NamedTuple):
    """`parts` are a session and its continuations. The window is their first `calls`, which are final once `closed`."""

    assignment: Assignment
    parts: list[Session]
    calls: int
    closed: bool


def conversations(sessions: Sequence[Session]) -> dict[str, list[Session]]:
    """The sessions that began afresh, each with its continuations."""
    sequels = {s.info.parent_id: s for s in sessions if s.info.lineage == CONTINUATION}
    found = {}
    for session in sessions:
        if session.info.lineage in ("", RESET):
            found[session.id] = parts = [session]
            while sequel := sequels.pop(parts[-1].id, None):
                parts.append(sequel)
    return found


def length_of(parts: Sequence[Session]) -> int:
    return sum(part.tally.messages for part in parts)


def first_assignments(given: Sequence[Assignment]) -> list[Assignment]:
    """In their order. A session counts by what it was first assigned, and not by what it received."""
    first: dict[str, Assignment] = {}
    for each in given:
        if each.session_id and each.arm in (WARM, HOLDOUT) and each.via != "trial":
            first.setdefault(each.session_id, each)
    return list(first.values())


def next_tosses(first: Sequence[Assignment]) -> dict[int, float]:
    """For each assignment, when the coin was next tossed."""
    found, next_toss = {}, float("inf")
    for each in reversed(first):
        found[each.id] = next_toss
        next_toss = each.at if each.holdout else next_toss
    return found


def window_of(given: Assignment, parts: list[Session], next_toss: float, now: float) -> Window:
    """It has the first request, and those typed before the next session's toss and within the hour."""
    calls, cut, deadline = 0, False, min(next_toss, given.at + WINDOW_SECONDS)
    for part in parts:
        late = next((turn for turn in part.later_turns if turn.asked_at > deadline), None)
        calls += late.calls_before if late else part.tally.calls
        # The last call's result may still be to come.
        if cut := late is not None or calls > OPENING_CALLS:
            break
    abandoned = now > min(given.at, parts[0].info.started_at) + WINDOW_SECONDS
    closed = cut or abandoned or (now >= deadline and parts[-1].answered)
    return Window(given, parts, min(calls, OPENING_CALLS), closed)
