"""Try cues on the history: which past calls bear each, and how many of those failed."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import islice

from warm_tui.core.checks.cues import SHELL, Call, words_of
from warm_tui.core.display import plural
from warm_tui.core.folders import is_inside
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.hermes.calls import parse_arguments, parse_calls
from warm_tui.hermes.history import open_history
from warm_tui.hermes.records import History
from warm_tui.hermes.tools import SUBJECT_CHARS, canonical
from warm_tui.history.browser import Browser
from warm_tui.history.cancelling import Cancelled, IsCancelled, never
from warm_tui.history.index.entries import SEPARATOR, PairEntry, Session, SessionPairs
from warm_tui.history.verdicts.outcome import FAILED

ROWS_AT_ONCE = 200
# What is drawn at each move of the cursor tries a cue on this many of the newest sessions.
LATELY = 1000
COMMANDS_REMEMBERED = 20_000

# The right way may be one of these arguments, as in background=true.
_BESIDE_THE_COMMAND = ("background", "workdir", "timeout", "pty", "notify", "notify_on_complete", "watch_patterns")
_WORD = re.compile(r"\w+")


@dataclass
class Tried:
    """`calls` has each session with the positions of its calls that bear the cue, in the order of the sessions.

    `newest` is how many sessions were tried, if not all.
    """

    calls: list[tuple[Session, list[int]]] = field(default_factory=list)
    matches: int = 0
    failed: int = 0
    newest: int = 0

    def __str__(self) -> str:
        if not self.matches:
            return "matches no past call"
        return f"matches {plural(self.matches, 'past call')}, and {self.failed or 'none'} failed"

    def some(self, browser: Browser, count: int) -> list[PairEntry]:
        """Unlike ones where there are any, so that a cue that is too wide shows."""
        found: dict[str, PairEntry] = {}
        for session, positions in islice(self.calls, 20 * count):
            pairs = browser.pairs(session.id)
            for entry in (pairs[at] for at in positions[:count] if at < len(pairs)):
                found.setdefault(entry.subject, entry)
            if len(found) >= count:
                break
        return list(found.values())[:count]


def in_folders(sessions: Sequence[Session], folders: Sequence[str]) -> Sequence[Session]:
    """Those that started in or under one of the folders, or all if none is given."""
    inside = cache(lambda start: bool(start) and any(is_inside(start, folder) for folder in folders))
    return [session for session in sessions if inside(session.info.cwd)] if folders else sessions


def try_cues(
    browser: Browser,
    lessons: Sequence[Lesson],
    sessions: Sequence[Session] | None = None,
    cancelled: IsCancelled = never,
) -> list[Tried]:
    """One for each lesson, from one pass over the sessions, which by default are all but those of trials."""
    tried, cues = [Tried() for _ in lessons], _Cues(lessons)
    if not cues.by_tool:
        return tried
    sessions = browser.without_trials(browser.sessions()) if sessions is None else sessions
    if not sessions:
        return tried
    with open_history(browser.workspace.database) as history:
        for start in range(0, len(sessions), ROWS_AT_ONCE):
            for session, columns in browser.columns(
                sessions[start : start + ROWS_AT_ONCE], "verdicts", "tools", "subjects"
            ):
                if cancelled():
                    raise Cancelled
                verdicts, tools, subjects = columns
                borne, unread = cues.in_index(tools.split(SEPARATOR), subjects.split(SEPARATOR))
                if unread:
                    for at, tool, arguments in _in_full(history, browser.pairs(session.id), unread):
                        for number in cues.borne_by(tool, arguments):
                            borne.setdefault(number, []).append(at)
                for number, positions in borne.items():
                    tried[number].calls.append((session, sorted(positions)))
                    tried[number].matches += len(positions)
                    tried[number].failed += sum(verdicts[at : at + 1] == FAILED[0] for at in positions)
    return tried


def try_lately(browser: Browser, lesson: Lesson, folders: Sequence[str], cancelled: IsCancelled = never) -> Tried:
    if not lesson.cue:
        return Tried()
    sessions = in_folders(browser.without_trials(browser.sessions()), folders)
    (tried,) = try_cues(browser, [lesson], sessions[:LATELY], cancelled)
    tried.newest = LATELY if len(sessions) > LATELY else 0
    return tried


def _needs_arguments(lesson: Lesson) -> bool:
    """Whether a call's tool and its command are too little to go by."""
    if canonical(lesson.cue.tool or SHELL) != SHELL:
        return bool(lesson.cue.words or lesson.use)
    return any("=" in word or word in _BESIDE_THE_COMMAND for word in words_of(lesson.use))


class _Cues:
    """Lessons are known here by their number in the list."""

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self._lessons = lessons
        self.by_tool: dict[str, list[int]] = {}
        for number, lesson in enumerate(lessons):
            if lesson.cue:
                self.by_tool.setdefault(canonical(lesson.cue.tool or SHELL), []).append(number)
        # Reading a shell line is slow, so it is read only if it holds the letters of every word of some cue.
        self._by_program: dict[str, list[tuple[int, list[str]]]] = {}
        for number in self.by_tool.get(SHELL, ()):
            words = _WORD.findall(" ".join(words_of(lessons[number].cue.words))) or [""]
            self._by_program.setdefault(words[0], []).append((number, words[1:]))
        self._need_arguments = {number for number, lesson in enumerate(lessons) if _needs_arguments(lesson)}
        self._by_command = lru_cache(COMMANDS_REMEMBERED)(lambda line: self.borne_by(SHELL, {"command": line}))

    def borne_by(self, tool: str, arguments: dict[str, object]) -> list[int]:
        numbers = self.by_tool.get(canonical(tool), [])
        if tool == SHELL:
            line = str(arguments.get("command"))
            cues = (cue for program, cues in self._by_program.items() if program in line for cue in cues)
            numbers = [number for number, words in cues if all(word in line for word in words)]
        call = Call(tool, arguments) if numbers else None
        return [number for number in numbers if call and self._lessons[number].is_broken_by(call)]

    def in_index(self, tools: list[str], subjects: list[str]) -> tuple[dict[int, list[int]], list[int]]:
        """The positions that bear each cue, and those of which the index holds too little to tell."""
        borne: dict[int, list[int]] = {}
        unread = []
        wanted = {tool for tool in set(tools) if canonical(tool) in self.by_tool}
        for at, (tool, subject) in enumerate(zip(tools, subjects, strict=False)):
            if tool not in wanted:
                continue
            numbers = self._by_command(subject) if tool == SHELL else self.by_tool[canonical(tool)]
            if (tool == SHELL and len(subject) >= SUBJECT_CHARS) or not self._need_arguments.isdisjoint(numbers):
                unread.append(at)
            else:
                for number in numbers:
                    borne.setdefault(number, []).append(at)
        return borne, unread


def _in_full(history: History, pairs: SessionPairs, wanted: list[int]) -> Iterator[tuple[int, str, dict[str, object]]]:
    """A call that Hermes has since removed is passed over."""
    for start in range(0, len(wanted), ROWS_AT_ONCE):
        places = {at: pairs.places[at] for at in wanted[start : start + ROWS_AT_ONCE] if at < len(pairs)}
        rows = history.fetch(pairs.session_id, [place.message_id for place in places.values()])
        for at, place in places.items():
            with suppress(LookupError, ValueError):
                _, tool, arguments = parse_calls(rows[place.message_id][4] or b"")[place.slot]
                yield at, tool, parse_arguments(arguments) or {}
