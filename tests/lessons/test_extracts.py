"""What the extracts show of corrections and of waste."""

import pytest

import warm_tui
from tests.support.drafters import in_sessions, model, sent
from tests.support.histories import pair, reply, shell, user, write

LOOKS = [*shell("git status", "clean"), *shell("ls", "a b")]
READ = pair("read_file", {"path": "a.py"}, {"content": "x " * 300})


def declined(command, reason):
    error = f'BLOCKED: Command denied by user. Reason given by the user: "{reason}". Do NOT retry this command.'
    return pair("terminal", {"command": command}, {"output": "", "exit_code": -1, "error": error, "status": "blocked"})


def test_a_correction_comes_with_the_calls_that_it_is_about_and_the_claim_that_it_answers(home):
    before = [*shell("yarn add left-pad"), *shell("make docs"), *LOOKS, reply("All is in place.")]
    in_sessions(home, [*before, user("No, we have left yarn."), *LOOKS, *shell("bun add left-pad")], count=1)
    extract = sent().partition("typed in session")[2]
    assert all(each in extract for each in ("before $ yarn add", "All is in place.", "then $ bun add"))
    assert "make docs" not in extract


def test_a_standing_wish_is_shown_from_a_first_request_and_from_the_midst_of_a_long_one(home):
    filler = "The totals on the page are off by a cent. " * 12
    write(home / "state.db", {"a": [user(f"{filler}As usual, open it as a draft. {filler}"), *shell("gh pr create")]})
    write(home / "state.db", {"b": [user("Mend the footer."), *shell("gh pr create")]})
    assert "As usual, open it as a draft." in (text := sent()) and "footer" not in text


def test_each_reason_for_declining_a_call_is_shown_and_can_bear_a_rule(home):
    reasons = [
        *(f"not on {day}day" for day in "Mon Tues Wednes Thurs Fri Satur Sun".split()),
        "pull first",
        "pull before you push",
    ]
    write(home / "state.db", {f"s{n}": [user("Go"), *declined("git push", each)] for n, each in enumerate(reasons)})
    written = {"rule": "Run `git pull` before `git push`.", "check": {"require": ["git pull"], "before": "git push"}}
    warm_tui.draft_lessons(ask=model(written, about="USER: pull", heard=(heard := [])))
    assert all(f"USER: {each}" in heard[0] for each in reasons)
    assert [(each.basis, each.sessions) for each in warm_tui.list_mistakes()] == [("model", 2)]


def test_a_password_in_a_reason_or_in_an_answer_is_masked(home):
    asked = pair("clarify", {"question": "Which password?"}, {"user_response": "marzipan"})
    in_sessions(home, [*asked, *declined("stock open marzipan", "no, the password is nougat")])
    assert "stock open" in (text := sent()) and "marzipan" not in text and "nougat" not in text


@pytest.mark.parametrize(
    ("steps", "heading", "shown"),
    [
        ([*READ, *LOOKS, *READ], "repeated an earlier call", True),
        ([*READ, *shell("make gen"), *READ], "repeated an earlier call", False),
        ([*shell("make test | tail", "1"), *shell("make test | grep FAIL", "2")], "filter its output", True),
        ([*shell("make test | tail", "1"), *shell("make lint | tail", "2")], "filter its output", False),
        ([m for n in range(6) for m in pair("get_order", {"id": n}, {"total": n})], "began a row", True),
        ([m for n in range(6) for m in pair("read_file", {"path": f"{n}.py"}, {"content": n})], "began a row", False),
        (pair("search_files", {"pattern": "a"}, {"total_count": 900, "truncated": True}), "more than was shown", True),
    ],
)
def test_waste_is_shown_though_no_call_failed(home, steps, heading, shown):
    in_sessions(home, steps)
    assert (heading in sent().partition("# Extracts")[2]) is shown
