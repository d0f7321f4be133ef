"""A lesson that is proposed, and not yet approved."""

from dataclasses import dataclass, field

from warm_tui.core.checks.check import Check
from warm_tui.core.seeds.lesson import Basis


@dataclass(frozen=True)
class Draft:
    """With no `basis` the rule only states the failure. `unheard` has its words that the history does not hold.

    `check_left_off` says what was wrong with the check that a model gave.
    """

    rule: str
    basis: Basis | None = None
    check: Check = field(default_factory=Check)
    unheard: tuple[str, ...] = ()
    check_left_off: str = ""
