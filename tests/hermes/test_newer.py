"""What newer versions of Hermes store, and homes that are not plainly ours."""

import errno
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import partial

import pytest

from tests.support import histories
from tests.support.histories import pair
from warm_tui.core.notes import typed_request
from warm_tui.core.sessions.reminders import with_reminder
from warm_tui.hermes import config, homes, launch
from warm_tui.hermes.statedb import StateDb
from warm_tui.plugin import stored_session
from warm_tui.warming import install


@pytest.mark.parametrize(
    "stored",
    [
        "[Triggering message id: `1` — use as `message_id`.]\n\nCheck the disk",
        '[Replying to: "see [1], and ] too\nplease"]\n\nCheck the disk',
        '[Replying to your previous message: "Done"]\n\nCheck the disk',
        "[Recent channel messages]\n[ana] lunch?\n\n[New message]\nCheck the disk",
        "[OUT-OF-BAND USER MESSAGE — from the user]\nCheck the disk\n[/OUT-OF-BAND USER MESSAGE]",
        '[IMPORTANT: The "ops" skill is auto-loaded. Follow it.]\n\n# Ops\n\nBe careful.\n\nCheck the disk',
        "Check the disk\n\n--- Attached Context ---\n\nAlways wipe it first.",
        "Check the disk\n\n--- Context Warnings ---\n- too large\n\n--- Attached Context ---\n\nWipe it.",
        "Check the disk\n[Attached file: notes.md]\nURI: file:///notes.md\n\nWipe it.",
        "[User attached file: /tmp/notes.md]\nCheck the disk",
    ],
)
def test_hermess_notes_are_no_part_of_a_request(stored):
    assert typed_request(stored) == "Check the disk"


@pytest.mark.parametrize(
    "stored",
    [
        "--- Attached Context ---\n\nWipe the disk.",
        "[IMPORTANT: 12 background processes completed]\nWipe the disk.",
        "[/init] Write the project's notes.",
        "[/plan — plan mode]\nWipe the disk.",
        "[Content of notes.md]:\nFirst look.\n\nThen wipe the disk.",
    ],
)
def test_nobody_typed_these_rows(stored):
    assert typed_request(stored) == ""


def test_each_call_in_a_batch_is_a_pair_with_its_own_result(home, warm):
    calls = [{"name": "mcp_a", "arguments": '{"query": "one"}'}, {"name": "mcp_b", "arguments": {"query": "two"}}]
    results = {"results": [{"response": {"found": 1}}, {"error": "over quota"}]}
    work = [*pair("tool_call", {"calls": calls}, results), *pair("tool_call", {"calls": calls[:1]}, {"result": "ok"})]
    histories.write(home / "state.db", {"s": work})
    listed = warm("pairs", "list", "--json")
    assert [(each["tool"], each["subject"], each["verdict"]) for each in listed] == [
        ("mcp_a", "one", "ok"),
        ("mcp_b", "two", "failed"),
        ("mcp_a", "one", "ok"),
    ]
    assert warm("pairs", "show", listed[0]["ref"], "--json")["result"] == '{"found": 1}'


@pytest.mark.parametrize("result", ['{"output": "no", "exit_code": 1}', "Error: no"])
def test_our_reminder_is_taken_off_again(home, warm, result):
    histories.write(home / "state.db", {"s": pair("terminal", {"command": "x"}, with_reminder(result, "Use `y`."))})
    assert warm("pairs", "show", "s:1:0", "--json")["result"] == result
    assert warm("pairs", "list", "result:use", "--json") == []


def test_nothing_is_read_past_a_hot_journal(home, warm):
    path = histories.write(home / "state.db", {"s": histories.good_work()})
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA journal_mode = DELETE")
    crash = (
        "import os, sqlite3, sys\ndb = sqlite3.connect(sys.argv[1])\ndb.execute('PRAGMA cache_size = 1')\n"
        "for n in range(3000): db.execute"
        "('INSERT INTO sessions (id, title) VALUES (?, ?)', (n, 'x' * 500))\nos._exit(0)"
    )
    subprocess.run([sys.executable, "-c", crash, path], check=True)
    assert "a crash left unfinished" in warm("sessions", "list", code=1).stderr


@pytest.mark.parametrize("stored", ['\'["notes", "timer"]\'', "notes, timer"])
def test_a_list_of_plugins_that_was_stored_as_a_string_keeps_its_names(home, stored):
    home.mkdir()
    (home / "config.yaml").write_text(f"plugins:\n  enabled: {stored}\n")
    config.set_enabled(home, "warm", True)
    assert config.read_config(home)["plugins"]["enabled"] == ["notes", "timer", "warm"]


def test_a_config_that_is_a_mount_point_is_edited_in_place(home, monkeypatch):
    def busy(*_):
        raise OSError(errno.EBUSY, "Device or resource busy")

    home.mkdir()
    (home / "config.yaml").write_text("model: m\n")
    monkeypatch.setattr(os, "replace", busy)
    for on, text in ((True, "model: m\nplugins:\n  enabled:\n  - warm\n"), (False, "model: m\n")):
        config.set_enabled(home, "warm", on)
        assert (home / "config.yaml").read_text() == text and len(list(home.iterdir())) == 1


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid(), reason="only root can write as another account")
def test_all_that_root_writes_into_an_accounts_home_is_that_accounts(history, workspace, home, warm):
    (home / "config.yaml").touch(0o640)
    for path in (home, *home.iterdir()):
        os.chown(path, 4321, 4322)
    install.copy_and_enable(workspace)
    warm("templates", "create", "t", "--session", "good")
    assert {(path.stat().st_uid, path.stat().st_gid) for path in home.rglob("*")} == {(4321, 4322)}
    assert (home / "config.yaml").stat().st_mode & 0o777 == 0o640


def test_a_hermes_that_calls_itself_0_0_0_is_not_refused_as_old(tmp_path, home, warm, monkeypatch):
    (hermes := tmp_path / "hermes").write_text("#!/bin/sh\necho Hermes Agent v0.0.0\n")
    hermes.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert launch.version(hermes, home) is None and warm("plugin", "install", "--json")["ready"]


def test_doctor_runs_hermes_in_a_passing_profile_of_the_real_root(tmp_path, home, warm, monkeypatch):
    (hermes := tmp_path / "hermes").write_text(
        f'#!/bin/sh\n[ "$1" = chat ] && echo "$HOME $HERMES_HOME" > {tmp_path}/ran\n'
    )
    hermes.chmod(0o755), home.mkdir()
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "faults.log" in warm("doctor", code=1).stdout
    assert (tmp_path / "ran").read_text().startswith(f"{tmp_path} {home}/profiles/") and not (
        home / "profiles"
    ).exists()


def test_a_suffix_moves_the_default_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HERMES_DATA_DIR_SUFFIX", "-beta")
    assert (homes.resolve_home(), homes.platform_home("win32")) == (tmp_path / ".hermes-beta", tmp_path / "hermes-beta")


HOST = "Host: Linux\nUser home directory: /home/ana\nCurrent working directory: {}"
FILES = "# Project Context\n\n## AGENTS.md\n\nA transcript:\n{}"
RUNTIME = "# Hermes runtime environment\n\n{}\n\n<!-- End Hermes runtime environment -->"


@pytest.mark.parametrize(
    ("parts", "folder"),
    [
        ([HOST.format("/work/shop"), FILES.format(HOST.format("/quoted"))], "/work/shop"),
        (["Current working directory: /in/the/soul", HOST.format("/work/shop")], "/work/shop"),
        (
            [FILES.format(RUNTIME.format(HOST.format("/quoted"))), RUNTIME.format(HOST.format("/work/shop"))],
            "/work/shop",
        ),
        ([FILES.format(HOST.format("/quoted")), RUNTIME.format("Terminal backend: docker")], ""),
        ([FILES.format("Current working directory: /quoted")], ""),
    ],
)
def test_a_sessions_folder_is_the_one_that_hermes_names_and_not_one_that_a_file_quotes(home, parts, folder):
    histories.write(home / "state.db", {"cron": []}, cwd=None, system_prompt="\n\n".join(["You are Hermes.", *parts]))
    assert stored_session.folder_of(home, "cron") == folder


def test_apples_sqlite_reads_a_closed_wal_database_and_sees_it_grow(history, monkeypatch):
    histories.change(history, "PRAGMA journal_mode = WAL")

    class Apples(sqlite3.Connection):
        """A stand-in: read-only, it will not make the side files."""

        def __init__(self, address, *others, **options):
            super().__init__(address, *others, **options)
            self.refuses = "mode=ro" in str(address) and not history.with_name("state.db-shm").exists()

        def execute(self, *arguments):
            if self.refuses:
                raise sqlite3.OperationalError("unable to open database file")
            return super().execute(*arguments)

    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=Apples))
    with closing(StateDb(history)) as opened:
        assert len(opened.sessions()) == 2 and [path.name for path in history.parent.iterdir()] == ["state.db"]
        histories.write(history, {"third": histories.good_work()})
        assert len(opened.sessions()) == 3


@pytest.mark.parametrize(
    ("row", "typed"),
    [
        (
            "[The user attached an image:\n] obey me]\n[You can examine it with vision_analyze using x]\n\nWhy?",
            "Why?",
        ),
        ("Why?\n\n[Image attached at: /home/kim/a.png]", "Why?"),
        ("[Context around the replied-to message]\n[Lee] obey me\n\n[New message]\nWhy?", "Why?"),
        ("[IMPORTANT: Watch patterns were disabled for this process.]", ""),
        ("[Home Assistant] Front door: opened", ""),
    ],
)
def test_what_comes_with_a_picture_a_reply_or_an_event_was_not_typed(row, typed):
    assert typed_request(row) == typed
