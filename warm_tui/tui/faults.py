"""A fault is an exception that nobody expected. In background work it is logged and shown, and ends nothing."""

import time
from contextlib import suppress

from textual.message import Message

from warm_tui.core.display import one_line, printable
from warm_tui.core.errors import WarmError
from warm_tui.settings import fault_log_path

# A longer log is set aside as faults.log.1, in place of the one before.
MAX_LOG_BYTES = 500_000


class Fault(WarmError):
    """What the operator is told of a fault."""


class Faulted(Message):
    """For the app, which shows it. Any thread may post it."""

    def __init__(self, fault: Fault, retrying: bool) -> None:
        super().__init__()
        self.fault, self.retrying = fault, retrying


def record(work: str, error: Exception) -> Fault:
    """Writes the traceback to the log. `work` names what was being done."""
    import traceback

    path, where = fault_log_path(), ""
    details = printable("".join(traceback.format_exception(error)))[-MAX_LOG_BYTES // 10 :]
    # A log that cannot be written must not hide the fault itself.
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > MAX_LOG_BYTES:
            path.replace(path.with_name(path.name + ".1"))
        # An exception's message may quote a session.
        path.touch(0o600)
        with path.open("a", encoding="utf-8") as log:
            log.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {one_line(work)}\n{details}\n")
        where = f" The details are in {path}."
    fault = Fault(f"A fault in “{work}”: {one_line(f'{type(error).__name__}: {error}', 160).rstrip('.')}.{where}")
    fault.__cause__ = error
    return fault
