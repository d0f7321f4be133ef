"""Each taught lesson with how it stands: whether it is sent, what it has held, and what is known of its effect."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple

from warm_tui.core.ledger import assignments, interventions, withdrawals
from warm_tui.core.seeds.composing import in_seed
from warm_tui.evidence import breaches
from warm_tui.evidence.after_holds import AfterHolds, Hold, Week
from warm_tui.evidence.breaches import Breaches, Broken
from warm_tui.evidence.counting import count
from warm_tui.evidence.lessons import LessonRecord, records
from warm_tui.evidence.replays.results import LessonReplay, results_in
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import PairEntry, Session
from warm_tui.instructions import finding
from warm_tui.lessons import presets, taught, wording
from warm_tui.lessons.taught import TaughtLesson
from warm_tui.lessons.trying import Tried
from warm_tui.templates.model import Scope
from warm_tui.warming import provisions, stops_off


class Standing(NamedTuple):
    """One that is `sent` and not `in_seed` waits for its sign or its check. `off` is why a stop is not in force."""

    taught: TaughtLesson
    sent: bool
    in_seed: bool
    withdrawn: bool
    held: interventions.Held | None
    record: LessonRecord | None
    replay: LessonReplay | None
    off: str = ""
    left_its_file: bool = False
    breaches: Breaches | None = None

    @property
    def is_preset(self) -> bool:
        """Whether it is only on offer. Its id is then the preset's name."""
        return not self.taught.template


class Episode(NamedTuple):
    """A call that broke a lesson. If it was held, `next_call` is the one that showed what the agent made of that."""

    session: Session
    call: PairEntry
    hold: Hold | None
    next_call: PairEntry | None


@dataclass(frozen=True)
class Cue:
    """The tool and the words of a call to avoid."""

    tool: str
    words: str


@dataclass(frozen=True)
class LessonSummary:
    """Of the `occasions` in its folders on which its check came up, `matches` broke it.

    `unjudged` more turn on a branch that the history does not show. `check` has the options that are given, `cue` the
    first --avoid and `use` the first --use. `held_in` has sessions' ids, newest first. One that enforces an
    instruction was `written_in` a file, and has `left_its_file` if the words are no longer there.

    `before` and `since` split the count at `taught_at`, less that of the sessions left `cold`. With a sign and no
    check, the occasions are the calls to the sign's tool. `weeks` has the last twelve, oldest first.
    """

    id: str
    rule: str
    template: str
    folders: tuple[str, ...]
    pinned: bool
    stop: bool
    in_seed: bool
    matches: int
    occasions: int
    unjudged: int
    check: dict[str, Any] | None
    cue: Cue | None
    use: str
    sent: bool
    held: int
    stopped: int
    last_held_at: float | None
    held_in: tuple[str, ...]
    off: str = ""
    written_in: str | None = None
    left_its_file: bool = False
    taught_at: float | None = None
    before: Broken = field(default_factory=Broken)
    since: Broken = field(default_factory=Broken)
    cold: Broken = field(default_factory=Broken)
    weeks: tuple[Broken, ...] = ()
    broken_this_week: int = 0
    after_holds: AfterHolds = field(default_factory=AfterHolds)


def every(browser: Browser, folder: str = "") -> list[Standing]:
    """With a folder, those in scope for a session that starts there. It changes nothing."""
    workspace = browser.workspace
    if not (lessons := taught.every(workspace)):
        return []
    with workspace.ledger(create=False) as ledger:
        held, withdrawn = interventions.holds_by_lesson(ledger), withdrawals.ids(ledger)
        replays = {each.key: each for each in results_in(ledger)}
        sessions = browser.sessions() if assignments.any_session(ledger) else []
        live = records(ledger, lessons, count(browser, ledger, sessions))
    off = {(each.template, each.id): each.why for each in stops_off.every(workspace)}

    @cache
    def told(start: str) -> dict[tuple[str, str], bool]:
        given = provisions.told_in(workspace, start)
        return {(each.id, each.rule): each in given.in_seed for each in (*given.waiting, *given.in_seed)}

    @cache
    def alone(template: str) -> dict[tuple[str, str], bool]:
        own = [each.lesson for each in lessons if each.template == template and each.lesson.id not in withdrawn]
        seeded = {lesson.id for lesson in in_seed(own)}
        return {(lesson.id, lesson.rule): lesson.id in seeded for lesson in own}

    found = []
    for each, record in zip(lessons, live, strict=True):
        if folder and not each.applies_in(folder):
            continue
        given = alone(each.template) if each.scope is Scope.FIT else told(folder or next(iter(each.folders), os.sep))
        key = each.lesson.id
        seeded = given.get((key, each.lesson.rule))
        shown = Standing(
            each, seeded is not None, bool(seeded), key in withdrawn, held.get(key), record, replays.get(key)
        )
        has_left = finding.has_left(workspace.home, each.lesson.written_in)
        found.append(shown._replace(off=off.get((each.template, key), ""), left_its_file=has_left))
    return found


def presets_on_offer(found: Sequence[Standing]) -> list[Standing]:
    """Return the presets that no lesson has the rule or the check of."""
    taken = {part for each in found for part in (each.taught.lesson.rule, each.taught.lesson.check)}
    return [
        Standing(TaughtLesson(replace(lesson, id=name), "", Scope.ALWAYS, ()), False, False, False, None, None, None)
        for name, lesson in presets.PRESETS.items()
        if taken.isdisjoint((lesson.rule, lesson.check))
    ]


def counted(browser: Browser, found: Sequence[Standing]) -> tuple[list[Standing], Week]:
    """Return them with their breaches in the whole history, and the week."""
    counts = breaches.count(browser, [each.taught for each in found], browser.sessions())
    return [each._replace(breaches=own) for each, own in zip(found, counts.lessons, strict=True)], counts.week


def episodes(browser: Browser, found: Breaches) -> Iterator[Episode]:
    """Yield the calls that broke a lesson, newest first."""
    holds = {(each.session_id, each.position): each for each in found.holds}
    for session, positions in found.tried.calls:
        pairs = browser.pairs(session.id)
        for at in (at for at in reversed(positions) if at < len(pairs)):
            hold = holds.get((session.id, at))
            later = hold.next_position if hold else None
            next_call = pairs.with_whole_command(later) if later and later < len(pairs) else None
            yield Episode(session, pairs.with_whole_command(at), hold, next_call)


def summaries(browser: Browser, found: Sequence[Standing]) -> list[LessonSummary]:
    return list(map(summary, counted(browser, found)[0]))


def summary(shown: Standing) -> LessonSummary:
    """`shown` comes from `counted`."""
    lesson, held = shown.taught.lesson, shown.held or interventions.Held(0, 0, 0, ())
    found = shown.breaches or Breaches(Tried(), None, Broken(), Broken(), Broken(), [], 0, [])
    tried = found.tried
    return LessonSummary(
        id=lesson.id,
        rule=lesson.rule,
        template=shown.taught.template,
        folders=shown.taught.folders,
        pinned=lesson.pinned,
        stop=lesson.stop,
        in_seed=shown.in_seed,
        matches=tried.matches,
        occasions=tried.occasions,
        unjudged=tried.unjudged,
        check=lesson.check.data() or None,
        cue=Cue(*wording.split_tool(lesson.check.avoid[0])) if lesson.check.avoid else None,
        use=next(iter(lesson.check.use), ""),
        sent=shown.sent,
        held=held.held,
        stopped=held.stopped,
        last_held_at=held.last_at or None,
        held_in=held.session_ids,
        off=shown.off,
        written_in=lesson.written_in.path if lesson.written_in else None,
        left_its_file=shown.left_its_file,
        taught_at=found.taught_at,
        before=found.before,
        since=found.since,
        cold=found.cold,
        weeks=tuple(found.weeks),
        broken_this_week=found.this_week,
        after_holds=AfterHolds.of(found.holds),
    )
