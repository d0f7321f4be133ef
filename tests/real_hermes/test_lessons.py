"""The main loop with real Hermes: a mistake, its lesson, a reminder, a replay, and a live answer."""

import json
import sqlite3
import time
from contextlib import closing

import pytest

from tests.real_hermes.conftest import VENV
from tests.support.model import is_seeded
from warm_tui.core.ledger import catalog, withdrawals
from warm_tui.core.sessions.reminders import MARK

pytestmark = pytest.mark.hermes
WRONG, RIGHT = ("terminal", {"command": "touchy made"}), ("terminal", {"command": "touch made"})
RULE = "`touchy` fails here (command not found). Use `touch`."
# One process for many sessions, since starting Hermes takes seconds.
SESSIONS = """
import sys
from run_agent import AIAgent
from hermes_state import SessionDB
for _ in range(int(sys.argv[2])):
    options = dict(provider="custom", model="stand-in", api_key="none", platform="cli", quiet_mode=True)
    agent = AIAgent(base_url=sys.argv[1], enabled_toolsets=["terminal"], session_db=SessionDB(), **options)
    agent.run_conversation("make the file")
"""


def sessions(lab, count):
    lab.run(VENV / "bin" / "python", "-c", SESSIONS, lab.url, count)


@pytest.fixture
def taught(lab):
    lab.model.script["make the file"] = [WRONG, RIGHT]
    sessions(lab, 2)
    (mistake,) = lab.warm("mistakes", "list", "--json")
    lab.warm("mistakes", "teach", mistake["id"])
    lab.model.script["make the file"] = lambda messages: [RIGHT] if is_seeded(messages) else [WRONG, RIGHT]
    return lab


def test_the_next_session_has_the_rule_a_repeat_gets_the_reminder_and_the_holdout_neither(taught):
    lab = taught
    lab.model.script["a poem"] = [WRONG] * 3
    lab.warm("auto", "on", "--holdout", 0)
    lab.chat("a poem")
    sent = lab.model.conversations[-1]
    assert RULE in sent[1]["content"]
    assert [RULE in message["content"] for message in sent if message["role"] == "tool"][-3:] == [True, True, False]
    assert MARK not in lab.warm("pairs", "show", lab.warm("pairs", "list", "--json")[0]["ref"]).stdout

    with lab.workspace.ledger() as ledger:
        ledger.set("holdout", 1.0)
    lab.chat("a poem")
    assert lab.assignments[-1].arm == "holdout" and "Use `touch`" not in json.dumps(lab.model.conversations[-1])


def test_a_replay_runs_nothing_stores_no_session_and_resumes_after_a_provider_error(taught):
    lab = taught
    (lab.folder / "made").unlink()
    lab.model.refuse = lambda messages: 400 if is_seeded(messages) else None
    first = lab.warm("replay", "--yes", "--json")
    assert (first["requests"], first["provider_errors"], first["results"]) == (1, 1, [])
    lab.model.refuse = None
    second = lab.warm("replay", "--yes", "--json")
    (result,) = second["results"]
    assert (second["model"], second["requests"], result["rule"], result["points"]) == ("stand-in", 1, RULE, 1)
    assert (result["cold"]["mistake"], result["warm"]["fix"]) == (1, 1)
    assert "Hermes" in lab.model.conversations[-1][0]["content"] and not (lab.folder / "made").exists()
    with closing(sqlite3.connect(lab.workspace.database)) as db:
        assert db.execute("SELECT count(*) FROM sessions").fetchone() == (2,)


def test_a_replay_whose_plugin_fails_to_load_asks_nothing(taught):
    lab, asked = taught, len(taught.model.requests)
    lab.variables["HERMES_SAFE_MODE"] = "1"
    assert "could not ask the model" in lab.warm("replay", "--yes", code=1).stderr and len(lab.model.requests) == asked


def test_a_perfect_lesson_is_shown_to_help_within_36_sessions(taught):
    taught.warm("auto", "on", "--holdout", 0.5)
    sessions(taught, 36)
    (lesson,) = taught.warm("stats", "--json")["lessons"]
    assert (lesson["warm_hit"], lesson["cold_hit"] + lesson["warm_sessions"], lesson["conclusion"]) == (0, 36, "helps")


def test_a_lesson_that_hurts_is_withdrawn_though_nobody_opens_stats(taught):
    lab = taught
    lab.model.script["make the file"] = lambda messages: [WRONG] if is_seeded(messages) else [RIGHT]
    lab.warm("auto", "on", "--holdout", 0.5)
    sessions(lab, 36)
    deadline = time.monotonic() + 120
    with lab.workspace.ledger() as ledger:
        while not (withdrawals.ids(ledger) or catalog.harmful(ledger)):
            assert time.monotonic() < deadline
            time.sleep(0.2)


def test_the_background_review_sees_neither_the_seed_nor_a_reminder(taught):
    lab = taught
    lab.configure(skills={"creation_nudge_interval": 1})
    lab.warm("auto", "on", "--holdout", 0)
    lab.model.script["make the file"] = [WRONG, RIGHT]
    wait = "import threading\nfor each in threading.enumerate():\n    each.name == 'bg-review' and each.join()"
    lab.run(VENV / "bin" / "python", "-c", SESSIONS.replace('"terminal"', '"terminal", "skills"') + wait, lab.url, 1)
    *_, own, review = lab.model.conversations
    assert is_seeded(own) and MARK in json.dumps(own)
    assert "Review the conversation" in review[-1]["content"] and "touchy made" in json.dumps(review)
    assert not is_seeded(review) and MARK not in json.dumps(review) and lab.assignments[-1].deliveries == 3


def test_the_operators_model_drafts_a_rule_that_warms_the_next_session(lab):
    rule = "Make files with `touch`, since `touchy` is missing."
    answer = [{"rule": rule, "evidence": ["E1"], "avoid": "touchy", "use": "touch"}]
    lab.model.script["make the file"] = [WRONG, RIGHT]
    lab.model.plain = lambda messages: json.dumps(answer) if "touchy made" in str(messages) else "[]"
    sessions(lab, 2)
    assert lab.warm("mistakes", "draft", "--yes", "--json") == {"requests": 1, "kept": 1, "dropped": []}
    (draft,) = lab.warm("mistakes", "list", "--json")
    assert (draft["rule"], draft["basis"], len(lab.warm("sessions", "list", "--json"))) == (rule, "model", 2)
    lab.warm("mistakes", "teach", draft["id"])
    lab.warm("auto", "on", "--holdout", 0)
    lab.chat("a poem")
    assert rule in lab.model.conversations[-1][1]["content"]
