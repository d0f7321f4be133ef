"""Read a session's window, for the mistakes of the lessons that it had or went without."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from warm_tui.core.aliases import canonical
from warm_tui.core.checks.calls import SHELL, Call
from warm_tui.core.checks.judge import Placed
from warm_tui.core.checks.signs import plain_text
from warm_tui.core.checks.words import follows, read_words
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.core.sessions import holds
from warm_tui.core.sessions.reminders import without_reminder
from warm_tui.evidence.cases import UNATTENDED, Measured, Window, length_of
from warm_tui.evidence.measures import outcome_of
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.tools import TOOLS
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import PairEntry
from warm_tui.history.pairs import Pair
from warm_tui.history.verdicts.outcome import FAILED, OK, UNKNOWN
from warm_tui.lessons import trying

# Measured together, so that the history is opened once for them.
BATCH = 100

# A session's id, and the position of one of its calls.
PairAt = tuple[str, int]


class _Opened(NamedTuple):
    """What the index says of a window: its tools, the calls that broke each lesson, and the pairs to read in full."""

    tools: tuple[str, ...]
    broken: dict[str, set[PairAt]]
    to_read: list[PairEntry]


def tool_of(lesson: Lesson) -> str:
    """Return the tool with which its mistake is mostly made."""
    first = read_words(lesson.check.avoid[0]).tool if lesson.check.avoid else ""
    return canonical(lesson.sign.tool) if lesson.sign else first if first in TOOLS else SHELL


def _mistakes(
    lessons: Sequence[Lesson], pairs: Mapping[PairAt, Pair], broken: Mapping[str, Collection[PairAt]]
) -> tuple[dict[str, int], tuple[str, ...]]:
    """Return how often each lesson's mistake was made, and the lessons whose wrong call worked as it stood."""
    made: Counter[str] = Counter()
    worked = []
    failed = {at: _failure_text(pair) for at, pair in pairs.items() if pair.verdict is FAILED}
    for lesson in lessons:
        if not lesson.sign:
            # Once, held or not: a held call that is repeated is one mistake, as it is in a cold session.
            made[lesson.id] = int(bool(broken[lesson.id]))
            continue
        wrong = [pairs[at] for at in broken[lesson.id] if at in pairs]
        held = sum(pair.verdict is UNKNOWN and holds.is_held(readable_text(pair.result)) for pair in wrong)
        made[lesson.id] = held + sum(lesson.sign.is_in(pairs[at].tool, text) for at, text in failed.items())
        if lesson.check.use and not made[lesson.id] and any(pair.verdict is OK for pair in wrong):
            worked.append(lesson)
    # After the right way, such as a step that must come first, the wrong call may well work.
    calls = [Call(pair.tool, pair.arguments) for pair in pairs.values()] if worked else []
    mended = (each.id for each in worked if not any(follows(call, each.check.use) for call in calls))
    return dict(+made), tuple(mended)


def _failure_text(pair: Pair) -> str:
    return plain_text(without_reminder(readable_text(pair.result)))


def measure(
    browser: Browser, windows: Sequence[Window], lessons_in: Callable[[str | None], Sequence[Lesson]]
) -> Iterator[Measured]:
    """One for each window, in their order. `lessons_in` takes a seed's digest."""
    watched = cache(lambda seed: list({each.id: each for each in lessons_in(seed) if each.sign or each.check}.values()))
    for start in range(0, len(windows), BATCH):
        batch = windows[start : start + BATCH]
        breaches = _breaches(browser, batch, watched)
        opened = [_open(browser, window, watched(window.assignment.seed), breaches) for window in batch]
        wanted = {entry.ref: entry for each in opened for entry in each.to_read}
        loaded = {pair.ref: pair for pair in browser.load(wanted.values())} if wanted else {}
        for window, (tools, broken, to_read) in zip(batch, opened, strict=True):
            pairs = {(each.session_id, each.number - 1): loaded[each.ref] for each in to_read if each.ref in loaded}
            mistakes, mended = _mistakes(watched(window.assignment.seed), pairs, broken)
            info, outcome = window.parts[0].info, outcome_of(window.parts, window.calls)
            attended = info.source not in UNATTENDED
            yield Measured(info.model, attended, outcome, tools, mistakes, mended, length_of(window.parts))


def _breaches(
    browser: Browser, windows: Sequence[Window], watched: Callable[[str | None], Sequence[Lesson]]
) -> dict[Placed, dict[str, list[int]]]:
    """Return the positions of the calls that broke each check, by session."""
    placed = list(dict.fromkeys(each.placed() for window in windows for each in watched(window.assignment.seed)))
    tried = trying.try_checks(browser, placed, [part for window in windows for part in window.parts])
    return {check: {session.id: at for session, at in each.calls} for check, each in zip(placed, tried, strict=True)}


def _open(
    browser: Browser, window: Window, lessons: Sequence[Lesson], breaches: Mapping[Placed, Mapping[str, list[int]]]
) -> _Opened:
    pairs = [entry for part in window.parts for entry in islice(browser.pairs(part.id), window.calls)][: window.calls]
    inside = {(entry.session_id, entry.number - 1) for entry in pairs}
    broken = {}
    for lesson in lessons:
        by_session = breaches[lesson.placed()]
        broken[lesson.id] = inside & {(part.id, at) for part in window.parts for at in by_session.get(part.id, ())}
    signed = {canonical(lesson.sign.tool) for lesson in lessons if lesson.sign}
    read_all = any(lesson.sign and broken[lesson.id] for lesson in lessons)
    to_read = [each for each in pairs if canonical(each.tool) in signed and (read_all or each.verdict is FAILED)]
    return _Opened(tuple(sorted({canonical(entry.tool) for entry in pairs})), broken, to_read)
