"""A stop holds through every accident, and whatever ends one says so."""

import shutil
import sqlite3
from contextlib import closing, contextmanager, nullcontext

import pytest

import warm_tui
from tests.support import histories
from tests.support.hooks import RAN, Hermes
from warm_tui.core import stops_file
from warm_tui.core.ledger.database import ledger_path
from warm_tui.core.sessions import holds
from warm_tui.plugin import stored_session
from warm_tui.templates import collection, reviewing
from warm_tui.templates.model import Scope, scoped
from warm_tui.warming import install, provisions

RULE, CALL = "Leave the shop's database alone.", "touch shopdb_prod"
LOOKS_LIKE_A_KEY = "The deploy key is 9fQz7LmX2vTb8RkW4nYc6HpJ3sDg5AeU"


@pytest.fixture(autouse=True)
def stop(hermes, workspace, warm):
    install.copy_and_enable(workspace)
    warm("lessons", "add", RULE, "--avoid", CALL, "--stop")


def is_stopped(workspace, session_id="new"):
    """In a new session of a Hermes that has just started."""
    (hermes := Hermes(workspace)).begin(session_id)
    return holds.is_held(hermes.call(CALL, session_id))


@contextmanager
def locked(database, how="EXCLUSIVE"):
    with closing(sqlite3.connect(database, isolation_level=None)) as other:
        other.execute(f"BEGIN {how}")
        yield


def edit_by_hand(workspace, old, new):
    path = collection.store(workspace).path("lessons")
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


@pytest.mark.parametrize("how", ["EXCLUSIVE", "IMMEDIATE"])
@pytest.mark.parametrize("scope", [Scope.ALWAYS, Scope.FIT])
def test_it_holds_under_a_lock_on_the_ledger(workspace, home, how, scope):
    reviewing.edit(workspace, "lessons", scope=scope)
    with locked(ledger_path(home), how):
        assert is_stopped(workspace)


@pytest.mark.parametrize("damage", [b"", b"not a database" * 99, None])
def test_it_outlives_the_ledger_and_so_does_auto(workspace, home, damage):
    ledger_path(home).unlink() if damage is None else ledger_path(home).write_bytes(damage)
    assert is_stopped(workspace)
    ledger_path(home).unlink(missing_ok=True)
    collection.publish(workspace)
    assert provisions.mode(workspace) == (True, 0) and is_stopped(workspace, "later")


def test_with_a_damaged_ledger_it_can_be_added_and_removed_and_auto_off_still_counts(workspace, home, hermes):
    hermes.begin()
    (lesson,) = collection.store(workspace).load("lessons").lessons
    whole = ledger_path(home).read_bytes()
    ledger_path(home).write_bytes(b"damaged" * 999)
    for lessons, stopped in (((), False), ((lesson,), True)):
        reviewing.edit(workspace, "lessons", lessons=lessons)
        hermes.request()
        assert holds.is_held(hermes.call(CALL)) == stopped
    ledger_path(home).write_bytes(whole)
    provisions.set_auto(workspace, False)
    ledger_path(home).unlink()
    assert not is_stopped(workspace)


@pytest.mark.parametrize("damage", ["", "[1]", '{"stops": [{"lesson": 3}]}'])
def test_its_own_file_is_written_again(workspace, home, damage):
    stops_file.path(home).write_text(damage)
    assert is_stopped(workspace) and stops_file.read(home).stops[0].lesson.rule == RULE


def test_a_broken_template_keeps_its_last_good_version(workspace, home, warm):
    edit_by_hand(workspace, RULE, "Keep off it.")
    collection.publish(workspace)
    edit_by_hand(workspace, '"lessons": [', '"lessons": [,')
    assert is_stopped(workspace) and "Keep off it." in str(Hermes(workspace).begin("other"))
    listed = warm("lessons", "list")
    assert "Keep off it." in listed.stdout and "last good version stays in force" in listed.stderr
    shutil.rmtree(home / "warm" / "history")
    collection.publish(workspace)
    assert is_stopped(workspace, "later")


def test_a_broken_file_does_not_bring_back_a_template_that_was_deleted_or_archived(workspace):
    edit_by_hand(workspace, '"active"', '"archived"')
    collection.publish(workspace)
    edit_by_hand(workspace, '"lessons": [', '"lessons": [,')
    assert not is_stopped(workspace)
    reviewing.delete(workspace, "lessons")
    (collection.store(workspace).folder / "lessons.json").write_text("{")
    assert collection.store(workspace).last_good("lessons") is None


@pytest.mark.parametrize("scope", [Scope.ALWAYS, Scope.FIT])
def test_it_holds_in_a_withheld_template(workspace, hermes, warm, scope):
    reviewing.edit(workspace, "lessons", guidance=LOOKS_LIKE_A_KEY, scope=scope)
    assert RULE not in str(hermes.begin()) and RULE in hermes.call(CALL)
    assert "not sent" not in warm("lessons", "list").stdout and not warm("lessons", "list", "--json")[0]["off"]


def test_a_rule_that_is_itself_withheld_stops_without_being_told(workspace, hermes):
    edit_by_hand(workspace, RULE, LOOKS_LIKE_A_KEY)
    hermes.begin()
    assert holds.is_held(result := hermes.call(CALL)) and "9fQz" not in result


def test_a_folder_s_stop_holds_while_a_lock_hides_the_session_s_folder(workspace, hermes, monkeypatch, tmp_path):
    monkeypatch.setattr(stored_session, "LOCK_WAIT_SECONDS", 0)
    reviewing.edit(workspace, "lessons", **scoped(Scope.FOLDERS, [str(tmp_path)]))
    histories.write(workspace.database, {"new": []}, cwd=str(tmp_path))
    with locked(workspace.database, "EXCLUSIVE"):
        assert is_stopped(workspace)


def test_a_folder_s_stop_holds_when_hermes_cannot_store_the_session(workspace, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.argv", ["hermes", "chat"])
    reviewing.edit(workspace, "lessons", **scoped(Scope.FOLDERS, [str(tmp_path)]))
    workspace.database.write_text("damaged" * 999)
    assert is_stopped(workspace)


def test_a_template_that_does_not_fit_stops_nothing(workspace, hermes):
    reviewing.edit(workspace, "lessons", scope=Scope.FIT)
    hermes.begin()
    assert hermes.call(CALL) == RAN


@pytest.mark.parametrize(
    "switch",
    [("auto", "off"), ("plugin", "uninstall"), ("templates", "archive", "lessons"), ("templates", "delete", "lessons")],
)
def test_a_switch_names_the_stops_that_it_ends(warm, switch):
    assert f"This ends a stop: {RULE}" in warm(*switch).stderr


@pytest.mark.parametrize("why", ["Auto is off", "not enabled", "plugins.isolation", "no folder"])
def test_every_listing_says_first_that_a_stop_is_off(workspace, home, warm, why, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert not warm("stats", "--json")["stops_off"]
    if why == "Auto is off":
        warm("auto", "off")
    elif why == "no folder":
        reviewing.edit(workspace, "lessons", **scoped(Scope.FOLDERS, ["/moved/away"]))
    else:
        config = home / "config.yaml"
        config.write_text(config.read_text() + "  isolation: host\n" if "isolation" in why else "")
    for said in (warm("lessons", "list").stderr, warm("stats").stdout, warm("doctor", code=1).stdout):
        assert RULE in (first := said.splitlines()[0]) and why in first
    assert "stop OFF" in warm("lessons", "list").stdout and "stop OFF" in warm("stats").stdout
    figures = warm("stats", "--json")
    assert why in figures["stops_off"][0]["why"] and why in figures["lessons"][0]["off"]
    assert why in warm("lessons", "list", "--json")[0]["off"] and why in warm_tui.list_lessons()[0].off


def test_a_lesson_says_which_profile_it_is_for_and_can_go_to_all(workspace, home, warm, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "profile" not in warm("lessons", "list").stderr
    for name in ("broken", "work"):
        (home / "profiles" / name).mkdir(parents=True)
    (home / "profiles/broken/warm").touch()
    adding = ("lessons", "add", RULE, "--avoid", CALL, "--stop")
    for words in (adding, ("lessons", "list")):
        assert "for the profile default, not broken or work" in warm(*words).stderr
    said = warm(*adding, "--all-profiles", code=1).stderr
    assert (
        "In the profile broken" in said and "off there until you run `warm-tui --profile work plugin install`" in said
    )
    assert "not all in broken or work." in warm("doctor", code=1).stdout
    warm("--profile", "work", "plugin", "install"), warm("--profile", "work", "auto", "on")
    assert is_stopped(workspace.other_profiles()[1]) and "not all in broken." in warm("doctor", code=1).stdout


def test_the_library_judges_a_stop_of_order_by_the_messages_so_far(warm):
    warm("lessons", "add", "Lint first.", "--require", "make lint", "--before", "git commit", "--stop")

    def answer(messages):
        return warm_tui.stop_for("lessons", "terminal", {"command": "git commit"}, messages=messages)

    assert "make lint" in answer([]) and "make lint" in answer(histories.shell("make lint", "2 errors", 1))
    assert answer(histories.shell("make lint")) is None


@pytest.mark.parametrize(("key", "slip"), [("lessons", "lesson"), ("check", "chek"), ("stop", "stops")])
def test_a_slip_in_a_key_does_not_end_it(workspace, warm, key, slip):
    edit_by_hand(workspace, f'"{key}":', f'"{slip}":')
    assert is_stopped(workspace) and f'must be written "{key}"' in warm("lessons", "list").stderr


def test_one_whose_check_was_emptied_by_hand_is_said_to_be_off(workspace, warm):
    edit_by_hand(workspace, f'"{CALL}"', "")
    assert "It has no check" in warm("lessons", "list").stderr


@pytest.mark.parametrize("accident", ["locked", "damaged", "broken", "withheld", "secret", "added again"])
@pytest.mark.parametrize(
    ("check", "call"),
    [
        (["--editing", "ledgers_2041/"], "rm ledgers_2041/a"),
        (["--require", "make ledgers_2041", "--before", "ship"], "ship"),
    ],
    ids=["file", "order"],
)
def test_the_other_kinds_of_check_hold_as_well(workspace, home, warm, accident, check, call):
    warm(*(adding := ("lessons", "add", "Mind the books.", *check)), "--stop")
    if accident == "damaged":
        ledger_path(home).write_bytes(b"damaged" * 999)
    elif accident == "broken":
        edit_by_hand(workspace, '"lessons": [', '"lessons": [,')
    elif accident == "withheld":
        reviewing.edit(workspace, "lessons", guidance=LOOKS_LIKE_A_KEY)
    elif accident == "secret":
        (home / ".env").write_text("DB_PASSWORD=ledgers_2041\n")
        warm("lessons", "add", "Be brief.")
    elif accident == "added again":
        warm(*adding)
    with locked(ledger_path(home)) if accident == "locked" else nullcontext():
        (hermes := Hermes(workspace)).begin()
        assert [holds.is_held(hermes.call(call)) for _ in range(2)] == [True, True]
