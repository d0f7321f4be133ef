import json
from contextlib import closing

import pytest

from tests.support import histories
from tests.support.histories import reply, shell, user
from warm_tui.history import completing, search, text_search

WHOLE = "coalesce({0}content, '') || ' ' || coalesce({0}tool_calls, '')"
START = "substr(coalesce({0}content, ''), 1, 8192) || ' ' || coalesce({0}tool_calls, '')"
# For each layout of Hermes's tables, a table's tokenizer and what it holds of a row
LAYOUTS = {
    "none": {},
    "both": {"messages_fts": ("unicode61", WHOLE), "messages_fts_trigram": ("trigram", WHOLE)},
    "starts of results": {"messages_fts": ("unicode61", START)},
    "no calls": {"messages_fts": ("unicode61", "{0}content")},
}
SESSIONS = {
    "said": [user("Why is it a cent off?"), reply("It rounds each line, digit by digit. Größe matters.")],
    "returned": [user("Build it"), *shell("make", 'first\nsecond "quoted" 数据库连接失败\nzebra')],
    "late": [user("Dump it"), *shell("cat dump", "filler " * 2000 + "zebra")],
    "called": [user("Note it"), *histories.pair("write_file", {"path": "a", "content": "x\nzebra café"}, {"ok": 1})],
    "undone": [user("Hello there"), reply("zebra", active=0)],
}


def add_tables(path, layout):
    with closing(histories.connect(path)) as db:
        for name, (tokenizer, text) in LAYOUTS[layout].items():
            db.executescript(f"""
                CREATE VIRTUAL TABLE {name} USING fts5(content, tokenize='{tokenizer}');
                INSERT INTO {name}(rowid, content) SELECT id, {text.format("")} FROM messages;
                CREATE TRIGGER {name}_insert AFTER INSERT ON messages
                BEGIN INSERT INTO {name}(rowid, content) VALUES (new.id, {text.format("new.")}); END;""")


@pytest.fixture
def find(browser):
    def found(query):
        browser.refresh()
        return {
            hit.session.id: search.located(browser, hit, query)
            for hit in search.hits(browser, query, browser.sessions())
        }

    return found


@pytest.mark.parametrize("layout", LAYOUTS)
def test_text_finds_the_same_whatever_tables_hermes_has(workspace, find, layout):
    add_tables(histories.write(workspace.database, SESSIONS), layout)
    expected = {
        'text:"Rounds each"': {"said"},
        "text:zebra": {"returned", "late", "called"},
        "text:zebra -text:filler": {"returned", "called"},
        "text:zebra text:second": {"returned"},
        "text:git": set(),
        "text:dig": {"said"},
        "text:größe": {"said"},
        "text:CAFÉ": {"called"},
        "text:连接": {"returned"},
        "text:quoted": {"returned"},
        "text:exit_code": set(),
        "text:* text:NEAR(": set(),
    }
    assert {query: set(find(query)) for query in expected} == expected


def test_with_tables_only_the_rows_that_they_name_are_read(workspace, find, monkeypatch):
    add_tables(histories.write(workspace.database, SESSIONS), "both")
    find("")
    monkeypatch.setattr(text_search.StateDb, "rows", None)
    assert set(find("text:second")) == {"returned"} and find("text:nowhere") == {}


def test_a_plain_word_matches_from_its_start_but_in_scripts_with_no_spaces(workspace, find):
    sessions = {"digit": [user("Count each digit")], "git": shell("/usr/bin/git log"), "han": [user("修复数据库连接")]}
    histories.write(workspace.database, sessions)
    assert (set(find("git")), set(find("数据"))) == ({"git"}, {"han"})
    assert find("git")["git"].spot.slot == 0


def test_the_json_has_the_cost_and_the_snippet(workspace, warm):
    histories.write(workspace.database, SESSIONS)
    histories.change(workspace.database, "ALTER TABLE sessions ADD estimated_cost_usd DEFAULT 0.25")
    (found,) = warm("sessions", "list", "text:digit", "--json")
    assert found["cost"] == 0.25 and "digit by digit" in found["match"]
    assert warm("sessions", "list", "cent", "--json")[0]["match"] == "Why is it a cent off?"
    assert "match" not in json.dumps(warm("sessions", "list", "is:ok", "--json"))
    assert "text:rounds" in warm("sessions", "list", "rounds").stderr


@pytest.mark.parametrize(
    ("typed", "first"), [("fix to", "tool:"), ("is:ok,fa", "failed"), ("-tool:te", "terminal"), ('"is:fa', None)]
)
def test_terms_and_values_are_completed(typed, first):
    assert next(iter(completing.completions(typed, [], lambda: ["patch", "terminal"])[1]), None) == first
