"""Which sessions hold what was typed in a chat."""

from collections.abc import Sequence

from warm_tui.core.platforms import is_chat
from warm_tui.history.index.entries import Session


def chats_among(sessions: Sequence[Session]) -> set[str]:
    """Return the ids of those that are chats, or that a chat started: a subagent is told what was typed there."""
    infos = {each.id: each.info for each in sessions}

    def comes_from_a_chat(session: Session) -> bool:
        info, seen = session.info, {session.id}
        while not is_chat(info.source) and info.parent_id in infos and info.parent_id not in seen:
            seen.add(info.parent_id)
            info = infos[info.parent_id]
        return is_chat(info.source)

    return {each.id for each in sessions if comes_from_a_chat(each)}
