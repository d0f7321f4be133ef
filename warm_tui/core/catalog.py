"""The ledger's copy of the templates: frozen seeds, and the fields that selection reads."""

import json
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from .ledger import Ledger, Table
from .replays import ANSWERS
from .seed import Seed

ALWAYS, FOLDERS, FIT = "always", "folders", "fit"

# What a revision has beyond the columns that the first release's plugin reads. One with no row here is scoped to fit.
SCOPES = Table(
    "scopes",
    "template TEXT NOT NULL, revision INTEGER NOT NULL, scope TEXT NOT NULL, folders TEXT NOT NULL,"
    " lessons INTEGER NOT NULL, topics TEXT NOT NULL, PRIMARY KEY (template, revision)",
)
# The templates in an assignment's seed. An assignment with no row here has only the template in its own row.
PARTS = Table(
    "parts",
    "assignment INTEGER NOT NULL, template TEXT NOT NULL, revision INTEGER NOT NULL, seed TEXT NOT NULL,"
    " reason TEXT NOT NULL, name_in_seed TEXT NOT NULL, PRIMARY KEY (assignment, template)",
)


class Entry(NamedTuple):
    """One revision of a template. `tags`, `words`, `folders` and `topics` are one to a line.

    `words` say what the template is about, and `topics` come from the requests and calls of its examples.
    """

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
    scope: str = FIT
    folders: str = ""
    lessons: int = 0
    topics: str = ""


_SCOPE_FIELDS = tuple(Entry._field_defaults)
_REVISION_FIELDS = Entry._fields[: -len(_SCOPE_FIELDS)]


def active(ledger: Ledger) -> list[Entry]:
    scopes = {}
    if ledger.has(SCOPES):
        rows = ledger.rows(f"SELECT template, revision, {', '.join(_SCOPE_FIELDS)} FROM scopes")
        scopes = {
            (template, revision): dict(zip(_SCOPE_FIELDS, rest, strict=True)) for template, revision, *rest in rows
        }
    found = ledger.records(Entry, f"SELECT {', '.join(_REVISION_FIELDS)} FROM revisions WHERE active ORDER BY template")
    return [entry._replace(**scopes.get((entry.template, entry.revision), {})) for entry in found]


def publish(ledger: Ledger, entries: Collection[Entry], seed_of: Callable[[Entry], Seed]) -> None:
    """Make these the active revisions. Others stay only if they were handed out. `seed_of` is asked for new seeds."""
    if set(entries) == set(active(ledger)):
        return
    with ledger.transaction():
        ledger.add(SCOPES)
        ledger.add(PARTS)
        ledger.run("UPDATE revisions SET active = 0 WHERE active")
        ledger.run("DELETE FROM scopes")
        frozen = {row[0] for row in ledger.rows("SELECT digest FROM seeds")}
        for entry in entries:
            if entry.seed not in frozen:
                entry = entry._replace(seed=keep_seed(ledger, seed_of(entry)))
            revision, scope = entry[: len(_REVISION_FIELDS)], entry[len(_REVISION_FIELDS) :]
            ledger.run(
                f"INSERT OR REPLACE INTO revisions ({', '.join(_REVISION_FIELDS)}, active)"
                f" VALUES ({'?, ' * len(revision)}1)",
                *revision,
            )
            ledger.run(f"INSERT INTO scopes VALUES (?, ?{', ?' * len(scope)})", entry.template, entry.revision, *scope)
        ledger.run(
            "DELETE FROM revisions WHERE NOT active AND (template, revision) NOT IN"
            " (SELECT template, revision FROM assignments WHERE template IS NOT NULL AND revision IS NOT NULL"
            " UNION SELECT template, revision FROM parts)"
        )
        ledger.run(
            "DELETE FROM seeds WHERE digest NOT IN (SELECT seed FROM revisions UNION SELECT seed FROM parts"
            " UNION SELECT coalesce(seed, '') FROM assignments UNION SELECT coalesce(sent_seed, '') FROM assignments)"
        )


def keep_seed(ledger: Ledger, seed: Seed) -> str:
    ledger.run("INSERT OR IGNORE INTO seeds VALUES (?, ?)", seed.digest, seed.dumps())
    return seed.digest


def load_seed(ledger: Ledger, digest: str | None) -> Seed:
    try:
        return Seed.loads(ledger.value("SELECT body FROM seeds WHERE digest = ?", digest))
    except (TypeError, ValueError, KeyError) as error:
        raise ledger.damaged("A seed") from error


def rename(ledger: Ledger, old: str, new: str) -> None:
    """A renamed template keeps its record."""
    with ledger.transaction():
        added = [table.name for table in (SCOPES, PARTS, ANSWERS) if ledger.has(table)]
        for table in ("revisions", "harmful", "assignments", "delete_requests", *added):
            ledger.run(f"UPDATE OR REPLACE {table} SET template = ? WHERE template = ?", new, old)


def uses(ledger: Ledger) -> dict[str, int]:
    """Each template's provisions. A seed of several templates counts for each."""
    if not ledger.has(PARTS):
        return dict(ledger.rows("SELECT template, count(*) FROM assignments WHERE arm = 'warm' GROUP BY template"))
    return dict(
        ledger.rows(
            "SELECT coalesce(p.template, a.template), count(*) FROM assignments a"
            " LEFT JOIN parts p ON p.assignment = a.id WHERE a.arm = 'warm' GROUP BY 1"
        )
    )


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
    try:
        return {str(name): json.loads(schema) for name, schema in ledger.rows("SELECT name, schema FROM tools")}
    except (TypeError, ValueError) as error:
        raise ledger.damaged("A tool's schema") from error
