"""What an operator stored survives edits, imports, faults and upgrades."""

import json
import sqlite3
from contextlib import closing

import pytest
from click.testing import CliRunner

from tests.support import samples
from warm_tui.cli.main import cli
from warm_tui.core.errors import WarmError
from warm_tui.core.ledger.database import Ledger, ledger_path
from warm_tui.templates import collection, editing, fileformat, reviewing
from warm_tui.templates import store as store_module


@pytest.fixture
def store(workspace):
    collection.save(workspace, samples.template())
    return collection.store(workspace)


def test_a_file_with_no_format_version_keeps_all_that_it_holds_even_from_stdin(workspace):
    data = fileformat.template_data(samples.template(guidance="Be brief.", score=0.5, extra={"team": "ops"}))
    del data["format_version"]
    assert CliRunner().invoke(cli, ["templates", "import", "-"], input=json.dumps(data)).exit_code == 0
    imported = collection.store(workspace).load("basics")
    assert (imported.guidance, imported.score, imported.extra) == ("Be brief.", 0.5, {"team": "ops"})


def test_a_result_that_was_lengthened_by_hand_survives_other_edits(store, warm):
    path = store.path("basics")
    path.write_text(path.read_text().replace("3 passed", "line " * 400))
    warm("templates", "edit", "basics", "--tags", "a")
    assert [len(each.examples[1].result) > 2000 for each in store.revisions("basics")] == [False, True, True]


@pytest.mark.parametrize("full", ["files", "ledger"])
def test_a_rename_on_a_full_disk_is_all_or_nothing(store, workspace, warm, monkeypatch, full):
    def no_room(*_):
        raise WarmError("No space left on device.")

    warm("provision")
    with monkeypatch.context() as patched:
        patched.setattr(*((store_module, "write_atomically") if full == "files" else (Ledger, "log")), no_room)
        warm("templates", "rename", "basics", "new", code=int(full == "ledger"))
    listed = [(each["name"], each["provisions"]) for each in warm("templates", "list", "--json")]
    assert listed == [("new" if full == "files" else "basics", 1)]


def test_after_a_conflict_editing_again_opens_the_kept_text(store, workspace, monkeypatch):
    stale = store.load("basics")
    reviewing.edit(workspace, "basics", description="Theirs")
    monkeypatch.setenv("EDITOR", """sed -i -e 's/"guidance": ""/"guidance": "Mine"/'""")
    with pytest.raises(WarmError, match="editing again opens it"):
        editing.edit_template(workspace, stale)
    monkeypatch.setenv("EDITOR", "true")
    assert editing.edit_template(workspace, store.load("basics")).guidance == "Mine"


@pytest.mark.parametrize(
    "damage", ["at = 'noon'", "at = 1e99", "deliveries = 'x'", "holdout = x'00'", "left_out = x'ff'"]
)
def test_a_ledger_with_damaged_columns_is_named(store, warm, home, damage):
    warm("provision")
    with closing(sqlite3.connect(ledger_path(home))) as db, db:
        db.execute(f"UPDATE assignments SET {damage}")
    assert "is damaged" in warm("stats", code=1).stderr


def test_reading_writes_nothing_in_the_home_and_takes_no_lock(store, workspace, warm, home):
    store.path("basics").write_text(
        store.path("basics").read_text().replace('"description": ""', '"description": "New"')
    )
    (home / "warm" / "lock").unlink(missing_ok=True)
    before = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
    assert warm("templates", "list", "--json")[0]["description"] == "New"
    warm("templates", "show", "basics"), warm("lessons", "list"), warm("auto", "preview", "hi")
    assert {path: path.read_bytes() for path in home.rglob("*") if path.is_file()} == before
