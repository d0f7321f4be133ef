"""The sessions that the coin was tossed for, each measured over a window that resuming it cannot change."""

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from warm_tui.core.assignments import HOLDOUT, WARM, Assignment
from warm_tui.evidence.measures import Outcome, outcome_of
from warm_tui.hermes.records import CONTINUATION, RESET
from warm_tui.history.index.entries import OPENING_CALLS, Session

WINDOW_SECONDS = 3600


class Case(NamedTuple):
    """`parts` are the session and its continuations. Its window is its first `calls`, which are final once `closed`."""

    assignment: Assignment
    parts: list[Session]
    outcome: Outcome
    calls: int
    closed: bool

    @property
    def warm(self) -> bool:
        return self.assignment.arm == WARM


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


def cases_of(given: Sequence[Assignment], begun: dict[str, list[Session]], now: float) -> list[Case]:
    """In the order of assignment, by what each session was first assigned and not by what it received."""
    first: dict[str, Assignment] = {}
    for each in given:
        if each.session_id in begun and each.arm in (WARM, HOLDOUT) and each.via != "trial":
            first.setdefault(each.session_id, each)
    cases, next_toss = [], float("inf")
    for session_id, each in reversed(first.items()):
        cases.append(_case(each, begun[session_id], min(next_toss, each.at + WINDOW_SECONDS), now))
        next_toss = each.at if each.holdout else next_toss
    return cases[::-1]


def _case(given: Assignment, parts: list[Session], deadline: float, now: float) -> Case:
    """The window has the first request, and those typed before the next session's toss or within the hour."""
    calls, cut = 0, False
    for part in parts:
        late = next((turn for turn in part.later_turns if turn.asked_at > deadline), None)
        calls += late.calls_before if late else part.tally.calls
        if cut := late is not None or calls >= OPENING_CALLS:
            break
    calls = min(calls, OPENING_CALLS)
    abandoned = now > min(given.at, parts[0].info.started_at) + WINDOW_SECONDS
    closed = cut or abandoned or (now >= deadline and parts[-1].answered)
    return Case(given, parts, outcome_of(parts, calls), calls, closed)


def settled(cases: Sequence[Case]) -> list[Case]:
    """Those before the first that is still open, so that no bet is ever made out of turn."""
    return list(takewhile(lambda case: case.closed, cases))
