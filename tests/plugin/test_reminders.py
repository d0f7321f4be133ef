"""Reminders, as Hermes asks for them, on a real ledger."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.hooks import Hermes
from warm_tui.core import problems
from warm_tui.core.checks.signs import Sign
from warm_tui.core.ledger import assignments, catalog, withdrawals
from warm_tui.core.ledger.database import ledger_path
from warm_tui.core.seeds.composing import compose
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.core.seeds.seed import Content
from warm_tui.core.sessions.reminders import MARK, lessons_for, with_reminder, without_reminder
from warm_tui.warming import provisions

PIP = Lesson("`pip` fails here. Use `python3 -m pip`.", Sign("terminal", "bad interpreter"), sessions=9, id="pip")
OTHERS = tuple(Lesson(f"Rule {n}.", Sign("terminal", f"cause {n}"), sessions=20, id=str(n)) for n in range(6))


def ran(output="pip: bad interpreter", code=126):
    return json.dumps({"output": output, "exit_code": code, "error": None})


def start(workspace, session_id="s", arm="warm"):
    with workspace.ledger() as ledger:
        number = assignments.record(ledger, arm, "auto")
        assignments.update(ledger, number, seed=catalog.keep_seed(ledger, compose(Content((*OTHERS, PIP)))))
        assignments.bind(ledger, session_id, number)
        return number


def call(plugin, result, session_id="s"):
    plugin.request(session_id)
    given = plugin.call("pip list", session_id, result, new=1)
    plugin.request(session_id)
    return given


@pytest.fixture
def plugin(workspace):
    provisions.set_auto(workspace, True)
    return Hermes(workspace)


def test_a_lesson_beyond_the_seed_reminds_twice_a_session_even_across_a_restart(workspace, plugin):
    start(workspace)
    start(workspace, "next")
    first = json.loads(call(plugin, ran()))
    assert PIP.rule in first[MARK] and first["exit_code"] == 126
    restarted = Hermes(workspace)
    assert [PIP.rule in call(restarted, ran()) for _ in range(3)] == [True, False, False]
    assert "Rule 1." in call(restarted, ran("cause 1"))
    assert PIP.rule in call(restarted, ran(), "next")


@pytest.mark.parametrize("arm", ["holdout", "cold", "fell back", None])
def test_a_session_that_is_not_warm_gets_none(workspace, plugin, arm):
    number = start(workspace, "s" if arm else "other", arm if arm in ("holdout", "cold") else "warm")
    if arm == "fell back":
        with workspace.ledger() as ledger:
            assignments.update(ledger, number, fallback="the provider rejected the seed")
    assert call(plugin, ran()) == ran()


def test_a_call_that_passes_through_twice_is_reminded_once(workspace, plugin):
    start(workspace)
    assert call(plugin, call(plugin, ran())).count(PIP.rule) == 1
    assert PIP.rule in call(plugin, ran())


@pytest.mark.parametrize(
    ("command", "code", "reminded"),
    [
        ("pip list", 126, True),
        ("pip list 2>&1 | tail -3", 0, True),
        ("cat install.log", 0, False),
        ("cd logs; grep 'bad|worse' a.log | head", 0, False),
        ("docker logs web | tail", 0, False),
        ("make && cat install.log", 0, False),
    ],
)
def test_a_quoted_error_is_no_failure(command, code, reminded):
    assert bool(lessons_for([PIP], "terminal", ran(code=code), {"command": command})) is reminded


def test_the_sign_names_the_tool():
    assert lessons_for([PIP], "terminal", "Error: bad interpreter") == [PIP]
    assert lessons_for([PIP], "read_file", '{"error": "bad interpreter"}') == []


@given(
    st.text() | st.builds(json.dumps, st.dictionaries(st.text(), st.text()), indent=st.none() | st.just(2)), st.text()
)
def test_a_reminder_comes_off_whole(result, rule):
    notice = "\n\n[Tool loop warning: again]"
    assert without_reminder(with_reminder(result, rule) + notice) == result + notice


def test_a_fault_leaves_the_result_as_it_was(workspace, plugin):
    start(workspace)
    picture = {"_multimodal": True}
    assert call(plugin, picture) is picture
    with closing(sqlite3.connect(ledger_path(workspace.home))) as db, db:
        db.execute("UPDATE seeds SET body = 'x'")
    assert call(Hermes(workspace), ran()) == ran()
    assert "damaged" in problems.read(workspace.home)[0].reason


def test_a_lesson_that_is_withdrawn_no_longer_reminds_a_session_that_has_it(workspace, plugin):
    start(workspace)
    assert PIP.rule in call(plugin, ran())
    with workspace.ledger() as ledger:
        withdrawals.withdraw(ledger, PIP.id, "lessons", PIP.rule)
    assert call(plugin, ran()) == ran() and "Rule 1." in call(plugin, ran("cause 1"))
