"""Intervals that treat the session as the unit, because the calls within one are not independent."""

import math
import operator
from collections.abc import Iterable, Sequence
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

from msgspec import Struct, structs

LEVEL = 0.95
# Past this many degrees of freedom, a correction to the normal quantile is exact to five places.
MANY_DEGREES = 200
# This share of a sum of squares is what rounding can leave where nothing varied.
ROUNDING = 1e-12

# One session's share of a ratio, such as (failed, judged). A plain measure has 1 below the line.
Unit = tuple[float, float]


class Estimate(NamedTuple):
    """`low` and `high` are None where there are too few sessions for an interval."""

    value: float
    low: float | None
    high: float | None
    sessions: int

    @property
    def excludes_zero(self) -> bool:
        return self.low is not None and self.high is not None and (self.low > 0 or self.high < 0)


class Sums(Struct, array_like=True):
    """All that a ratio and its spread need to know of some units."""

    count: int = 0
    top: float = 0.0
    bottom: float = 0.0
    top_squared: float = 0.0
    bottom_squared: float = 0.0
    product: float = 0.0

    @classmethod
    def of(cls, units: Iterable[Unit]) -> "Sums":
        sums = cls()
        for unit in units:
            sums.add(unit)
        return sums

    def add(self, unit: Unit) -> None:
        """A session with nothing below the line does not count."""
        top, bottom = unit
        if bottom:
            self.count += 1
            self.top += top
            self.bottom += bottom
            self.top_squared += top * top
            self.bottom_squared += bottom * bottom
            self.product += top * bottom

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(*map(operator.add, structs.astuple(self), structs.astuple(other)))

    @property
    def ratio(self) -> float:
        return self.top / self.bottom

    @property
    def spread(self) -> float:
        """The variance that one session adds to a ratio. For a plain measure it is the sample variance."""
        squares = self.top_squared - 2 * self.ratio * self.product + self.ratio**2 * self.bottom_squared
        if squares <= self.top_squared * ROUNDING:
            return 0.0
        return squares / (self.bottom / self.count) ** 2 / (self.count - 1)


def _t_within(angle: float, degrees: int) -> float:
    """P(|T| < sqrt(degrees) * tan(angle)), by the finite series for whole degrees of freedom."""
    odd = degrees % 2
    term, total = math.cos(angle) if odd else 1.0, 0.0
    for k in range(1 + odd, degrees, 2):
        total += term
        term *= math.cos(angle) ** 2 * k / (k + 1)
    return 2 / math.pi * (angle + math.sin(angle) * total) if odd else math.sin(angle) * total


@cache
def t_quantile(degrees: int, level: float = LEVEL) -> float:
    """Two-sided."""
    if degrees > MANY_DEGREES:
        z = NormalDist().inv_cdf((1 + level) / 2)
        return z + (z**3 + z) / (4 * degrees) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * degrees**2)
    low, high = 0.0, math.pi / 2
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if _t_within(middle, degrees) < level else (low, middle)
    return math.sqrt(degrees) * math.tan(low)


def ratio(units: Sequence[Unit]) -> float:
    return sum(top for top, _ in units) / sum(bottom for _, bottom in units)


def mean(units: Sequence[Unit], level: float = LEVEL) -> Estimate:
    """Weighted by what is below each unit's line."""
    value = ratio(units)
    if len(units) < 2:
        return Estimate(value, None, None, len(units))
    margin = t_quantile(len(units) - 1, level) * math.sqrt(Sums.of(units).spread / len(units))
    return Estimate(value, value - margin, value + margin, len(units))


def rate(units: Sequence[Unit]) -> Estimate | None:
    """Wilson's interval, for as many independent calls as would vary as much as these sessions do."""
    units = [unit for unit in units if unit[1]]
    if len(units) < 2:
        return Estimate(ratio(units), None, None, 1) if units else None
    share, calls, variance = ratio(units), sum(bottom for _, bottom in units), Sums.of(units).spread / len(units)
    size = min(calls, share * (1 - share) / variance) if variance else calls if 0 < share < 1 else len(units)
    t = t_quantile(len(units) - 1)
    centre = share + t**2 / (2 * size)
    margin = t * math.sqrt(share * (1 - share) / size + t**2 / (4 * size**2))
    scale = 1 + t**2 / size
    return Estimate(share, max(0.0, (centre - margin) / scale), min(1.0, (centre + margin) / scale), len(units))
