"""What the replays in the ledger add up to."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from warm_tui.core.display import plural
from warm_tui.core.ledger import replays
from warm_tui.core.ledger.assignments import COLD, WARM
from warm_tui.core.ledger.database import OPERATOR, Ledger
from warm_tui.core.ledger.replays import Answer
from warm_tui.evidence import measures
from warm_tui.evidence.replays.outcomes import FIX, MISTAKE, NONE, OTHER, OUTCOMES, SAME
from warm_tui.evidence.statistics.contrast import ALPHA
from warm_tui.workspace import Workspace

# The name under which the turns that went well are kept, before that of the lesson whose seed they were sent.
WENT_WELL = "went well "


class Turn(NamedTuple):
    cold: Answer
    warm: Answer

    @property
    def unsure(self) -> bool:
        return bool(self.cold.unsure or self.warm.unsure)


@dataclass(frozen=True)
class LessonReplay:
    """`cold` and `warm` count the outcomes at `points` turns. `unsure` of those answers wait to be marked.

    `went_well` has each arm's counts at turns that had gone well.
    """

    rule: str
    points: int
    cold: dict[str, int]
    warm: dict[str, int]
    conclusion: str
    sentence: str
    unsure: int
    went_well: dict[str, dict[str, int]]
    model: str
    template: str
    key: str


def turns_of(answers: Iterable[Answer], key: str) -> list[Turn]:
    """Those that both arms have answered, under the model and the wording that were asked last."""
    own = [answer for answer in answers if answer.lesson == key]
    by_ref: defaultdict[str, dict[str, Answer]] = defaultdict(dict)
    for answer in own:
        if (answer.model, answer.rule) == (own[-1].model, own[-1].rule):
            by_ref[answer.ref][answer.arm] = answer
    # Turns that sent one and the same request count once.
    turns = {arms[COLD].request: Turn(arms[COLD], arms[WARM]) for arms in by_ref.values() if len(arms) == 2}
    return list(turns.values())


def _counts(turns: Sequence[Turn], names: Sequence[str]) -> dict[str, dict[str, int]]:
    counted = {arm: Counter(getattr(turn, arm).outcome for turn in turns) for arm in (COLD, WARM)}
    return {arm: {name: counts[name] for name in names} for arm, counts in counted.items()}


def _conclusion(turns: Sequence[Turn]) -> str:
    """A sign test on the turns where the arms differ. Merely avoiding the mistake is no gain."""
    better = sum(turn.warm.outcome == FIX != turn.cold.outcome for turn in turns)
    worse = sum(
        turn.cold.outcome == FIX != turn.warm.outcome or turn.warm.outcome == MISTAKE != turn.cold.outcome
        for turn in turns
    )
    p = 2 * sum(math.comb(better + worse, k) for k in range(min(better, worse) + 1)) / 2 ** (better + worse)
    return measures.TOO_LITTLE if p > ALPHA else measures.HELPS if better > worse else measures.HURTS


def result_of(answers: Sequence[Answer], key: str) -> LessonReplay | None:
    if not (turns := turns_of(answers, key)):
        return None
    counts, conclusion, last = _counts(turns, OUTCOMES), _conclusion(turns), turns[-1].warm
    cold, warm = counts[COLD], counts[WARM]
    sentence = (
        f"The model was asked again at {plural(len(turns), 'past turn')}. Without the lesson it made the mistake"
        f" {plural(cold[MISTAKE], 'time')}, and the right call {plural(cold[FIX], 'time')}. With the lesson it made the"
        f" mistake {plural(warm[MISTAKE], 'time')}, and the right call {plural(warm[FIX], 'time')}."
    )
    sentence += "" if conclusion == measures.TOO_LITTLE else f" So the lesson {conclusion} at this one step."
    unsure = sum(turn.cold.unsure + turn.warm.unsure for turn in turns)
    well = _counts(turns_of(answers, WENT_WELL + key), (SAME, OTHER, NONE))
    return LessonReplay(
        last.rule, len(turns), cold, warm, conclusion, sentence, unsure, well, last.model, last.template, key
    )


def results_in(ledger: Ledger) -> list[LessonReplay]:
    answers = replays.every(ledger)
    keys = dict.fromkeys(answer.lesson for answer in reversed(answers) if not answer.lesson.startswith(WENT_WELL))
    return [result for key in keys if (result := result_of(answers, key))]


def of_lessons(workspace: Workspace, keys: Iterable[str]) -> list[LessonReplay]:
    with workspace.ledger(create=False) as ledger:
        answers = replays.every(ledger)
    return [result for key in keys if (result := result_of(answers, key))]


def unsure_turns(workspace: Workspace, keys: Iterable[str]) -> list[Turn]:
    with workspace.ledger(create=False) as ledger:
        answers = replays.every(ledger)
    return [turn for key in keys for turn in turns_of(answers, key) if turn.unsure]


def mark(workspace: Workspace, answer: Answer, outcome: str) -> None:
    with workspace.ledger() as ledger, ledger.transaction():
        replays.keep(ledger, answer._replace(outcome=outcome, unsure=0))
        ledger.log(OPERATOR, "mark a replay", answer.template, f"{answer.ref}, {answer.arm}: {outcome}")
