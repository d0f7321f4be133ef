"""The numbers that an operator may set in the config file."""

from typing import Annotated

from msgspec import Meta, Struct

Count = Annotated[int, Meta(ge=1, le=100_000)]


class Thresholds(Struct, frozen=True, forbid_unknown_fields=True):
    seed_budget: Count = 2000
    request_tokens: Annotated[int, Meta(ge=4000, le=1_000_000)] = 30_000
    result_chars: Annotated[int, Meta(ge=40, le=20_000)] = 500
    mined_per_category: Count = 5
    successful_calls: Count = 3
    successful_error_rate: Annotated[float, Meta(ge=0, le=1)] = 0.10
    proficient_messages: Count = 20
    proficient_calls: Count = 5


DEFAULTS = Thresholds()
