"""Run a program on a pseudo-terminal and watch what it draws. Linux only, like the memory readings."""

import fcntl
import os
import select
import struct
import subprocess
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


class Terminal:
    def __init__(self, process: subprocess.Popen, handle: int) -> None:
        self.process, self.handle = process, handle

    def press(self, keys: bytes) -> None:
        os.write(self.handle, keys)

    def read(self, seconds: float) -> bytes:
        return os.read(self.handle, 1 << 20) if select.select([self.handle], [], [], seconds)[0] else b""

    def wait_for(self, text: bytes) -> bytes:
        """Returns all that was drawn."""
        shown, deadline = b"", time.monotonic() + 30
        while text not in shown:
            assert time.monotonic() < deadline, f"{text!r} was never drawn"
            shown += self.read(1)
        return shown

    def hang_up(self) -> None:
        with open(os.devnull) as nowhere:
            os.dup2(nowhere.fileno(), self.handle)

    def wait_for_quiet(self, seconds: float) -> None:
        while self.read(seconds):
            pass

    def megabytes(self) -> float:
        """The resident memory of the program and its children together."""
        pids, total = [str(self.process.pid)], 0
        for pid in pids:
            with suppress(OSError):
                total += int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
                pids += [
                    child for path in Path(f"/proc/{pid}/task").glob("*/children") for child in path.read_text().split()
                ]
        return total / 1e6


@contextmanager
def on_terminal(words: list[str], variables: dict[str, str]) -> Iterator[Terminal]:
    ours, theirs = os.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(
        words, env=variables | {"TERM": "xterm-256color"}, start_new_session=True, **streams
    ) as process:
        try:
            yield Terminal(process, ours)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, 9)
            os.close(ours)
            os.close(theirs)
