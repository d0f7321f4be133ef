"""Index in other processes, which use a second core and leave the app's own interpreter free.

These are plain subprocesses, because multiprocessing would import the caller's main script again.
"""

import gc
import os
import queue
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from pathlib import Path

import msgspec

from warm_tui.hermes.statedb import StateDb
from warm_tui.history.index.jobs import Item, Job, find_failures, index_sessions
from warm_tui.history.index.store import Index

# Past this many, the workers only wait for one another to write.
MAX_WORKERS = 8
NICENESS = 5
# Sessions that ran side by side share pages of the file, so a worker gets this many neighbours at a time.
NEIGHBOURS = 25
# What a worker prints as it begins on some sessions, so that the next are waiting when it ends.
MORE = b"more\n"
INDEX, FIND_FAILURES = "index", "find-failures"


def in_parallel(history: Path, index: Path, task: str, items: Sequence[Job] | Sequence[str]) -> Iterator[int]:
    """Yields the number of sessions in each commit. A worker that fails just stops.

    Each takes more when it is ready, since neither the sessions nor the cores are alike.
    """
    count = min(MAX_WORKERS, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
    command = [sys.executable, "-P", "-m", __name__, str(history), str(index), task]
    shares = deque(items[start : start + NEIGHBOURS] for start in range(0, len(items), NEIGHBOURS))
    done: queue.SimpleQueue[int | None] = queue.SimpleQueue()
    workers = []
    try:
        for _ in range(count):
            with suppress(OSError):
                pipe = subprocess.PIPE
                workers.append(subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL))
                threading.Thread(target=_serve, args=(workers[-1], shares.popleft, done), daemon=True).start()
        for _ in workers:
            yield from iter(done.get, None)
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()


def _serve(
    worker: "subprocess.Popen[bytes]", next_share: Callable[[], object], done: "queue.SimpleQueue[int | None]"
) -> None:
    assert worker.stdin and worker.stdout
    with suppress(OSError, ValueError), worker.stdout, worker.stdin:
        for line in chain([MORE], worker.stdout):
            if line != MORE:
                done.put(int(line))
                continue
            try:
                worker.stdin.write(msgspec.json.encode(next_share()) + b"\n")
                worker.stdin.flush()
            except IndexError:
                worker.stdin.close()
    done.put(None)


def _say(line: bytes) -> None:
    # If the parent is killed, this fails and ends the worker too.
    os.write(sys.stdout.fileno(), line)


def _handed_out(decode: Callable[[bytes], list[Item]]) -> Iterator[Item]:
    for line in sys.stdin.buffer:
        _say(MORE)
        yield from decode(line)


def _work(history: Path, index: Path, task: str) -> None:
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    gc.disable()  # Nothing here makes cycles, so collections would only cost time.
    opened = StateDb(history), Index(index)
    if task == INDEX:
        commits = index_sessions(*opened, _handed_out(msgspec.json.Decoder(list[Job]).decode))
    else:
        commits = find_failures(*opened, _handed_out(msgspec.json.Decoder(list[str]).decode))
    for count in commits:
        _say(b"%d\n" % count)


if __name__ == "__main__":
    _work(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
