"""The answers that replays got, and what each was taken to be."""

from typing import NamedTuple

from .ledger import Ledger, Table

ANSWERS = Table(
    "replay_answers",
    "lesson TEXT NOT NULL, model TEXT NOT NULL, ref TEXT NOT NULL, arm TEXT NOT NULL, at REAL NOT NULL,"
    " template TEXT NOT NULL, rule TEXT NOT NULL, request TEXT NOT NULL, outcome TEXT NOT NULL,"
    " unsure INTEGER NOT NULL, answer TEXT NOT NULL, PRIMARY KEY (lesson, model, ref, arm)",
)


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
    ledger.add(ANSWERS)
    ledger.run(f"INSERT OR REPLACE INTO replay_answers VALUES ({', '.join('?' * len(answer))})", *answer)


def every(ledger: Ledger) -> list[Answer]:
    """Oldest first."""
    sql = f"SELECT {', '.join(Answer._fields)} FROM replay_answers ORDER BY at"
    return ledger.records(Answer, sql) if ledger.has(ANSWERS) else []
