"""Read a session's window, for the mistakes of the lessons that it had or went without."""

import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby

from warm_tui.core.aliases import canonical
from warm_tui.core.checks.cues import SHELL, Call, words_of
from warm_tui.core.checks.signs import plain_text
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.core.sessions import holds
from warm_tui.core.sessions.reminders import without_reminder
from warm_tui.evidence.cases import UNATTENDED, Measured, Window, length_of
from warm_tui.evidence.measures import outcome_of
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.tools import SUBJECT_CHARS
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import PairEntry
from warm_tui.history.pairs import Pair
from warm_tui.history.verdicts.outcome import FAILED, OK, UNKNOWN

# Measured together, so that the history is opened once for them.
BATCH = 100


def mark_of(lesson: Lesson) -> str:
    """Names a lesson's mistake in what is kept of a session, with none of its words."""
    known_by = [lesson.sign.tool, lesson.sign.text, lesson.cue.tool, lesson.cue.words, lesson.use]
    return f"{zlib.crc32(json.dumps(known_by).encode()):08x}"


def tool_of(lesson: Lesson) -> str:
    return canonical(lesson.sign.tool if lesson.sign else lesson.cue.tool or SHELL)


class _Watch:
    """The lessons of one seed whose mistakes can be seen."""

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self._by_tool: defaultdict[str, dict[str, Lesson]] = defaultdict(dict)
        for lesson in lessons:
            if lesson.sign or lesson.cue:
                self._by_tool[tool_of(lesson)][mark_of(lesson)] = lesson
        cued = [lesson for lesson in lessons if lesson.cue]
        self._cued_tools = {canonical(lesson.cue.tool or SHELL) for lesson in cued}
        of_shell = (lesson for lesson in cued if canonical(lesson.cue.tool or SHELL) == SHELL)
        texts = (text for lesson in of_shell for text in (lesson.cue.words, lesson.use))
        self._first_words = {word for text in texts for word in words_of(text)[:1]}

    def needs(self, tool: str, subject: str, failed: bool) -> bool:
        """Whether a pair must be read in full. The index has only the start of a command."""
        if failed and tool in self._by_tool:
            return True
        return tool in self._cued_tools and (
            tool != SHELL or len(subject) >= SUBJECT_CHARS or any(word in subject for word in self._first_words)
        )

    def find(self, pairs: Sequence[Pair]) -> tuple[dict[str, int], tuple[str, ...]]:
        """How often each mistake was made, and the lessons whose wrong call worked as it stood."""
        made: Counter[str] = Counter()
        worked: dict[str, Lesson] = {}
        calls = [Call(pair.tool, pair.arguments) for pair in pairs]
        for pair, call in zip(pairs, calls, strict=True):
            result = "" if pair.verdict is OK else readable_text(pair.result)
            held = pair.verdict is UNKNOWN and holds.is_held(result)
            text = plain_text(without_reminder(result)) if pair.verdict is FAILED else ""
            for mark, lesson in self._by_tool.get(canonical(pair.tool), {}).items():
                if lesson.sign.is_in(pair.tool, text):
                    made[mark] += 1
                elif not lesson.is_broken_by(call):
                    continue
                elif not lesson.sign:
                    # Once, held or not: a held call that is repeated is one mistake, as it is in a cold session.
                    made[mark] = 1
                elif held:
                    made[mark] += 1
                elif pair.verdict is OK and lesson.use:
                    worked[mark] = lesson
        # After the right way, such as a step that must come first, the wrong call may well work.
        mended = (m for m, each in worked.items() if m not in made and not any(c.follows(each.use) for c in calls))
        return dict(made), tuple(mended)


def measure(
    browser: Browser, windows: Sequence[Window], lessons_in: Callable[[str | None], Sequence[Lesson]]
) -> Iterator[Measured]:
    """One for each window, in their order. `lessons_in` takes a seed's digest."""
    watch_for = cache(lambda seed: _Watch(lessons_in(seed)))
    for start in range(0, len(windows), BATCH):
        batch = windows[start : start + BATCH]
        opened = [_open(browser, window, watch_for(window.assignment.seed)) for window in batch]
        wanted = [entry for _, entries in opened for entry in entries]
        loaded = list(browser.load(wanted)) if wanted else []
        by_session = {key: list(own) for key, own in groupby(loaded, lambda pair: pair.ref.rsplit(":", 2)[0])}
        for window, (tools, _) in zip(batch, opened, strict=True):
            pairs = [pair for part in window.parts for pair in by_session.get(part.id, ())]
            mistakes, mended = watch_for(window.assignment.seed).find(pairs)
            info, outcome = window.parts[0].info, outcome_of(window.parts, window.calls)
            attended = info.source not in UNATTENDED
            yield Measured(info.model, attended, outcome, tools, mistakes, mended, length_of(window.parts))


def _open(browser: Browser, window: Window, watch: _Watch) -> tuple[tuple[str, ...], list[PairEntry]]:
    """The tools that were called in the window, and the pairs to read."""
    tools, entries, room = set(), [], window.calls
    for part in window.parts:
        if room <= 0:
            break
        pairs = browser.pairs(part.id)
        for at in range(min(room, len(pairs))):
            tools.add(tool := canonical(pairs.tools[at]))
            if watch.needs(tool, pairs.subjects[at], pairs.packed.verdicts[at] == FAILED[0]):
                entries.append(pairs[at])
        room -= len(pairs)
    return tuple(sorted(tools)), entries
