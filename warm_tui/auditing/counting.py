"""Count each instruction on the sessions that were told it, and rank them by how often they were broken."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from warm_tui.auditing import missing_paths, undelivered
from warm_tui.auditing.undelivered import Undelivered
from warm_tui.core.cancelling import IsCancelled, never
from warm_tui.core.checks.check import Check
from warm_tui.core.checks.judge import Placed
from warm_tui.core.display import one_line
from warm_tui.core.errors import WarmError
from warm_tui.hermes.prompts import Kind
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import PairEntry, Session
from warm_tui.instructions import finding, record, sources
from warm_tui.instructions.finding import Found
from warm_tui.instructions.record import CheckData
from warm_tui.instructions.sources import Reader, Sources
from warm_tui.lessons import recurring, remembered, taught, trying
from warm_tui.lessons.trying import Calls, Tried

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

    `course` has how many there were in each of the last weeks, and `came_up` how many occasions. `last_broken_at`
    is when the newest session that broke it started. It is `newly_broken` if that was this week, and it still stands
    in its file and is neither enforced nor dismissed.
    """

    instruction: Instruction
    calls: list[tuple[str, list[int]]]
    course: list[int]
    came_up: list[int]
    last_broken_at: float = 0
    newly_broken: bool = False


class Overview(NamedTuple):
    """`unasked` has the paths of the files with text that no model has been asked about."""

    counted: list[Counted]
    undelivered: list[Undelivered]
    unasked: list[str]


def overview(browser: Browser, folder: str = "", cancelled: IsCancelled = never) -> Overview:
    """Return every instruction, the dismissed too. With a folder, only what concerns the sessions there is listed."""
    count, gather = partial(_count, browser, folder, cancelled), partial(sources.gather, browser, cancelled, folder)
    found = sources.cached(browser, "audit-here" if folder else "audit", count, Overview, gather, folder)
    every = taught.every(browser.workspace) if found.counted else []
    lessons = {place.instruction: each.lesson.id for each in every if (place := each.lesson.written_in)}
    week_ago, counted = browser.workspace.clock() - recurring.WEEK_SECONDS, []
    for each in found.counted:
        own = replace(each.instruction, lesson=lessons.get(each.instruction.id))
        is_undecided = bool(own.line) and not own.lesson and not own.dismissed
        counted.append(each._replace(instruction=own, newly_broken=is_undecided and each.last_broken_at >= week_ago))
    return found._replace(counted=counted)


def broken_this_week(browser: Browser, cancelled: IsCancelled) -> int:
    """Return how many instructions are newly broken."""
    try:
        counted = overview(browser, "", cancelled).counted if record.stamp(browser.workspace.home) else []
    except WarmError:  # The list of instructions tells of the fault.
        return 0
    return sum(each.newly_broken for each in counted)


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
        entries = [pairs.with_whole_command(at) for at in positions if at < len(pairs)]
        found.append((browser.session(session_id), entries))
    return found


def sessions_told(browser: Browser, instruction: Instruction, cancelled: IsCancelled) -> list[Session]:
    """Return the sessions that it is counted in, newest first."""
    gathered = sources.gather(browser, cancelled)
    found = finding.every(gathered).get(instruction.id)
    return [each for each in gathered.sessions if found and each.id in found.readers]


def once_told(browser: Browser, tried: Tried, readers: Mapping[str, Reader], all_from: float | None = None) -> Tried:
    """Return the calls that were made after their session had the words, or in one that started after `all_from`."""

    def later(calls: Calls) -> Calls:
        found = []
        for session, positions in calls:
            if all_from is None or session.info.started_at < all_from:
                if (reader := readers.get(session.id)) is None:
                    continue
                if reader.since:
                    first = sum(place.message_id <= reader.since for place in browser.pairs(session.id).places)
                    positions = [at for at in positions if at >= first]
            found += [(session, positions)] if positions else []
        return found

    return Tried(later(tried.calls), later(tried.kept), unjudged_calls=later(tried.unjudged_calls))


def _count(browser: Browser, folder: str, cancelled: IsCancelled, gathered: Sources) -> Overview:
    found, stored = finding.every(gathered), gathered.stored
    missing = {each.found.id: each for each in missing_paths.every(browser, gathered, found.values(), cancelled)}
    found |= {own_id: each.found for own_id, each in missing.items()}
    tried = _try_checks(browser, gathered, [each for each in found.values() if each.check], cancelled)
    files = [each for each in gathered.files if each.applies_in(folder)]
    problems = undelivered.every(browser.workspace.home, files)
    until = recurring.last_activity(gathered.sessions, browser.workspace.clock())
    counted = []
    for own in (each for each in found.values() if each.file.applies_in(folder)):
        result, missed, source = tried.get(own.id, Tried()), missing.get(own.id), own.file.source
        instruction = Instruction(
            id=own.id,
            quote=own.quote,
            source=source.path,
            folders=source.folders,
            check=own.check,
            state=UNCHECKED if not own.check else BROKEN if result.matches else KEPT if result.occasions else UNUSED,
            occasions=result.occasions,
            matches=result.matches,
            sessions=len(result.calls),
            lesson=None,
            kind=source.kind,
            line=own.line,
            told=len(own.readers),
            unjudged=result.unjudged,
            missing_path=missed.path if missed else None,
            sent_by_hermes=_is_sent(own, next((each.problem for each in problems if each.source == source.path), "")),
            corrected=own.id in stored.corrected,
            dismissed=own.id in stored.dismissed,
        )
        calls = result.calls or (missed.calls if missed else [])
        weeks = _course(calls, until), _course([*calls, *result.kept], until)
        last_broken_at = max((session.info.started_at for session, _ in result.calls), default=0)
        counted.append(Counted(instruction, [(each.id, at) for each, at in calls], *weeks, last_broken_at))
    unasked = [each.source.path for each in files if each.not_asked(set(stored.asked))]
    return Overview(sorted(counted, key=_rank), problems, unasked)


def _try_checks(browser: Browser, gathered: Sources, checked: list[Found], cancelled: IsCancelled) -> dict[str, Tried]:
    told = set[str]().union(*(each.readers for each in checked))
    sessions = [each for each in gathered.sessions if each.id in told]
    placed = [Placed(Check.from_data(each.check), each.file.source.folders) for each in checked]
    tried = trying.in_order(remembered.judge(browser, "audit", placed, sessions, cancelled), sessions)
    return {each.id: once_told(browser, own, each.readers) for each, own in zip(checked, tried, strict=True)}


def _is_sent(found: Found, problem: str) -> bool:
    """Return whether Hermes itself gives a new session the words."""
    file = found.file
    if not found.line or file.hidden_by or (problem == undelivered.BLOCKED and file.source.kind is not Kind.MEMORY):
        return False
    return (file.is_loaded and not problem) or any(each.wording.line_of(found.quote) for each in file.versions[:1])


def _course(calls: Calls, until: float) -> list[int]:
    ago = Counter[int]()
    for session, positions in calls:
        ago[int((until - session.info.started_at) // recurring.WEEK_SECONDS)] += len(positions)
    return [ago[week] for week in reversed(range(recurring.WEEKS))]


def _rank(counted: Counted) -> tuple[object, ...]:
    """What is still in its file comes first, and of that the most broken."""
    own = counted.instruction
    return own.dismissed, not own.line, -own.matches, not own.missing_path, not own.check, -own.occasions
