"""Try checks on the history: how often each came up, and which calls broke it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from warm_tui.core.cancelling import Cancelled, IsCancelled, never
from warm_tui.core.checks.evaluator import Checks, Conversation, Findings
from warm_tui.core.checks.judge import Placed
from warm_tui.core.checks.sieve import Sieve
from warm_tui.core.display import plural
from warm_tui.core.folders import is_inside
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.hermes.records import SUBAGENT
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import PairEntry, Session
from warm_tui.history.past_calls import PastCalls, families, read_families

# What is drawn at each move of the cursor tries a check on this many of the newest sessions.
LATELY = 1000

# Sessions, each with the positions of some of its calls.
Calls = list[tuple[Session, list[int]]]


@dataclass
class Tried:
    """How a check does on the history. The `calls` broke it, and those in `kept` came close and were let through.

    Both are in the order of the sessions, and the end of a turn is given as its last call. `failed` counts the calls
    that broke it and failed. `unjudged` ones turn on a branch that the history does not show, and are no occasions.
    `newest` is how many sessions were tried, if not all.
    """

    calls: Calls = field(default_factory=list)
    kept: Calls = field(default_factory=list)
    failed: int = 0
    unjudged_calls: Calls = field(default_factory=list)
    newest: int = 0

    @property
    def unjudged(self) -> int:
        return sum(len(positions) for _, positions in self.unjudged_calls)

    @property
    def matches(self) -> int:
        return sum(len(positions) for _, positions in self.calls)

    @property
    def occasions(self) -> int:
        return self.matches + sum(len(positions) for _, positions in self.kept)

    def __str__(self) -> str:
        said = f"broken {self.matches:,} of {plural(self.occasions, 'time')}" if self.occasions else "never came up"
        said += f", and {self.failed:,} of those calls failed" if self.failed else ""
        return said + (f"; {self.unjudged:,} more could not be judged without the branch" if self.unjudged else "")

    def some(self, browser: Browser, count: int, kept: bool = False) -> list[PairEntry]:
        """Return a few calls that broke it, or that kept it. They are unlike, so that too wide a check shows."""
        found: dict[str, PairEntry] = {}
        for session, positions in islice(self.kept if kept else self.calls, 20 * count):
            pairs = browser.pairs(session.id)
            for entry in (pairs.with_whole_command(at) for at in positions[:count] if at < len(pairs)):
                found.setdefault(entry.subject, entry)
            if len(found) >= count:
                break
        return list(found.values())[:count]


class Judged(Struct, array_like=True, gc=False):
    """The positions of a session's calls that broke a check, that kept it, and that could not be judged."""

    broken: list[int] = []
    kept: list[int] = []
    unjudged: list[int] = []
    failed: int = 0


# By the id of each session in which the check came up
BySession = dict[str, Judged]


class _Step(NamedTuple):
    calls: PastCalls
    position: int
    findings: Findings
    is_end_of_turn: bool = False


def in_folders(sessions: Sequence[Session], folders: Sequence[str]) -> Sequence[Session]:
    """Return those that started in or under one of the folders, or all if none is given."""
    inside = cache(lambda start: bool(start) and any(is_inside(start, folder) for folder in folders))
    return [session for session in sessions if inside(session.info.cwd)] if folders else sessions


def try_checks(
    browser: Browser,
    placed: Sequence[Placed],
    sessions: Sequence[Session] | None = None,
    cancelled: IsCancelled = never,
) -> list[Tried]:
    """Return how each check does, from one pass over the sessions, which by default are all but those of trials.

    A check applies where a call acts, so the sessions need not be narrowed to its folders.
    """
    sessions = browser.without_trials(browser.sessions()) if sessions is None else sessions
    return in_order(judge(browser, placed, sessions, cancelled), sessions)


def judge(
    browser: Browser, placed: Sequence[Placed], sessions: Sequence[Session], cancelled: IsCancelled
) -> list[BySession]:
    """Return how each check does in each of the sessions in which it came up."""
    found, checks = [BySession() for _ in placed], Checks(placed)
    if not (checks.judges and sessions):
        return found
    wanted, sieve = {session.id for session in sessions}, Sieve(checks)
    grouped = families(sessions, browser.sessions()) if checks.of_order else [[session] for session in sessions]
    for batch in read_families(browser, grouped):
        for step in (step for family in batch for step in _go_through(checks, sieve, family, cancelled)):
            for number, finding in step.findings.items() if step.calls.session.id in wanted else ():
                own = found[number].get(name := step.calls.session.id) or found[number].setdefault(name, Judged())
                positions = own.unjudged if finding.broken is None else own.broken if finding.broken else own.kept
                positions.append(step.position)
                own.failed += bool(finding.broken) and not step.is_end_of_turn and step.calls.failed(step.position)
    return found


def in_order(judged: Sequence[BySession], sessions: Sequence[Session]) -> list[Tried]:
    """Return each check's results in the order of the sessions."""
    places, found = {session.id: at for at, session in enumerate(sessions)}, []
    for by_session in judged:
        own = [(sessions[places[name]], by_session[name]) for name in sorted(by_session, key=places.__getitem__)]
        found.append(
            Tried(
                calls=[(session, each.broken) for session, each in own if each.broken],
                kept=[(session, each.kept) for session, each in own if each.kept],
                unjudged_calls=[(session, each.unjudged) for session, each in own if each.unjudged],
                failed=sum(each.failed for _, each in own),
            )
        )
    return found


def try_lately(browser: Browser, lesson: Lesson, folders: Sequence[str], cancelled: IsCancelled = never) -> Tried:
    if not lesson.check:
        return Tried()
    sessions = browser.without_trials(browser.sessions())
    newest = {each.id: each for each in (*in_folders(sessions, folders)[:LATELY], *sessions[:LATELY])}
    (tried,) = try_checks(browser, [lesson.placed(folders)], list(newest.values()), cancelled)
    tried.newest = len(newest) if len(newest) < len(sessions) else 0
    return tried


def _go_through(checks: Checks, sieve: Sieve, family: Sequence[PastCalls], cancelled: IsCancelled) -> Iterator[_Step]:
    """Go through a conversation as the plugin did, passing over the calls that no check can be concerned with."""
    if cancelled():
        raise Cancelled
    start = family[0].session.info.cwd
    positions = sieve.positions([(calls.text, calls.tools) for calls in family], start)
    steps = [(calls, at, False) for calls, own in zip(family, positions, strict=True) for at in own]
    if checks.of_ends:
        own = (calls for calls in family if calls.session.info.lineage != SUBAGENT)
        steps += [(calls, at, True) for calls in own for at in calls.ends_of_turns()]
    if len(family) > 1 or checks.of_ends:
        steps.sort(key=lambda step: (step[0].time_of(step[1], step[2]), step[2]))
    conversation = Conversation(checks, start)
    # A skipped step sends the model back once, so it counts once, however many later turns end without it.
    skipped: set[tuple[int, int]] = set()
    for calls, at, is_end in steps:
        if cancelled():
            raise Cancelled
        if is_end:
            ends = conversation.judge_end().items()
            new = {number: each for number, each in ends if (number, each.episode) not in skipped}
            skipped.update((number, each.episode) for number, each in new.items() if each.broken)
            yield _Step(calls, at, new, is_end_of_turn=True)
            conversation.start_turn()
            continue
        caller = calls.session.id if calls.session.info.lineage == SUBAGENT else ""
        call = calls.in_brief(at, conversation.place_of(caller))
        if checks.need_all_of(call):
            call = conversation.read(calls.tools[at], calls.arguments(at), caller)
        if findings := conversation.judge(call):
            yield _Step(calls, at, findings)
        conversation.record(call, partial(calls.ending, at), caller)
