"""What a terminal can do to the app besides sending keys: send other bytes, send a signal, or go away. Not Windows."""

import asyncio
import os
import select
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from textual.drivers.linux_driver import LinuxDriver

SECONDS_TO_LEAVE = 5
STANDARD_STREAMS = (0, 1, 2)


class ForgivingDriver(LinuxDriver):
    """Textual's own ends the app at the first byte that is not UTF-8."""

    def run_input_thread(self) -> None:
        while True:
            try:
                return super().run_input_thread()
            except UnicodeDecodeError:
                self._app.notify("That input was not UTF-8, so it was dropped. Set the terminal to UTF-8.")
            except OSError:
                return None  # The terminal has gone, which `end_with_the_terminal` sees too.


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
