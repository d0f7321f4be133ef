"""The ledger's copy of the templates: frozen seeds, and the fields that selection reads."""

import json
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from .. import purged
from ..seeds.seed import Seed
from .database import Ledger

ALWAYS, FOLDERS, FIT = "always", "folders", "fit"


class Entry(NamedTuple):
    """One revision of a template. `tags`, `words`, `folders` and `topics` are one to a line.

    `words` say what the template is about, and `topics` come from the requests and calls of its examples.
    `chats` is 1 if a chat may get all of it.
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
    chats: int = 0


class Choice(NamedTuple):
    """A template that was chosen for a session, and why. `shared` has the message's words that it has too."""

    entry: Entry
    shared: tuple[str, ...]
    reason: str
    fits: bool = False
    only_pinned: bool = False


class Selection(NamedTuple):
    """The templates that one session gets, and their one seed. `parts` has what is taken from each."""

    choices: tuple[Choice, ...]
    seed: Seed
    parts: tuple[Seed, ...]

    @property
    def entry(self) -> Entry:
        """The most specific template, which stands for them all where only one can be named."""
        return self.choices[-1].entry

    @property
    def names(self) -> list[str]:
        return [choice.entry.template for choice in self.choices]

    @property
    def reason(self) -> str:
        if len(self.choices) == 1:
            return self.choices[0].reason
        return "; ".join(f"{choice.entry.template}: {choice.reason}" for choice in self.choices)


_COLUMNS = ", ".join(Entry._fields)


def active(ledger: Ledger) -> list[Entry]:
    return ledger.records(Entry, f"SELECT {_COLUMNS} FROM revisions WHERE active ORDER BY template")


def with_lessons(ledger: Ledger) -> list[Entry]:
    return ledger.records(Entry, f"SELECT {_COLUMNS} FROM revisions WHERE active AND lessons ORDER BY template")


def publish(ledger: Ledger, entries: Collection[Entry], seed_of: Callable[[Entry], Seed]) -> None:
    """Make these the active revisions. Others stay only if they were handed out. `seed_of` is asked for new seeds."""
    if set(entries) == set(active(ledger)):
        return
    with ledger.transaction():
        ledger.run("UPDATE revisions SET active = 0 WHERE active")
        frozen = {row[0] for row in ledger.rows("SELECT digest FROM seeds")}
        for entry in entries:
            if entry.seed not in frozen:
                entry = entry._replace(seed=keep_seed(ledger, seed := seed_of(entry)))
                for lesson in seed.lessons:
                    ledger.run("INSERT OR IGNORE INTO first_taught VALUES (?, ?)", lesson.id, ledger.clock())
            # A revision that was shown to hurt still does when a new release renders it a little differently.
            ledger.run(
                "INSERT OR IGNORE INTO harmful SELECT template, ? FROM harmful JOIN revisions USING (template, seed)"
                " WHERE template = ? AND revision = ?",
                *(entry.seed, entry.template, entry.revision),
            )
            ledger.run(f"INSERT OR REPLACE INTO revisions ({_COLUMNS}, active) VALUES ({'?, ' * len(entry)}1)", *entry)
        ledger.run(
            "DELETE FROM revisions WHERE NOT active"
            " AND (template, revision) NOT IN (SELECT template, revision FROM parts)"
        )
        ledger.run(
            "DELETE FROM seeds WHERE digest NOT IN (SELECT seed FROM revisions UNION SELECT seed FROM parts"
            " UNION SELECT coalesce(seed, '') FROM assignments UNION SELECT coalesce(sent_seed, '') FROM assignments)"
        )


def first_taught(ledger: Ledger) -> dict[str, float]:
    """Return when each lesson first stood in an active template, by its id."""
    return dict(ledger.rows("SELECT lesson, at FROM first_taught"))


def set_aside(ledger: Ledger, templates: Collection[str]) -> None:
    """Until the next `publish`."""
    for name in templates:
        ledger.run("UPDATE revisions SET active = 0 WHERE template = ?", name)


def keep_seed(ledger: Ledger, seed: Seed) -> str:
    ledger.run("INSERT OR IGNORE INTO seeds VALUES (?, ?)", seed.digest, _unless_purged(ledger, seed.dumps()))
    return seed.digest


def load_seed(ledger: Ledger, digest: str | None) -> Seed:
    try:
        return Seed.loads(_unless_purged(ledger, ledger.value("SELECT body FROM seeds WHERE digest = ?", digest)))
    except (TypeError, ValueError, KeyError, AttributeError) as error:
        raise ledger.damaged("A seed") from error


def _unless_purged(ledger: Ledger, body: str) -> str:
    """The ledger may have been locked during a purge, or have come back from a backup."""
    return purged.without(body, purged.read(ledger.home))


def rename(ledger: Ledger, old: str, new: str) -> None:
    """A renamed template keeps its record."""
    with ledger.transaction():
        for table in ("revisions", "harmful", "assignments", "delete_requests", "parts", "replay_answers"):
            ledger.run(f"UPDATE OR REPLACE {table} SET template = ? WHERE template = ?", new, old)


def uses(ledger: Ledger) -> dict[str, int]:
    """Each template's provisions. A seed of several templates counts for each."""
    sql = "SELECT p.template, count(*) FROM assignments a JOIN parts p ON p.assignment = a.id WHERE a.arm = 'warm'"
    return dict(ledger.rows(f"{sql} GROUP BY 1"))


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
