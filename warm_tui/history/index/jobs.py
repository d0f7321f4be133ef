"""The two passes over sessions, in this process or in a worker: one for scores, and a later one for failures."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

import msgspec

from warm_tui.hermes.purged import without
from warm_tui.hermes.records import History, SessionInfo
from warm_tui.hermes.statedb import DamagedError
from warm_tui.history.failures.records import Failure
from warm_tui.history.index.entries import Digest
from warm_tui.history.index.store import Index

COMMIT_SECONDS = 0.2

Item = TypeVar("Item")
Result = TypeVar("Result")


class Job(msgspec.Struct, array_like=True):
    """A session's signature is its rows' fingerprint and then `described`, which covers all else that its entry
    depends on."""

    info: SessionInfo
    described: str
    overrules: dict[str, str]


def index_sessions(history: History, index: Index, jobs: Iterable[Job]) -> Iterator[int]:
    """Yields the number of sessions in each commit. Whatever was committed survives a kill."""
    from warm_tui.hermes.transcript import Transcript
    from warm_tui.history.index.digest import digest

    history = without(history, index.purged())

    def read(job: Job) -> tuple[str, Digest]:
        signature = history.fingerprint(job.info.id) + job.described
        return signature, digest(Transcript.of(history, job.info), job.info, job.overrules)

    return _in_commits(jobs, read, index.put)


def find_failures(history: History, index: Index, session_ids: Iterable[str]) -> Iterator[int]:
    from warm_tui.history.index.failing import failures_of

    history = without(history, index.purged())

    def read(session_id: str) -> tuple[str, str, list[Failure]]:
        signature = index.signature_of(session_id)
        return session_id, signature, failures_of(history, index.pairs(session_id))

    return _in_commits(session_ids, read, index.put_failures)


def _in_commits(
    items: Iterable[Item], read: Callable[[Item], Result], store: Callable[[Sequence[Result]], None]
) -> Iterator[int]:
    batch: list[Result] = []
    due = time.monotonic() + COMMIT_SECONDS
    for item in items:
        # A broken page costs the sessions that are on it. Each sync tries them again, and counts them.
        with suppress(DamagedError):
            batch.append(read(item))
        if time.monotonic() > due:
            store(batch)
            yield len(batch)
            batch, due = [], time.monotonic() + COMMIT_SECONDS
    if batch:
        store(batch)
        yield len(batch)
