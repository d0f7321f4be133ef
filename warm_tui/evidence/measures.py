"""What is measured of a session, for any comparison of warm and cold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from warm_tui.evidence.statistics.contrast import Contrast
from warm_tui.evidence.statistics.intervals import Unit
from warm_tui.history.index.entries import OPENING_CALLS, Session
from warm_tui.history.verdicts.outcome import FAILED, OK

HELPS, HURTS, NO_DIFFERENCE, TOO_LITTLE, OBSERVATIONAL = (
    "helps",
    "hurts",
    "no difference",
    "not enough data",
    "observational",
)
MOSTLY = 0.8


@dataclass(frozen=True)
class Outcome:
    """Tokens and cost are what the provider reported to Hermes, so they include the seed."""

    opening_failed: int = 0
    opening_judged: int = 0
    calls_to_success: int | None = None
    seconds_to_success: float | None = None
    errors: int = 0
    tools: int = 0
    tokens: int | None = None
    cost: float | None = None


def outcome_of(parts: Sequence[Session], window: int = OPENING_CALLS) -> Outcome:
    """Of a session and its continuations, in order. The error rate is that of the first `window` calls."""
    opening = "".join(part.opening for part in parts)[:window]
    return Outcome(
        opening.count(FAILED[0]),
        opening.count(FAILED[0]) + opening.count(OK[0]),
        parts[0].calls_to_success,
        parts[0].seconds_to_success,
        sum(part.tally.failed for part in parts),
        max(part.tally.tools for part in parts),
        sum(part.info.tokens for part in parts) or None,
        sum(part.info.cost or 0 for part in parts) or None,
    )


def _plain(value: float | None) -> Unit:
    return (0, 0) if value is None else (value, 1)


class Measure(NamedTuple):
    label: str
    unit: str
    of: Callable[[Outcome], Unit]


# Only the first can support a claim, since testing them all would find something by chance.
MEASURES = {
    "error_rate": Measure(
        f"Error rate, first {OPENING_CALLS} calls", "%", lambda o: (o.opening_failed, o.opening_judged)
    ),
    "calls_to_success": Measure("Calls to first success", "", lambda o: _plain(o.calls_to_success)),
    "seconds_to_success": Measure("Seconds to first success", "", lambda o: _plain(o.seconds_to_success)),
    "errors": Measure("Errors in all", "", lambda o: _plain(o.errors)),
    "tools": Measure("Distinct tools", "", lambda o: _plain(o.tools)),
    "tokens": Measure("Tokens, seed included", "", lambda o: _plain(o.tokens)),
    "cost": Measure("Cost, seed included", "$", lambda o: _plain(o.cost)),
}


@dataclass(frozen=True)
class Difference:
    """Warm less cold, with its 95% interval."""

    name: str
    label: str
    unit: str
    warm: float
    cold: float
    difference: float
    low: float | None
    high: float | None
    warm_sessions: int
    cold_sessions: int

    @classmethod
    def of(cls, name: str, label: str, unit: str, found: Contrast) -> "Difference":
        return cls(
            name, label, unit, found.warm, found.cold, *found.difference[:3], found.warm_sessions, found.cold_sessions
        )

    @property
    def in_words(self) -> str:
        """For a share."""
        interval = (
            ""
            if self.low is None or self.high is None
            else f", 95% interval {self.low * 100:+.1f} to {self.high * 100:+.1f}"
        )
        return f"{self.warm:.1%} warm and {self.cold:.1%} cold ({self.difference * 100:+.1f} points{interval})"


@dataclass(frozen=True)
class Comparison:
    """`template` is None for all templates together, and `revision` for all of a template's."""

    template: str | None
    revision: int | None
    randomised: bool
    warm_sessions: int
    cold_sessions: int
    measures: list[Difference]
    conclusion: str
    sentence: str
    p_value: float | None = None
    sessions_needed: int = 0
    model: str = ""


def roughly(count: int) -> int:
    """Rounded up to two figures."""
    step: int = 10 ** max(0, len(str(count)) - 2)
    return -(-count // step) * step


def on_model(model: str) -> str:
    return f" on {model}" if model else ""


def with_delivery(sentence: str, delivered: int, warm: int) -> str:
    """Sessions count by assignment, so a seed that mostly fails to arrive looks like one that does nothing."""
    if delivered >= MOSTLY * warm:
        return sentence
    return f"{sentence[:-1]}; but the seed reached only {delivered:,} of {warm:,} warm sessions."
