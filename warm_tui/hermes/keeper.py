"""Stands between warm-tui and a command, and ends the command when warm-tui ends, even by SIGKILL.

It is run as a script, with the standard library only. Its argument is its end of a socket, on which it reads one line
of JSON that says what to run. It answers with one line, which is empty unless the command could not be started. Then
it waits for the command to end, or for the socket to close.
"""

import ctypes
import json
import os
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

GRACE_SECONDS = 3
_PR_SET_CHILD_SUBREAPER = 36


def main(lifeline: socket.socket) -> int:
    job = json.loads(lifeline.makefile("rb").readline())
    attached = job["attached"]
    if sys.platform == "linux":
        # What the command orphans then becomes our child, and so can still be found.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    signals = _signals_as_bytes()
    try:
        child = subprocess.Popen(job["words"], env=job["variables"], process_group=None if attached else 0)
    except (OSError, ValueError) as error:
        lifeline.sendall(f"{getattr(error, 'strerror', error)}\n".encode())
        return 127
    with suppress(OSError):
        lifeline.sendall(b"\n")
    while child.poll() is None:
        ready = select.select([lifeline.fileno(), signals], [], [])[0]
        if lifeline.fileno() in ready or {signal.SIGHUP, signal.SIGTERM} & set(os.read(signals, 100)):
            break
    # What a person started from their terminal, such as a gateway, is theirs to keep once the command is over.
    if child.returncode is None or not attached:
        _end(child, attached)
    return 128 - child.returncode if child.returncode < 0 else child.returncode


def _signals_as_bytes() -> int:
    """A descriptor that gives the number of each signal. Ctrl+C reaches the command by itself, and must not end us."""
    readable, writable = os.pipe()
    os.set_blocking(writable, False)
    signal.set_wakeup_fd(writable)
    for number in (signal.SIGCHLD, signal.SIGHUP, signal.SIGTERM, signal.SIGINT, signal.SIGQUIT):
        if number == signal.SIGCHLD or signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, lambda *_: None)
    return readable


def _end(child: "subprocess.Popen[bytes]", attached: bool) -> None:
    # Asked first, so that Hermes can store its session and end the commands that it runs.
    child.terminate()
    with suppress(subprocess.TimeoutExpired):
        child.wait(GRACE_SECONDS)
    if not attached:
        with suppress(OSError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    child.wait()
    deadline = time.monotonic() + GRACE_SECONDS
    while (orphans := _children(os.getsid(0) if attached else None)) and time.monotonic() < deadline:
        for orphan in orphans:
            with suppress(OSError):
                os.kill(orphan, signal.SIGKILL)
                os.waitpid(orphan, 0)


def _children(session: int | None) -> list[int]:
    """Ours; only those in that session, if one is given. Where there is no /proc, none are found."""
    found = []
    with suppress(OSError):
        for name in filter(str.isdigit, os.listdir("/proc")):
            with suppress(OSError, ValueError), open(f"/proc/{name}/stat", "rb") as status:
                _state, parent, _group, its_session, *_ = status.read().rpartition(b")")[2].split()
                if int(parent) == os.getpid() and session in (None, int(its_session)):
                    found.append(int(name))
    return found


if __name__ == "__main__":
    sys.exit(main(socket.socket(fileno=int(sys.argv[1]))))
