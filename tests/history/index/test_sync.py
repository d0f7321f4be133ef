"""The index follows the history, and mends itself."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from tests.support import histories
from tests.support.unprivileged import warm_without_root
from warm_tui.history import overruling
from warm_tui.history.browser import Browser
from warm_tui.history.index import jobs, sync
from warm_tui.history.verdicts.outcome import Verdict


def calls(browser):
    browser.refresh()
    return {session.id: session.tally.calls for session in browser.sessions()}


def test_it_follows_appends_undo_rewrite_and_delete(history, browser):
    assert calls(browser) == {"good": 4, "clumsy": 3}
    assert not browser.refresh()
    with closing(histories.connect(history)) as db:
        histories.append(db, "good", histories.shell("ls"))
        assert calls(browser)["good"] == 5
        db.execute("UPDATE messages SET active = 0 WHERE id > (SELECT max(id) - 2 FROM messages)")
        assert calls(browser)["good"] == 4
        db.execute("DELETE FROM messages WHERE session_id = 'good'")
        histories.append(db, "good", histories.clumsy_work())
        db.execute("UPDATE sessions SET title = 'Renamed' WHERE id = 'good'")
        db.execute("DELETE FROM sessions WHERE id = 'clumsy'")
        assert calls(browser) == {"good": 3} and browser.session("good").title == "Renamed"


def test_it_follows_a_file_that_was_swapped(history, browser, tmp_path):
    calls(browser)
    os.replace(histories.write(tmp_path / "other.db", {"good": histories.shell("ls")}), history)
    assert calls(browser) == {"good": 1}


def test_an_overrule_moves_the_score_and_outlives_the_index_and_a_rewrite(history, browser, workspace):
    browser.refresh()
    overruling.overrule(browser, browser.pairs("clumsy")[0], Verdict.OK)
    assert browser.session("clumsy").tally.failed == 0
    histories.change(history, "UPDATE messages SET id = id + 1000")
    with closing(Browser(type(workspace)(workspace.home, history, workspace.cache / "new"))) as fresh:
        fresh.refresh()
        assert fresh.pairs("clumsy")[0].place.reason.startswith("overruled")
        overruling.overrule(fresh, fresh.pairs("clumsy")[0], None)
        assert fresh.session("clumsy").tally.failed == 1


@pytest.mark.parametrize(
    "damage",
    [
        None,
        "PRAGMA user_version = 5",
        "DROP TABLE pairs",
        "UPDATE sessions SET summary = x'c1'",
        "UPDATE pairs SET places = 'x'",
    ],
)
def test_a_damaged_or_outdated_index_is_rebuilt_without_asking(history, warm, tmp_path, damage):
    before = warm("pairs", "list", "--json")
    (path,) = tmp_path.glob(".cache/warm-tui/*.db")
    if damage is None:
        path.write_bytes(b"junk" * 5000)
    else:
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(damage)
    assert warm("pairs", "list", "--json") == before


def test_an_unwritable_cache_folder_still_gives_answers(history, tmp_path):
    (tmp_path / ".cache").mkdir(0o555)
    done = warm_without_root("sessions", "list", "--json")
    assert len(json.loads(done.stdout)) == 2 and "Cannot keep the index" in done.stderr


def test_indexing_goes_newest_first_and_resumes_where_it_stopped(workspace, browser, monkeypatch):
    histories.write(workspace.database, {f"s{i}": histories.good_work() for i in range(5)})
    monkeypatch.setattr(jobs, "COMMIT_SECONDS", -1)
    browser.refresh(cancelled=lambda: True)
    assert [session.id for session in browser.sessions()] == ["s4"]
    seen = []
    browser.index.on_progress = seen.append
    browser.refresh()
    assert [progress.done for progress in seen] == [2, 3, 4, 5]


def test_a_kill_in_the_middle_of_parallel_indexing_loses_nothing(home, warm, tmp_path):
    histories.write(home / "state.db", {f"s{i}": histories.clumsy_work() * 10 for i in range(1000)})
    with subprocess.Popen([sys.executable, "-m", "warm_tui", "sessions", "list"], stdout=subprocess.DEVNULL) as first:
        while first.poll() is None and not any(p.stat().st_size > 100_000 for p in tmp_path.glob(".cache/*/*-wal")):
            time.sleep(0.005)
        first.kill()
    listed = warm("sessions", "list", "--limit", "0", "--json")
    assert [sum(session[key] for session in listed) for key in ("calls", "failed")] == [30_000, 10_000]


def test_a_large_history_that_has_not_changed_is_not_read_again(workspace, browser):
    histories.write(workspace.database, {f"s{i}": histories.good_work() for i in range(sync.FEW + 1)})
    histories.change(workspace.database, "UPDATE messages SET active = 0, compacted = 1 WHERE id % 7 = 0")
    assert browser.refresh() and not browser.refresh()
    histories.change(workspace.database, "DELETE FROM messages WHERE id = 5")
    assert browser.refresh()
