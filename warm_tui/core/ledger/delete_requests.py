"""The agent's requests to delete a template, which wait for the operator."""

from .database import Ledger


def every(ledger: Ledger) -> dict[str, str]:
    """Who asked, by template."""
    return dict(ledger.rows("SELECT template, actor FROM delete_requests"))


def add(ledger: Ledger, template: str, actor: str) -> None:
    ledger.run("INSERT OR REPLACE INTO delete_requests VALUES (?, ?, ?)", template, ledger.clock(), actor)


def remove(ledger: Ledger, template: str) -> None:
    ledger.run("DELETE FROM delete_requests WHERE template = ?", template)
