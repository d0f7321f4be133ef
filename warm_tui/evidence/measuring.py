"""Read a session's window, for the mistakes of the lessons that it had or went without."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from warm_tui.core.aliases import canonical
from warm_tui.core.checks.calls import SHELL, Call
from warm_tui.core.checks.words import follows, read_words
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.core.sessions import holds
from warm_tui.evidence.cases import UNATTENDED, Measured, Window, length_of
from warm_tui.evidence.measures import outcome_of
from warm_tui.hermes.tools import TOOLS
from warm_tui.history import signs
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import PairEntry
from warm_tui.history.verdicts.outcome import OK
from warm_tui.lessons import trying


def tool_of(lesson: Lesson) -> str:
    """Return the tool with which its mistake is mostly made."""
    first = read_words(lesson.check.avoid[0]).tool if lesson.check.avoid else ""
    return canonical(lesson.sign.tool) if lesson.sign else first if first in TOOLS else SHELL


def measure(
    browser: Browser, windows: Sequence[Window], lessons_in: Callable[[str | None], Sequence[Lesson]]
) -> Iterator[Measured]:
    """Yield what each window shows, in their order. `lessons_in` takes a seed's digest."""
    seeds, sessions = {window.assignment.seed for window in windows}, [part for each in windows for part in each.parts]
    watched = {seed: {each.id: each for each in lessons_in(seed) if each.sign or each.check} for seed in seeds}
    lessons = [lesson for own in watched.values() for lesson in own.values()]
    failed = signs.failures_with(browser, (lesson.sign for lesson in lessons), sessions)
    placed = list(dict.fromkeys(lesson.placed() for lesson in lessons))
    broken = {
        check: {session.id: positions for session, positions in tried.calls}
        for check, tried in zip(placed, trying.try_checks(browser, placed, sessions), strict=True)
    }
    for window in windows:
        calls = list(islice((entry for part in window.parts for entry in browser.pairs(part.id)), window.calls))
        mistakes, mended = {}, []
        for lesson in watched[window.assignment.seed].values():
            wrong = _among(calls, broken[lesson.placed()])
            held = sum(entry.place.reason in holds.REASONS.values() for entry in wrong)
            # With no sign it counts once: a held call that is repeated is one mistake, as in a cold session.
            if times := held + len(_among(calls, failed[lesson.sign])) if lesson.sign else int(bool(wrong)):
                mistakes[lesson.id] = times
            elif _worked_as_it_stood(browser, lesson, wrong, calls):
                mended.append(lesson.id)
        info, tools = window.parts[0].info, tuple(sorted({canonical(entry.tool) for entry in calls}))
        attended, outcome = info.source not in UNATTENDED, outcome_of(window.parts, window.calls)
        yield Measured(info.model, attended, outcome, tools, mistakes, tuple(mended), length_of(window.parts))


def _among(calls: Sequence[PairEntry], positions: Mapping[str, Sequence[int]]) -> list[PairEntry]:
    """Return the calls at these positions, which are by session's id."""
    return [entry for entry in calls if entry.number - 1 in positions.get(entry.session_id, ())]


def _worked_as_it_stood(browser: Browser, lesson: Lesson, wrong: list[PairEntry], calls: list[PairEntry]) -> bool:
    """True if a wrong call worked, and no call went the right way, which may be a step that lets the wrong one work."""
    if not (lesson.check.use and any(entry.verdict is OK for entry in wrong)):
        return False
    same_tool = list(browser.load(entry for entry in calls if canonical(entry.tool) == tool_of(lesson)))
    return not any(follows(Call(pair.tool, pair.arguments), lesson.check.use) for pair in same_tool)
