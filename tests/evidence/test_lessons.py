"""A lesson's live record, from a real history and a real ledger."""

from contextlib import closing
from dataclasses import replace

import pytest

from tests.support import histories
from tests.support.histories import NOW, pair, reply, shell, user
from tests.support.live import FINE, PIP, WRONG, draw, teach
from warm_tui.core.checks.check import Check
from warm_tui.core.checks.signs import Sign
from warm_tui.core.ledger import withdrawals
from warm_tui.core.sessions import holds, selection
from warm_tui.evidence import stats
from warm_tui.templates.model import Lesson

WORKS = [user("Install it"), *shell("pip install x"), reply("Done.")]
DRAFT = Lesson("Open it as a draft.", check=Check(("gh pr create",), ("--draft",)))


@pytest.fixture
def lessons():
    return [PIP]


@pytest.fixture
def play(lessons, workspace, browser):
    teach(workspace, *lessons)

    def sessions(*arguments, **columns):
        draw(workspace, *arguments, **columns)
        return stats.current(browser).lessons[0]

    return sessions


def every(nth):
    return lambda number: FINE if number % nth else WRONG


def is_sent(workspace):
    with workspace.ledger() as ledger:
        return selection.for_session(ledger, "hi") is not None


def send_again(workspace, record):
    with workspace.ledger() as ledger:
        withdrawals.reinstate(ledger, record.key, record.template, record.rule)


def test_a_perfect_lesson_helps_within_twenty_sessions_and_shows_its_cost(play, warm):
    early = play(4, FINE, WRONG, model="m")
    assert early.conclusion == "not enough data" and early.sessions_needed < 30
    record = play(16, FINE, WRONG, model="m")
    assert record.sentence.endswith("in 0 of 10 warm sessions on m, and in 10 of 10 cold. So the lesson helps.")
    (shown,) = warm("stats", "--json")["lessons"]
    assert (shown["template"], shown["warm_hit"], shown["cold_hit"], shown["conclusion"]) == ("lessons", 0, 10, "helps")
    assert record.tokens == 5 * early.tokens > 0
    assert [len(warm("sessions", "list", f"is:{arm}", "--json")) for arm in ("warm", "cold")] == [10, 10]


@pytest.mark.parametrize("lessons", [[PIP, *(Lesson(f"Rule {n}.", Sign("terminal", f"cause {n}")) for n in range(19))]])
def test_each_lesson_must_show_more_among_twenty(play):
    assert play(14, FINE, WRONG).conclusion == "not enough data"
    assert play(10, FINE, WRONG).conclusion == "helps"


def test_one_that_hurts_is_withdrawn_and_logged_and_can_be_sent_again(play, warm, workspace):
    record = play(16, WRONG, FINE)
    assert record.withdrawn and not is_sent(workspace)
    assert "withdraw a lesson" in warm("templates", "log").stdout
    send_again(workspace, record)
    assert not warm("stats", "--json")["lessons"][0]["withdrawn"] and is_sent(workspace)


@pytest.mark.parametrize("lessons", [[PIP, DRAFT]])
def test_one_lessons_harm_does_not_take_its_template_out_unless_the_harm_goes_on(play, workspace):
    assert play(60, WRONG, FINE).withdrawn and play(60, FINE, FINE) and is_sent(workspace)
    play(120, WRONG, FINE)
    assert not is_sent(workspace)


def test_help_on_one_model_does_not_hide_harm_on_the_next(play, workspace):
    assert play(200, every(20), every(2), model="first").conclusion == "helps"
    record = play(80, every(2), every(20), model="second")
    assert record.sentence.endswith("in 20 of 40 warm sessions on second, and in 2 of 40 cold. So the lesson hurts.")
    assert record.withdrawn and not is_sent(workspace)
    assert [(each.model, each.conclusion) for each in record.models] == [("first", "helps"), ("second", "hurts")]


def test_a_new_model_inherits_no_verdict_and_harm_to_the_old_one_withdraws_nothing(play, workspace):
    draw(workspace, 20, WRONG, FINE, model="old")
    record = play(10, FINE, FINE, model="new")
    assert (record.model, record.conclusion, record.withdrawn) == ("new", "not enough data", False)


def test_a_lesson_that_was_sent_again_is_withdrawn_for_harm_to_another_model(play, workspace):
    send_again(workspace, play(16, WRONG, FINE, model="first"))
    assert is_sent(workspace) and not play(2, WRONG, FINE, model="first").withdrawn
    assert play(30, WRONG, FINE, model="second").withdrawn


def test_cron_on_another_model_does_not_hide_harm_to_a_persons(play, workspace):
    draw(workspace, 20, WRONG, FINE, model="large")
    record = play(40, FINE, FINE, model="small", source="cron")
    assert (record.model, record.withdrawn) == ("large", True)


def test_a_verdict_never_disagrees_with_its_figures_when_the_effect_turns_round(play):
    assert play(20, FINE, WRONG).conclusion == "helps"
    for _ in range(12):
        record = play(4, WRONG, FINE)
        assert record.conclusion != ("helps" if record.warm_hit >= record.cold_hit else "hurts")
        if record.withdrawn:
            break
    assert record.conclusion != "helps"


def test_a_lesson_that_only_stops_repeats_says_that(play):
    record = play(40, WRONG, [*WRONG[:3], *WRONG[1:]])
    assert record.sentence.startswith("The mistake was made more than once in 0 of 20 warm sessions, and in 20 of 20")
    assert (record.repeats, record.warm_hit, record.cold_hit) == (True, 0, 20)


def opens(*steps):
    return [user("Open it"), *(message for step in steps for message in step), reply("Done.")]


HELD = pair("terminal", {"command": "cd shop && gh pr create"}, holds.refusal([holds.Breach(DRAFT)]))
PLAIN, RIGHT = shell("cd shop && gh pr create"), shell("gh pr create --draft")


@pytest.mark.parametrize("lessons", [[DRAFT]])
@pytest.mark.parametrize(
    ("in_warm", "hit", "conclusion"),
    [
        (opens(HELD, RIGHT), 15, "not enough data"),
        (opens(HELD, PLAIN), 15, "not enough data"),
        (opens(RIGHT), 0, "helps"),
    ],
)
def test_a_held_call_counts_as_the_mistake_and_its_repeat_as_no_second_one(play, in_warm, hit, conclusion):
    record = play(30, in_warm, opens(PLAIN))
    assert (record.warm_hit, record.cold_hit, record.conclusion) == (hit, 15, conclusion)


@pytest.mark.parametrize("lessons", [[replace(PIP, check=Check(("gh pr create",))), DRAFT]])
def test_one_lessons_hold_wins_nothing_for_another(play):
    assert play(2, opens(HELD), WRONG).warm_hit == 1


def test_a_pinned_lesson_and_its_template_stand_outside_the_test(workspace, browser):
    teach(workspace, replace(PIP, pinned=True), name="house")
    teach(workspace, DRAFT)
    draw(workspace, 60, WRONG, FINE)
    figures = stats.current(browser)
    (pinned,) = (each for each in figures.lessons if each.pinned)
    assert (pinned.conclusion, pinned.warm_sessions, pinned.withdrawn) == ("not tested", 0, False)
    assert {each.template for each in figures.comparisons} == {None, "lessons"}


def test_retirement_is_offered_when_cold_sessions_stop_making_the_mistake(play):
    assert not play(48, FINE, FINE).retire
    assert "cold sessions" in play(2, FINE, FINE).retire


def test_retirement_is_offered_when_the_failed_call_works(play):
    assert play(2, WORKS, WORKS).retire == "the call that failed now works"
    assert not play(2, WORKS, WRONG).retire
    assert not play(2, [*FINE, *WORKS], [*FINE, *WORKS]).retire


@pytest.mark.parametrize(("makes_it", "quiet"), [("cli", "cron"), ("cron", "telegram")])
@pytest.mark.parametrize("others", [FINE, WORKS])
def test_only_the_kind_of_session_that_made_a_mistake_can_retire_its_lesson(play, makes_it, quiet, others):
    play(4, FINE, WRONG, source=makes_it)
    assert not play(60, others, others, source=quiet).retire
    assert play(50, others, others, source=makes_it).retire


def test_neither_cron_alone_nor_sessions_without_the_tool_retire_a_lesson(play):
    talk = [user("Hello"), reply("Hello.")]
    assert not play(60, FINE, FINE, source="cron").retire and not play(60, talk, talk).retire


def test_resuming_a_session_later_rewrites_no_bet(play, workspace, browser):
    before = play(6, FINE, FINE)
    with closing(histories.connect(workspace.database)) as db:
        histories.append(db, "s0", [message | {"timestamp": NOW} for message in WRONG])
    figures = stats.current(browser)
    assert figures.lessons[0] == before
    assert next(each.warm for each in figures.comparisons[0].measures if each.name == "errors") == pytest.approx(1 / 3)
