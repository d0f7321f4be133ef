"""A session's score and its parts."""

from typing import NamedTuple

from msgspec import Struct

from warm_tui.core.display import plural
from warm_tui.thresholds import DEFAULTS, Thresholds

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

    def is_proficient(self, thresholds: Thresholds = DEFAULTS) -> bool:
        return self.messages >= thresholds.proficient_messages and self.calls >= thresholds.proficient_calls

    def is_successful(self, thresholds: Thresholds = DEFAULTS) -> bool:
        return not self.why_unsuccessful(thresholds)

    def why_unsuccessful(self, thresholds: Thresholds = DEFAULTS) -> str:
        judged = self.ok + self.failed
        if self.calls < thresholds.successful_calls:
            return f"it has {plural(self.calls, 'call')}, and needs at least {thresholds.successful_calls}"
        if not judged:
            return "none of its calls has a known outcome"
        if self.failed / judged > thresholds.successful_error_rate:
            return (
                f"its error rate is {self.failed / judged:.1%} ({self.failed} of {judged} calls failed),"
                f" over the limit of {thresholds.successful_error_rate:.0%}"
            )
        return ""
