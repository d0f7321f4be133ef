"""What a terminal can do to the app besides sending keys: send other bytes, send a signal, or go away. Not Windows."""

import asyncio
import os
import select
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from textual.driver import Driver

SECONDS_TO_LEAVE = 5
STANDARD_STREAMS = (0, 1, 2)


def forgiving(driver: type[Driver], tell: Callable[[str], object]) -> type[Driver]:
    """Return a driver that outlives a byte that is not UTF-8, at which Textual's own ends the app.

    Textual does not promise the method that this wraps. Without it, the driver is returned as it is.
    """
    if (read_input := getattr(driver, "run_input_thread", None)) is None:
        return driver

    def run_input_thread(self: Driver) -> None:
        while True:
            try:
                read_input(self)
                return
            except UnicodeDecodeError:
                tell("That input was not UTF-8, so it was dropped. Set the terminal to UTF-8.")
            except OSError:
                return  # The terminal has gone, which `end_with_the_terminal` sees too.

    return type("ForgivingDriver", (driver,), {"run_input_thread": run_input_thread})


def end_with_the_terminal(leave: Callable[[int], object]) -> None:
    """`leave` takes the exit code, and runs on this thread's loop."""
    loop = asyncio.get_running_loop()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        loop.add_signal_handler(number, leave, 128 + number)

    def watch() -> None:
        # No signal comes from a terminal that is not the controlling one, and Textual would read its end for ever.
        hangups = select.poll()
        hangups.register(0, 0)
        if any(event & select.POLLHUP for _, event in hangups.poll()):
            nowhere = os.open(os.devnull, os.O_RDWR)
            for stream in STANDARD_STREAMS:
                os.dup2(nowhere, stream)
            with suppress(RuntimeError):  # The loop has ended already.
                loop.call_soon_threadsafe(leave, 128 + signal.SIGHUP)
            # A write that failed first has ended Textual's writer, and the app then waits for it without end.
            time.sleep(SECONDS_TO_LEAVE)
            os._exit(128 + signal.SIGHUP)

    threading.Thread(target=watch, name="hangup", daemon=True).start()
