"""The mistakes that the operator does not want to be shown."""

from typing import NamedTuple

from .ledger import Ledger, Table
from .signs import Sign

_DISMISSED = Table("dismissed", "mistake TEXT PRIMARY KEY, tool TEXT NOT NULL, sign TEXT NOT NULL")


class Dismissal(NamedTuple):
    """The sign finds the mistake again if a later release groups it under another id."""

    mistake: str
    tool: str
    sign: str


def every(ledger: Ledger) -> list[Dismissal]:
    return ledger.records(Dismissal, "SELECT mistake, tool, sign FROM dismissed") if ledger.has(_DISMISSED) else []


def add(ledger: Ledger, mistake: str, sign: Sign) -> None:
    ledger.add(_DISMISSED)
    ledger.run("INSERT OR REPLACE INTO dismissed VALUES (?, ?, ?)", mistake, *sign)


def remove(ledger: Ledger, mistake: str) -> None:
    ledger.add(_DISMISSED)
    ledger.run("DELETE FROM dismissed WHERE mistake = ?", mistake)
