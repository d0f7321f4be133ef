"""Bring the tallies up to date: measure the sessions that are new, and add them to the counts in the cache."""

import zlib
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import NamedTuple

import msgspec
from msgspec import Struct, field

from warm_tui.core.ledger import assignments, catalog, outcomes
from warm_tui.core.ledger.assignments import Assignment, Part
from warm_tui.core.ledger.database import Ledger
from warm_tui.core.seeds.composing import in_seed, pinned_part
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.evidence import cases
from warm_tui.evidence.cases import Case, Measured, length_of
from warm_tui.evidence.measuring import measure
from warm_tui.evidence.tallies import Tallies, tested_among
from warm_tui.history.browser import Browser
from warm_tui.history.caches import CacheFile, code_checksum
from warm_tui.history.index.entries import Session

# The latest sessions may go on after their windows, which adds to their totals, so they stay out of the cache.
STILL_GROWING = 20

_decode = msgspec.json.Decoder(Measured).decode
LessonsIn = Callable[[str | None], Sequence[Lesson]]


class LessonIds(Struct, array_like=True):
    """Of one seed: those that its turns carry, and those that are `tested`."""

    carried: list[str]
    tested: list[str]


class Count(NamedTuple):
    """`begun` has each session with its continuations. `to_keep` has the outcomes that the ledger lacks."""

    given: list[Assignment]
    parts: dict[int, list[Part]]
    begun: dict[str, list[Session]]
    tallies: Tallies
    lessons_of_seeds: dict[str, LessonIds]
    to_keep: dict[int, str]


class _Cached(Struct, array_like=True):
    """The tallies of the first `sessions`. The `fingerprint` tells whether the ledger still says the same of those."""

    sessions: int = 0
    fingerprint: int = 0
    tallies: Tallies = field(default_factory=Tallies)
    lessons_of_seeds: dict[str, LessonIds] = field(default_factory=dict)


def count(browser: Browser, ledger: Ledger, sessions: Sequence[Session]) -> Count:
    """It writes only to the cache."""
    given, parts = assignments.every(ledger), assignments.parts_by_assignment(ledger)
    first, begun = cases.first_assignments(given), cases.conversations(browser.without_trials(sessions))
    lessons_in, checksums = cache(partial(_lessons_in, ledger)), outcomes.checksums(ledger)
    kept = checksums.keys() - _grown(ledger, first[-STILL_GROWING:], begun)
    fresh, still_open = _measure_new(browser, first, begun, kept, lessons_in)
    texts = {number: msgspec.json.encode(each).decode() for number, each in fresh.items()}
    checksums |= {number: outcomes.checksum(text) for number, text in texts.items()}
    counted = [each for each in first if each.id in checksums]
    # No bet is made out of turn, so none after the first session that is still open.
    settled = next((at for at, each in enumerate(counted) if each.id in still_open and each.holdout), len(counted))
    final = max(0, min(settled, len(counted) - STILL_GROWING))

    def fingerprint(how_many: int) -> int:
        own = [(a.arm, a.holdout, a.seed, a.deliveries > 0, checksums[a.id], parts[a.id]) for a in counted[:how_many]]
        return zlib.crc32(msgspec.msgpack.encode(own))

    workspace = browser.workspace
    file = CacheFile(workspace.cache, workspace.home, "tallies", _Cached, str(code_checksum("evidence")))
    cached = file.read() or _Cached()
    if cached.sessions > final or cached.fingerprint != fingerprint(cached.sessions):
        cached = _Cached()
    measured = _read(ledger, [each for each in counted[cached.sessions :] if each.id not in fresh]) | fresh
    tested_in = cache(lambda seed: tested_among(lessons_in(seed)))
    in_both_arms = cache(partial(_is_all_pinned, ledger))

    def add(start: int, end: int) -> None:
        for at, each in enumerate(counted[start:end], start):
            if each.id in measured:
                compared = [part for part in parts[each.id] if not (each.holdout and in_both_arms(part.seed))]
                cached.tallies.add(Case(each, measured[each.id]), compared, tested_in(each.seed), at < settled)

    seeds = {seed for each in given for seed in (each.seed, each.sent_seed) if seed}
    for seed in seeds - cached.lessons_of_seeds.keys():
        carried, tested = in_seed(lessons_in(seed)), (each for each in lessons_in(seed) if not each.pinned)
        cached.lessons_of_seeds[seed] = LessonIds([each.id for each in carried], [each.id for each in tested])
    if final > cached.sessions:
        add(cached.sessions, final)
        cached.sessions, cached.fingerprint = final, fingerprint(final)
        file.write(cached)
    add(final, len(counted))
    to_keep = {number: text for number, text in texts.items() if number not in still_open}
    return Count(given, parts, begun, cached.tallies, cached.lessons_of_seeds, to_keep)


def _lessons_in(ledger: Ledger, seed: str | None) -> tuple[Lesson, ...]:
    return catalog.load_seed(ledger, seed).lessons if seed else ()


def _is_all_pinned(ledger: Ledger, seed: str) -> bool:
    return bool(seed) and pinned_part(whole := catalog.load_seed(ledger, seed)) == whole


def _measure_new(
    browser: Browser,
    first: Sequence[Assignment],
    begun: dict[str, list[Session]],
    kept: set[int],
    lessons_in: LessonsIn,
) -> tuple[dict[int, Measured], set[int]]:
    """By assignment, and those of them whose windows are still open."""
    next_toss, now = cases.next_tosses(first), browser.workspace.clock()
    windows = [
        cases.window_of(each, own, next_toss[each.id], now)
        for each in first
        if each.id not in kept and (own := begun.get(each.session_id or ""))
    ]
    found = zip(windows, measure(browser, windows, lessons_in), strict=True)
    still_open = {window.assignment.id for window in windows if not window.closed}
    return {window.assignment.id: measured for window, measured in found}, still_open


def _grown(ledger: Ledger, latest: Sequence[Assignment], begun: dict[str, list[Session]]) -> set[int]:
    kept = _read(ledger, latest)
    return {a.id for a in latest if a.id in kept and length_of(begun.get(a.session_id or "", [])) > kept[a.id].messages}


def _read(ledger: Ledger, wanted: Sequence[Assignment]) -> dict[int, Measured]:
    texts = outcomes.read(ledger, (each.id for each in wanted))
    try:
        return {each.id: _decode(texts[each.id]) for each in wanted if each.id in texts}
    except (msgspec.MsgspecError, TypeError) as error:
        raise ledger.damaged("A session's outcome") from error
