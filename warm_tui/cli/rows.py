"""A pair as every command's JSON gives it."""

from typing import Any

from warm_tui.history.index.entries import PairEntry


def pair_data(entry: PairEntry) -> dict[str, Any]:
    return {
        "ref": entry.ref,
        "session_id": entry.session_id,
        "message_id": entry.place.message_id,
        "call_id": entry.place.call_id,
        "tool": entry.tool,
        "verdict": entry.verdict,
        "reason": entry.place.reason,
        "subject": entry.subject,
    }
