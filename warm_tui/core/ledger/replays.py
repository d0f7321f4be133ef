"""The answers that replays got, and what each was taken to be."""

from typing import NamedTuple

from .database import Ledger


class Answer(NamedTuple):
    """To the turn of the pair `ref`. `request` is a digest of what was sent, and `answer` is cleaned."""

    lesson: str
    model: str
    ref: str
    arm: str
    at: float
    template: str
    rule: str
    request: str
    outcome: str
    unsure: int
    answer: str


def keep(ledger: Ledger, answer: Answer) -> None:
    ledger.run(f"INSERT OR REPLACE INTO replay_answers VALUES ({', '.join('?' * len(answer))})", *answer)


def every(ledger: Ledger) -> list[Answer]:
    """Oldest first."""
    sql = f"SELECT {', '.join(Answer._fields)} FROM replay_answers ORDER BY at"
    return ledger.records(Answer, sql)
