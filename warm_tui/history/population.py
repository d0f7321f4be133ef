"""Which sessions are the operator's real work."""

from collections.abc import Sequence

from warm_tui.history.index.entries import Session

TRIAL_SOURCE = "warm-trial"


def without_trials(sessions: Sequence[Session]) -> list[Session]:
    """A trial's sessions, and those that they started, stay out of mining, insights and the live comparison."""
    trials = {session.id for session in sessions if session.info.source == TRIAL_SOURCE}
    while trials and (more := {session.id for session in sessions if session.info.parent_id in trials} - trials):
        trials |= more
    return [session for session in sessions if session.id not in trials]
