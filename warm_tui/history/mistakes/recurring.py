"""The mistakes that recur in a history, and the calls that put them right."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from warm_tui.hermes.tools import canonical
from warm_tui.history.browser import Browser
from warm_tui.history.cancelling import Cancelled, IsCancelled, never
from warm_tui.history.index.entries import PairEntry, Session
from warm_tui.history.mistakes.fixes import Call, is_fix, likely_fixes, mistake
from warm_tui.history.population import without_trials
from warm_tui.history.verdicts.outcome import FAILED

FIXES_SHOWN = 3
# For each mistake, this many of the newest failures that may have a fix are read in full.
FAILURES_READ = 12


class Fix(NamedTuple):
    failed: PairEntry
    worked: PairEntry


@dataclass
class Mistake:
    name: str
    sessions: int = 0
    failures: int = 0
    fixes: list[Fix] = field(default_factory=list)


def find(
    browser: Browser,
    sessions: Sequence[Session],
    limit: int,
    *,
    only_fixed: bool = False,
    named: str = "",
    cancelled: IsCancelled = never,
) -> list[Mistake]:
    """Ranked by how many sessions repeat them. `limit` 0 means all."""
    mistakes: dict[str, Mistake] = {}
    leads: dict[str, list[tuple[PairEntry, list[PairEntry]]]] = {}
    names: dict[tuple[str, str], str] = {}
    for session in without_trials(sessions):
        if cancelled():
            raise Cancelled
        if not session.tally.failed:
            continue
        pairs = browser.pairs(session.id)
        calls = list(map(Call, pairs.tools, pairs.subjects, pairs.packed.verdicts))
        here = set()
        for position in (i for i, letter in enumerate(pairs.packed.verdicts) if letter == FAILED[0]):
            key = (canonical(pairs.tools[position]), pairs.places[position].reason)
            name = names.get(key) or names.setdefault(key, mistake(*key))
            found = mistakes.setdefault(name, Mistake(name))
            found.failures += 1
            found.sessions += name not in here
            here.add(name)
            if len(leads.setdefault(name, [])) < FAILURES_READ and (later := likely_fixes(calls, position)):
                leads[name].append((pairs[position], [pairs[after] for after in later]))
    ranked = []
    for found in sorted(mistakes.values(), key=lambda m: (-m.sessions, -m.failures, m.name)):
        if cancelled():
            raise Cancelled
        if named in ("", found.name):
            found.fixes = _confirmed(browser, leads[found.name])
            ranked += [found] if found.fixes or not only_fixed else []
        if limit and len(ranked) == limit:
            break
    return ranked


def _confirmed(browser: Browser, leads: Sequence[tuple[PairEntry, list[PairEntry]]]) -> list[Fix]:
    fixes: dict[str, Fix] = {}
    for failed, later in leads:
        pairs = {pair.ref: pair for pair in browser.load([failed, *later])}
        for worked in later:
            if failed.ref in pairs and worked.ref in pairs and is_fix(pairs[failed.ref], pairs[worked.ref]):
                fixes.setdefault(worked.subject, Fix(failed, worked))
                break
        if len(fixes) == FIXES_SHOWN:
            break
    return list(fixes.values())
