"""Index in other processes, which use a second core and leave the app's own interpreter free.

These are plain subprocesses, because multiprocessing would import the caller's main script again.
"""

import gc
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from warm_tui.hermes.statedb import StateDb
from warm_tui.history.index.jobs import Item, Job, find_failures, index_sessions
from warm_tui.history.index.store import Index

# Past this many, the workers only wait for one another to write.
MAX_WORKERS = 8
NICENESS = 5
# Sessions that ran side by side share pages of the file, so each worker gets neighbours.
NEIGHBOURS = 25


class Work(msgspec.Struct):
    """`jobs` are sessions to index, and `failing` the ids of those whose failures are to be found."""

    jobs: list[Job] = []
    failing: list[str] = []


def in_parallel(history: Path, index: Path, work: Work) -> Iterator[int]:
    """Yields the number of sessions in each commit. A worker that fails just stops."""
    count = min(MAX_WORKERS, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
    command = [sys.executable, "-P", "-m", __name__, str(history), str(index)]
    done: queue.SimpleQueue[int | None] = queue.SimpleQueue()
    workers = []
    try:
        for number in range(count):
            with suppress(OSError):
                pipe = subprocess.PIPE
                workers.append(subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL))
                share = Work(_share(work.jobs, number, count), _share(work.failing, number, count))
                threading.Thread(target=_serve, args=(workers[-1], share, done), daemon=True).start()
        for _ in workers:
            yield from iter(done.get, None)
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()


def _share(items: Sequence[Item], worker: int, workers: int) -> list[Item]:
    return [item for place, item in enumerate(items) if place // NEIGHBOURS % workers == worker]


def _serve(worker: "subprocess.Popen[bytes]", work: Work, done: "queue.SimpleQueue[int | None]") -> None:
    assert worker.stdin and worker.stdout
    with suppress(OSError, ValueError), worker.stdout:
        with worker.stdin:
            worker.stdin.write(msgspec.msgpack.encode(work))
        for line in worker.stdout:
            done.put(int(line))
    done.put(None)


def _work(history: Path, index: Path) -> None:
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    work = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Work)
    gc.disable()  # Nothing here makes cycles, so collections would only cost time.
    # If the parent is killed, the next print fails and ends this process too.
    opened = StateDb(history), Index(index)
    for count in find_failures(*opened, work.failing) if work.failing else index_sessions(*opened, work.jobs):
        print(count, flush=True)


if __name__ == "__main__":
    _work(Path(sys.argv[1]), Path(sys.argv[2]))
