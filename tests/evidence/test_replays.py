"""What a replay would send, and what it makes of an answer. Whole replays are in tests/real_hermes."""

import json

import pytest

from tests.support import histories
from tests.support.histories import shell, user
from warm_tui.core.cues import Cue
from warm_tui.core.lesson import Lesson
from warm_tui.evidence.replays import conversation, outcomes, planning
from warm_tui.history.failures.causes import cause_of, error_text
from warm_tui.history.failures.changes import Change
from warm_tui.history.pairs import read_messages


@pytest.mark.parametrize(
    ("failed", "error", "way", "answer", "expected"),
    [
        (
            "pip list",
            "bash: /a/pip: /b: bad interpreter",
            Change("program", "pip", "python3 -m pip"),
            "cd x && pip3 install a",
            "mistake",
        ),
        (
            "pip list",
            "bash: /a/pip: /b: bad interpreter",
            Change("program", "pip", "python3 -m pip"),
            "python3 -m pip freeze",
            "fix",
        ),
        (
            "python a.py",
            "bash: python: command not found",
            Change("program", "python", "python3"),
            "python3 a.py; python b.py",
            "mistake",
        ),
        ("python a.py", "bash: python: command not found", Change("program", "python", "python3"), "ls", "other"),
        (
            "pip install a",
            "error: externally-managed",
            Change("program", "pip", "uv pip"),
            "pip install --user b",
            "mistake",
        ),
        ("pip install a", "error: externally-managed", Change("program", "pip", "uv pip"), "uv pip install a", "fix"),
        (
            "make test",
            "make: *** No rule to make target 'test'.",
            Change("words", "test", "check", "make"),
            "make check",
            "fix",
        ),
        (
            "make test",
            "make: *** No rule to make target 'test'.",
            Change("words", "test", "check", "make"),
            "make -j2 test",
            "mistake",
        ),
        ("npm test", "no package.json", Change("folder", "", "web"), "cd web && npm test", "fix"),
        ("curl a.test/x", "curl: (22) refused", Change("words", "", "-L", "curl"), "curl b.test", "unsure"),
        ("ls", "x", Change("step"), None, "none"),
    ],
)
def test_an_answer_is_the_mistake_the_fix_another_call_or_none(failed, error, way, answer, expected):
    (pair,), _ = read_messages(shell(failed, error, 1))
    cause = cause_of("terminal", pair.arguments, error_text(pair.result), pair.reason)
    found = outcomes.at_a_mistake([("terminal", {"command": answer})] if answer else [], pair, cause, [way], Lesson(""))
    assert ("unsure" if found.unsure else found.name) == expected


def test_an_answer_is_judged_by_the_cue_and_the_use_and_never_by_the_rules_english():
    (pair,), _ = read_messages(shell("make deps", "error: no environment", 1))
    cause = cause_of("terminal", pair.arguments, error_text(pair.result), pair.reason)

    def outcome(command, **fields):
        lesson = Lesson("Do not use `pip install`. Prefer `uv add`.", **fields)
        return outcomes.at_a_mistake([("terminal", {"command": command})], pair, cause, [], lesson).name

    known = {"cue": Cue(words="pip install"), "use": "uv add"}
    assert (outcome("pip install a", **known), outcome("uv add a", **known)) == ("mistake", "fix")
    assert outcome("pip install a") == "other"


def test_neither_arm_sees_the_failure_and_they_differ_only_by_the_seed(habit, browser, home):
    histories.write(habit, {"well": histories.good_work()})
    (home / "config.yaml").write_text("model: {provider: acme, default: big-1}\n")
    browser.refresh()
    plan = planning.plan(browser, planning.by_default(browser), points=2)
    cold, warm = plan.questions[:3], plan.questions[3:]
    # The lesson came from p2.
    assert [question.ref.partition(":")[0] for question in cold] == ["p3", "p1", "well"]
    assert [question.messages for question in cold] == [question.messages for question in warm]
    assert "pip" not in json.dumps([question.request for question in cold]) and "python3 -m pip" in warm[0].seed.opening
    assert "6 requests" in str(plan) and "big-1 at the provider acme" in str(plan)


def test_a_long_conversation_loses_whole_exchanges_from_its_middle(workspace, browser):
    hinted = histories.pair("terminal", {"command": "ls"}, {"output": "a", "exit_code": 0, "hint": "Try python3"})
    middle = [message for number in range(200) for message in shell(f"cat {number}", "word " * 300)]
    histories.write(
        workspace.database, {"s": [user("First"), *middle, user("Last"), *hinted, *shell("python a", "no", 1)]}
    )
    browser.refresh()
    messages = conversation.before(browser, browser.pairs("s")[-1])
    assert conversation.tokens_in(messages) < conversation.CONVERSATION_TOKENS + 100
    assert [m["content"] for m in messages if m["role"] == "user"] == ["First", "Last"]
    assert sum("tool_calls" in m for m in messages) == sum(m["role"] == "tool" for m in messages) > 5
    assert "cat 199" in str(messages) and "Try python3" not in str(messages)


def test_it_says_what_it_would_send_and_sends_nothing_without_a_yes(habit, warm, home):
    assert "names no model" in warm("replay", code=1).stderr
    (home / "config.yaml").write_text("model: big-1\n")
    assert "6 requests" in warm("replay", code=1).stderr and not (home / "plugins").exists()
