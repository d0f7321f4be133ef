"""Intents, names, steps and trimming: what makes a pick worth sending."""

import json

import pytest

import warm_tui
from tests.support import histories, samples
from tests.support.histories import pair, shell, user
from warm_tui.core.seeds.seed import Seed, Shot
from warm_tui.curating.suggest import suggest
from warm_tui.history.messages import read_messages
from warm_tui.templates.examples import from_pair
from warm_tui.templates.intents import says_nothing
from warm_tui.thresholds import DEFAULTS

LONG_FOLDER = "/srv/" + "deep/" * 20 + "shop"
RAN = {"output": "ok", "exit_code": 0}


def example(messages):
    return from_pair(read_messages(messages)[0][-1], 500)


@pytest.mark.parametrize(
    ("messages", "intent"),
    [
        (shell(f"cd {LONG_FOLDER} && git log --oneline | head"), "Run git log in shop."),
        (shell("ls -la", said="Let me correct it."), "Run ls -la"),
        (shell("ls -la", said="Let me try a different approach."), "Run ls -la"),
        (shell("ls -la", said="Great progress so far!"), "Run ls -la"),
        (shell("ls", said="Let me start by listing the project's sources."), "List the project's sources."),
        (shell("make", said="Let me create a fix."), "Run make"),
        (shell("cat a.py", said="Let me examine its content."), "Run cat a.py"),
        (
            pair("search_files", {"pattern": "*", "target": "files", "path": "/srv/shop"}, RAN),
            "List every file under shop.",
        ),
        (pair("search_files", {"pattern": "TODO", "path": "src"}, RAN), "Search the files under src for TODO"),
        (pair("execute_code", {"code": "import os\nprint(os.getcwd())"}, RAN), "Run print(os.getcwd()) in Python."),
        (
            pair("execute_code", {"code": "import csv\nn = 9\n# Also count the empty rows\nm = 2"}, RAN),
            "Run a Python script that uses csv.",
        ),
        ([user("Do that again please"), *shell("make")], "Run make"),
        (shell("python3 -c '\nimport sympy\nprint(1)'"), "Run a Python script that uses sympy."),
        (
            pair("execute_code", {"code": "# Count the primes below n\nn = 9\n"}, RAN),
            "Run a Python script: Count the primes below n.",
        ),
    ],
)
def test_an_intent_is_true_and_stands_alone(messages, intent):
    assert example(messages).intent == intent and not says_nothing(intent)


@pytest.mark.parametrize("intent", ["Run a cd command.", "Correct it.", "Check the output again."])
def test_check_flags_an_intent_that_says_nothing(workspace, warm, intent):
    warm_tui.save_template(samples.template("t", samples.example(intent=intent)))
    assert [finding["kind"] for finding in warm("templates", "check", "t", "--json")["findings"]] == ["intent"]


def test_words_said_before_several_calls_are_the_intent_of_none(home, warm):
    (asking, answer), (other, other_answer) = (
        shell("make lint", said="Let me run the linter and the docs."),
        shell("make docs"),
    )
    asking["tool_calls"] += [other["tool_calls"][0] | {"id": "d"}]
    messages = [asking, answer, other_answer | {"tool_call_id": "d"}]
    assert example(messages).intent == "Run make docs"
    histories.write(home / "state.db", {"s": messages})
    ref = warm("pairs", "list", "lint", "--json")[0]["ref"]
    warm("templates", "create", "t", "--pair", ref)
    assert warm_tui.load_template("t").examples[0].intent == "Run make lint"


def test_a_built_template_keeps_the_calls_of_one_request_as_steps(history, warm):
    warm("templates", "build", "t", "Fix the failing", "--min-messages", 2)
    first, *rest = warm_tui.load_template("t").examples
    assert not first.follows and rest and all(each.follows for each in rest)


def test_work_beats_looking_around_the_purpose_is_covered_and_one_system_is_kept():
    looking = [
        m for command in ("which python", "ls /srv", "cat /srv/a", "head /srv/b", "df -h") for m in shell(command)
    ]
    edits = [
        m
        for path in ("/srv/a.py", "C:\\shop\\b.py")
        for m in pair("patch", {"path": path}, {"success": True, "diff": "+a"})
    ]
    pairs = read_messages(
        [*looking * 3, *edits, *shell("python3 -m pytest /srv", "3 passed"), *shell("git diff --stat")]
    )[0]
    chosen = suggest(pairs, DEFAULTS, 3, purpose="fix failing tests, edit files, git")
    assert [each.pair.subject for each in chosen] == ["/srv/a.py", "python3 -m pytest /srv", "git diff --stat"]
    assert "shows how pytest is run here, for “tests”" in chosen[1].reason
    assert "C:" not in str([each.pair.subject for each in suggest(pairs, DEFAULTS, 9)])


def test_picks_of_one_request_can_be_one_example_of_several_steps(history, warm):
    refs = [
        word for each in warm("pairs", "list", "--session", "good", "--json")[1:] for word in ("--pair", each["ref"])
    ]
    assert warm("templates", "create", *refs, "--steps", "--json")["name"] == "read-search-pytest"
    seed = json.loads(warm("provision").stdout)
    assert [message["role"] for message in seed] == ["user", *["assistant", "tool"] * 3, "assistant"]
    assert seed[0]["content"].endswith("\n\nFix the failing upload test")
    warm("templates", "edit", "read-search-pytest", "--join", 3)
    assert [message["role"] for message in json.loads(warm("provision").stdout)].count("user") == 2
    assert "under the same request" in warm("templates", "edit", "read-search-pytest", "--join", 1, code=1).stderr


def test_words_that_steps_do_not_send_are_not_counted():
    first, second = (Shot("id", "Run it.", "terminal", {}, "ok", "Done.") for _ in range(2))
    wordy = Seed("", (first._replace(closing="Done. " * 50), second._replace(intent="Go on. " * 50, follows=True)))
    assert wordy.tokens == Seed("", (first, second._replace(follows=True))).tokens < Seed("", (first, second)).tokens


def test_a_trimmed_diff_keeps_what_was_taken_out_and_what_was_put_in():
    context = "".join(f" an unchanged line, number {number}\n" for number in range(12))
    diff = f"--- a/{LONG_FOLDER}\n+++ b/{LONG_FOLDER}\n@@ -1 +1 @@\n{context}-limit = 3\n+limit = 5\n{context}"
    result = example(
        pair("patch", {"path": "a"}, {"success": True, "diff": diff, "files_modified": [LONG_FOLDER]})
    ).result
    assert json.loads(result)["diff"] == "-limit = 3\n+limit = 5"


@pytest.mark.parametrize(
    "messages",
    [
        shell("git commit --no-verify -m x"),
        shell("git push origin :main"),
        shell("printenv API_TOKEN"),
        pair("read_file", {"path": "a"}, {"status": "unchanged", "dedup": True}),
    ],
)
def test_what_would_teach_the_wrong_thing_is_never_suggested(messages):
    assert suggest(read_messages(messages)[0], DEFAULTS) == []


def test_a_negated_term_leaves_out_sessions_or_calls(history, warm):
    histories.change(history, "UPDATE sessions SET model = 'qwen3' WHERE id = 'good'")
    for term in ("-model:qwen", "-tool:read_file", '-"upload"'):
        assert [session["id"] for session in warm("sessions", "list", term, "--json")] == ["clumsy"]
    assert [each["subject"] for each in warm("pairs", "list", "python", "-is:ok", "--json")] == ["python report.py"]
    assert len(warm("pairs", "list", "--json", "--", "-q")) == 1
