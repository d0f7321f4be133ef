import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import warm_tui
from tests.support import samples
from warm_tui.core import assignments, catalog
from warm_tui.core.ledger import FORMAT_VERSION, Ledger, ledger_path
from warm_tui.curating import tray
from warm_tui.templates import collection, reviewing

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"


def test_eight_processes_making_a_thousand_provisions_leave_exactly_a_thousand(workspace):
    collection.save(workspace, samples.template())
    code = "import warm_tui\nfor _ in range(125): warm_tui.provision_session()"
    makers = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(8)]
    assert [maker.wait() for maker in makers] == [0] * 8
    assert warm_tui.get_provision_stats().total_provisions == 1000


def test_a_kill_in_the_middle_of_migrating_leaves_a_ledger_that_opens(home):
    code = (
        "import os, sys, pathlib\nfrom warm_tui.core.ledger import Ledger\nrun = Ledger.run\n"
        "Ledger.run = lambda self, sql, *values: os._exit(9) if 'TABLE changes' in sql else run(self, sql, *values)\n"
        "Ledger(pathlib.Path(sys.argv[1]))"
    )
    assert subprocess.run([sys.executable, "-c", code, home]).returncode == 9
    with Ledger(home) as ledger:
        assert (ledger.value("PRAGMA user_version"), ledger.changes()) == (FORMAT_VERSION, [])


def test_a_newer_ledger_is_refused_and_a_damaged_one_hides_no_template(workspace, home, told):
    collection.save(workspace, samples.template())
    with closing(sqlite3.connect(ledger_path(home))) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(warm_tui.WarmError, match="format 99"):
        warm_tui.provision_session()
    ledger_path(home).write_bytes(b"junk" * 999)
    collection.save(workspace, samples.template("second"))
    assert len(collection.listing(workspace)[0]) == 2 and "damaged" in told[0]
    ledger_path(home).unlink()
    assert warm_tui.provision_session(name="second").template.name == "second"


def test_what_was_stored_in_format_1_opens_whole(workspace, home, history):
    """These files are never made again: they stand for what users have on disk."""
    shutil.copytree(FORMAT_1, home / "warm")
    template = warm_tui.load_template("basics")
    assert (template.revision, template.guidance, template.tags, len(template.examples)) == (
        2,
        "Be brief.",
        ("git",),
        2,
    )
    assert template.examples[0].arguments == {"command": "git status --short"} and template.extra == {"mine": 1}
    assert [kept.revision for kept in reviewing.revisions(workspace, "basics")] == [1, 2]
    assert len(tray.load(home).picks) == 1
    stats = warm_tui.get_provision_stats()
    assert (stats.total_provisions, stats.total_delivered, stats.total_held_out, stats.auto, stats.holdout) == (
        1,
        1,
        1,
        True,
        0.5,
    )
    assert [run.result for run in stats.trials[0].runs] == ["passed", "failed"]
    with workspace.ledger() as ledger:
        assert catalog.load_seed(ledger, assignments.of_session(ledger, "warm-one").seed).shots[0].tool == "terminal"
        assert len(ledger.changes()) == 3
