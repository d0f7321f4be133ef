"""The ledger's record of who was given which seed, or none, and what became of it."""

import os
import random
from collections import defaultdict
from typing import Any, NamedTuple

from .. import stops_file
from ..display import cold_share
from ..seeds.composing import pinned_part
from ..seeds.seed import Seed
from .catalog import Choice, Entry, Selection, keep_seed, load_seed
from .database import Ledger

DEFAULT_HOLDOUT = 0.2
NOTHING_FITS = "no template fits"

WARM, HOLDOUT, COLD = "warm", "holdout", "cold"


class Assignment(NamedTuple):
    """A provision if `arm` is warm. A holdout, or a trial's cold run, names the seed that it goes without.

    A holdout is still sent the pinned lessons of that seed, and `sent_seed` and the counters are about those.

    Where the seed is made of several templates, `template` is the most specific one, and `parts_of` gives them all.
    """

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

    @property
    def sending(self) -> bool:
        """Whether anything of its seed may go out."""
        return self.arm != COLD and not self.fallback


class Part(NamedTuple):
    """One template in an assignment. `seed` is what was taken from that template."""

    template: str
    revision: int
    seed: str
    reason: str


class Mode(NamedTuple):
    auto: bool
    holdout: float

    def __str__(self) -> str:
        return f"auto is on, and {cold_share(self.holdout)}" if self.auto else "auto is off"


_SELECT = f"SELECT {', '.join(Assignment._fields)} FROM assignments"


def mode(ledger: Ledger) -> Mode:
    """A ledger that was started afresh goes by the file of stops, so that moving one aside ends none of them."""
    kept = stops_file.read(ledger.home)
    holdout = DEFAULT_HOLDOUT if kept is None or kept.holdout is None else kept.holdout
    return Mode(ledger.setting("auto", bool(kept and kept.auto)), ledger.setting("holdout", holdout))


def record(
    ledger: Ledger,
    arm: str,
    via: str,
    what: Selection | Entry | Assignment | None = None,
    *,
    hint: str = "",
    reason: str = "",
    holdout: float = 0.0,
    ticket: str | None = None,
) -> int:
    """`what` is the seed that the session gets or goes without. An earlier assignment gives its own again."""
    with ledger.transaction():
        parts: list[Part] = []
        if isinstance(what, Selection):
            parts = [
                Part(choice.entry.template, choice.entry.revision, _kept(ledger, choice, seed), choice.reason)
                for choice, seed in zip(what.choices, what.parts, strict=True)
            ]
            reason, what = reason or what.reason, what.entry._replace(seed=keep_seed(ledger, what.seed))
        elif isinstance(what, Assignment):
            parts = parts_of(ledger, what)
        elif what:
            parts = [Part(what.template, what.revision, what.seed, reason)]
        named = (what.template, what.revision, what.seed, what.category, what.task_type) if what else (None,) * 5
        number = ledger.run(
            "INSERT INTO assignments (at, arm, via, template, revision, seed, category, task_type, hint, reason,"
            " holdout, ticket) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(ledger.clock(), arm, via, *named, hint, reason, holdout, ticket),
        )
        for part in parts:
            ledger.run("INSERT OR REPLACE INTO parts VALUES (?, ?, ?, ?, ?)", number, *part)
    return number


def _kept(ledger: Ledger, choice: Choice, taken: Seed) -> str:
    whole = taken == load_seed(ledger, choice.entry.seed)
    return choice.entry.seed if whole else keep_seed(ledger, taken)


def draw(ledger: Ledger, selection: Selection, holdout: float, coin: random.Random | None = None) -> int:
    """Toss the one coin that decides whether a session under `auto` gets its whole seed or only what is pinned."""
    if pinned_part(selection.seed) == selection.seed:
        holdout = 0.0
    arm = HOLDOUT if (coin or random.SystemRandom()).random() < holdout else WARM
    # A first message may hold secrets, so only the words that a template has too are kept.
    shared = " ".join(word for choice in selection.choices for word in choice.shared)
    return record(ledger, arm, "auto", selection, hint=shared, holdout=holdout)


def parts_of(ledger: Ledger, given: Assignment) -> list[Part]:
    """The templates in one assignment's seed, in either arm."""
    sql = f"SELECT {', '.join(Part._fields)} FROM parts WHERE assignment = ? ORDER BY rowid"
    return ledger.records(Part, sql, given.id)


def parts_by_assignment(ledger: Ledger) -> defaultdict[int, list[Part]]:
    """`parts_of` for every assignment, by its id."""
    found: defaultdict[int, list[Part]] = defaultdict(list)
    for number, *row in ledger.rows(f"SELECT assignment, {', '.join(Part._fields)} FROM parts ORDER BY rowid"):
        found[number].append(Part(*row))
    return found


def bind(ledger: Ledger, session_id: str, assignment: int) -> None:
    """From now on the session follows this assignment. The first session bound is the assignment's own."""
    with ledger.transaction():
        ledger.run("INSERT OR REPLACE INTO sessions VALUES (?, ?)", session_id, assignment)
        ledger.run(
            "UPDATE assignments SET session_id = ?, process = ? WHERE id = ? AND session_id IS NULL",
            *(session_id, os.getpid(), assignment),
        )


def _one(ledger: Ledger, where: str, value: Any) -> Assignment | None:
    return next(iter(ledger.records(Assignment, f"{_SELECT} WHERE {where}", value)), None)


def of_session(ledger: Ledger, session_id: str) -> Assignment | None:
    return _one(ledger, "id = (SELECT assignment FROM sessions WHERE session_id = ?)", session_id)


def of_ticket(ledger: Ledger, ticket: str) -> Assignment | None:
    return _one(ledger, "ticket = ?", ticket)


def every(ledger: Ledger) -> list[Assignment]:
    """Oldest first."""
    return ledger.records(Assignment, f"{_SELECT} ORDER BY id")


def update(ledger: Ledger, assignment: int, *, count: str = "", **fields: Any) -> None:
    """Set fields, and add one to the counter named by `count`."""
    changes = [f"{name} = ?" for name in fields] + ([f"{count} = {count} + 1"] if count else [])
    ledger.run(f"UPDATE assignments SET {', '.join(changes)} WHERE id = ?", *fields.values(), assignment)


def remove(ledger: Ledger, assignment: int) -> None:
    with ledger.transaction():
        ledger.run("DELETE FROM assignments WHERE id = ?", assignment)
        ledger.run("DELETE FROM parts WHERE assignment = ?", assignment)


def any_session(ledger: Ledger) -> bool:
    """Whether any session was warm or held out, or was one that auto had nothing for."""
    sql = "SELECT 1 FROM assignments WHERE (arm != 'cold' OR reason = ?) AND session_id IS NOT NULL LIMIT 1"
    return bool(ledger.value(sql, NOTHING_FITS))


def trial_sessions(ledger: Ledger) -> set[str]:
    sql = "SELECT s.session_id FROM sessions s JOIN assignments a ON a.id = s.assignment WHERE a.via = 'trial'"
    return {row[0] for row in ledger.rows(sql)}


def draws(ledger: Ledger) -> int:
    """How many sessions have had the coin tossed for them."""
    return int(ledger.value("SELECT count(*) FROM assignments WHERE holdout > 0"))


def arms(ledger: Ledger) -> dict[str, str]:
    """Warm or cold, for each session that got a seed, or was left without one by chance."""
    sql = (
        "SELECT s.session_id, a.arm FROM sessions s JOIN assignments a ON a.id = s.assignment WHERE a.seed IS NOT NULL"
    )
    return {session_id: WARM if arm == WARM else COLD for session_id, arm in ledger.rows(sql)}
