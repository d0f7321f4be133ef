"""The mistakes that the operator does not want to be shown."""

from typing import NamedTuple

from ..checks.signs import Sign
from .database import Ledger


class Dismissal(NamedTuple):
    """The sign finds the mistake again if a later release groups it under another id."""

    mistake: str
    tool: str
    sign: str
    rule: str


def every(ledger: Ledger) -> list[Dismissal]:
    return ledger.records(Dismissal, "SELECT mistake, tool, sign, rule FROM dismissed")


def add(ledger: Ledger, mistake: str, sign: Sign, rule: str) -> None:
    ledger.run("INSERT OR REPLACE INTO dismissed VALUES (?, ?, ?, ?)", mistake, sign.tool, sign.text, rule)


def remove(ledger: Ledger, mistake: str) -> None:
    ledger.run("DELETE FROM dismissed WHERE mistake = ?", mistake)
