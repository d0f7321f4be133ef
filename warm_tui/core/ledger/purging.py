"""Take text out of the ledger for good, and leave its counts."""

import json

from .. import purged
from ..purged import Trace
from ..seeds.composing import OPENING, combine
from ..seeds.seed import Seed
from . import catalog
from .assignments import every, parts_by_assignment
from .database import Ledger

_TRACES = "purged_values"
_EMPTY = Seed(OPENING, ())


def forget_template(ledger: Ledger, name: str) -> None:
    with ledger.transaction():
        catalog.set_aside(ledger, [name])  # In a ledger that was moved aside, it may still be active.
        parts = parts_by_assignment(ledger)
        in_use = {entry.seed for entry in catalog.active(ledger)}
        bodies = {row[0]: _EMPTY for row in ledger.rows("SELECT seed FROM revisions WHERE template = ?", name)}
        for given in every(ledger):
            own = [part for part in parts[given.id] if part.template == name]
            if own:
                # A seed of several templates keeps the others, which a session may still be using.
                others = [catalog.load_seed(ledger, p.seed) for p in parts[given.id] if p not in own]
                bodies |= dict.fromkeys(
                    filter(None, (given.seed, given.sent_seed)), combine(others) if others else _EMPTY
                )
                bodies |= {part.seed: _EMPTY for part in own}
                ledger.run("UPDATE assignments SET hint = '', reason = '', left_out = '' WHERE id = ?", given.id)
        for digest in bodies.keys() - in_use:
            ledger.run("UPDATE seeds SET body = ? WHERE digest = ?", bodies[digest].dumps(), digest)
        ledger.run("UPDATE revisions SET description = '', tags = '', words = '' WHERE template = ?", name)
        ledger.run("UPDATE changes SET detail = '' WHERE template = ?", name)
        ledger.run("UPDATE parts SET reason = '' WHERE template = ?", name)
        ledger.run("UPDATE replay_answers SET rule = '', answer = '' WHERE template = ?", name)


def spellings(value: str) -> list[str]:
    """As it is, and as JSON holds it, once and twice over. The longest first."""
    found = {value}
    for _ in range(2):
        found |= {json.dumps(each, ensure_ascii=only_ascii)[1:-1] for each in found for only_ascii in (True, False)}
    return sorted(found, key=len, reverse=True)


def forget_value(ledger: Ledger, value: str, stand_in: str) -> None:
    with ledger.transaction():
        for (table,) in ledger.rows("SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'settings'"):
            for (column,) in ledger.rows("SELECT name FROM pragma_table_info(?) WHERE type = 'TEXT' AND NOT pk", table):
                for spelling in (*spellings(value), value.casefold()):
                    change = f'UPDATE "{table}" SET "{column}" = replace("{column}", ?, ?) WHERE instr("{column}", ?)'
                    ledger.run(change, spelling, stand_in, spelling)


def clear_free_pages(ledger: Ledger) -> bool:
    """SQLite keeps what was deleted in free pages and in its log. False if a reader kept the log from being emptied."""
    ledger.run("VACUUM")
    return not ledger.value("PRAGMA wal_checkpoint(TRUNCATE)")


def count(ledger: Ledger) -> int:
    """Whoever keeps text from the ledger in memory reads it again when this has risen."""
    return int(ledger.value("SELECT count(*) FROM changes WHERE action = 'purge'"))


def traces(ledger: Ledger) -> list[Trace]:
    """Return what is known of each purged value. The ledger has a copy of the file, so either may be lost."""
    return list(dict.fromkeys((*purged.read(ledger.home), *(Trace(*each) for each in ledger.setting(_TRACES, [])))))


def copy_traces(ledger: Ledger) -> None:
    ledger.set(_TRACES, traces(ledger))
