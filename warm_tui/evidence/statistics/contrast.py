"""Warm against cold: the difference, its interval, a permutation test, and how many sessions it takes."""

import math
import random
from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

from warm_tui.evidence.statistics.intervals import LEVEL, Estimate, Unit, mean, ratio, spread, t_quantile

ALPHA = 0.05
FEWEST_SESSIONS = 5
SHUFFLES = 999
# With very many sessions each shuffle is slow, so fewer are made: never so few that the test could not reject.
SHUFFLED_SESSIONS = 1_000_000

# The effect that the advice is sized for: a drop in the error rate from 9% to 5.7%, or the same in proportion.
USUAL_RATE, DROP = 0.09, 1 - 5.7 / 9
POWER = 0.9
# Below this there is too little to gain for more sessions to be worth the wait.
LOWEST_RATE = 0.02
# What is assumed until there is data, and how many sessions that counts for.
USUAL_SPREAD, ASSUMED_SESSIONS = 0.012, 10
PASS_RATE_GAIN = 0.2


class Stratum(NamedTuple):
    """Sessions that had the same chance of each arm: one template under one holdout, or one task of a trial."""

    warm: Sequence[Unit]
    cold: Sequence[Unit]

    @property
    def weight(self) -> float:
        return len(self.warm) * len(self.cold) / (len(self.warm) + len(self.cold))


class Contrast(NamedTuple):
    warm: float
    cold: float
    warm_sessions: int
    cold_sessions: int
    difference: Estimate


def usable(strata: Sequence[Stratum]) -> list[Stratum]:
    counted = (Stratum(*([unit for unit in arm if unit[1]] for arm in stratum)) for stratum in strata)
    return [stratum for stratum in counted if stratum.warm and stratum.cold]


def contrast(strata: Sequence[Stratum], level: float = LEVEL) -> Contrast | None:
    """Arms are compared within each stratum. With one stratum and a plain measure this is Welch's interval."""
    if not (strata := usable(strata)):
        return None
    total = sum(stratum.weight for stratum in strata)
    arms = [[unit for stratum in strata for unit in stratum[side]] for side in (0, 1)]
    warm, cold = (sum(s.weight * ratio(s[side]) for s in strata) / total for side in (0, 1))
    low = high = None
    if min(map(len, arms)) >= 2:
        parts = [spread(arms[side]) * sum((s.weight / total) ** 2 / len(s[side]) for s in strata) for side in (0, 1)]
        if variance := sum(parts):
            degrees = variance**2 / sum(part**2 / (len(arm) - 1) for part, arm in zip(parts, arms, strict=True))
            margin = t_quantile(max(1, int(degrees)), level) * math.sqrt(variance)
            low, high = warm - cold - margin, warm - cold + margin
    sizes = len(arms[0]), len(arms[1])
    return Contrast(warm, cold, *sizes, Estimate(warm - cold, low, high, sum(sizes)))


def paired(strata: Sequence[Stratum], *, shares: bool = False) -> Contrast | None:
    """Each task counts once, and the interval comes from how its difference varies from task to task."""
    if not (strata := usable(strata)):
        return None
    difference = mean([(ratio(stratum.warm) - ratio(stratum.cold), 1) for stratum in strata])
    if shares and difference.low is not None and difference.high is not None:
        # Tasks that all went alike would give an interval of no width, so one more run each way is allowed for.
        tasks, repeats = len(strata), fmean(len(stratum.warm) for stratum in strata)
        extra = t_quantile(tasks - 1) ** 2 * 2 / repeats**2 / (tasks - 1) / tasks
        margin = math.sqrt((difference.high - difference.value) ** 2 + extra)
        difference = difference._replace(low=max(-1, difference.value - margin), high=min(1, difference.value + margin))
    warm, cold = (fmean(ratio(stratum[side]) for stratum in strata) for side in (0, 1))
    return Contrast(warm, cold, sum(len(s.warm) for s in strata), sum(len(s.cold) for s in strata), difference)


def p_value(strata: Sequence[Stratum], alpha: float = ALPHA, *, by_task: bool = False) -> float:
    """Two-sided: how often dealing the sessions out again within their strata gives a difference as large."""
    strata = usable(strata)
    # A unit is held as a complex number, so that one sum adds up both of its parts.
    pools = [[complex(*unit) for unit in (*stratum.warm, *stratum.cold)] for stratum in strata]
    totals = [sum(pool) for pool in pools]
    weights = [1.0 if by_task else stratum.weight for stratum in strata]
    drawn = [min(len(stratum.warm), len(stratum.cold)) for stratum in strata]

    def size(warm_sums: Sequence[complex]) -> float:
        arms = ((weight, warm, total - warm) for weight, warm, total in zip(weights, warm_sums, totals, strict=True))
        return abs(sum(weight * (warm.real / warm.imag - cold.real / cold.imag) for weight, warm, cold in arms))

    def dealt(which: int) -> complex:
        part = sum(rng.sample(pools[which], drawn[which]))
        return part if drawn[which] == len(strata[which].warm) else totals[which] - part

    rng = random.Random(0)
    observed = size([sum(pool[: len(stratum.warm)]) for pool, stratum in zip(pools, strata, strict=True)])
    shuffles = max(min(SHUFFLES, SHUFFLED_SESSIONS // max(1, sum(drawn))), math.ceil(4 / alpha))
    enough, as_large = math.ceil(alpha * (shuffles + 1)), 0
    for done in range(1, shuffles + 1):
        as_large += size([dealt(which) for which in range(len(pools))]) >= observed - 1e-12
        # Besag and Clifford's rule: once the test can no longer reject, more shuffles change nothing.
        if as_large >= enough:
            return as_large / done
    return (as_large + 1) / (shuffles + 1)


def is_clear(found: Contrast | None, p: float | None, alpha: float = ALPHA) -> bool:
    """A claim needs the test, an interval that agrees with it, and more than a handful of sessions."""
    if found is None or p is None or min(found.warm_sessions, found.cold_sessions) < FEWEST_SESSIONS:
        return False
    return p <= alpha and found.difference.excludes_zero


def shows_no_difference(found: Contrast | None) -> bool:
    """Not the same as showing nothing, which is all that too few sessions or tasks can do."""
    if found is None or min(found.warm_sessions, found.cold_sessions) < FEWEST_SESSIONS:
        return False
    return found.difference.value == 0 if found.difference.low is None else not found.difference.excludes_zero


def _sample_factor() -> float:
    return (NormalDist().inv_cdf(1 - ALPHA / 2) + NormalDist().inv_cdf(POWER)) ** 2


def sessions_needed(seen: Sequence[Unit], cold_share: float) -> int:
    """In both arms together, to find the usual drop in an error rate that varies as the `seen` sessions do."""
    seen = [unit for unit in seen if unit[1]]
    trust = len(seen) / (len(seen) + ASSUMED_SESSIONS) if len(seen) >= 2 else 0.0
    level = (1 - trust) * USUAL_RATE + (trust * ratio(seen) if trust else 0)
    level = max(level, LOWEST_RATE)
    variance = (1 - trust) * USUAL_SPREAD + (trust * spread(seen) if trust else 0)
    return math.ceil(_sample_factor() * variance / (cold_share * (1 - cold_share)) / (DROP * level) ** 2)


def runs_needed(pass_rate: float) -> int:
    """In both arms together, to find a gain of 20 points in the share of tasks passed."""
    middle = min(max(pass_rate, PASS_RATE_GAIN), 1 - PASS_RATE_GAIN)
    return math.ceil(4 * _sample_factor() * middle * (1 - middle) / PASS_RATE_GAIN**2)
