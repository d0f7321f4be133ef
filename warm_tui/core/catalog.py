"""The ledger's copy of the templates: frozen seeds, and the fields that selection reads."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple

from .errors import LedgerError
from .ledger import Ledger
from .seed import Seed


class Entry(NamedTuple):
    """One revision of a template. `tags` and `words` are sorted, one to a line."""

    template: str
    revision: int
    seed: str
    description: str
    category: str
    task_type: str
    tags: str
    words: str
    score: float | None
    examples: int
    tokens: int


_FIELDS = ", ".join(Entry._fields)


def active(ledger: Ledger) -> list[Entry]:
    return [Entry(*row) for row in ledger.rows(f"SELECT {_FIELDS} FROM revisions WHERE active ORDER BY template")]


def publish(ledger: Ledger, entries: Mapping[Entry, Seed]) -> None:
    """Make these the active revisions. Others stay only if they were handed out."""
    if set(entries) == set(active(ledger)):
        return
    with ledger.transaction():
        ledger.run("UPDATE revisions SET active = 0 WHERE active")
        for entry, seed in entries.items():
            keep_seed(ledger, seed)
            ledger.run(f"INSERT OR REPLACE INTO revisions ({_FIELDS}, active) VALUES ({'?, ' * len(entry)}1)", *entry)
        ledger.run(
            "DELETE FROM revisions WHERE NOT active AND NOT EXISTS (SELECT 1 FROM assignments a"
            " WHERE a.template = revisions.template AND a.revision = revisions.revision)"
        )
        ledger.run(
            "DELETE FROM seeds WHERE digest NOT IN (SELECT seed FROM revisions"
            " UNION SELECT coalesce(seed, '') FROM assignments UNION SELECT coalesce(sent_seed, '') FROM assignments)"
        )


def keep_seed(ledger: Ledger, seed: Seed) -> str:
    ledger.run("INSERT OR IGNORE INTO seeds VALUES (?, ?)", seed.digest, seed.dumps())
    return seed.digest


def load_seed(ledger: Ledger, digest: str | None) -> Seed:
    try:
        return Seed.loads(ledger.value("SELECT body FROM seeds WHERE digest = ?", digest))
    except (TypeError, ValueError, KeyError) as error:
        raise LedgerError(f"A seed in {ledger.path} is damaged. Move the file aside to start a new ledger.") from error


def rename(ledger: Ledger, old: str, new: str) -> None:
    """A renamed template keeps its record."""
    with ledger.transaction():
        for table in ("revisions", "harmful", "assignments", "delete_requests"):
            ledger.run(f"UPDATE OR REPLACE {table} SET template = ? WHERE template = ?", new, old)


def uses(ledger: Ledger) -> dict[str, int]:
    return dict(ledger.rows("SELECT template, count(*) FROM assignments WHERE arm = 'warm' GROUP BY template"))


def harmful(ledger: Ledger) -> set[tuple[str, str]]:
    """The (template, seed) pairs that a random comparison has shown to hurt."""
    return set(ledger.rows("SELECT template, seed FROM harmful"))


def flag_harmful(ledger: Ledger, shown: set[tuple[str, str]]) -> None:
    """A flag stays until the template's seed changes, since `auto` gathers no more evidence on it."""
    for template, seed in shown - harmful(ledger):
        ledger.run("INSERT OR IGNORE INTO harmful VALUES (?, ?)", template, seed)
        ledger.log("warm-tui", "flag", template, "shown to hurt, so auto passes it over")


def save_tools(ledger: Ledger, schemas: Mapping[str, Any]) -> None:
    with ledger.transaction():
        for name, schema in schemas.items():
            ledger.run("INSERT OR REPLACE INTO tools VALUES (?, ?)", name, json.dumps(schema, default=str))


def tools(ledger: Ledger) -> dict[str, Any]:
    """The argument schema that each tool had when a session last offered it."""
    return {name: json.loads(schema) for name, schema in ledger.rows("SELECT name, schema FROM tools")}
