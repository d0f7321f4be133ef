"""What a release stored opens whole. The fixtures are never made again: they stand for what users have on disk."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import warm_tui
from tests.support import histories
from tests.support.hooks import Hermes
from tests.support.live import FINE, WRONG
from warm_tui.core.errors import WarmError
from warm_tui.core.ledger import assignments, catalog, dismissals, interventions, withdrawals
from warm_tui.core.ledger.database import Ledger, ledger_path
from warm_tui.curating import tray
from warm_tui.hermes import plugin_copy
from warm_tui.lessons import stored as stored_drafts
from warm_tui.templates import collection, fileformat, reviewing
from warm_tui.workspace import Workspace

FIXTURES = Path(__file__).parent / "fixtures"
PIP_ID = "05b86afc9b529e5a"


@pytest.fixture
def format_2(home):
    shutil.copytree(FIXTURES / "format-2", home / "warm")
    return home / "warm" / "templates" / "lessons.json"


@pytest.fixture
def old_plugin(home):
    (folder := home / "plugins" / "warm").mkdir(parents=True)
    for name in ("__init__.py", "install.json", "plugin.yaml"):
        (folder / name).write_text("# warm-tui")
    return folder


def stored(home):
    with closing(sqlite3.connect(ledger_path(home))) as db:
        return db.execute("PRAGMA user_version").fetchone()[0], list(db.iterdump())


def change_ledger(home, sql, *values):
    with closing(sqlite3.connect(ledger_path(home))) as db, db:
        db.execute(sql, values)


def test_what_was_stored_in_format_1_opens_whole(workspace, home, history):
    """These files are never made again: they stand for what users have on disk."""
    shutil.copytree(FIXTURES / "format-1", home / "warm")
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


def test_what_was_stored_in_format_2_opens_whole(format_2, warm, workspace):
    before = json.loads(format_2.read_bytes())
    template = warm_tui.load_template("lessons")
    now = json.loads(fileformat.dumps(template))
    assert before["lessons"][0].items() <= now["lessons"][0].items()
    assert now | {"lessons": before["lessons"], "format_version": 2} == now | before
    (lesson,) = template.lessons
    assert (lesson.id, lesson.check, lesson.pinned) == (PIP_ID, warm_tui.Check(("pip",), ("python3 -m pip",)), False)
    assert (template.revision, len(reviewing.revisions(workspace, "lessons"))) == (1, 1)
    figures = warm("stats", "--json")
    counts = (figures["total_provisions"], figures["lessons"][0]["reminders"], figures["replays"][0]["warm"]["fix"])
    assert counts == (1, 1, 1)
    with workspace.ledger() as ledger:
        assert withdrawals.ids(ledger) == {"0" * 16} and dismissals.every(ledger)[0].mistake == "0123abcd"
        assert catalog.active(ledger)[0].folders == "/srv/shop"


def test_a_lesson_keeps_its_id_and_its_counts_when_it_is_reworded(format_2, warm):
    template = warm_tui.load_template("lessons")
    warm_tui.save_template(replace(template, lessons=(replace(template.lessons[0], rule="Other words."),)))
    assert json.loads(format_2.read_bytes())["format_version"] == 4
    assert [(each["key"], each["reminders"]) for each in warm("stats", "--json")["lessons"]] == [(PIP_ID, 1)]


def test_a_template_that_was_shown_to_hurt_stays_out_of_auto(format_2, home, workspace):
    change_ledger(home, "INSERT INTO harmful SELECT template, seed FROM revisions")
    collection.publish(workspace)
    assert collection.listing(workspace)[0][0].harmful


def test_an_old_lessons_request_and_output_go_to_no_new_session(format_2, home, workspace, warm):
    change_ledger(home, "UPDATE scopes SET scope = 'always'")
    change_ledger(home, "INSERT INTO settings VALUES ('auto', 'true'), ('holdout', '0')")
    hermes = Hermes(workspace)
    assert "rich 14" in str(hermes.request("s"))
    exported = (warm("templates", "export", "lessons", "--format", form).stdout for form in ("chat", "template"))
    for sent in (str(hermes.begin("new")), *exported):
        assert "python3 -m pip list" in sent and "rich 14" not in sent and "List the installed" not in sent


@pytest.mark.parametrize(
    ("rule", "sign", "cue", "use"),
    [
        ("`python` fails here (command not found). Use `python3`.", "not found", "python", "python3"),
        ("`ls --sort` fails here (no such flag). Leave out `--sort`.", "illegal", "ls --sort", ""),
        ("`jq` fails here (command not found). Run `brew install jq` first.", "not found", "", ""),
        ("`git push` has failed here (rejected). Use `git pull`.", "rejected", "", ""),
        ("Do not use `pip install`. Prefer `uv add`.", "managed", "", ""),
        ("`python` fails here. Use `python3`.", "", "", ""),
    ],
)
def test_an_old_lesson_gets_a_cue_only_where_that_is_certain(rule, sign, cue, use):
    data = {"format_version": 2, "lessons": [{"rule": rule, "sign": {"tool": "terminal", "text": sign}}]}
    (lesson,) = fileformat.template_from(data, "t.json", "t").lessons
    assert lesson.check == warm_tui.Check.from_data({"avoid": cue, "use": use})


def test_an_operators_own_key_survives_a_format_that_takes_its_name():
    lessons = [{"rule": "Ask.", "id": "OPS-1", "stop": "at noon"}, {"rule": "Ask."}]
    one, other = fileformat.template_from({"format_version": 2, "lessons": lessons}, "", "t").lessons
    assert (one.extra, one.stop) == ({"own_id": "OPS-1", "own_stop": "at noon"}, False) and one.id != other.id
    first = fileformat.template_from({"format_version": 1, "examples": [], "scope": "team", "lessons": ["a"]}, "", "t")
    assert first.extra == {"own_scope": "team", "own_lessons": ["a"]}


def test_the_command_that_migrates_the_ledger_replaces_the_plugin_and_says_so_once(format_2, old_plugin, home, warm):
    warm("agent", "review")
    assert stored(home)[0] == 1
    (home / "gateway.pid").write_text("7")
    assert "hermes gateway restart" in warm("templates", "list").stderr
    assert plugin_copy.is_current(home) and not old_plugin.exists()
    assert stored(home)[0] == 3 and not warm("templates", "list").stderr


def test_a_kill_in_the_middle_of_migrating_leaves_the_old_ledger_whole(format_2, home):
    before = stored(home)
    code = (
        "import os, sys, pathlib\nfrom warm_tui.core.ledger import database as ledger, migrations\n"
        "migrations._lesson_of_format_1 = lambda _: os._exit(9)\nledger.Ledger(pathlib.Path(sys.argv[1]))"
    )
    assert subprocess.run([sys.executable, "-c", code, home]).returncode == 9
    assert stored(home) == before
    assert warm_tui.get_provision_stats().total_provisions == 1


def test_a_full_disk_leaves_the_old_ledger_whole(format_2, home, monkeypatch):
    before, migrate = stored(home), Ledger._migrate
    monkeypatch.setattr(Ledger, "_migrate", lambda self: (self.run("PRAGMA max_page_count = 1"), migrate(self)))
    with pytest.raises(WarmError, match=r"full.*free space"):
        Ledger(home)
    assert stored(home) == before


def test_the_ledger_waits_for_a_plugin_that_cannot_be_replaced(format_2, old_plugin, home, workspace, monkeypatch):
    def fill_up(path, content, write=plugin_copy.write_atomically):
        if path.name.startswith("seed.py"):
            raise WarmError("No space left on device.")
        write(path, content)

    before = stored(home)
    monkeypatch.setattr(plugin_copy, "write_atomically", fill_up)
    with pytest.raises(WarmError, match="No space left"):
        workspace.ledger()
    assert stored(home) == before and len([path for path in old_plugin.rglob("*") if path.is_file()]) == 3


def test_what_was_stored_in_format_3_opens_whole(home, warm):
    shutil.copytree(FIXTURES / "format-3", home / "warm")
    stop, hold = warm_tui.load_template("lessons").lessons
    assert (*stop.check.avoid, stop.stop, *hold.check.use, hold.pinned) == ("git push main", True, "pnpm add", False)
    assert warm_tui.load_template("basics").chats and len(reviewing.revisions(Workspace.open(home), "basics")) == 2
    assert warm("stats", "--json")["total_provisions"] == 1
    with Ledger(home) as ledger:
        assert interventions.holds_by_lesson(ledger)[stop.id].stopped == 1
        assert [each.draft.rule for each in stored_drafts.every(ledger)] == ["Call pip as a module."]


def test_a_record_of_ledger_format_1_outlives_the_check_that_its_lesson_gains(home, warm):
    shutil.copytree(FIXTURES / "format-2-with-record", home / "warm")
    histories.write(home / "state.db", {f"s{number}": (FINE, WRONG)[number % 2] for number in range(20)})
    for _ in range(2):
        (shown,) = warm("stats", "--json")["lessons"]
        assert (shown["warm_hit"], shown["cold_hit"], shown["conclusion"]) == (0, 10, "helps")
        warm("templates", "edit", "lessons", "--description", "Saved in today's format")
    assert warm_tui.load_template("lessons").lessons[0].check.avoid == ("pip",)


def test_a_record_of_ledger_format_2_outlives_the_upgrade_though_hermes_has_pruned_its_sessions(home, warm, history):
    shutil.copytree(FIXTURES / "format-3-with-record", home / "warm")
    for _ in range(2):
        shown = [
            (each["warm_hit"], each["cold_hit"], each["conclusion"]) for each in warm("stats", "--json")["lessons"]
        ]
        assert shown == [(0, 10, "helps")] * 2
        warm("templates", "edit", "lessons", "--description", "Saved in today's format")


@pytest.mark.parametrize("fixture", ["format-2-with-record", "format-3-with-record"])
def test_an_older_lesson_is_dated_no_later_than_the_first_session_that_got_it(home, warm, fixture):
    shutil.copytree(FIXTURES / fixture, home / "warm")
    dates = [each["taught_at"] for each in warm("lessons", "list", "--json")]
    with Ledger(home) as ledger:
        first = ledger.value("SELECT min(at) FROM assignments")
    assert dates and all(at <= first for at in dates)


def test_a_cue_becomes_a_check_that_still_lets_the_advised_call_through(home, warm):
    shutil.copytree(FIXTURES / "format-3-with-record", home / "warm")
    listed = warm("lessons", "list", "--json")[1]
    assert listed["check"] == {"avoid": ["pytest"], "use": ["uv run pytest"]}
    assert (listed["cue"], listed["use"]) == ({"tool": "terminal", "words": "pytest"}, "uv run pytest")


@pytest.mark.parametrize("version", [{"format_version": 3}, {}])
def test_a_stop_that_was_written_by_hand_with_a_cue_is_a_stop_still(version):
    lesson = {"rule": "No.", "cue": {"tool": "write_file", "words": ".env"}, "stop": True, "check": "mine"}
    template = fileformat.template_from({**version, "lessons": [lesson]}, "a file", "rules")
    assert warm_tui.stop_for(template, "write_file", {"path": "api/.env"})
    assert template.lessons[0].extra == {"own_check": "mine"}
