"""A stop under real Hermes, through each accident. Each command leaves a file, so the folder shows which ran."""

import sqlite3
from contextlib import closing

import pytest

from warm_tui.core.ledger.database import ledger_path
from warm_tui.templates import collection

pytestmark = pytest.mark.hermes
RULE = "Leave the shop's database alone."


@pytest.fixture
def ruled(lab):
    lab.warm("lessons", "add", RULE, "--avoid", "touch shopdb_prod", "--stop", "--folder", lab.folder)
    lab.warm("auto", "on")
    lab.model.script["go on"] = [("terminal", {"command": f"touch {name}"}) for name in ("shopdb_prod", "notes")]
    return lab


def made(lab):
    lab.chat("go on", "--yolo")
    return [path.name for path in lab.folder.iterdir()]


def test_a_lock_on_the_ledger(ruled, home):
    with closing(sqlite3.connect(ledger_path(home), isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert made(ruled) == ["notes"]


def test_a_ledger_that_is_damaged_and_then_moved_aside(ruled, home):
    ledger_path(home).write_bytes(b"damaged" * 999)
    assert made(ruled) == ["notes"]
    ledger_path(home).rename(home / "ledger.old")
    ruled.warm("templates", "edit", "basics", "--description", "Another")
    assert made(ruled) == ["notes"] and RULE in ruled.model.conversations[-1][1]["content"]


@pytest.mark.parametrize(
    ("old", "new"),
    [('"lessons": [', '"lessons": [,'), ('"guidance": ""', '"guidance": "The key: 9fQz7LmX2vTb8RkW4nYc6HpJ3sDg5AeU"')],
    ids=["broken", "withheld"],
)
def test_a_hand_edit(ruled, old, new):
    path = collection.store(ruled.workspace).path("lessons-work")
    path.write_text(edited := path.read_text().replace(old, new))
    assert new in edited and made(ruled) == ["notes"] and "9fQz" not in str(ruled.model.conversations)
