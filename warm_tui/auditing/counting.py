"""Count each instruction on the sessions that were told it, and rank them by how often they were broken."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from warm_tui.core.cancelling import IsCancelled, never
from warm_tui.core.checks.check import Check
from warm_tui.core.checks.judge import Placed
from warm_tui.core.display import one_line
from warm_tui.core.errors import WarmError
from warm_tui.hermes.prompts import Kind
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import PairEntry, Session
from warm_tui.instructions import caching, finding, record, sources, undelivered
from warm_tui.instructions.finding import Found
from warm_tui.instructions.record import CheckData, Record
from warm_tui.instructions.sources import Reader, Sources
from warm_tui.instructions.undelivered import Undelivered
from warm_tui.lessons import recurring, remembered, taught
from warm_tui.lessons.trying import BySession, Tried

BROKEN, KEPT, UNUSED, UNCHECKED = "broken", "kept", "unused", "unchecked"


@dataclass(frozen=True)
class Instruction:
    """A rule in one of the operator's files, and how the `told` sessions that had it kept it.

    `matches` of its `occasions` broke it, in `sessions` sessions. `line` is 0 if it has left its file. `lesson` is the
    id of the lesson that enforces it. `missing_path` is a path that it names, and that calls keep failing to find.
    """

    id: str
    quote: str
    source: str
    folders: tuple[str, ...]
    check: CheckData
    state: str
    occasions: int
    matches: int
    sessions: int
    lesson: str | None
    kind: Kind
    line: int
    told: int
    unjudged: int
    missing_path: str | None
    sent_by_hermes: bool
    corrected: bool
    dismissed: bool


class Counted(NamedTuple):
    """`calls` broke it, or else missed its path: each is a session's id with positions, newest first.

    `course` has how many there were in each of the last weeks, and `came_up` how many occasions.
    """

    instruction: Instruction
    calls: list[tuple[str, list[int]]]
    course: list[int]
    came_up: list[int]


class Overview(NamedTuple):
    """`unasked` has the paths of the files with text that no model has been asked about."""

    counted: list[Counted]
    undelivered: list[Undelivered]
    unasked: list[str]


def overview(browser: Browser, folder: str = "", cancelled: IsCancelled = never) -> Overview:
    """Return every instruction, the dismissed too. With a folder, only what concerns the sessions there is listed."""
    make = partial(_count, browser, folder, cancelled)
    found = caching.cached(browser, "audit-here" if folder else "audit", make, Overview, cancelled, folder)
    every = taught.every(browser.workspace) if found.counted else []
    lessons = {own.instruction: each.lesson.id for each in every if (own := each.lesson.written_in)}
    counted = [
        each._replace(instruction=replace(each.instruction, lesson=lessons.get(each.instruction.id)))
        for each in found.counted
    ]
    return found._replace(counted=counted)


def broken_this_week(browser: Browser, sessions: Sequence[Session], cancelled: IsCancelled) -> int:
    """Return how many instructions were broken in the last seven days, and are neither enforced nor dismissed."""
    if not record.stamp(browser.workspace.home):
        return 0
    start = browser.workspace.clock() - recurring.WEEK_SECONDS
    lately = {each.id for each in sessions if each.info.started_at >= start}
    try:
        counted = overview(browser, "", cancelled).counted
    except WarmError:  # The list of instructions tells of the fault.
        return 0
    broken = (each.instruction for each in counted if each.instruction.matches and each.calls[0][0] in lately)
    return sum(bool(each.line) and not each.lesson and not each.dismissed for each in broken)


def one(browser: Browser, wanted: str) -> Counted:
    """Return the instruction with that id, or a unique start of it."""
    start = wanted.strip().lower()
    found = [each for each in overview(browser).counted if start and each.instruction.id.startswith(start)]
    if len(found) != 1:
        what = "Several instructions start with" if found else "There is no instruction"
        raise WarmError(f"{what} '{one_line(wanted, 40)}'. Give an id from `warm-tui audit list --all`.")
    return found[0]


def calls_of(browser: Browser, counted: Counted, most: int = 0) -> list[tuple[Session, list[PairEntry]]]:
    """Return the calls behind the count, session by session, from the `most` newest sessions or from all."""
    found = []
    for session_id, positions in counted.calls[: most or None]:
        pairs = browser.pairs(session_id)
        found.append((browser.session(session_id), [pairs[at] for at in positions if at < len(pairs)]))
    return found


def sessions_told(browser: Browser, instruction: Instruction, cancelled: IsCancelled) -> list[Session]:
    """Return the sessions that it is counted in, newest first."""
    stored = record.load(browser.workspace.home)
    gathered = sources.gather(browser, stored.files, cancelled)
    told = {name for each in finding.every(gathered, stored) if each.id == instruction.id for name in each.readers}
    return [each for each in gathered.sessions if each.id in told]


def _count(browser: Browser, folder: str, cancelled: IsCancelled, gathered: Sources, stored: Record) -> Overview:
    from warm_tui.instructions import missing_paths  # It loads the cleaner, which a cached list does not need.

    files = [each for each in gathered.files if each.applies_in(folder)]
    found = {each.id: each for each in finding.every(gathered, stored)}
    missing = {}
    for each in missing_paths.every(browser, gathered, stored, cancelled):
        alike = (own for own in found.values() if own.source == each.found.source and each.path in own.quote)
        missing[(own := next(alike, each.found)).id] = each
        found[own.id] = own
    checked = [each for each in found.values() if each.check]
    told = {name for each in checked for name in each.readers}
    placed = [Placed(Check.from_data(each.check), each.folders) for each in checked]
    judged = remembered.judge(
        browser, "audit", placed, [each for each in gathered.sessions if each.id in told], cancelled
    )
    by_id = {each.id: _once_told(browser, own, each.readers) for each, own in zip(checked, judged, strict=True)}
    until = recurring.last_activity(gathered.sessions, browser.workspace.clock())
    counted, listed = [], {each.source for each in files}
    for own in (each for each in found.values() if each.source in listed):
        result, missed = by_id.get(own.id, Tried()), missing.get(own.id)
        calls = result.calls or (missed.calls if missed else [])
        instruction = _instruction(own, result, missed.path if missed else None, stored)
        weeks = _course(calls, until), _course([*calls, *result.kept], until)
        counted.append(Counted(instruction, [(each.id, at) for each, at in calls], *weeks))
    unasked = [each.source.path for each in files if sources.not_asked(each, set(stored.asked))]
    return Overview(sorted(counted, key=_rank), undelivered.every(browser.workspace.home, files), unasked)


def _once_told(browser: Browser, judged: BySession, readers: Mapping[str, Reader]) -> Tried:
    """Return only the calls that were made after their session had the words, those of the newest session first."""
    tried = Tried()
    own = (reader for name, reader in readers.items() if name in judged)
    for session, since, _ in sorted(own, key=lambda reader: -reader.session.info.started_at):
        places, found = browser.pairs(session.id).places if since else [], judged[session.id]
        first = sum(place.message_id <= since for place in places)
        kinds = (tried.calls, found.broken), (tried.kept, found.kept), (tried.unjudged_calls, found.unjudged)
        for calls, positions in kinds:
            if later := [at for at in positions if at >= first]:
                calls.append((session, later))
    return tried


def _instruction(found: Found, tried: Tried, missing_path: str | None, stored: Record) -> Instruction:
    return Instruction(
        id=found.id,
        quote=found.quote,
        source=found.source.path,
        folders=found.folders,
        check=found.check,
        state=UNCHECKED if not found.check else BROKEN if tried.matches else KEPT if tried.occasions else UNUSED,
        occasions=tried.occasions,
        matches=tried.matches,
        sessions=len(tried.calls),
        lesson=None,
        kind=found.source.kind,
        line=found.line,
        told=len(found.readers),
        unjudged=tried.unjudged,
        missing_path=missing_path,
        sent_by_hermes=found.is_sent,
        corrected=found.id in stored.corrected,
        dismissed=found.id in stored.dismissed,
    )


def _course(calls: Sequence[tuple[Session, list[int]]], until: float) -> list[int]:
    ago = Counter(int((until - each.info.started_at) // recurring.WEEK_SECONDS) for each, at in calls for _ in at)
    return [ago[week] for week in reversed(range(recurring.WEEKS))]


def _rank(counted: Counted) -> tuple[object, ...]:
    """What is still in its file comes first, and of that the most broken."""
    own = counted.instruction
    return own.dismissed, not own.line, -own.matches, not own.missing_path, not own.check, -own.occasions
