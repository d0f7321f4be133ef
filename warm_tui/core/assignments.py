"""The ledger's record of who was given which seed, or none, and what became of it."""

import os
from typing import Any, NamedTuple

from .catalog import Entry
from .ledger import Ledger

TICKET_VARIABLE = "WARM_TUI_TICKET"
DEFAULT_HOLDOUT = 0.2

WARM, HOLDOUT, COLD = "warm", "holdout", "cold"


class Assignment(NamedTuple):
    """A provision if `arm` is warm. A holdout, or a trial's cold run, names the template that it goes without."""

    id: int
    at: float
    arm: str
    via: str  # run, auto, load (self-chosen), trial, provision or library
    template: str | None
    revision: int | None
    seed: str | None
    category: str | None
    task_type: str | None
    hint: str
    reason: str
    holdout: float  # the chance of going cold that this assignment ran; 0 if it was not drawn at random
    ticket: str | None
    process: int | None
    session_id: str | None
    sent_seed: str | None  # the seed as fitted to the session's tools
    form: str
    left_out: str
    fallback: str  # why a warm session went cold
    attempts: int
    deliveries: int
    rejections: int
    last_error: str

    @property
    def seeding(self) -> bool:
        return self.arm == WARM and not self.fallback


class Mode(NamedTuple):
    auto: bool
    holdout: float

    def __str__(self) -> str:
        return f"auto is on, with a holdout of {self.holdout:.0%}" if self.auto else "auto is off"


_SELECT = f"SELECT {', '.join(Assignment._fields)} FROM assignments"


def mode(ledger: Ledger) -> Mode:
    return Mode(ledger.setting("auto", False), ledger.setting("holdout", DEFAULT_HOLDOUT))


def new_ticket() -> str:
    """A launcher hands this to Hermes in the environment, and the first new session redeems it."""
    return os.urandom(12).hex()


def record(
    ledger: Ledger,
    arm: str,
    via: str,
    entry: Entry | Assignment | None = None,
    *,
    hint: str = "",
    reason: str = "",
    holdout: float = 0.0,
    ticket: str | None = None,
) -> int:
    what = (entry.template, entry.revision, entry.seed, entry.category, entry.task_type) if entry else (None,) * 5
    return ledger.run(
        "INSERT INTO assignments (at, arm, via, template, revision, seed, category, task_type, hint, reason, holdout,"
        " ticket) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        *(ledger.clock(), arm, via, *what, hint, reason, holdout, ticket),
    )


def bind(ledger: Ledger, session_id: str, assignment: int) -> None:
    """From now on the session follows this assignment. The first session bound is the assignment's own."""
    with ledger.transaction():
        ledger.run("INSERT OR REPLACE INTO sessions VALUES (?, ?)", session_id, assignment)
        ledger.run(
            "UPDATE assignments SET session_id = ?, process = ? WHERE id = ? AND session_id IS NULL",
            *(session_id, os.getpid(), assignment),
        )


def _one(ledger: Ledger, where: str, value: Any) -> Assignment | None:
    rows = ledger.rows(f"{_SELECT} WHERE {where}", value)
    return Assignment(*rows[0]) if rows else None


def of_session(ledger: Ledger, session_id: str) -> Assignment | None:
    return _one(ledger, "id = (SELECT assignment FROM sessions WHERE session_id = ?)", session_id)


def of_ticket(ledger: Ledger, ticket: str) -> Assignment | None:
    return _one(ledger, "ticket = ?", ticket)


def every(ledger: Ledger) -> list[Assignment]:
    """Oldest first."""
    return [Assignment(*row) for row in ledger.rows(f"{_SELECT} ORDER BY id")]


def update(ledger: Ledger, assignment: int, *, count: str = "", **fields: Any) -> None:
    """Set fields, and add one to the counter named by `count`."""
    changes = [f"{name} = ?" for name in fields] + ([f"{count} = {count} + 1"] if count else [])
    ledger.run(f"UPDATE assignments SET {', '.join(changes)} WHERE id = ?", *fields.values(), assignment)


def remove(ledger: Ledger, assignment: int) -> None:
    ledger.run("DELETE FROM assignments WHERE id = ?", assignment)


def any_to_compare(ledger: Ledger) -> bool:
    """Whether any session was warm or held out."""
    return bool(ledger.value("SELECT 1 FROM assignments WHERE arm != 'cold' AND session_id IS NOT NULL"))
