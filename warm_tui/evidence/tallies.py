"""The running counts behind every live claim. Each session is added once, in the order of the tosses."""

import json
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from msgspec import Struct, field

from warm_tui.core.ledger.assignments import Part
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.evidence.cases import Case
from warm_tui.evidence.measures import MEASURES, Outcome
from warm_tui.evidence.measuring import tool_of
from warm_tui.evidence.statistics import betting
from warm_tui.evidence.statistics.betting import Bets, Toss
from warm_tui.evidence.statistics.intervals import Sums

# Counting a mistake up to this many times covers both avoiding it and getting over it sooner.
COUNTED_REPEATS = 2
# A model is in use if it ran one of a person's latest sessions, or of the unattended ones if those have not ceased.
LATEST_SESSIONS, CEASED_SECONDS = 10, 7 * 86400

# A template and one of its seeds. "" stands for all.
Group = tuple[str, str]
EVERYTHING: Group = ("", "")


class Tested(NamedTuple):
    """A lesson of a seed that is in the live test."""

    wording: str
    id: str
    tool: str
    most_repeats: int


def wording_of(lesson: Lesson) -> str:
    """Return a name for the lesson as it is worded. Sessions that had other words say nothing of these.

    It has only what makes the mistake, so that a record outlives a migration that adds a check to a sign, or an Allow.
    """
    mistake = [lesson.sign.tool, lesson.sign.text] if lesson.sign else replace(lesson.check, use=()).data()
    return f"{lesson.id} {zlib.crc32(json.dumps([lesson.rule, mistake]).encode()):08x}"


def tested_among(lessons: Sequence[Lesson]) -> list[Tested]:
    """A pinned lesson reaches both arms, and one with no sign and no check has no mistake to count."""
    found = (
        Tested(wording_of(each), each.id, tool_of(each), COUNTED_REPEATS if each.sign else 1)
        for each in lessons
        if not each.pinned and (each.sign or each.check)
    )
    return list(dict.fromkeys(found))


class Arm(Struct, array_like=True):
    """`useful` sessions had a judged call. `measures` are in the order of MEASURES."""

    sessions: int = 0
    delivered: int = 0
    useful: int = 0
    measures: list[Sums] = field(default_factory=lambda: [Sums() for _ in MEASURES])

    def add(self, outcome: Outcome, delivered: bool = False) -> None:
        self.sessions += 1
        self.delivered += delivered
        self.useful += bool(outcome.opening_judged)
        for sums, measure in zip(self.measures, MEASURES.values(), strict=True):
            sums.add(measure.of(outcome))


class Alike(Struct, array_like=True):
    """Sessions with one model, seed and holdout. `revisions` has the first revision of each template's seed."""

    model: str
    seed: str | None
    holdout: float
    revisions: dict[Group, int]
    warm: Arm = field(default_factory=Arm)
    cold: Arm = field(default_factory=Arm)


class Hits(Struct, array_like=True):
    """Of so many sessions, those that made a mistake, and those that made it again."""

    sessions: int = 0
    hit: int = 0
    repeated: int = 0


class Streak(Struct, array_like=True):
    """Since a mistake was last made: the cold sessions that used its tool, and those in which its call worked."""

    ever_made: bool = False
    quiet: int = 0
    mended: int = 0


class LessonTally(Struct, array_like=True):
    """`warm`, `cold` and `bets` are by model, and `streaks` by whether a person was there."""

    warm: dict[str, Hits] = field(default_factory=dict)
    cold: dict[str, Hits] = field(default_factory=dict)
    bets: dict[str, Bets] = field(default_factory=dict)
    streaks: dict[bool, Streak] = field(default_factory=dict)
    holdout: float = 0.0

    def add(self, case: Case, lesson: Tested, bet: bool) -> None:
        measured, holdout = case.measured, case.assignment.holdout
        repeats = min(measured.mistakes.get(lesson.id, 0), lesson.most_repeats)
        streak = self.streaks.setdefault(measured.attended, Streak())
        if repeats:
            self.streaks[measured.attended] = Streak(ever_made=True)
        else:
            streak.quiet += not case.warm and lesson.tool in measured.tools
            streak.mended += lesson.id in measured.mended
        if not holdout:
            return
        self.holdout = holdout
        hits = (self.warm if case.warm else self.cold).setdefault(measured.model, Hits())
        hits.sessions += 1
        hits.hit += repeats > 0
        hits.repeated += repeats > 1
        if bet:
            toss = Toss(case.warm, 1 - holdout, repeats / COUNTED_REPEATS, str(measured.attended))
            betting.place(self.bets, measured.model, toss)


class Tallies(Struct, array_like=True):
    """`bets` are on the error rate, by group and then by model. `lessons` are by `wording_of`.

    `latest` has the time and the model of the latest drawn sessions, by whether a person was there.
    """

    strata: dict[str, Alike] = field(default_factory=dict)
    bets: dict[Group, dict[str, Bets]] = field(default_factory=dict)
    lessons: dict[str, LessonTally] = field(default_factory=dict)
    latest: dict[bool, list[tuple[float, str]]] = field(default_factory=dict)

    def add(self, case: Case, parts: Sequence[Part], lessons: Sequence[Tested], bet: bool = True) -> None:
        """A session that is still open, or comes after one, is counted in the figures with no `bet`."""
        given, model, outcome = case.assignment, case.measured.model, case.measured.outcome
        revisions = {(part.template, part.seed): part.revision for part in parts}
        stratum = f"{zlib.crc32(repr([model, given.seed, given.holdout, *revisions]).encode()):08x}"
        if (alike := self.strata.get(stratum)) is None:
            alike = self.strata[stratum] = Alike(model, given.seed, given.holdout, revisions)
        (alike.warm if case.warm else alike.cold).add(outcome, given.deliveries > 0)
        for lesson in lessons:
            if lesson.wording not in self.lessons:
                self.lessons[lesson.wording] = LessonTally()
            self.lessons[lesson.wording].add(case, lesson, bet)
        if not given.holdout:
            return
        latest = self.latest.setdefault(case.measured.attended, [])
        latest[:] = [*latest, (given.at, model)][-LATEST_SESSIONS:]
        if bet and outcome.opening_judged:
            rate = outcome.opening_failed / outcome.opening_judged
            toss = Toss(case.warm, 1 - given.holdout, rate, f"{stratum} {case.measured.attended}")
            for group in (EVERYTHING, *((part.template, "") for part in parts), *revisions):
                betting.place(self.bets.setdefault(group, {}), model, toss)

    def models_in_use(self) -> list[str]:
        """A person's first, and the most used first."""
        found: list[str] = []
        personal = self.latest.get(True, [])
        for latest in (personal, self.latest.get(False, [])):
            if latest and not (personal and latest[-1][0] < personal[-1][0] - CEASED_SECONDS):
                found += (model for model, _ in Counter(model for _, model in reversed(latest)).most_common())
        return list(dict.fromkeys(found))
