"""Opening databases, exports and homes."""

import json
import os
import shutil
import sqlite3
import tracemalloc
from contextlib import closing, suppress
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import histories
from tests.support.strategies import json_values
from tests.support.unprivileged import warm_without_root
from warm_tui.core.errors import WarmError
from warm_tui.hermes import exports, homes, statedb
from warm_tui.hermes.history import open_history
from warm_tui.history.index.store import Index
from warm_tui.history.index.sync import sync


def ids(warm, *words):
    return [session["id"] for session in warm(*words, "sessions", "list", "--json")]


def test_reading_leaves_a_live_writer_alone_and_sees_what_is_only_in_its_wal(history, warm):
    with closing(histories.connect(history)) as writer:
        writer.execute("PRAGMA wal_autocheckpoint = 0")
        histories.add(writer, "live", histories.good_work())
        wal = history.with_name("state.db-wal")
        before = wal.stat().st_ino, history.read_bytes(), writer.execute("PRAGMA schema_version").fetchall()
        assert ids(warm)[0] == "live"
        assert before == (wal.stat().st_ino, history.read_bytes(), writer.execute("PRAGMA schema_version").fetchall())
        histories.add(writer, "later", histories.good_work())
    assert ids(warm)[0] == "later"


def test_a_closed_database_in_a_read_only_folder_opens(history):
    history.parent.chmod(0o555)
    assert len(json.loads(warm_without_root("sessions", "list", "--json").stdout)) == 2


@pytest.mark.parametrize("how", ["write-protected", "another account's"])
def test_a_database_that_is_not_ours_to_write_gets_no_files_beside_it(history, warm, monkeypatch, how):
    if how == "write-protected":
        history.chmod(0o444)
    else:
        monkeypatch.setattr(statedb, "os", SimpleNamespace(**vars(os) | {"geteuid": lambda: os.geteuid() + 1}))
    assert len(ids(warm)) == 2 and warm("sessions", "list", "text:the", "--json")
    assert list(history.parent.glob("state.db*")) == [history]


def test_a_read_without_locks_follows_a_writer_that_comes_and_goes(history):
    history.chmod(0o444)
    with open_history(history) as reading:
        assert len(reading.sessions()) == 2
        history.chmod(0o644)
        with closing(histories.connect(history)) as writer:
            histories.add(writer, "new", histories.good_work() * 30)
            writer.commit()
        history.chmod(0o444)
        assert len(reading.sessions()) == 3


def test_rows_in_a_wal_are_never_passed_over_to_spare_its_index(history, tmp_path, warm):
    with closing(histories.connect(history)) as writer:
        histories.add(writer, "new", histories.good_work())
        writer.commit()
        history.chmod(0o444)
        assert len(ids(warm)) == 3
        for suffix in ("", "-wal"):
            shutil.copy(f"{history}{suffix}", tmp_path / f"copy.db{suffix}")
    assert "copy.db-wal" in warm("--db", "copy.db", "sessions", "list", code=1).stderr
    assert not (tmp_path / "copy.db-shm").exists()


@pytest.mark.parametrize(
    "command", ["pairs list", "mistakes list", "insights", "sessions show a", "templates create t --session a --force"]
)
def test_every_command_says_that_sessions_were_left_out(tmp_path, warm, command):
    (tmp_path / "out.jsonl").write_text(json.dumps({"id": "a", "messages": histories.good_work()}) + '\n{"id": "b", "m')
    for _ in ("indexing", "indexed"):
        assert warm("--db", "out.jsonl", *command.split()).stderr.count("1 session that cannot be read") == 1
        shutil.rmtree(tmp_path / ".hermes", ignore_errors=True)


def test_the_oldest_schema_and_an_unknown_newer_one_both_open(home, warm):
    home.mkdir()
    with closing(sqlite3.connect(home / "state.db")) as db, db:
        db.execute("CREATE TABLE sessions (id TEXT, source TEXT, started_at REAL, invented_later TEXT)")
        db.execute(
            "CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, tool_call_id,"
            " tool_calls, timestamp)"
        )
        histories.add(db, "old", histories.good_work())
    assert warm("sessions", "list", "--json")[0]["calls"] == 4


def test_huge_results_are_never_held_together(workspace, browser):
    image = "\x00json:" + json.dumps([{"type": "image_url", "image_url": {"url": "A" * 500_000}}])
    histories.write(workspace.database, {"s": histories.pair("vision_analyze", {}, image) * 120})
    tracemalloc.start()
    browser.refresh()
    indexing = tracemalloc.get_traced_memory()[1]
    tracemalloc.reset_peak()
    assert browser.sessions()[0].tally.calls == 120
    listing = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert indexing < 20e6 and listing < 1e6


def test_a_broken_page_costs_only_the_sessions_on_it(home, warm):
    path = histories.write(
        home / "state.db", {f"s{i}": histories.shell("ls", f"mark{i}." * 300) * 6 for i in range(20)}
    )
    data = bytearray(path.read_bytes())
    start = data.rindex(b"mark7.") // 4096 * 4096
    data[start : start + 4096] = b"\xff" * 4096
    path.write_bytes(data)
    done = warm("sessions", "list")
    assert "s19" in done.stdout and "s0" in done.stdout and "cannot be read" in done.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no Hermes database"),
        (b"", "is empty"),
        (b"\x89PNG" * 999, "neither a database nor"),
        (b'{"a": 1}', "export"),
    ],
)
def test_a_bad_file_gets_one_line_with_the_cause(tmp_path, warm, content, cause):
    if content is not None:
        (tmp_path / "bad").write_bytes(content)
    (line,) = warm("--db", "bad", "sessions", "list", code=1).stderr.splitlines()
    assert cause in line


def test_another_programs_database_is_named_as_such(warm):
    with closing(sqlite3.connect("other.db")) as db:
        db.execute("CREATE TABLE things (a)")
    assert "not a Hermes database" in warm("--db", "other.db", "sessions", "list", code=1).stderr


def test_a_locked_database_is_named_as_such(history, warm):
    with closing(sqlite3.connect(history, isolation_level=None)) as db:
        db.executescript("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE")
        assert "locked" in warm("sessions", "list", code=1).stderr


@pytest.mark.parametrize(
    ("encoding", "between"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-8", "\n\n  \n"), ("utf-8", "\n\ufeff"), ("utf-8", "\r")],
)
def test_an_export_opens_however_it_was_saved(tmp_path, warm, encoding, between):
    lines = [
        json.dumps({"id": n, "title": "Café", "messages": histories.good_work()}, ensure_ascii=False) for n in "ab"
    ]
    (tmp_path / "out.jsonl").write_bytes((between.join(lines) + between).encode(encoding))
    listed = warm("--db", "out.jsonl", "sessions", "list", "--json")
    assert [(session["title"], session["calls"]) for session in listed] == [("Café", 4)] * 2


@pytest.mark.parametrize(
    ("encoding", "indent", "cause"),
    [("utf-16", None, "UTF-8"), ("utf-16-le", None, "UTF-8"), ("cp1252", None, "UTF-8"), ("utf-8", 2, "indented")],
)
def test_an_export_in_another_form_is_refused_with_the_cause(tmp_path, warm, encoding, indent, cause):
    text = json.dumps({"id": "a", "title": "Café", "messages": []}, ensure_ascii=False, indent=indent)
    (tmp_path / "out.jsonl").write_bytes(text.encode(encoding))
    assert cause in warm("--db", "out.jsonl", "sessions", "list", code=1).stderr


def test_an_export_that_ends_inside_a_character_costs_its_last_line(tmp_path, warm):
    good = json.dumps({"id": "a", "messages": histories.good_work()})
    (tmp_path / "out.jsonl").write_bytes(f'{good}\n{{"id": "é'.encode()[:-1])
    assert "1 session that cannot be read" in warm("--db", "out.jsonl", "sessions", "list").stderr


def test_a_line_past_the_limit_is_refused_without_being_held(tmp_path, warm, monkeypatch):
    monkeypatch.setattr(exports, "MAX_SESSION_MB", 20)
    (tmp_path / "out.jsonl").write_text('{"id": "' + "a" * 21 * 2**20)
    tracemalloc.start()
    said = warm("--db", "out.jsonl", "sessions", "list", code=1).stderr
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "over 20 MB" in said and peak < 15e6


@pytest.mark.parametrize("odd", ["NaN", '"\\ud83d"', '"a\x1b[0m\tb\nc"'])
def test_what_only_pythons_json_reads_is_read(home, warm, odd):
    asked, answer = histories.shell("ls")[-2:]
    asked["tool_calls"][0]["function"]["arguments"] = f'{{"odd": {odd}, "command": "ls \ud83d"}}'
    answer["content"] = f'{{"odd": {odd}, "output": "gone", "exit_code": 2}}'
    histories.write(home / "state.db", {"s": [asked, answer]})
    (pair,) = warm("pairs", "list", "--json")
    assert (pair["verdict"], pair["subject"]) == ("failed", "ls \ufffd") and "exit 2" in pair["reason"]


def test_a_broken_line_of_an_export_costs_that_line(tmp_path, warm):
    good = json.dumps({"id": "a", "messages": histories.good_work()})
    (tmp_path / "out.jsonl").write_text(f"{good}\n{good[:99]}\n{'[' * 100_000}\n")
    assert "2 sessions that cannot be read" in warm("--db", "out.jsonl", "sessions", "list").stderr


MESSAGE_KEYS = st.sampled_from(
    ["id", "role", "content", "tool_calls", "tool_call_id", "timestamp", "active", "compacted"]
)
SESSION_KEYS = st.sampled_from(["id", "title", "started_at", "parent_session_id", "model_config", "input_tokens"])
MESSAGES = st.lists(
    st.dictionaries(MESSAGE_KEYS, st.sampled_from(["user", "assistant", "tool"]) | json_values), max_size=4
)


@given(st.dictionaries(SESSION_KEYS, json_values), MESSAGES)
def test_any_export_is_read_or_refused(tmp_path, columns, messages):
    (path := tmp_path / f"{len(list(tmp_path.iterdir()))}.jsonl").write_text(
        json.dumps({"id": "a", **columns, "messages": messages})
    )
    with closing(Index(None)) as index, suppress(WarmError):
        sync(path, index, {}, lambda _: None, lambda: False)
        with open_history(path) as history:
            assert len(index.sessions()) == len(history.sessions())


def test_the_home_follows_hermess_rules(home, monkeypatch):
    work = home / "profiles" / "work"
    work.mkdir(parents=True)
    assert homes.resolve_home() == home
    (home / "active_profile").write_text("work\n")
    assert (homes.resolve_home(), homes.resolve_home(profile="default"), homes.resolve_home(home)) == (work, home, home)
    monkeypatch.setenv("HERMES_HOME", str(home / "profiles" / "other"))
    assert homes.resolve_home().name == "other"
    with pytest.raises(WarmError, match="default, work"):
        homes.resolve_home(profile="../x")
    assert homes.platform_home("win32") == home.parent / "hermes"


@pytest.mark.parametrize(("release", "pairs"), [("0.13.0", 88), ("0.16.0", 87), ("0.19.0", 94)])
def test_databases_from_real_releases_give_their_exact_pairs(shared_data, warm, release, pairs):
    shutil.copyfile(shared_data / f"hermes-{release}" / "state.db", "state.db")
    assert len(warm("--db", "state.db", "pairs", "list", "--limit", "0", "--json")) == pairs
