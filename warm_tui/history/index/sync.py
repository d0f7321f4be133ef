"""Bring the index up to date with the history: newest sessions first, and only those that changed."""

import os
import time
import zlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import msgspec

from warm_tui.core.cancelling import IsCancelled
from warm_tui.hermes.history import Stamp, open_history, stamp
from warm_tui.hermes.purged import without
from warm_tui.hermes.records import History
from warm_tui.hermes.statedb import StateDb
from warm_tui.history.index.jobs import Job, find_failures, index_sessions
from warm_tui.history.index.store import Index

# Session id -> pair key -> verdict
Overrules = Mapping[str, Mapping[str, str]]

# Fewer sessions than this are done sooner than other processes can start.
PARALLEL_FROM = 300
# Up to this many indexed sessions are checked one by one, which spares a first index a pass over every row.
FEW = 100
# A file's times move in ticks, so a stamp younger than this could hide a second write in the same tick.
SETTLED_SECONDS = 2.0
FIRST_ROWS_SECONDS = 0.01


class Progress(NamedTuple):
    done: int
    total: int


def index_newest(path: Path, index: Index, overrules: Overrules, count: int) -> None:
    """A first screenful for an empty index. These get no whole signature, so the next sync reads them again."""
    deadline = time.monotonic() + FIRST_ROWS_SECONDS
    with open_history(path) as history:
        # Lineage needs the parent's row, which may not be among these.
        infos = [info for info in without(history, index.purged()).sessions(count) if not info.parent_id]
        for start in range(0, len(infos), 5):
            jobs = [Job(info, "", dict(overrules.get(info.id, {}))) for info in infos[start : start + 5]]
            sum(index_sessions(history, index, jobs))
            if time.monotonic() > deadline:
                return


def _settled(now: Stamp) -> bool:
    # Windows may not update the times of a file while it is open.
    return os.name == "posix" and time.time() - max(now.modified_ns, now.wal_modified_ns) / 1e9 > SETTLED_SECONDS


def _jobs(history: History, inode: int, overrules: Overrules) -> list[Job]:
    jobs = []
    for info in history.sessions():
        ruled = dict(overrules.get(info.id, {}))
        parent = history.fingerprint(info.parent_id) if info.repeats_parent else None
        jobs.append(Job(info, f"{zlib.crc32(msgspec.msgpack.encode((info, inode, parent, ruled))):08x}", ruled))
    return jobs


def _stale(history: History, jobs: list[Job], known: Mapping[str, str]) -> list[Job]:
    if len(known) <= FEW:
        prints = {job.info.id: history.fingerprint(job.info.id) for job in jobs if job.info.id in known}
    else:
        prints = history.fingerprints()
    return [job for job in jobs if known.get(job.info.id) != prints.get(job.info.id, "") + job.described]


def sync(
    path: Path, index: Index, overrules: Overrules, on_progress: Callable[[Progress], None], cancelled: IsCancelled
) -> bool:
    """Returns whether anything in the index changed."""
    before = stamp(path)
    state = f"{tuple(before)} {zlib.crc32(msgspec.msgpack.encode(overrules))}"
    if index.meta("state") == state:
        return False
    trusted = _settled(before)
    with open_history(path) as history:
        jobs, known = _jobs(without(history, index.purged()), before.inode, overrules), index.signatures()
        gone = known.keys() - {job.info.id for job in jobs}
        stale = _stale(history, jobs, known)
        if gone or stale:
            index.set_meta(state="")
        index.drop(gone)
        done = 0
        for count in _index_all(path, history, index, stale):
            done = min(done + count, len(stale))
            on_progress(Progress(len(jobs) - len(stale) + done, len(jobs)))
            if cancelled():
                return True
        lost = len(jobs) - index.count() if stale else 0
        index.set_meta(state=state if trusted else "", unreadable=str(history.unreadable_sessions + max(0, lost)))
    return bool(gone or stale)


def _index_all(path: Path, history: History, index: Index, jobs: list[Job]) -> Iterator[int]:
    if len(jobs) >= PARALLEL_FROM and index.path and isinstance(history, StateDb):
        from warm_tui.history.index.workers import INDEX, in_parallel

        done = 0
        for count in in_parallel(path, index.path, INDEX, jobs):
            done += count
            yield count
        # What a worker left undone is done here, where its cause can be reported.
        jobs = _stale(history, jobs, index.signatures()) if done < len(jobs) else []
    yield from index_sessions(history, index, jobs)


def sync_failures(path: Path, index: Index, session_ids: list[str]) -> Iterator[int]:
    """Finds the failures of indexed sessions, which takes as long again as indexing. It can be left at any yield."""
    with open_history(path) as history:
        if len(session_ids) >= PARALLEL_FROM and index.path and isinstance(history, StateDb):
            from warm_tui.history.index.workers import FIND_FAILURES, in_parallel

            yield from in_parallel(path, index.path, FIND_FAILURES, session_ids)
            session_ids = index.without_failures(session_ids)
        yield from find_failures(history, index, session_ids)
