"""How each finished session went. It is kept here because Hermes prunes its sessions."""

import zlib
from collections.abc import Iterable, Mapping

from .database import Ledger

# Written in one transaction, so that the plugin never waits long for the ledger.
BATCH = 200


def checksum(outcome: str) -> int:
    return zlib.crc32(outcome.encode())


def keep(ledger: Ledger, by_assignment: Mapping[int, str]) -> None:
    rows = [(assignment, checksum(outcome), outcome) for assignment, outcome in by_assignment.items()]
    for start in range(0, len(rows), BATCH):
        with ledger.transaction():
            for row in rows[start : start + BATCH]:
                ledger.run("INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?)", *row)


def checksums(ledger: Ledger) -> dict[int, int]:
    """By assignment."""
    return dict(ledger.rows("SELECT assignment, checksum FROM outcomes"))


def read(ledger: Ledger, assignments: Iterable[int]) -> dict[int, str]:
    """Those from the earliest of these assignments on."""
    if (first := min(assignments, default=None)) is None:
        return {}
    return dict(ledger.rows("SELECT assignment, outcome FROM outcomes WHERE assignment >= ?", first))


def forget(ledger: Ledger, session_id: str) -> None:
    """So that the session is measured again."""
    own = "SELECT assignment FROM sessions WHERE session_id = ? UNION SELECT id FROM assignments WHERE session_id = ?"
    ledger.run(f"DELETE FROM outcomes WHERE assignment IN ({own})", session_id, session_id)
