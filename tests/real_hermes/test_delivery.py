"""The seed stays in place through a session's life, and never costs the user an answer."""

import json

import pytest

from tests.support import samples
from tests.support.model import is_seeded
from warm_tui.core import problems
from warm_tui.core.ledger.database import ledger_path
from warm_tui.templates import collection, reviewing
from warm_tui.templates.model import Example

pytestmark = pytest.mark.hermes


def test_a_resumed_session_keeps_its_seed_after_the_template_is_deleted(lab):
    lab.chat("hi", template="basics")
    seed = lab.seed()
    reviewing.delete(lab.workspace, "basics")
    lab.chat("and again", "--resume", lab.assignments[0].session_id)
    first, resumed = lab.model.conversations
    assert first[1 : 1 + len(seed)] == resumed[1 : 1 + len(seed)] == seed
    assert [given.deliveries for given in lab.assignments] == [2]


@pytest.mark.parametrize("in_place", [True, False], ids=["in place", "as a continuation"])
def test_the_seed_lasts_through_compaction(lab, in_place):
    settings = {"threshold": 0.3, "protect_last_n": 3, "protect_first_n": 1, "in_place": in_place}
    lab.configure(compression=settings, model={"context_length": 64000})
    long_output = "seq -f 'line %g of part {} in a long report' 250"
    steps = iter([("terminal", {"command": long_output.format(part)}) for part in range(30)])
    lab.model.script[""] = lambda _: [step] * 99 if (step := next(steps, None)) else []
    lab.chat("read it all", template="basics")
    assert "CONTEXT COMPACTION" in json.dumps(lab.model.conversations[-1])
    assert all(map(lab.holds_seed, lab.model.conversations))
    assert sum(session["calls"] for session in lab.warm("sessions", "list", "--json")) == 30


def test_a_subagent_stays_cold(lab):
    lab.model.script["hand it on"] = [("delegate_task", {"goal": "Count to three"})]
    lab.model.script["wait for it"] = [("terminal", {"command": "sleep 10"})] * 2
    lab.chat("hand it on, and wait for it", template="basics", toolsets="terminal,delegation")
    children = [messages for messages in lab.model.conversations if messages[-1]["content"] == "Count to three"]
    assert children and not any(map(is_seeded, children))
    assert lab.holds_seed(lab.model.conversations[0]) and len(lab.assignments) == 1


def test_anthropic_messages(lab):
    lab.configure(model={"api_mode": "anthropic_messages"})
    lab.chat("hi", template="basics")
    assert lab.model.conversations[-1][:-1] == lab.seed("anthropic")
    assert "Hermes" in json.dumps(lab.model.requests[-1]["system"])


def test_responses(lab):
    provider = {"base_url": lab.url, "api_key": "none", "api_mode": "codex_responses"}
    lab.configure(model={"provider": "local"}, providers={"local": provider})
    lab.chat("hi", template="basics")
    assert lab.model.conversations[-1][:-1] == lab.seed("responses")


def test_a_rejected_seed_still_gets_an_answer_and_shows_in_the_stats(lab):
    lab.model.refuse = lambda messages: 400 if is_seeded(messages) else None
    done = lab.chat("hi", template="basics")
    assert "All done" in done.stdout
    assert list(map(is_seeded, lab.model.conversations)) == [True, False]
    stats = lab.warm("stats", "--json")
    assert (stats["total_provisions"], stats["total_delivered"], stats["total_rejected"]) == (1, 0, 1)


def test_a_damaged_ledger_leaves_hermes_cold_and_the_reason_on_record(lab):
    ledger_path(lab.workspace.home).write_bytes(b"not a database" * 100)
    assert "All done" in lab.chat("hi").stdout
    assert list(map(is_seeded, lab.model.conversations)) == [False]
    assert "damaged" in problems.read(lab.workspace.home)[0].reason


def test_an_example_for_a_tool_that_is_not_offered_is_left_out_and_recorded(lab):
    web = Example("web_search", {"query": "uploads"}, "{}", "Search the web.")
    collection.save(lab.workspace, samples.template("mixed", web, samples.example()))
    done = lab.chat("hi", template="mixed")
    assert "web_search" not in json.dumps(lab.model.conversations[-1][1:]) and is_seeded(lab.model.conversations[-1])
    assert "does not offer" in lab.assignments[0].left_out and "Left out" in done.stderr
    assert "no session has offered web_search" in lab.warm("templates", "check", "mixed").stdout


def test_a_second_plugin_works_beside_ours(lab):
    folder = lab.workspace.home / "plugins" / "zebra"
    folder.mkdir()
    (folder / "plugin.yaml").write_text("name: zebra\nversion: '1'\ndescription: Another plugin\n")
    (folder / "__init__.py").write_text(
        "def register(ctx):\n"
        "    ctx.register_middleware('llm_request', lambda request, **_: {'request': {**request, 'seed': 7}})\n"
        "    ctx.register_middleware('llm_execution', lambda request, next_call, **_: next_call({**request, 'n': 1}))\n"
    )
    lab.configure(plugins={"enabled": ["zebra"]})
    lab.chat("hi", template="basics")
    request = lab.model.requests[-1]
    assert (request["seed"], request["n"]) == (7, 1) and lab.holds_seed(request["messages"])


def test_on_hermess_last_attempt_the_user_sees_the_providers_error(lab):
    lab.configure(agent={"api_max_retries": 1, "environment_probe": False})
    lab.model.refuse = lambda messages: 400 if is_seeded(messages) else None
    done = lab.chat("hi", template="basics", code=1)
    assert "Refused." in done.stdout + done.stderr and "trying again" not in done.stdout + done.stderr
