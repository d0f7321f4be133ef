"""A purge reaches every file of ours, and outlives the ledger."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support import histories, samples
from tests.support.histories import shell, user
from tests.support.hooks import Hermes
from warm_tui.core import purged
from warm_tui.core.ledger.database import ledger_path
from warm_tui.settings import fault_log_path
from warm_tui.templates import collection
from warm_tui.warming import provisions

VALUE = "Otter-44-plum"
PURGE = ("templates", "purge", "--value", VALUE, "--yes")
ASK = ("mistakes", "draft", "--with", "cat", "--show")


@pytest.fixture(autouse=True)
def leaked(workspace):
    collection.save(workspace, samples.template(guidance=f"The door is {VALUE}."))
    provisions.set_auto(workspace, True, 0)
    session = [user("Open it"), *shell(f"door {VALUE}", f"door: {VALUE} is stuck", 1)]
    histories.write(workspace.database, {"a": session, "b": session})
    shutil.rmtree(workspace.cache)


def holders(tmp_path):
    ours = [path for path in tmp_path.rglob("*") if path.is_file() and not path.name.startswith("state.db")]
    return sorted(path.name for path in ours if VALUE.encode() in path.read_bytes())


@pytest.mark.parametrize("whole_template", [False, True])
def test_what_a_killed_write_left_goes_too(warm, home, tmp_path, whole_template):
    for folder in ("templates", "history/basics", ""):
        shutil.copy(home / "warm/templates/basics.json", home / "warm" / folder / ".k1ll3d.tmp")
    if whole_template:
        warm("templates", "delete", "basics")
    warm(*(("templates", "purge", "basics", "--yes") if whole_template else PURGE))
    assert holders(tmp_path) == []


def test_a_value_leaves_backups_the_fault_log_and_a_ledger_that_was_moved_aside(warm, home, tmp_path):
    shutil.copy(home / "warm/templates/basics.json", home / "warm/templates/basics.json~")
    fault_log_path().parent.mkdir(parents=True)
    fault_log_path().with_name("faults.log.1").write_text(f"ValueError: {VALUE}")
    aside = ledger_path(home).rename(home / "warm/ledger.db.old")
    warm(*PURGE)
    assert holders(tmp_path) == []
    with closing(sqlite3.connect(aside)) as old:
        assert old.execute("PRAGMA integrity_check").fetchone() == ("ok",)


@pytest.mark.parametrize("accident", ["moved", "no traces", "earlier release"])
def test_a_purge_outlives_the_ledger_or_its_own_file(warm, home, tmp_path, workspace, accident):
    assert VALUE in warm(*ASK).stdout
    warm(*PURGE)
    if accident != "moved":
        purged.path(home).unlink()
    if accident == "earlier release":
        collection.publish(workspace)
    if accident != "no traces":
        ledger_path(home).unlink()
    assert VALUE not in (asked := warm(*ASK).stdout) and "stuck" in asked and holders(tmp_path) == []


def test_a_purge_goes_ahead_beside_a_damaged_ledger_and_says_what_is_left(warm, home, tmp_path, workspace):
    assert VALUE in str((hermes := Hermes(workspace)).begin())
    whole = ledger_path(home).read_bytes()
    ledger_path(home).write_bytes(b"damaged" * 20 + whole[140:])
    assert "the ledger may hold it" in warm(*PURGE, code=1).stderr
    assert holders(tmp_path) == ["ledger.db"] and VALUE not in str(hermes.request())
    warm("pairs", "list")
    assert holders(tmp_path) == ["ledger.db"]
    ledger_path(home).write_bytes(whole)
    assert "The door is ${SECRET}" in str(Hermes(workspace).request())


def test_damaged_traces_are_never_passed_over(warm, home):
    warm(*PURGE)
    purged.path(home).write_text("[[")
    assert "Move it aside" in warm(*ASK, code=1).stderr


def test_a_purge_names_the_stop_whose_check_it_changes(warm):
    stop = warm("lessons", "add", "Leave it shut.", "--avoid", f"door {VALUE}", "--stop", "--json")
    other = warm("lessons", "add", f"Never paint {VALUE}.", "--avoid", "paint", "--stop", "--json")
    said = warm(*PURGE).stderr
    assert f"The stop {stop['id']} named that value" in said and other["id"] not in said


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_value_that_two_pages_share_leaves_a_ledger_that_was_moved_aside(warm, home, is_damaged):
    aside = ledger_path(home).rename(home / "warm/before.bak")
    with closing(sqlite3.connect(aside)) as old, old:
        old.execute("INSERT INTO changes VALUES (NULL, 1, 'operator', 'edit', 'basics', ?)", (f"{VALUE} " * 9000,))
    if is_damaged:
        aside.write_bytes(b"damaged" * 3 + aside.read_bytes()[21:])
    pieces = (VALUE[:6].encode(), VALUE[-6:].encode())
    assert all(piece in aside.read_bytes().replace(VALUE.encode(), b"") for piece in pieces)
    warm(*PURGE)
    assert not any(piece in aside.read_bytes() for piece in pieces) and b"The door is" in aside.read_bytes()


def test_a_template_leaves_a_ledger_that_was_moved_aside(warm, home, tmp_path, workspace):
    Hermes(workspace).begin()
    ledger_path(home).rename(home / "warm/ledger.db.old")
    warm("templates", "delete", "basics")
    warm("templates", "purge", "basics", "--yes")
    assert holders(tmp_path) == [] and (home / "warm/ledger.db.old").exists()
