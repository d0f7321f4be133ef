"""Each lesson's live record: how often its mistake is made in warm sessions, and in cold ones."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from statistics import fmean
from typing import NamedTuple

from warm_tui.core import catalog, reminders, withdrawals
from warm_tui.core.assignments import WARM, Assignment
from warm_tui.core.composing import in_seed, tokens_of_lesson
from warm_tui.core.display import plural
from warm_tui.core.ledger import Ledger
from warm_tui.core.lesson import Lesson
from warm_tui.core.seed import estimate_tokens
from warm_tui.core.signs import Sign
from warm_tui.evidence import measures
from warm_tui.evidence.cases import Case, settled
from warm_tui.evidence.comparing import sessions_to_go
from warm_tui.evidence.statistics import betting
from warm_tui.evidence.statistics.betting import Toss
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import Session
from warm_tui.lessons import matching

# Counting a mistake up to this many times covers both avoiding it and getting over it sooner.
COUNTED_REPEATS = 2
# A mistake has gone when this many cold sessions in a row were without it.
QUIET_COLD_SESSIONS = 25
# The effect that the advice assumes until there is one to see: a mistake that falls from 40% to 10% of sessions.
USUAL_DROP, USUAL_VARIANCE = 0.3, 0.1875


@dataclass(frozen=True)
class LessonRecord:
    """A session is `hit` if a failure in its window bore the sign. `retire` is why it may not be needed now."""

    template: str
    rule: str
    warm_sessions: int
    warm_hit: int
    cold_sessions: int
    cold_hit: int
    conclusion: str
    sentence: str
    sessions_needed: int
    tokens: int
    reminders: int
    withdrawn: bool
    retire: str
    key: str


class _Seen(NamedTuple):
    case: Case
    repeats: int


_Wording = tuple[str, str, Sign]


def _wording(lesson: Lesson) -> _Wording:
    """A lesson keeps its id when it is reworded, but the sessions that had other words say nothing of these."""
    return lesson.id, lesson.rule, lesson.sign


def usual_wait(cold_share: float) -> int:
    return betting.sessions_to_claim(USUAL_DROP, USUAL_VARIANCE, cold_share)


def records(
    browser: Browser,
    ledger: Ledger,
    taught: Sequence[tuple[str, Lesson]],
    given: Sequence[Assignment],
    cases: Sequence[Case],
    sessions: Sequence[Session],
) -> list[LessonRecord]:
    """For the lessons of the active templates, each with its template's name."""
    if not taught:
        return []
    lessons_in = cache(partial(_lessons_in, ledger))
    seen: defaultdict[_Wording, list[_Seen]] = defaultdict(list)
    for case in (case for case in cases if case.assignment.holdout > 0):
        lessons = lessons_in(case.assignment.seed)
        repeats = Counter(_signs_borne(browser, case, {lesson.sign for lesson in lessons}) if lessons else ())
        for sent in lessons:
            seen[_wording(sent)].append(_Seen(case, repeats[sent.sign]))
    requests: Counter[str] = Counter()
    for each in (each for each in given if each.deliveries and each.arm == WARM):
        requests.update({lesson.id: each.deliveries for lesson in in_seed(lessons_in(each.seed))})
    reminded, withdrawn, found = reminders.totals(ledger), withdrawals.ids(ledger), []
    # Every lesson that was ever compared has had its chance of a false claim, so they share one allowance.
    bar = betting.BAR * max(1, len(seen))
    for template, lesson in taught:
        own, times = seen.get(_wording(lesson), []), reminded.get(lesson.id, 0)
        warm, cold = ([bool(repeats) for case, repeats in own if case.warm is side] for side in (True, False))
        conclusion, more = _conclusion(own, bar)
        gone = len(cold) >= QUIET_COLD_SESSIONS and not any(cold[-QUIET_COLD_SESSIONS:])
        retire = f"the last {QUIET_COLD_SESSIONS} cold sessions did not make its mistake" if gone else ""
        if not retire and matching.works_again(browser, lesson.source, sessions):
            retire = "the call that failed now works"
        counts = f"In {sum(warm):,} of {plural(len(warm), 'warm session')}, and {sum(cold):,} of {len(cold):,} cold"
        ending = f"about {plural(more, 'more session')} to tell" if more else f"it {conclusion}"
        found.append(
            LessonRecord(
                template,
                lesson.rule,
                len(warm),
                sum(warm),
                len(cold),
                sum(cold),
                conclusion,
                f"{counts}: {ending}." if own else "No session has been compared yet.",
                more,
                requests[lesson.id] * tokens_of_lesson(lesson)
                + times * estimate_tokens(f"{reminders.OPENING} {lesson.rule}"),
                times,
                lesson.id in withdrawn,
                retire,
                lesson.id,
            )
        )
    return found


def _lessons_in(ledger: Ledger, seed: str | None) -> tuple[Lesson, ...]:
    return catalog.load_seed(ledger, seed).lessons if seed else ()


def _signs_borne(browser: Browser, case: Case, signs: set[Sign]) -> Iterator[Sign]:
    """Once for each failure in the window that bears one."""
    room = case.calls if case.outcome.opening_failed else 0
    for part in case.parts:
        if room > 0:
            yield from (sign for sign, _ in matching.borne(browser, signs, [part], before=room))
        room -= part.tally.calls


def _conclusion(seen: Sequence[_Seen], bar: float) -> tuple[str, int]:
    """With how many more sessions it takes, if there is none yet."""
    if not seen:
        return measures.TOO_LITTLE, 0
    closed = seen[: len(settled([case for case, _ in seen]))]
    tosses = [Toss(c.warm, 1 - c.assignment.holdout, min(n, COUNTED_REPEATS) / COUNTED_REPEATS) for c, n in closed]
    held = betting.wealth(tosses)
    if way := betting.direction(held, bar, bar):
        return measures.HELPS if way < 0 else measures.HURTS, 0
    share = seen[-1].case.assignment.holdout
    # The most that a lesson can do is to end its mistake, so a rare one takes long.
    smallest = fmean([USUAL_DROP / COUNTED_REPEATS] * 2 + [toss.outcome for toss in tosses])
    more = sessions_to_go(tosses, share, smallest, USUAL_VARIANCE / COUNTED_REPEATS**2, bar, held.now)
    return measures.TOO_LITTLE, measures.roughly(more)
