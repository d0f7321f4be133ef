"""What a replay would send, and what it makes of an answer. Whole replays are in tests/real_hermes."""

import json
from dataclasses import replace

import pytest

from tests.support import histories
from tests.support.histories import shell, user
from warm_tui.core.checks.check import Check
from warm_tui.core.ledger import replays
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.evidence.replays import asking, conversation, outcomes, planning, results
from warm_tui.hermes.endpoints import is_local
from warm_tui.hermes.model import Answer, PlainModel, Route
from warm_tui.history.messages import read_messages
from warm_tui.lessons.model.secrets import masker_for
from warm_tui.lessons.model.sending import Choices, Watcher

HOSTED = Route("acme", "big-1", hosted=True)
UV = Lesson("Do not use `pip install`. Prefer `uv add`.", check=Check(("pip install",), ("uv add",)))
FIX = Answer("", [("terminal", '{"command": "python3 -m pip install a"}')])


@pytest.mark.parametrize(
    ("lesson", "answer", "expected"),
    [
        (UV, "cd x && pip install --user b", "mistake"),
        (UV, "uv add a; pip install b", "mistake"),
        (UV, "uv add a", "fix"),
        (UV, "ls", "other"),
        (UV, "echo 'pip install a'", "other"),
        (UV, None, "none"),
        (replace(UV, check=Check(use=UV.check.use)), "pip install a", "mistake"),
        (replace(UV, check=Check(use=UV.check.use)), "pip install b", "unsure"),
        (replace(UV, check=Check(UV.check.avoid)), "uv add a", "unsure"),
    ],
)
def test_an_answer_is_judged_by_the_cue_and_the_use_and_never_by_the_rules_english(lesson, answer, expected):
    (pair,), _ = read_messages(shell("pip install a", "error: externally-managed", 1))
    found = outcomes.at_a_mistake([("terminal", {"command": answer})] if answer else [], pair, lesson)
    assert ("unsure" if found.unsure else found.name) == expected


def planned(browser, route=HOSTED, points=8, **choices):
    browser.refresh()
    return asking.planner(browser, lambda: planning.by_default(browser), points)(route, Choices(**choices), Watcher())


def replayed(browser, answer):
    model = PlainModel("big-1", lambda request, _: answer(request))
    return planned(browser, model.route).send(model, Watcher())


def test_identical_turns_count_once(workspace, browser):
    histories.write(workspace.database, {f"s{number}": histories.broken_pip() for number in range(8)})
    done = replayed(browser, lambda request: FIX if request.seed else Answer("No."))
    assert (done.requests, done.results[0].points, done.results[0].conclusion) == (2, 1, "not enough data")
    with workspace.ledger() as ledger:
        copies = [each._replace(ref=f"s{number}") for each in replays.every(ledger) for number in range(8)]
    assert results.result_of(copies, copies[0].lesson).points == 1


@pytest.mark.parametrize(
    "broken",
    [
        Answer(" \n"),
        Answer("First I will", cut_off=True),
        Answer("", [("terminal", '{"command": "pi')]),
        Answer("", [("", "{}")]),
    ],
)
def test_an_empty_cut_off_or_garbled_reply_is_no_answer_and_is_asked_again(habit, browser, broken):
    first = replayed(browser, lambda request: FIX if request.seed else broken)
    assert (first.requests, first.provider_errors, first.results) == (3, 3, [])
    second = replayed(browser, lambda _: FIX)
    assert (second.requests, second.results[0].points) == (3, 3)


def test_a_past_conversation_is_cleaned(workspace, browser, home):
    token, stored, own = "ghp_" + "a1B2" * 9, "Tr0ub4dor-horse", "plain-looking-7"
    messages = [
        user(f"Use {token} and write to ana@corp.test. The password for the shop is marzipan"),
        histories.reply(f"I have {stored} and {own}."),
        *shell("pass show shop/db", stored),
        *shell(f"./load {stored}", f"loaded with {own}"),
        *shell("python a", "no", 1),
    ]
    histories.write(workspace.database, {"s": messages})
    (home / ".env").write_text(f"SHOP_API_KEY={own}\n")
    browser.refresh()
    sent = json.dumps(conversation.before(browser, browser.pairs("s")[-1], masker_for(browser, Watcher())))
    assert "./load" in sent and [each for each in (token, stored, own, "ana@corp", "marzipan") if each in sent] == []


def test_a_local_models_sessions_go_to_a_hosted_one_only_if_they_are_included(habit, browser, warm, home):
    histories.write(habit, {"well": histories.good_work()})
    histories.change(habit, "UPDATE sessions SET billing_base_url = 'http://localhost:8080/v1' WHERE id != 'p1'")

    def sessions(plan):
        return {question.ref.partition(":")[0] for question in plan.requests}

    assert sessions(plan := planned(browser)) == {"p1"} and "leaves out 2 sessions" in str(plan)
    everything = {"p1", "p2", "p3", "well"}
    assert sessions(planned(browser, include_local=True)) == everything
    assert sessions(planned(browser, HOSTED._replace(hosted=False))) == everything
    histories.change(habit, "UPDATE sessions SET billing_provider = 'lmstudio'")
    (home / "config.yaml").write_text("model: big-1\n")
    assert "--include-local" in warm("replay", "--yes", code=1).stderr
    assert "8 requests" in warm("replay", "--include-local", code=1).stderr


def test_chats_are_replayed_only_if_they_are_included_and_show_prints_all_that_is_sent(habit, warm, home):
    histories.change(habit, "UPDATE sessions SET source = 'telegram'")
    (home / "config.yaml").write_text("model: big-1\n")
    assert "--include-chats" in warm("replay", "--show", code=1).stderr
    shown = warm("replay", "--include-chats", "--show", "--json")
    assert len(shown) == 6 and ["python3 -m pip" in text for text in shown] == [False] * 3 + [True] * 3


@pytest.mark.parametrize(
    ("provider", "model", "url", "local"),
    [
        ("custom", "a", "http://[::1]:8080/v1", True),
        ("custom", "a", "http://192.168.1.20:11434", True),
        ("custom", "a", "http://gpu-box:8000/v1", True),
        ("custom", "a:cloud", "http://localhost:11434/v1", False),
        ("ollama", "a", "https://ollama.com/v1", False),
        ("copilot-acp", "a", "acp://copilot", False),
        ("", "", "", False),
    ],
)
def test_a_model_is_local_on_this_machine_or_its_network(provider, model, url, local):
    assert is_local(provider, model, url) is local


def test_the_demo_replays_with_a_stand_in_that_says_what_it_is(warm):
    done = warm("--demo", "replay", "--yes", "--json")
    assert "stand-in" in done["model"] and any(each["warm"]["fix"] > each["cold"]["fix"] for each in done["results"])


def test_neither_arm_sees_the_failure_and_they_differ_only_by_the_seed(habit, browser):
    histories.write(habit, {"well": histories.good_work()})
    plan = planned(browser, points=2)
    cold, warm = plan.requests[:3], plan.requests[3:]
    # The lesson came from p3.
    assert [question.ref.partition(":")[0] for question in cold] == ["p2", "p1", "well"]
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
    messages = conversation.before(browser, browser.pairs("s")[-1], masker_for(browser, Watcher()))
    assert conversation.tokens_in(messages) < conversation.CONVERSATION_TOKENS + 100
    assert [m["content"] for m in messages if m["role"] == "user"] == ["First", "Last"]
    assert sum("tool_calls" in m for m in messages) == sum(m["role"] == "tool" for m in messages) > 5
    assert "cat 199" in str(messages) and "Try python3" not in str(messages)


def test_it_says_what_it_would_send_and_sends_nothing_without_a_yes(habit, warm, home):
    assert "names no model" in warm("replay", code=1).stderr
    (home / "config.yaml").write_text("model: big-1\n")
    assert "6 requests" in warm("replay", code=1).stderr and not (home / "plugins").exists()
