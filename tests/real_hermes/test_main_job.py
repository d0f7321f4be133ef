"""From a real state.db to a warm session, with nothing stood in for but the model."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.driver import running
from warm_tui.core.seeds.composing import OPENING

pytestmark = pytest.mark.hermes


async def test_pairs_picked_in_the_app_reach_the_model_and_never_the_database(lab):
    (lab.folder / "notes.txt").write_text("remember the milk\n")
    lab.model.script["tidy up"] = [
        ("terminal", {"command": "wc -w notes.txt"}),
        ("terminal", {"command": "no-such-program"}),
        ("read_file", {"path": "notes.txt"}),
    ]
    lab.chat("tidy up", toolsets="terminal,file")

    async with running(lab.workspace) as app:
        await app.press("enter", "j", "space", "j", "space", "s")
        await app.type("picked")
        await app.press("enter")

    lab.chat("hi", template="picked", toolsets="terminal,file")
    messages, seed = lab.model.conversations[-1], lab.seed(name="picked")
    assert "Hermes" in messages[0]["content"]
    assert messages[1:] == [*seed, {"role": "user", "content": "hi"}]
    assert [call["function"]["name"] for m in seed for call in m.get("tool_calls", ())] == ["terminal", "read_file"]
    assert "3 notes.txt" in seed[2]["content"]

    with closing(sqlite3.connect(lab.workspace.database)) as db:
        stored = "\n".join(db.iterdump())
    assert OPENING not in stored and seed[2]["tool_call_id"] not in stored
    newest = lab.warm("sessions", "list", "--json")[0]
    (provision,) = lab.warm("stats", "--json")["recent_provisions"]
    assert (provision["template"], provision["session_id"], provision["delivered"]) == ("picked", newest["id"], True)
    assert newest["calls"] == 0


def test_run_passes_the_exit_code_through_and_says_when_no_session_began(lab):
    done = lab.warm("run", "--template", "basics", "--", "no-such-command", code=2)
    assert "No new session began" in done.stderr
    assert lab.warm("stats", "--json")["total_provisions"] == 0


def test_run_reaches_the_chosen_home_while_another_profile_is_active(lab):
    home = lab.workspace.home
    (home / "profiles" / "other").mkdir(parents=True)
    (home / "active_profile").write_text("other")
    lab.warm("--home", home, "run", "--", "chat", "-Q", "-q", "hi", "-t", "terminal")
    assert lab.holds_seed(lab.model.conversations[-1])


def test_doctor_proves_delivery_without_touching_the_users_model(lab):
    report = lab.warm("doctor", "--json")
    assert report["ok"] and report["checks"][-1]["state"] == "ok"
    assert lab.model.requests == []
