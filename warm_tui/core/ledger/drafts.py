"""The drafts that a model wrote, and which extracts it has been asked about."""

from collections.abc import Iterable
from typing import NamedTuple

from .database import Ledger


class _Row(NamedTuple):
    text: str


def every(ledger: Ledger) -> list[str]:
    """As JSON, oldest first."""
    return [row.text for row in ledger.records(_Row, "SELECT draft FROM drafts ORDER BY rowid")]


def keep(ledger: Ledger, draft_id: str, draft: str) -> None:
    ledger.run(
        "INSERT INTO drafts VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET draft = excluded.draft", draft_id, draft
    )


def asked(ledger: Ledger) -> set[str]:
    return {row.text for row in ledger.records(_Row, "SELECT extract FROM asked")}


def mark_asked(ledger: Ledger, extracts: Iterable[str]) -> None:
    for extract in extracts:
        ledger.run("INSERT OR IGNORE INTO asked VALUES (?)", extract)
