"""The lessons that are left out of new sessions, because they were shown to hurt."""

from .ledger import Ledger, Table

_WITHDRAWN = Table("withdrawn", "lesson TEXT PRIMARY KEY, at REAL NOT NULL")


def keys(ledger: Ledger) -> set[str]:
    return {row[0] for row in ledger.rows("SELECT lesson FROM withdrawn")} if ledger.has(_WITHDRAWN) else set()
