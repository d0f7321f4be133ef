"""A test that holds however often it is looked at: bet on each session's coin, knowing its outcome.

If the coin has no effect, each bet is fair whatever else goes on, so by Ville's inequality the chance that a
bettor ever multiplies their stake by W is at most 1 / W.
"""

import math
from typing import NamedTuple

from msgspec import Struct, field

from warm_tui.evidence.statistics.intervals import Sums

# Each of "helps" and "hurts" is then claimed falsely at most 2.5 times in 100, over all models together.
BAR = 40
FIRST_MODELS_SHARE = 0.8
# A model that was only tried takes no share of that chance.
TOSSES_FOR_A_SHARE = 8
BOLDNESS = (0.1, 0.2, 0.4, 0.8, 1.6)
FARTHEST = 3.0
# The one made-up session from which the mean and the deviation start.
FIRST_MEAN, FIRST_VARIANCE = 0.25, 0.1
# What spreading the stake over several bets, and learning the mean, cost in evidence.
OVERHEAD = 0.5
# How many sessions an assumed variance counts for.
ASSUMED_SESSIONS = 4


class Toss(NamedTuple):
    """`chance` is that of being warm. `outcome` is from 0 to 1, and lower is better.

    Sessions of one `stratum` are expected to be alike.
    """

    warm: bool
    chance: float
    outcome: float
    stratum: str = ""


class Usual(Struct, array_like=True):
    """The mean and deviation of the outcomes so far, in both arms together."""

    count: int = 1
    mean: float = FIRST_MEAN
    squares: float = FIRST_VARIANCE

    def surprise(self, outcome: float) -> float:
        """In deviations. The outcome then counts towards the usual."""
        distance = outcome - self.mean
        surprise = max(-FARTHEST, min(FARTHEST, distance / math.sqrt(self.squares / self.count)))
        self.count += 1
        self.mean += distance / self.count
        self.squares += distance * (outcome - self.mean)
        return surprise


class Bettor(Struct, array_like=True):
    """The logarithms of what each boldness holds, and of the `most` that they have held together."""

    logs: list[float] = field(default_factory=lambda: [0.0] * len(BOLDNESS))
    most: float = 0.0

    @property
    def now(self) -> float:
        top = max(self.logs)
        return top + math.log(sum(math.exp(each - top) for each in self.logs) / len(self.logs))

    def bet(self, toss: Toss, leaning: float) -> None:
        """The higher the `leaning`, the more is staked on the session's having been warm."""
        warm, chance = toss.warm, toss.chance
        self.logs = [
            held + bold * leaning * warm - math.log(chance * math.exp(bold * leaning) + 1 - chance)
            for held, bold in zip(self.logs, BOLDNESS, strict=True)
        ]
        if max(self.logs) > self.most:
            self.most = max(self.most, self.now)

    def has_shown(self, bar: float) -> bool:
        """A claim that was once reached stands until all that was won is lost again."""
        return self.most >= math.log(bar) and self.now > 0


class Bets(Struct, array_like=True):
    """One question, on one model. `rank` is its place among the models, from 1, once it has a share."""

    helps: Bettor = field(default_factory=Bettor)
    hurts: Bettor = field(default_factory=Bettor)
    usual: dict[str, Usual] = field(default_factory=dict)
    warm: Sums = field(default_factory=Sums)
    cold: Sums = field(default_factory=Sums)
    rank: int = 0

    def place(self, toss: Toss) -> None:
        """The tosses must come in the order in which they were made."""
        if (usual := self.usual.get(toss.stratum)) is None:
            usual = self.usual[toss.stratum] = Usual()
        surprise = usual.surprise(toss.outcome)
        self.helps.bet(toss, -surprise)
        self.hurts.bet(toss, surprise)
        (self.warm if toss.warm else self.cold).add((toss.outcome, 1))

    @property
    def p_value(self) -> float:
        return min(1.0, 2 * math.exp(-max(self.helps.most, self.hurts.most)))

    def direction(self, questions: int = 1, harm_factor: float = 1) -> int:
        """-1 if it helps, 1 if it hurts, else 0. That many `questions` share the chance of a false claim."""
        if not self.rank:
            return 0
        bar = bar_for(self.rank) * questions
        return self.hurts.has_shown(bar * harm_factor) - self.helps.has_shown(bar)

    def sessions_to_go(self, cold_share: float, smallest: float, usual_variance: float, questions: int = 1) -> int:
        """By the effect seen so far, or if that is slight, by the `smallest` that is worth finding."""
        fewer, both = min(self.warm.count, self.cold.count), self.warm + self.cold
        effect = abs(self.warm.ratio - self.cold.ratio) * fewer / (fewer + 1) if fewer else 0.0
        squares = both.spread * (both.count - 1) if both.count > 1 else 0.0
        variance = (squares + usual_variance * ASSUMED_SESSIONS) / (both.count + ASSUMED_SESSIONS)
        bar, held = bar_for(self.rank or 1) * questions, max(self.helps.now, self.hurts.now)
        more = sessions_to_claim(max(effect, smallest), variance, cold_share, bar, held)
        return max(more, TOSSES_FOR_A_SHARE - both.count)


def place(by_model: dict[str, Bets], model: str, toss: Toss) -> None:
    if (bets := by_model.get(model)) is None:
        bets = by_model[model] = Bets()
    bets.place(toss)
    if bets.warm.count + bets.cold.count == TOSSES_FOR_A_SHARE:
        bets.rank = 1 + max(other.rank for other in by_model.values())


def bar_for(rank: int) -> float:
    """The first model has most of the chance of a false claim. However many follow, their shares add up to the rest."""
    return BAR / (FIRST_MODELS_SHARE if rank == 1 else (1 - FIRST_MODELS_SHARE) / (rank * (rank - 1)))


def sessions_to_claim(effect: float, variance: float, cold_share: float, bar: float, held: float = 0.0) -> int:
    """About how many more sessions it takes, if the arms truly differ by `effect`."""
    growth = effect**2 * cold_share * (1 - cold_share) / (2 * variance)
    # No toss can do more than reveal its own coin.
    growth = min(growth, -sum(share * math.log(share) for share in (cold_share, 1 - cold_share)) / 2)
    return max(1, math.ceil((math.log(bar) + OVERHEAD * (held <= 0) - held) / growth))
