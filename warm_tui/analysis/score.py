"""A session's score and its parts."""

from typing import NamedTuple

from msgspec import Struct

from warm_tui.analysis.thresholds import DEFAULTS, Thresholds
from warm_tui.hermes.text import plural

FULL_VARIETY = 8
FULL_LENGTH = 100


class Parts(NamedTuple):
    success: float
    variety: float
    length: float


WEIGHTS = Parts(0.5, 0.3, 0.2)


class Tally(Struct, frozen=True, array_like=True, gc=False):
    messages: int = 0
    ok: int = 0
    failed: int = 0
    unknown: int = 0
    tools: int = 0

    @property
    def calls(self) -> int:
        return self.ok + self.failed + self.unknown

    @property
    def error_rate(self) -> float | None:
        return round(self.failed / (self.ok + self.failed), 3) if self.ok + self.failed else None

    @property
    def parts(self) -> Parts | None:
        if not self.ok + self.failed:
            return None
        return Parts(
            WEIGHTS.success * (1 - self.failed / (self.ok + self.failed)),
            WEIGHTS.variety * min(1, self.tools / FULL_VARIETY),
            WEIGHTS.length * min(1, self.messages / FULL_LENGTH),
        )

    @property
    def score(self) -> float | None:
        parts = self.parts
        return round(parts.success + parts.variety + parts.length, 3) if parts else None

    def is_proficient(self, bars: Thresholds = DEFAULTS) -> bool:
        return self.messages >= bars.proficient_messages and self.calls >= bars.proficient_calls

    def is_successful(self, bars: Thresholds = DEFAULTS) -> bool:
        return not self.why_unsuccessful(bars)

    def why_unsuccessful(self, bars: Thresholds = DEFAULTS) -> str:
        judged = self.ok + self.failed
        if self.calls < bars.successful_calls:
            return f"it has {plural(self.calls, 'call')}, and needs at least {bars.successful_calls}"
        if not judged:
            return "none of its calls has a known outcome"
        if self.failed / judged > bars.successful_error_rate:
            return (
                f"its error rate is {self.failed / judged:.1%} ({self.failed} of {judged} calls failed),"
                f" over the limit of {bars.successful_error_rate:.0%}"
            )
        return ""
