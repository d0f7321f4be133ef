import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import warm_tui
from tests.support import samples
from warm_tui.core.ledger.database import ledger_path
from warm_tui.templates import collection


def test_eight_processes_making_a_thousand_provisions_leave_exactly_a_thousand(workspace):
    collection.save(workspace, samples.template())
    code = "import warm_tui\nfor _ in range(125): warm_tui.provision_session()"
    makers = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(8)]
    assert [maker.wait() for maker in makers] == [0] * 8
    assert warm_tui.get_provision_stats().total_provisions == 1000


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
