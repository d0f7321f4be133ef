"""Warm against cold: the difference, its interval, a permutation test, and how many sessions it takes."""

import math
import random
from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import NamedTuple

from warm_tui.evidence.statistics.intervals import LEVEL, Estimate, Sums, Unit, mean, ratio, t_quantile

ALPHA = 0.05
FEWEST_SESSIONS = 5
SHUFFLES = 999
# With very many sessions each shuffle is slow, so fewer are made: never so few that the test could not reject.
SHUFFLED_SESSIONS = 1_000_000

POWER = 0.9
WATCHED_SESSIONS = 200

PASS_RATE_GAIN = 0.2


class Stratum(NamedTuple):
    """The runs of one task of a trial, which had the same chance of each arm."""

    warm: Sequence[Unit]
    cold: Sequence[Unit]


class Contrast(NamedTuple):
    warm: float
    cold: float
    warm_sessions: int
    cold_sessions: int
    difference: Estimate


def usable(strata: Sequence[Stratum]) -> list[Stratum]:
    counted = (Stratum(*([unit for unit in arm if unit[1]] for arm in stratum)) for stratum in strata)
    return [stratum for stratum in counted if stratum.warm and stratum.cold]


def contrast(
    strata: Sequence[tuple[Sums, Sums]], level: float = LEVEL, *, shares: bool = False, watched: bool = False
) -> Contrast | None:
    """Warm and cold are compared within each stratum. With one stratum and a plain measure this is Welch's interval.

    With `shares`, an arm that never varied still gets an interval. One that is `watched` is wider, and holds at
    every look.
    """
    if not (strata := [(warm, cold) for warm, cold in strata if warm.count and cold.count]):
        return None
    weights = [warm.count * cold.count / (warm.count + cold.count) for warm, cold in strata]
    total = sum(weights)
    weighted = [(weight / total, both) for weight, both in zip(weights, strata, strict=True)]
    arms = [sum(own, Sums()) for own in zip(*strata, strict=True)]
    warm, cold = (sum(weight * both[side].ratio for weight, both in weighted) for side in (0, 1))
    sizes = arms[0].count, arms[1].count
    low = high = None
    if min(sizes) >= 2:
        # Each part is an arm's share of the variance, and its degrees of freedom.
        parts = [
            (weight**2 * _spread_within(own, whole, shares) / own.count, max(1, own.count - 1))
            for weight, both in weighted
            for own, whole in zip(both, arms, strict=True)
        ]
        if variance := sum(part for part, _ in parts):
            degrees = variance**2 / sum(part**2 / freedom for part, freedom in parts)
            reach = t_quantile(max(1, int(degrees)), level)
            margin = math.sqrt(variance) * (max(reach, _watched_reach(sum(sizes), level)) if watched else reach)
            low, high = warm - cold - margin, warm - cold + margin
            low, high = (max(-1.0, low), min(1.0, high)) if shares else (low, high)
    return Contrast(warm, cold, *sizes, Estimate(warm - cold, low, high, sum(sizes)))


def _spread_within(own: Sums, whole_arm: Sums, shares: bool) -> float:
    """A stratum's own, unless it has too few sessions to have one."""
    if (found := (own if own.count > 1 else whole_arm).spread) or not shares:
        return found
    # As if one call in one more session had gone the other way.
    return (own.count / own.bottom) ** 2 / (whole_arm.count + 1)


def _watched_reach(sessions: int, level: float) -> float:
    """In standard errors: Robbins's normal mixture, which is narrowest near WATCHED_SESSIONS."""
    cost = -2 * math.log(1 - level)
    scaled = sessions * (cost + math.log(cost + 1)) / WATCHED_SESSIONS
    return math.sqrt((scaled + 1) / scaled * (math.log(scaled + 1) + cost))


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


def p_value(strata: Sequence[Stratum]) -> float:
    """Two-sided: how often dealing the sessions out again within their strata gives a difference as large."""
    strata = usable(strata)
    # A unit is held as a complex number, so that one sum adds up both of its parts.
    pools = [[complex(*unit) for unit in (*stratum.warm, *stratum.cold)] for stratum in strata]
    totals = [sum(pool) for pool in pools]
    drawn = [min(len(stratum.warm), len(stratum.cold)) for stratum in strata]

    def size(warm_sums: Sequence[complex]) -> float:
        arms = ((warm, total - warm) for warm, total in zip(warm_sums, totals, strict=True))
        return abs(sum(warm.real / warm.imag - cold.real / cold.imag for warm, cold in arms))

    def dealt(which: int) -> complex:
        part = sum(rng.sample(pools[which], drawn[which]))
        return part if drawn[which] == len(strata[which].warm) else totals[which] - part

    rng = random.Random(0)
    observed = size([sum(pool[: len(stratum.warm)]) for pool, stratum in zip(pools, strata, strict=True)])
    shuffles = max(min(SHUFFLES, SHUFFLED_SESSIONS // max(1, sum(drawn))), math.ceil(4 / ALPHA))
    enough, as_large = math.ceil(ALPHA * (shuffles + 1)), 0
    for done in range(1, shuffles + 1):
        as_large += size([dealt(which) for which in range(len(pools))]) >= observed - 1e-12
        # Besag and Clifford's rule: once the test can no longer reject, more shuffles change nothing.
        if as_large >= enough:
            return as_large / done
    return (as_large + 1) / (shuffles + 1)


def is_clear(found: Contrast | None, p: float | None) -> bool:
    """A claim needs the test, an interval that agrees with it, and more than a handful of sessions."""
    if found is None or p is None or min(found.warm_sessions, found.cold_sessions) < FEWEST_SESSIONS:
        return False
    return p <= ALPHA and found.difference.excludes_zero


def shows_no_difference(found: Contrast | None, worth_knowing: float) -> bool:
    """The interval rules out any difference that is worth knowing of. Too few sessions or tasks show nothing."""
    if found is None or min(found.warm_sessions, found.cold_sessions) < FEWEST_SESSIONS:
        return False
    low, high = found.difference.low, found.difference.high
    return low is not None and high is not None and -worth_knowing < low <= 0 <= high < worth_knowing


def runs_needed(pass_rate: float) -> int:
    """In both arms together, to find a gain of 20 points in the share of tasks passed."""
    middle = min(max(pass_rate, PASS_RATE_GAIN), 1 - PASS_RATE_GAIN)
    reach = NormalDist().inv_cdf(1 - ALPHA / 2) + NormalDist().inv_cdf(POWER)
    return math.ceil(4 * reach**2 * middle * (1 - middle) / PASS_RATE_GAIN**2)
