"""Which sessions are the operator's real work, and which hold what was typed in a chat."""

from collections.abc import Collection, Sequence

from warm_tui.core.platforms import is_chat
from warm_tui.history.index.entries import Session

# The source that earlier releases gave a trial's sessions. Newer versions of Hermes refuse it.
TRIAL_SOURCE = "warm-trial"


def without_trials(sessions: Sequence[Session], in_ledger: Collection[str] = ()) -> list[Session]:
    """A trial's sessions, one that was asked to draft lessons, and those that they started are no evidence."""
    own = {session.id for session in sessions if session.info.source == TRIAL_SOURCE or session.drafts_lessons}
    trials = _with_descendants(own.union(in_ledger), sessions)
    return [session for session in sessions if session.id not in trials] if trials else list(sessions)


def chats_among(sessions: Sequence[Session]) -> set[str]:
    """Return the ids of those that are chats, or that a chat started: a subagent is told what was typed there."""
    return _with_descendants({session.id for session in sessions if is_chat(session.info.source)}, sessions)


def _with_descendants(ids: set[str], sessions: Sequence[Session]) -> set[str]:
    while ids and (more := {session.id for session in sessions if session.info.parent_id in ids} - ids):
        ids |= more
    return ids
