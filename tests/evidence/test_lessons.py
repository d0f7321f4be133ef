"""A lesson's live record, from a real history and a real ledger."""

from contextlib import closing
from dataclasses import replace

import pytest

from tests.support import histories
from tests.support.histories import NOW, broken_pip, reply, shell, user
from warm_tui.core import assignments, selection
from warm_tui.core.signs import Sign
from warm_tui.evidence import stats
from warm_tui.templates import collection, reviewing
from warm_tui.templates.model import Lesson

FINE = [user("Install it"), *shell("python3 -m pip install x"), reply("Done.")]


@pytest.fixture
def play(habit, warm, workspace, browser):
    warm("mistakes", "teach", warm("mistakes", "list", "--json")[0]["id"])

    def sessions(count, in_warm, in_cold):
        with workspace.ledger() as ledger:
            start, chosen = assignments.draws(ledger), selection.for_session(ledger, "hi")
            for number in range(start, start + count):
                ledger.clock = lambda number=number: NOW - 50_000 + number
                given = assignments.record(ledger, ("warm", "holdout")[number % 2], "auto", chosen, holdout=0.5)
                assignments.bind(ledger, f"s{number}", given)
                assignments.update(ledger, given, deliveries=2 * (number % 2 == 0))
        histories.write(workspace.database, {f"s{n}": (in_warm, in_cold)[n % 2] for n in range(start, start + count)})
        return stats.current(browser).lessons[0]

    return sessions


def test_a_perfect_lesson_helps_within_twenty_sessions_and_shows_its_cost(play, warm):
    early = play(4, FINE, broken_pip())
    assert early.conclusion == "not enough data" and early.sessions_needed < 30
    record = play(16, FINE, broken_pip())
    assert record.sentence == "In 0 of 10 warm sessions, and 10 of 10 cold: it helps."
    (shown,) = warm("stats", "--json")["lessons"]
    assert (shown["template"], shown["warm_hit"], shown["cold_hit"], shown["conclusion"]) == ("lessons", 0, 10, "helps")
    assert record.tokens == 5 * early.tokens > 0
    assert [len(warm("sessions", "list", f"is:{arm}", "--json")) for arm in ("warm", "cold")] == [10, 10]
    assert [session["arm"] for session in warm("sessions", "list", "--json")[-5:]] == ["cold", "warm", None, None, None]


def test_each_lesson_must_show_more_among_twenty(play, workspace):
    held = collection.store(workspace).load("lessons").lessons
    others = tuple(Lesson(f"Rule {number}.", Sign("terminal", f"cause {number}")) for number in range(19))
    reviewing.edit(workspace, "lessons", lessons=(*held, *others))
    assert play(14, FINE, broken_pip()).conclusion == "not enough data"
    assert play(10, FINE, broken_pip()).conclusion == "helps"


def test_one_that_hurts_is_withdrawn_and_logged_and_can_be_sent_again(play, warm, workspace):
    def sent():
        with workspace.ledger() as ledger:
            ledger.run("DELETE FROM harmful")
            return selection.for_session(ledger, "hi") is not None

    assert play(16, broken_pip(), FINE).withdrawn and not sent()
    assert "withdraw a lesson" in warm("templates", "log").stdout
    warm("mistakes", "teach", warm("mistakes", "list", "--json")[0]["id"])
    assert not warm("stats", "--json")["lessons"][0]["withdrawn"] and sent()


def test_retirement_is_offered_when_cold_sessions_stop_making_the_mistake(play):
    assert not play(48, FINE, FINE).retire
    assert "cold sessions" in play(2, FINE, FINE).retire


def test_retirement_is_offered_when_the_failed_call_works(play):
    works = [user("Install it"), *shell("pip install x"), reply("Done.")]
    assert play(2, works, works).retire == "the call that failed now works"
    assert not play(2, works, broken_pip()).retire


def test_resuming_a_session_later_rewrites_no_bet(play, workspace, browser):
    before = play(6, FINE, FINE)
    with closing(histories.connect(workspace.database)) as db:
        histories.append(db, "s0", [message | {"timestamp": NOW} for message in broken_pip()])
    assert stats.current(browser).lessons[0] == replace(before, retire="")
