"""Watch processes, and tell whether a sandbox can be had."""

import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest

from warm_tui.core.errors import WarmError
from warm_tui.evidence.trials.confinement import find_bubblewrap


@cache
def bubblewrap_runs():
    with suppress(WarmError):
        return bool(find_bubblewrap())
    return False


needs_bubblewrap = pytest.mark.skipif(not bubblewrap_runs(), reason="bubblewrap cannot run here")


def running(*words):
    """How many processes have exactly this command line."""
    count = 0
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            count += path.read_bytes().split(b"\0")[:-1] == [word.encode() for word in words]
    return count


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
