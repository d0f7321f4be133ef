"""Which sessions are the operator's real work."""

from collections.abc import Collection, Sequence

from warm_tui.history.index.entries import Session

# The source that earlier releases gave a trial's sessions. Newer versions of Hermes refuse it.
TRIAL_SOURCE = "warm-trial"


def without_trials(sessions: Sequence[Session], in_ledger: Collection[str] = ()) -> list[Session]:
    """A trial's sessions, one that was asked to draft lessons, and those that they started are no evidence."""
    trials = {session.id for session in sessions if session.info.source == TRIAL_SOURCE or session.drafts_lessons}
    trials.update(in_ledger)
    while trials and (more := {session.id for session in sessions if session.info.parent_id in trials} - trials):
        trials |= more
    return [session for session in sessions if session.id not in trials] if trials else list(sessions)
