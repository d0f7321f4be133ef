"""The numbers that an operator may set in the config file."""

from msgspec import Struct


class Thresholds(Struct, frozen=True, forbid_unknown_fields=True):
    seed_budget: int = 2000
    result_chars: int = 500
    mined_per_category: int = 5
    successful_calls: int = 3
    successful_error_rate: float = 0.10
    proficient_messages: int = 20
    proficient_calls: int = 5


DEFAULTS = Thresholds()
