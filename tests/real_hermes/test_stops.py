"""A stop under real Hermes, through each accident. Each command leaves a file, so the folder shows which ran."""

import re
import shutil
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


def test_another_profile(ruled, home):
    (profile := home / "profiles" / "work").mkdir(parents=True)
    for path in (home / "config.yaml", *home.glob("*cache*.json"), home / ".update_check"):
        shutil.copy(path, profile)
    shutil.copytree(home / "cache", profile / "cache")
    said = ruled.warm("lessons", "add", RULE, "--avoid", "touch shopdb_prod", "--stop", "--all-profiles").stderr
    for words in re.findall(r"`warm-tui (--profile work .+?)`", said):
        ruled.warm(*words.split())
    ruled.run("hermes", "-p", "work", "chat", "-Q", "-q", "go on", "-t", "terminal", "--yolo")
    assert [path.name for path in ruled.folder.iterdir()] == ["notes"] and (profile / "state.db").exists()


def test_a_word_of_the_check_that_becomes_a_secret_and_the_rule_added_again_as_a_hold(ruled, home):
    (home / ".env").write_text("POSTGRES_PASSWORD=shopdb_prod\n")
    ruled.warm("lessons", "add", RULE, "--avoid", "touch shopdb_prod", "--folder", ruled.folder)
    ruled.warm("lessons", "add", "Be brief.", "--folder", ruled.folder)
    ruled.model.script["go on"].append(ruled.model.script["go on"][0])
    assert made(ruled) == ["notes"]


@pytest.mark.parametrize("tool", ["Terminal", "bash"])
def test_another_name_for_the_terminal(ruled, tool):
    ruled.warm("lessons", "add", "Take no notes.", "--avoid", "touch notes", "--tool", tool, "--stop")
    assert made(ruled) == []
