"""The verdicts that the operator has set in place of ours."""

from . import outcomes
from .database import Ledger


def every(ledger: Ledger) -> dict[str, dict[str, str]]:
    """By session, and then by the pair's key."""
    ruled: dict[str, dict[str, str]] = {}
    for session_id, pair, verdict in ledger.rows("SELECT session_id, pair, verdict FROM overrules ORDER BY 1, 2"):
        ruled.setdefault(session_id, {})[pair] = verdict
    return ruled


def record(ledger: Ledger, session_id: str, pair: str, verdict: str | None) -> None:
    """None takes the overrule back."""
    outcomes.forget(ledger, session_id)
    if verdict:
        ledger.run("INSERT OR REPLACE INTO overrules VALUES (?, ?, ?)", session_id, pair, str(verdict))
    else:
        ledger.run("DELETE FROM overrules WHERE session_id = ? AND pair = ?", session_id, pair)
