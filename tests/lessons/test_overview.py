"""The table of mistakes is cached, and must never outlast what it rests on."""

import pytest

import warm_tui
from tests.support import histories
from tests.support.drafters import in_sessions, model
from tests.support.histories import shell
from warm_tui.history.index import sync
from warm_tui.lessons import grouping

MISSING_JQ = shell("jq .", "bash: jq: command not found", 127)


@pytest.fixture(autouse=True)
def settled(monkeypatch):
    """Otherwise a history that was written a moment ago is never taken for unchanged."""
    monkeypatch.setattr(sync, "SETTLED_SECONDS", -1)


@pytest.fixture
def table(habit, warm):
    def listed(*options):
        return warm("mistakes", "list", *options).stdout

    listed()
    assert "python3 -m pip" in listed()
    return listed


def test_an_unchanged_history_is_not_grouped_again(table, monkeypatch):
    first = table()
    monkeypatch.setattr(grouping, "find", lambda *_: pytest.fail("grouped again"))
    assert table() == first


def test_new_sessions_show_though_they_are_not_the_newest(table, habit):
    histories.write(habit, {"j1": MISSING_JQ, "j2": MISSING_JQ})
    histories.change(habit, "UPDATE sessions SET started_at = 1e9 WHERE id LIKE 'j%'")
    assert "jq" in table()


def test_a_dismissal_shows_and_so_does_another_option(table, warm):
    warm("mistakes", "dismiss", warm_tui.list_mistakes()[0].id)
    assert "pip" not in table() and "dismissed" in table("--all")


def test_a_taught_rule_shows(table):
    warm_tui.teach(warm_tui.list_mistakes()[0], rule="Call pip as a module.")
    assert "Call pip as a module." in table()


def test_a_models_draft_shows(table):
    warm_tui.draft_lessons(ask=model("Mind the launcher."))
    assert "Mind the launcher." in table()


def test_a_value_that_becomes_a_known_secret_leaves_the_rule(home, warm):
    in_sessions(home, [*shell("ship now", "bash: ship: command not found", 127), *shell("marigoldharbour ship now")])
    assert all("marigoldharbour" in warm("mistakes", "list").stdout for _ in range(2))
    (home / ".env").write_text("SHIP_TOKEN=marigoldharbour\n")
    assert "marigoldharbour" not in warm("mistakes", "list").stdout
