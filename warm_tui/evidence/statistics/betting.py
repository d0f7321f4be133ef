"""A test that holds however often it is looked at: bet on each session's coin, knowing its outcome.

If the coin has no effect, each bet is fair whatever else goes on, so by Ville's inequality the chance that a
bettor ever multiplies their stake by W is at most 1 / W.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

# Each of "helps" and "hurts" is then claimed falsely at most 2.5 times in 100.
BAR = 40
BOLDNESS = (0.1, 0.2, 0.4, 0.8, 1.6)
FARTHEST = 3.0
# The one made-up session from which the mean and the deviation start.
FIRST_MEAN, FIRST_VARIANCE = 0.25, 0.1
# What spreading the stake over several bets, and learning the mean, cost in evidence.
OVERHEAD = 0.5


class Toss(NamedTuple):
    """`chance` is that of being warm. `outcome` is from 0 to 1, and lower is better.

    Sessions of one `stratum` are expected to be alike.
    """

    warm: bool
    chance: float
    outcome: float
    stratum: Hashable = None


class Wealth(NamedTuple):
    """As logarithms: the most that each bettor has held, and what the richer one holds now."""

    helps: float = 0.0
    hurts: float = 0.0
    now: float = 0.0

    @property
    def p_value(self) -> float:
        return min(1.0, 2 * math.exp(-max(self.helps, self.hurts)))


class _Usual:
    """The mean and deviation of the outcomes so far, in both arms together."""

    def __init__(self) -> None:
        self.count, self.mean, self.squares = 1, FIRST_MEAN, FIRST_VARIANCE

    def surprise(self, outcome: float) -> float:
        """In deviations. The outcome then counts towards the usual."""
        distance = outcome - self.mean
        surprise = max(-FARTHEST, min(FARTHEST, distance / math.sqrt(self.squares / self.count)))
        self.count += 1
        self.mean += distance / self.count
        self.squares += distance * (outcome - self.mean)
        return surprise


def _log_mean(logs: list[float]) -> float:
    top = max(logs)
    return top + math.log(sum(math.exp(each - top) for each in logs) / len(logs))


def wealth_after(tosses: Iterable[Toss]) -> Iterable[tuple[float, float]]:
    """The logarithm of what the bettors on "helps" and on "hurts" hold after each toss."""
    bets = [*BOLDNESS, *(-bold for bold in BOLDNESS)]
    logs, usual = [0.0] * len(bets), defaultdict[Hashable, _Usual](_Usual)
    for warm, chance, outcome, stratum in tosses:
        surprise = usual[stratum].surprise(outcome)
        logs = [
            held - bet * surprise * warm - math.log(chance * math.exp(-bet * surprise) + 1 - chance)
            for held, bet in zip(logs, bets, strict=True)
        ]
        yield _log_mean(logs[: len(BOLDNESS)]), _log_mean(logs[len(BOLDNESS) :])


def wealth(tosses: Iterable[Toss]) -> Wealth:
    """The tosses must be in the order in which they were made."""
    held = Wealth()
    for helps, hurts in wealth_after(tosses):
        held = Wealth(max(held.helps, helps), max(held.hurts, hurts), max(helps, hurts))
    return held


def direction(held: Wealth, helps_bar: float, hurts_bar: float) -> int:
    """-1 if it helps, 1 if it hurts, else 0. A claim that was once reached stands, unless the other passes it."""
    margins = {-1: held.helps - math.log(helps_bar), 1: held.hurts - math.log(hurts_bar)}
    best = max(margins, key=margins.__getitem__)
    return best if margins[best] >= 0 else 0


def sessions_to_claim(effect: float, variance: float, cold_share: float, bar: float = BAR, held: float = 0.0) -> int:
    """About how many more sessions it takes, if the arms truly differ by `effect`."""
    growth = effect**2 * cold_share * (1 - cold_share) / (2 * variance)
    # No toss can do more than reveal its own coin.
    growth = min(growth, -sum(share * math.log(share) for share in (cold_share, 1 - cold_share)) / 2)
    return max(1, math.ceil((math.log(bar) + OVERHEAD * (held <= 0) - held) / growth))
