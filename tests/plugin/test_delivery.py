"""The plugin as Hermes calls it, on a real ledger."""

import ast
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.support import histories, samples
from tests.support.hooks import FITTING, TERMINAL, Hermes, Refusal
from tests.support.model import is_seeded, objection
from warm_tui import core, plugin
from warm_tui.core import problems
from warm_tui.core.ledger import assignments, catalog
from warm_tui.core.ledger.database import ledger_path
from warm_tui.core.seeds.seed import MAX_SEED_TOKENS
from warm_tui.plugin.agent_tool import AgentTool
from warm_tui.templates import collection, reviewing
from warm_tui.templates.model import Example
from warm_tui.warming import provisions


def test_the_plugin_imports_only_the_standard_library_and_itself():
    files = [path for room in (plugin, core) for path in Path(room.__file__).parent.glob("*.py")]
    trees = [ast.parse(path.read_text("utf-8")) for path in files]
    nodes = [node for tree in trees for node in ast.walk(tree)]
    names = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    names |= {node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level}
    assert {name.partition(".")[0] for name in names} <= sys.stdlib_module_names


def test_auto_seeds_only_a_session_that_a_template_fits_and_only_while_it_is_on(hermes):
    assert is_seeded(hermes.begin("a")) and not is_seeded(hermes.begin("b", "upload a poem"))
    provisions.set_auto(hermes.workspace, False)
    assert not is_seeded(hermes.begin("c")) and is_seeded(hermes.request("a"))


def test_the_holdout_is_cold_and_names_the_template_that_it_went_without(hermes):
    provisions.set_auto(hermes.workspace, True, 0.5)
    seeded = [is_seeded(hermes.begin(f"s{number}")) for number in range(60)]
    assert seeded == [given.arm == "warm" for given in hermes.given] and len(set(seeded)) == 2
    assert {(given.template, given.holdout) for given in hermes.given} == {("basics", 0.5)}


@pytest.mark.parametrize(("arm", "via"), [("holdout", "auto"), ("cold", "trial"), ("warm", "trial")])
def test_load_is_refused_in_a_random_comparison(hermes, arm, via):
    with hermes.workspace.ledger() as ledger:
        assignments.bind(ledger, "s", assignments.record(ledger, arm, via, catalog.active(ledger)[0]))
    hermes.begin()
    assert '"success": false' in hermes.tool(action="load", name="basics") and len(hermes.given) == 1


def test_a_first_message_leaves_only_the_shared_words_in_the_ledger(hermes):
    hermes.begin(message=f"{FITTING} {samples.GITHUB_TOKEN}")
    assert hermes.given[0].hint == "upload tests"


def test_the_seed_is_the_same_after_an_edit_in_a_new_process_and_in_a_branch(hermes, workspace):
    first = hermes.begin()
    reviewing.edit(workspace, "basics", guidance="Changed")
    histories.write(workspace.database, {"branch": []}, parent_session_id="s")
    assert Hermes(workspace).request() == Hermes(workspace).request("branch") == first != hermes.begin("new")


@pytest.mark.parametrize(
    ("context", "form", "check"),
    [
        ({"model": "google/gemini-3-pro"}, "chat", lambda messages: "tool_calls" in messages[2]),
        (
            {"model": "moonshotai/kimi-k2"},
            "chat",
            lambda messages: messages[3]["tool_call_id"] == "functions.terminal:0",
        ),
        ({"model": "deepseek-v4"}, "chat", lambda messages: messages[2]["reasoning_content"] == " "),
        ({"model": "gpt-5"}, "chat", lambda messages: "reasoning_content" not in messages[2]),
        (
            {"api_mode": "anthropic_messages", "model": "kimi-k2"},
            "anthropic",
            lambda m: m[2]["content"][0]["type"] == "thinking",
        ),
    ],
)
def test_each_provider_gets_the_form_that_it_accepts(hermes, context, form, check):
    messages = hermes.begin(**context)
    assert is_seeded(messages) and not objection(messages) and check(messages) and hermes.given[0].form == form


def test_an_unknown_wire_format_goes_cold_and_is_recorded(hermes):
    assert not is_seeded(hermes.begin(api_mode="bedrock_converse")) and "bedrock_converse" in hermes.given[0].fallback


def test_examples_that_do_not_fit_are_left_out_whole_and_checks_learn_the_schemas(hermes, workspace):
    misfit, large = (
        Example("terminal", {"cmd": "ls"}, "a"),
        [samples.example(f"echo {n} " + "word " * 3000) for n in range(3)],
    )
    template = reviewing.edit(workspace, "basics", examples=(misfit, *large, samples.example(intent=FITTING)))
    hermes.tools = {"mcp__terminal": TERMINAL}
    calls = [call["function"] for message in hermes.begin() for call in message.get("tool_calls", ())]
    assert [call["name"] for call in calls] == ["mcp__terminal"] * 3
    assert "command is required" in hermes.given[0].left_out and f"{MAX_SEED_TOKENS:,}" in hermes.given[0].left_out
    assert [f.example for f in collection.findings(workspace, template) if f.kind == "schema"] == [1]


@pytest.mark.parametrize("error", [Refusal(429), Refusal(500), Refusal(400, "maximum context length"), TimeoutError()])
def test_no_other_failure_makes_the_plugin_ask_again(hermes, error):
    with pytest.raises(type(error)):
        hermes.begin(error=error)
    assert len(hermes.sent) == 1 and is_seeded(hermes.request()) and hermes.given[0].rejections == 0


def test_a_request_that_is_refused_cold_too_gets_its_seed_back(hermes):
    with pytest.raises(RuntimeError):
        hermes.begin(error=Refusal(400))
    with pytest.raises(Refusal):
        hermes.request(error=Refusal(400))
    hermes.request(turn_id="next")
    assert list(map(is_seeded, hermes.sent)) == [True, False, True] and hermes.given[0].rejections == 0


def test_a_missing_ledger_leaves_hermes_cold_with_the_reason_on_record(hermes, home):
    ledger_path(home).unlink()
    assert not is_seeded(hermes.begin()) and "missing" in problems.read(home)[0].reason


def test_a_locked_ledger_leaves_new_sessions_cold_and_running_ones_warm(hermes, home):
    hermes.begin("running")
    with closing(sqlite3.connect(ledger_path(home), isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert not is_seeded(hermes.begin("new")) and is_seeded(hermes.request("running"))
    assert "locked" in problems.read(home)[0].reason


def test_a_refusal_after_the_first_delivery_is_not_blamed_on_the_seed(hermes, workspace):
    hermes.begin()
    for process in (hermes, Hermes(workspace)):
        with pytest.raises(Refusal):
            process.request(error=Refusal(400))
        assert is_seeded(process.request())
    assert (hermes.given[0].rejections, hermes.given[0].fallback) == (0, "")


@pytest.mark.parametrize(("attempts", "earlier_failures"), [(1, 0), (3, 2)])
def test_on_the_last_attempt_the_user_gets_the_providers_own_error(hermes, home, attempts, earlier_failures):
    (home / "config.yaml").write_text(f"agent:\n  # api_max_retries: 9\n  api_max_retries: {attempts}\n")
    hermes.delivery.on_turn(session_id="s", is_first_turn=True, user_message=FITTING)
    for error in [*[Refusal(429)] * earlier_failures, Refusal(400)]:
        with pytest.raises(Refusal):
            hermes.request(error=error)


def test_gemini_gets_text_once_its_calls_are_refused_and_keeps_it(hermes, workspace):
    with pytest.raises(RuntimeError):
        hermes.begin(error=Refusal(400), model="gemini-3")
    as_text = hermes.request(model="gemini-3")
    assert is_seeded(as_text) and not any("tool_calls" in message for message in as_text)
    assert Hermes(workspace).request(model="gemini-3") == as_text and hermes.given[0].rejections == 0


def test_load_gives_a_thinking_claude_the_template_as_text_and_leaves_its_messages_alone(hermes):
    thinking = {"model": "claude-opus", "api_mode": "anthropic_messages", "extra": {"thinking": {"type": "adaptive"}}}
    before = hermes.begin(message="hi", **thinking)
    assert "git status --short" in hermes.tool(action="load", name="basics")
    assert hermes.request(**thinking) == before


def test_a_load_is_taken_back_if_the_turn_that_asked_for_it_turns_out_to_think(hermes):
    hermes.begin(message="hi", model="claude-opus")
    hermes.tool(action="load", name="basics")
    thought = [{"role": "assistant", "content": [{"type": "thinking", "thinking": "…"}]}]
    assert hermes.request(model="claude-opus", extra={"messages": thought}) == thought


def test_a_request_that_is_not_what_gets_sent_is_no_delivery(hermes):
    hermes.begin(extra={"_moa_prepared_request": {}})
    assert hermes.given[0].deliveries == 0 and "mixture" in hermes.given[0].fallback


def test_receipts_that_met_a_locked_ledger_are_written_with_the_next(hermes, home):
    hermes.begin()
    with closing(sqlite3.connect(ledger_path(home), isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        hermes.request()
    hermes.request()
    assert (hermes.given[0].attempts, hermes.given[0].deliveries) == (3, 3)


def test_warm_says_what_the_session_got_or_why_it_is_cold(hermes):
    say = AgentTool(hermes.access, hermes.delivery).slash_command
    assert "nothing yet" in say()
    hermes.begin("a")
    assert "is warm, with 2 examples" in say() and "basics: shares upload, tests" in say()
    hermes.begin("b", "a poem")
    assert "is cold: no template fits" in say()
