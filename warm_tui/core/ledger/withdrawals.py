"""The lessons that are left out of new sessions, because they were shown to hurt."""

from .database import OPERATOR, Ledger


def ids(ledger: Ledger) -> set[str]:
    return {row[0] for row in ledger.rows("SELECT lesson FROM withdrawn WHERE NOT reinstated")}


def withdraw(ledger: Ledger, lesson: str, template: str, rule: str, model: str = "") -> None:
    """Harm to one model withdraws a lesson once. A row that names no model stands for them all."""
    with ledger.transaction():
        before = ledger.value("SELECT models FROM withdrawn WHERE lesson = ?", lesson)
        models = [] if before is None else str(before).split("\n")
        if model not in models and "" not in models:
            row = (lesson, ledger.clock(), "\n".join([*models, model]))
            ledger.run("INSERT OR REPLACE INTO withdrawn (lesson, at, models) VALUES (?, ?, ?)", *row)
            ledger.log("warm-tui", "withdraw a lesson", template, f"shown to hurt{model and f' on {model}'}: {rule}")


def reinstate(ledger: Ledger, lesson: str, template: str, rule: str) -> None:
    """Its row stays, so that the same evidence does not withdraw it twice."""
    if lesson in ids(ledger):
        with ledger.transaction():
            ledger.run("UPDATE withdrawn SET reinstated = 1 WHERE lesson = ?", lesson)
            ledger.log(OPERATOR, "reinstate a lesson", template, rule)


def forget(ledger: Ledger, lesson: str) -> None:
    """For a lesson that was reworded, of which the evidence says nothing."""
    ledger.run("DELETE FROM withdrawn WHERE lesson = ?", lesson)
