"""Trials as the ledger keeps them: a plan and each run's result, as JSON."""

from typing import NamedTuple

from .database import Ledger


class StoredTrial(NamedTuple):
    id: int
    at: float
    plan: str


def begin(ledger: Ledger, digest: str, plan: str) -> int:
    return ledger.run("INSERT INTO trials VALUES (NULL, ?, ?, ?)", ledger.clock(), digest, plan)


def keep(ledger: Ledger, trial: int, position: int, result: str) -> None:
    ledger.run("INSERT OR REPLACE INTO trial_runs VALUES (?, ?, ?)", trial, position, result)


def every(ledger: Ledger, digest: str | None = None) -> list[StoredTrial]:
    """Newest first; only those of one set-up, if its digest is given."""
    sql = "SELECT id, at, plan FROM trials WHERE digest = coalesce(?, digest) ORDER BY id DESC"
    return ledger.records(StoredTrial, sql, digest)


def runs(ledger: Ledger, trial: int) -> list[str]:
    return [row[0] for row in ledger.rows("SELECT result FROM trial_runs WHERE trial = ? ORDER BY position", trial)]
