"""Outcomes are kept and counted once, one review runs at a time, and a listing changes nothing."""

import shutil
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace

import pytest

from tests.support import histories
from tests.support.driver import running
from tests.support.histories import NOW
from tests.support.live import FINE, PIP, WRONG, draw, teach
from warm_tui.core.ledger import assignments, outcomes, withdrawals
from warm_tui.core.ledger.database import ledger_path
from warm_tui.evidence import reviewing, standing, stats
from warm_tui.evidence.counting import STILL_GROWING
from warm_tui.evidence.tallies import Tallies
from warm_tui.history import overruling
from warm_tui.history.browser import Browser
from warm_tui.history.verdicts.outcome import Verdict
from warm_tui.warming import install


@pytest.fixture(autouse=True)
def taught(workspace):
    teach(workspace, PIP)


def dump(workspace):
    with closing(sqlite3.connect(ledger_path(workspace.home))) as db:
        return list(db.iterdump())


def claims(figures):
    return figures.lessons, figures.comparisons


@pytest.mark.parametrize("loss", ["pruned", "moved"])
def test_claims_outlive_their_sessions_and_the_cache(workspace, browser, loss):
    draw(workspace, 40, FINE, WRONG)
    before = stats.current(browser)
    if loss == "pruned":
        for table in ("messages", "sessions"):
            histories.change(workspace.database, f"DELETE FROM {table}")
    else:
        workspace.database.unlink()
    with closing(Browser(replace(workspace, cache=workspace.cache / "new"))) as fresh:
        assert claims(stats.current(fresh)) == claims(before) and before.lessons[0].conclusion == "helps"


def test_counting_in_steps_gives_what_counting_at_once_does_and_adds_only_what_is_new(workspace, browser, monkeypatch):
    for model in "aab":
        draw(workspace, 50, lambda n: FINE if n % 5 else WRONG, lambda n: FINE if n % 2 else WRONG, model=model)
        stepwise = stats.current(browser)
    added, add = [], Tallies.add
    monkeypatch.setattr(Tallies, "add", lambda *arguments: added.append(add(*arguments)))
    with monkeypatch.context() as patch:
        patch.setattr(Browser, "pairs", None)
        assert claims(stats.current(browser)) == claims(stepwise) and len(added) == STILL_GROWING
    (cached,) = workspace.cache.glob("tallies-*")
    cached.write_bytes(b"damaged")
    assert claims(stats.current(browser)) == claims(stepwise) and len(added) == STILL_GROWING + 150


def test_an_overruled_verdict_changes_a_kept_outcome(workspace, browser):
    draw(workspace, 40, FINE, WRONG)
    assert stats.current(browser).lessons[0].cold_hit == 20
    overruling.overrule(browser, browser.pairs("s1")[0], Verdict.OK)
    assert stats.current(browser).lessons[0].cold_hit == 19


def test_a_session_that_is_still_at_work_is_not_kept_until_it_has_finished(workspace, browser):
    draw(workspace, 1, FINE[:-1], [], started_at=NOW)
    with workspace.ledger() as ledger:
        assignments.update(ledger, 1, at=NOW)
        assert stats.current(browser).lessons[0].warm_sessions == 1 and not outcomes.checksums(ledger)
        with closing(histories.connect(workspace.database)) as db:
            histories.append(db, "s0", WRONG[1:])
        with closing(Browser(replace(workspace, clock=lambda: NOW + 3601))) as later:
            assert stats.current(later).lessons[0].warm_hit == 1 and outcomes.checksums(ledger)


async def test_no_listing_changes_the_ledger(workspace, browser, warm):
    draw(workspace, 30, WRONG, FINE)
    before = dump(workspace)
    warm("mistakes", "show", warm("mistakes", "list", "--json")[0]["id"])
    async with running(workspace) as app:
        await app.press("5", "slash", "p", "i", "p")
    (record,) = (each.record for each in standing.every(browser))
    assert (record.conclusion, record.withdrawn) == ("hurts", False) and dump(workspace) == before
    assert warm("agent", "review").stdout.count(record.key) == 1


def test_one_review_runs_and_one_waits_and_the_rest_leave_it_to_those(workspace, browser):
    draw(workspace, 16, WRONG, FINE)
    results, two_gave_way = [], threading.Semaphore(0)

    def review():
        results.append(stats.review_in_turn(browser))
        two_gave_way.release()

    threads = [threading.Thread(target=review) for _ in range(3)]
    with reviewing.turn(workspace.home) as mine, workspace.ledger() as ledger:
        for thread in threads:
            thread.start()
        assert mine and two_gave_way.acquire(timeout=30) and two_gave_way.acquire(timeout=30)
        assert stats.current(browser).lessons[0].conclusion == "hurts"
        assert results == [None, None] and not withdrawals.ids(ledger)
    for thread in threads:
        thread.join()
    assert results[2].lessons[0].withdrawn


@pytest.mark.parametrize("removal", ["uninstall", "delete", "disable"])
def test_auto_is_said_to_be_on_only_while_the_plugin_is_there(workspace, warm, removal):
    install.copy_and_enable(workspace)
    assert "Auto is off" in warm("stats").stdout
    warm("auto", "on")
    assert "Auto is on" in warm("stats").stdout
    if removal == "uninstall":
        warm("plugin", "uninstall")
    elif removal == "delete":
        shutil.rmtree(workspace.home / "plugins")
    else:
        (workspace.home / "config.yaml").write_text("plugins: {enabled: []}\n")
    shown = warm("stats", "--tables").stdout
    assert "auto is on" not in shown.lower() and "Nothing is being sent" in shown
