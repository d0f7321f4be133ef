"""Test the three premises of warming on a history: length, position within a session, and type of opening."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from warm_tui.evidence.statistics import intervals
from warm_tui.evidence.statistics.contrast import contrast
from warm_tui.evidence.statistics.intervals import Estimate, Sums, Unit
from warm_tui.history.classify import TaskType

QUESTIONS = 3
# The three questions together support a false finding in at most 1 history in 100.
STRICT_LEVEL = 1 - 0.01 / QUESTIONS
FEWEST_SESSIONS = 20
FEWEST_CALLS = 10
LENGTHS = {"up to 20": 20, "21 to 50": 50, "51 to 100": 100, "over 100": float("inf")}
FIFTHS = ("first fifth", "second fifth", "third fifth", "fourth fifth", "last fifth")


class Course(NamedTuple):
    """A session's ok and failed calls, in order."""

    messages: int
    opening_type: str
    failures: Sequence[bool]
    tools: Sequence[str]

    @property
    def unit(self) -> Unit:
        return sum(self.failures), len(self.failures)


class Finding(NamedTuple):
    """`groups` are error rates, or with `changes` how they move from a session's first half to its last."""

    name: str
    question: str
    supported: bool
    sentence: str
    groups: dict[str, Estimate | None]
    changes: bool = False


def examine(courses: Sequence[Course]) -> list[Finding]:
    courses = [course for course in courses if course.failures]
    long_enough = [course for course in courses if len(course.failures) >= FEWEST_CALLS]
    trends = list(zip(long_enough, map(_trend_meter(courses), long_enough), strict=True))
    return [_length(courses), _position(trends), _opening(trends)]


def _points(estimate: Estimate) -> str:
    interval = (
        ""
        if estimate.low is None or estimate.high is None
        else f"{estimate.low * 100:+.1f} to {estimate.high * 100:+.1f}"
    )
    return f"{estimate.value * 100:+.1f} points" + (f" (95% interval {interval})" if interval else "")


def _length(courses: Sequence[Course]) -> Finding:
    groups: dict[str, list[Unit]] = {label: [] for label in LENGTHS}
    for course in courses:
        groups[next(label for label, most in LENGTHS.items() if course.messages <= most)].append(course.unit)
    *shorter, marathons = groups.values()
    others = [unit for group in shorter for unit in group]
    plain, strict = (
        contrast([(Sums.of(marathons), Sums.of(others))], level) for level in (intervals.LEVEL, STRICT_LEVEL)
    )
    supported = False
    if plain is None or strict is None or min(len(marathons), len(others)) < FEWEST_SESSIONS:
        sentence = (
            f"Not enough data: it takes {FEWEST_SESSIONS} sessions of over 100 messages and {FEWEST_SESSIONS} shorter,"
            f" and there are {len(marathons):,} and {len(others):,}."
        )
    else:
        supported = strict.difference.excludes_zero and plain.difference.value < 0
        answer = "Yes" if supported else "No, worse" if strict.difference.excludes_zero else "Not shown"
        sentence = f"{answer}: against shorter sessions, their error rate is {_points(plain.difference)}."
    rates = {f"{label} messages": intervals.rate(units) for label, units in groups.items()}
    return Finding("length", "Are marathon sessions better?", supported, sentence, rates)


def _trend_meter(courses: Iterable[Course]) -> Callable[[Course], Unit]:
    """Second half less first half. Each call counts against its tool's usual rate, since tools fail unequally:
    an opening of reads is always followed by riskier calls, which would look like getting worse."""
    calls: Counter[str] = Counter()
    failed: defaultdict[str, int] = defaultdict(int)
    for course in courses:
        calls.update(course.tools)
        for tool, failure in zip(course.tools, course.failures, strict=True):
            failed[tool] += failure
    usual = {tool: failed[tool] / count for tool, count in calls.items()}

    def trend(course: Course) -> Unit:
        excess = [failure - usual[tool] for tool, failure in zip(course.tools, course.failures, strict=True)]
        change = fmean(excess[len(excess) // 2 :]) - fmean(excess[: len(excess) // 2])
        # A short session's change is mostly noise, so each weighs as much as it has calls.
        return change * len(excess), len(excess)

    return trend


def _direction(trends: Sequence[Unit]) -> int:
    """-1 or 1 where the evidence is clear, else 0."""
    if len(trends) < FEWEST_SESSIONS or not (strict := intervals.mean(trends, STRICT_LEVEL)).excludes_zero:
        return 0
    return 1 if strict.value > 0 else -1


def _position(trends: Sequence[tuple[Course, Unit]]) -> Finding:
    groups = {}
    for fifth, label in enumerate(FIFTHS):
        parts = (c.failures[len(c.failures) * fifth // 5 : len(c.failures) * (fifth + 1) // 5] for c, _ in trends)
        groups[label] = intervals.rate([(sum(part), len(part)) for part in parts])
    changes = [trend for _, trend in trends]
    direction = _direction(changes)
    if len(changes) < FEWEST_SESSIONS:
        sentence = (
            f"Not enough data: it takes {FEWEST_SESSIONS} sessions of {FEWEST_CALLS} calls or more,"
            f" and there are {len(changes)}."
        )
    else:
        answer = {-1: "Yes", 0: "Not shown", 1: "No, it gets worse"}[direction]
        sentence = (
            f"{answer}: from a session's first half to its last,"
            f" the error rate moves {_points(intervals.mean(changes))}."
        )
    return Finding("position", "Does the agent improve as it goes?", direction < 0, sentence, groups)


def _opening(trends: Sequence[tuple[Course, Unit]]) -> Finding:
    by_type = {kind: [trend for course, trend in trends if course.opening_type == kind] for kind in TaskType}
    code, file = by_type[TaskType.CODE], by_type[TaskType.FILE]
    supported = _direction(code) < 0 < _direction(file)
    if min(len(code), len(file)) < FEWEST_SESSIONS:
        sentence = (
            f"Not enough data: it takes {FEWEST_SESSIONS} sessions of {FEWEST_CALLS} calls or more with each opening,"
            f" and there are {len(code):,} code-heavy and {len(file):,} file-heavy."
        )
    else:
        moves = {-1: "improve", 0: "show no clear change", 1: "get worse"}
        sentence = (
            f"{'Yes' if supported else 'Not shown'}: code-heavy openings {moves[_direction(code)]},"
            f" and file-heavy ones {moves[_direction(file)]}."
        )
    groups = {f"{kind} opening": intervals.mean(values) if values else None for kind, values in by_type.items()}
    question = "Do code-heavy openings improve, and file-heavy ones get worse?"
    return Finding("opening_type", question, supported, sentence, groups, changes=True)
