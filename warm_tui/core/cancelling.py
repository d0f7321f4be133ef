"""How long work learns that its answer is no longer wanted."""

from collections.abc import Callable

IsCancelled = Callable[[], bool]


class Cancelled(Exception):
    """The caller no longer wants the answer."""


def never() -> bool:
    return False
