"""Index a list of sessions, in this process or in a worker."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec

from warm_tui.hermes.records import History, SessionInfo
from warm_tui.hermes.statedb import DamagedError
from warm_tui.history.index.entries import Digest
from warm_tui.history.index.store import Index

COMMIT_SECONDS = 0.2


class Job(msgspec.Struct, array_like=True):
    """A session's signature is its rows' fingerprint and then `described`, which covers all else that its entry
    depends on."""

    info: SessionInfo
    described: str
    overrules: dict[str, str]


def index_sessions(history: History, index: Index, jobs: Sequence[Job]) -> Iterator[int]:
    """Yields the number of sessions in each commit. Whatever was committed survives a kill."""
    from warm_tui.hermes.transcript import Transcript
    from warm_tui.history.index.digest import digest

    batch: list[tuple[str, Digest]] = []
    due = time.monotonic() + COMMIT_SECONDS
    for job in jobs:
        # A broken page costs the sessions that are on it. Each sync tries them again, and counts them.
        with suppress(DamagedError):
            signature = history.fingerprint(job.info.id) + job.described
            batch.append((signature, digest(Transcript.of(history, job.info), job.info, job.overrules)))
        if time.monotonic() > due or job is jobs[-1]:
            index.put(batch)
            yield len(batch)
            batch, due = [], time.monotonic() + COMMIT_SECONDS
