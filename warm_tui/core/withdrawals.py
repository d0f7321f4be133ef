"""The lessons that are left out of new sessions, because they were shown to hurt."""

from .ledger import OPERATOR, Ledger, Table

# A row stays when the operator sends the lesson again, so that the same evidence does not withdraw it twice.
_WITHDRAWN = Table("withdrawn", "lesson TEXT PRIMARY KEY, at REAL NOT NULL, reinstated INTEGER NOT NULL DEFAULT 0")


def keys(ledger: Ledger) -> set[str]:
    if not ledger.has(_WITHDRAWN):
        return set()
    return {row[0] for row in ledger.rows("SELECT lesson FROM withdrawn WHERE NOT reinstated")}


def withdraw(ledger: Ledger, key: str, template: str, rule: str) -> None:
    with ledger.transaction():
        ledger.add(_WITHDRAWN)
        if not ledger.value("SELECT 1 FROM withdrawn WHERE lesson = ?", key):
            ledger.run("INSERT INTO withdrawn (lesson, at) VALUES (?, ?)", key, ledger.clock())
            ledger.log("warm-tui", "withdraw a lesson", template, f"shown to hurt: {rule}")


def reinstate(ledger: Ledger, key: str, template: str, rule: str) -> bool:
    """Returns whether it was withdrawn."""
    if key not in keys(ledger):
        return False
    with ledger.transaction():
        ledger.run("UPDATE withdrawn SET reinstated = 1 WHERE lesson = ?", key)
        ledger.log(OPERATOR, "reinstate a lesson", template, rule)
    return True
