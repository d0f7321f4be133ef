"""Each lesson's live record: how often its mistake is made in warm sessions, and in cold ones."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from warm_tui.core.display import plural
from warm_tui.core.ledger import interventions, withdrawals
from warm_tui.core.ledger.assignments import WARM
from warm_tui.core.ledger.database import Ledger
from warm_tui.core.seeds.composing import tokens_of_lesson
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.core.seeds.seed import estimate_tokens
from warm_tui.core.sessions import reminders
from warm_tui.evidence.counting import Count
from warm_tui.evidence.measures import HELPS, HURTS, TOO_LITTLE, on_model, roughly
from warm_tui.evidence.statistics import betting
from warm_tui.evidence.statistics.betting import Bets
from warm_tui.evidence.tallies import COUNTED_REPEATS, Hits, LessonTally, wording_of
from warm_tui.lessons.taught import TaughtLesson

NOT_TESTED = "not tested"
# A mistake has gone when this many cold sessions in a row were without it, or its call has worked in this many.
QUIET_COLD_SESSIONS, MENDED_SESSIONS = 25, 2
# The effect that the advice assumes until there is one to see: a mistake that falls from 40% to 10% of sessions.
USUAL_DROP, USUAL_VARIANCE = 0.3, 0.1875


@dataclass(frozen=True)
class OnModel:
    """A session is `hit` if it made the mistake in its window.

    A lesson that only reminds cannot lower that. With `repeats`, the claim and the hits are of making it again.
    """

    model: str = ""
    warm_sessions: int = 0
    warm_hit: int = 0
    cold_sessions: int = 0
    cold_hit: int = 0
    conclusion: str = TOO_LITTLE
    sentence: str = "No session has been compared yet."
    sessions_needed: int = 0
    repeats: bool = False


@dataclass(frozen=True, kw_only=True)
class LessonRecord(OnModel):
    """It opens with the model that matters now, and `models` has them all.

    `retire` is why it may not be needed, and `off` why a stop is not in force.
    """

    template: str
    rule: str
    key: str
    tokens: int = 0
    reminders: int = 0
    held: int = 0
    stopped: int = 0
    pinned: bool = False
    stop: bool = False
    off: str = ""
    withdrawn: bool = False
    retire: str = ""
    models: list[OnModel] = field(default_factory=list)


def usual_wait(cold_share: float) -> int:
    return betting.sessions_to_claim(USUAL_DROP, USUAL_VARIANCE, cold_share, betting.bar_for(1))


def records(ledger: Ledger, taught: Sequence[TaughtLesson], counted: Count) -> list[LessonRecord]:
    """Return each lesson's record, in their order."""
    requests, in_use = _requests(counted), counted.tallies.models_in_use()
    reminded, refused = interventions.reminders_by_lesson(ledger), interventions.holds_by_lesson(ledger)
    withdrawn = withdrawals.ids(ledger)
    # Every lesson that was ever compared has had its chance of a false claim, so they share one allowance.
    questions, found = max(1, sum(bool(each.holdout) for each in counted.tallies.lessons.values())), []
    for lesson, template in ((each.lesson, each.template) for each in taught):
        tally = counted.tallies.lessons.get(wording_of(lesson))
        tally = tally if tally and not lesson.pinned else LessonTally()
        models = [_on_model(tally, model, questions) for model in {**tally.warm, **tally.cold}]
        times, calls = reminded.get(lesson.id, 0), refused.get(lesson.id)
        reminding = times * estimate_tokens(f"{reminders.OPENING} {lesson.rule}")
        found.append(
            LessonRecord(
                **vars(_untested(lesson) or _foremost(models, in_use, lesson.id in withdrawn)),
                template=template,
                rule=lesson.rule,
                key=lesson.id,
                tokens=requests[lesson.id] * tokens_of_lesson(lesson) + reminding,
                reminders=times,
                held=calls.held if calls else 0,
                stopped=calls.stopped if calls else 0,
                pinned=lesson.pinned,
                stop=lesson.stop,
                withdrawn=lesson.id in withdrawn,
                retire=_why_retire(tally),
                models=models,
            )
        )
    return found


def _requests(counted: Count) -> Counter[str]:
    """How many answered requests held each lesson, by its id."""
    by_seed: Counter[str] = Counter()
    for each in counted.given:
        # A holdout is sent only a part of its seed.
        by_seed[each.sent_seed or (each.arm == WARM and each.seed) or ""] += each.deliveries
    found: Counter[str] = Counter()
    for seed, requests in by_seed.items():
        if seed:
            found.update(dict.fromkeys(counted.lessons_of_seeds[seed].carried, requests))
    return found


def _untested(lesson: Lesson) -> OnModel | None:
    if lesson.pinned:
        return OnModel(conclusion=NOT_TESTED, sentence="It is always sent, so no session goes without it to compare.")
    if not (lesson.sign or lesson.check):
        return OnModel(
            conclusion=NOT_TESTED, sentence="It has no check and names no failure, so its mistake cannot be counted."
        )
    return None


def _foremost(models: Sequence[OnModel], in_use: Sequence[str], withdrawn: bool) -> OnModel:
    """Where it does harm, or else the model that is used most."""

    def standing(each: OnModel) -> tuple[bool, int]:
        harms = each.conclusion == HURTS and (withdrawn or each.model in in_use)
        return not harms, in_use.index(each.model) if each.model in in_use else len(in_use)

    return min(reversed(models), key=standing, default=OnModel())


def _on_model(tally: LessonTally, model: str, questions: int) -> OnModel:
    warm, cold, bets = tally.warm.get(model) or Hits(), tally.cold.get(model) or Hits(), tally.bets.get(model) or Bets()
    way, more = bets.direction(questions), 0

    def agree(in_warm: int, in_cold: int) -> bool:
        return way * (in_warm * cold.sessions - in_cold * warm.sessions) > 0

    if claimed := agree(warm.hit + warm.repeated, cold.hit + cold.repeated):
        conclusion = HELPS if way < 0 else HURTS
    else:
        both = bets.warm + bets.cold
        # The most that a lesson can do is to end its mistake, so a rare one takes long.
        smallest = (2 * USUAL_DROP / COUNTED_REPEATS + both.top) / (2 + both.count)
        more = roughly(bets.sessions_to_go(tally.holdout, smallest, USUAL_VARIANCE / COUNTED_REPEATS**2, questions))
        conclusion = TOO_LITTLE
    repeats = claimed and not agree(warm.hit, cold.hit)
    warm_hit, cold_hit = (warm.repeated, cold.repeated) if repeats else (warm.hit, cold.hit)
    made = "made more than once" if repeats else "made"
    sentence = (
        f"The mistake was {made} in {warm_hit:,} of {plural(warm.sessions, 'warm session')}"
        f"{on_model(model)}, and in {cold_hit:,} of {cold.sessions:,} cold."
    )
    wait = f" It takes about {plural(more, 'more session')} to tell."
    sentence += f" So the lesson {conclusion}." if claimed else wait
    return OnModel(model, warm.sessions, warm_hit, cold.sessions, cold_hit, conclusion, sentence, more, repeats)


def _why_retire(tally: LessonTally) -> str:
    """Only the kind of session that made the mistake can show that it has gone. If none has, that is a person's."""
    streaks = [each for each in tally.streaks.values() if each.ever_made]
    if not (streaks := streaks or [each for attended, each in tally.streaks.items() if attended]):
        return ""
    if all(each.quiet >= QUIET_COLD_SESSIONS for each in streaks):
        return f"the last {QUIET_COLD_SESSIONS} cold sessions did not make its mistake"
    return "the call that failed now works" if all(each.mended >= MENDED_SESSIONS for each in streaks) else ""
