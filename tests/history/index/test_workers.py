"""Other processes do the work themselves. Their parent would otherwise hide a fault by doing it for them."""

from contextlib import closing

from tests.support import histories
from warm_tui.hermes.statedb import StateDb
from warm_tui.history.index import workers
from warm_tui.history.index.jobs import Job
from warm_tui.history.index.store import Index


def test_workers_take_every_session_once_in_both_passes(tmp_path):
    count = 3 * workers.NEIGHBOURS + 1
    path = histories.write(tmp_path / "state.db", {f"s{n}": histories.clumsy_work() for n in range(count)})
    with closing(StateDb(path)) as history, closing(Index(tmp_path / "index.db")) as index:
        jobs = [Job(info, "", {}) for info in history.sessions()]
        assert sum(workers.in_parallel(path, index.path, workers.INDEX, jobs)) == count
        sessions = index.sessions()
        assert [(each.tally.calls, each.tally.failed) for each in sessions] == [(3, 1)] * count
        ids = [each.id for each in sessions]
        assert sum(workers.in_parallel(path, index.path, workers.FIND_FAILURES, ids)) == count
        assert [found[0].fix.change.new for _, found in index.failures(sessions)] == [("python3",)] * count


def test_workers_that_cannot_read_the_history_end_without_holding_anyone_up(tmp_path):
    ids = [f"{n:0200}" for n in range(5000)]
    assert sum(workers.in_parallel(tmp_path / "gone.db", tmp_path / "index.db", workers.FIND_FAILURES, ids)) == 0
