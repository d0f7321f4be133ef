"""Each taught lesson with how it stands: whether it is sent, what it has held, and what is known of its effect."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from warm_tui.core.checks.cues import Cue
from warm_tui.core.ledger import interventions, withdrawals
from warm_tui.core.seeds.composing import in_seed
from warm_tui.evidence import stats
from warm_tui.evidence.lessons import LessonRecord
from warm_tui.evidence.replays.results import LessonReplay
from warm_tui.history.browser import Browser
from warm_tui.lessons import taught, trying
from warm_tui.lessons.taught import TaughtLesson
from warm_tui.templates.model import Scope
from warm_tui.warming import provisions, stops_off


class Standing(NamedTuple):
    """One that is `sent` and not `in_seed` waits for its sign or its cue. `off` is why a stop is not in force."""

    taught: TaughtLesson
    sent: bool
    in_seed: bool
    withdrawn: bool
    held: interventions.Held | None
    record: LessonRecord | None
    replay: LessonReplay | None
    off: str = ""


@dataclass(frozen=True)
class LessonSummary:
    """`matches` counts the past calls in its folders that bear its cue. `held_in` has sessions' ids, newest first."""

    id: str
    rule: str
    template: str
    folders: tuple[str, ...]
    pinned: bool
    stop: bool
    in_seed: bool
    matches: int
    cue: Cue | None
    use: str
    sent: bool
    held: int
    stopped: int
    last_held_at: float | None
    held_in: tuple[str, ...]
    off: str = ""


def every(browser: Browser, folder: str = "") -> list[Standing]:
    """With a folder, those in scope for a session that starts there. It changes nothing."""
    workspace = browser.workspace
    if not (lessons := taught.every(workspace)):
        return []
    with workspace.ledger(create=False) as ledger:
        held, withdrawn = interventions.holds_by_lesson(ledger), withdrawals.ids(ledger)
    figures = stats.of_lessons(browser)
    off = {(each.template, each.id): each.why for each in stops_off.every(workspace)}

    @cache
    def told(start: str) -> dict[tuple[str, str], bool]:
        return {
            (each.lesson.id, each.lesson.rule): each.in_seed for each in provisions.told_in(workspace, start).lessons
        }

    @cache
    def alone(template: str) -> dict[tuple[str, str], bool]:
        own = [each.lesson for each in lessons if each.template == template and each.lesson.id not in withdrawn]
        seeded = {lesson.id for lesson in in_seed(own)}
        return {(lesson.id, lesson.rule): lesson.id in seeded for lesson in own}

    found = []
    for each in (each for each in lessons if not folder or each.applies_in(folder)):
        given = alone(each.template) if each.scope is Scope.FIT else told(folder or next(iter(each.folders), os.sep))
        key = each.lesson.id
        seeded = given.get((key, each.lesson.rule))
        record, replay = figures.get(key, (None, None))
        shown = Standing(each, seeded is not None, bool(seeded), key in withdrawn, held.get(key), record, replay)
        found.append(shown._replace(off=off.get((each.template, key), "")))
    return found


def summaries(browser: Browser, found: Sequence[Standing]) -> list[LessonSummary]:
    sessions, matches = browser.without_trials(browser.sessions()), dict[int, int]()
    for folders in {each.taught.folders for each in found}:
        own = {at: each.taught.lesson for at, each in enumerate(found) if each.taught.folders == folders}
        tried = trying.try_cues(browser, list(own.values()), trying.in_folders(sessions, folders))
        matches.update(zip(own, (each.matches for each in tried), strict=True))
    return [summary(each, matches[at]) for at, each in enumerate(found)]


def summary(shown: Standing, matches: int) -> LessonSummary:
    lesson, held = shown.taught.lesson, shown.held or interventions.Held(0, 0, 0, ())
    return LessonSummary(
        id=lesson.id,
        rule=lesson.rule,
        template=shown.taught.template,
        folders=shown.taught.folders,
        pinned=lesson.pinned,
        stop=lesson.stop,
        in_seed=shown.in_seed,
        matches=matches,
        cue=lesson.cue or None,
        use=lesson.use,
        sent=shown.sent,
        held=held.held,
        stopped=held.stopped,
        last_held_at=held.last_at or None,
        held_in=held.session_ids,
        off=shown.off,
    )
