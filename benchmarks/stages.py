"""Where a first index spends its time, on one core: python -m benchmarks.stages STATE_DB"""

import sys
import time
import timeit
from collections.abc import Callable
from pathlib import Path

from benchmarks.reading import fetch_everything
from warm_tui.hermes.calls import parse_arguments
from warm_tui.hermes.envelope import plain_object
from warm_tui.hermes.records import SessionInfo
from warm_tui.hermes.statedb import StateDb
from warm_tui.hermes.transcript import Exchange, Transcript
from warm_tui.history.index.digest import digest


def fetch(history: StateDb, session: SessionInfo) -> None:
    for _ in history.rows(session.id):
        pass


def decode(history: StateDb, session: SessionInfo) -> None:
    for item in Transcript.of(history, session):
        if isinstance(item, Exchange):
            parse_arguments(item.arguments)
            plain_object(item.result or b"")


def index(history: StateDb, session: SessionInfo) -> None:
    digest(Transcript.of(history, session), session, {})


STAGES = {
    "Fetch each session's rows": fetch,
    "… and match calls with results, and decode their JSON": decode,
    "… and judge them, and find each failure's cause and fix": index,
}


def processor_seconds(task: Callable[[], object]) -> float:
    """The least of three."""
    return min(timeit.repeat(task, timer=time.process_time, repeat=3, number=1))


def main(path: Path) -> None:
    history = StateDb(path)
    sessions = history.sessions()
    floor = processor_seconds(lambda: fetch_everything(path))

    def run(stage: Callable[[StateDb, SessionInfo], None]) -> None:
        for session in sessions:
            history.fingerprint(session.id)
            stage(history, session)

    print("| Up to this stage | One core | Against the floor, if two cores halve it |\n|---|--:|--:|")
    for name, stage in STAGES.items():
        seconds = processor_seconds(lambda stage=stage: run(stage))
        print(f"| {name} | {seconds:.1f} s | {seconds / 2 / floor:.1f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
