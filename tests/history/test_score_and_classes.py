import pytest

import warm_tui
from tests.support.histories import asks, call, pair, shell, user
from warm_tui.history.score import Tally


def session(**counts):
    return [message for tool, count in counts.items() for _ in range(count) for message in pair(tool, {}, "fine")]


def test_the_score_follows_its_formula_and_leaves_unknown_calls_out():
    tally = Tally(messages=40, ok=9, failed=1, unknown=5, tools=4)
    assert (tally.error_rate, tally.score) == (0.1, round(0.5 * 0.9 + 0.3 * 0.5 + 0.2 * 0.4, 3))
    assert Tally(messages=500, ok=1, tools=20).score == 1


def test_a_session_with_nothing_judged_has_no_score():
    score = warm_tui.score_session([user("hi"), asks(call("a", "terminal", {}))])
    assert (score.tool_calls, score.score, score.error_rate, score.is_successful) == (1, None, None, False)


def test_the_bars_for_successful_and_proficient_are_inclusive():
    assert Tally(ok=9, failed=1).is_successful() and not Tally(ok=8, failed=1).is_successful()
    assert Tally(ok=3).is_successful() and not Tally(ok=2).is_successful()
    assert Tally(20, 5).is_proficient() and not Tally(19, 5).is_proficient() and not Tally(20, 4).is_proficient()


@pytest.mark.parametrize(
    ("messages", "category", "task_type"),
    [
        ([], "general", "mixed"),
        (session(read_file=1), "coding", "file"),
        (session(patch=2, memory=3), "general", "mixed"),
        (session(code_execution=3, memory=2), "coding", "mixed"),
        (session(web_fetch=2, browser_click=2, todo=1), "research", "research"),
        (session(cronjob_manage=1), "ops", "mixed"),
        (shell("cd app && FOO=1 python3.12 -m pytest | tail"), "coding", "code"),
        (shell("sudo git log"), "coding", "file"),
        (shell("docker ps | grep web"), "ops", "mixed"),
    ],
)
def test_classes_follow_the_shares_of_calls_and_a_command_counts_by_what_it_runs(messages, category, task_type):
    assert (warm_tui.classify_session(messages), warm_tui.classify_task_type(messages)) == (category, task_type)
