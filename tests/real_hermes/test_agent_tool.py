"""The agent's own tool, called by the scripted model."""

import json

import pytest

from tests.support.model import is_seeded
from warm_tui.templates import collection, reviewing

pytestmark = pytest.mark.hermes


def act(lab, *actions):
    lab.model.script = {"use the tool": [("warm_session", action) for action in actions]}
    lab.chat("use the tool", toolsets="terminal,warm")
    results = [message["content"] for message in lab.model.conversations[-1] if message["role"] == "tool"]
    return [json.JSONDecoder().raw_decode(text)[0] for text in results[-len(actions) :]]


def test_list_then_load_seeds_the_session_from_its_next_request(lab):
    listed, missing, loaded = act(lab, {"action": "list"}, *({"action": "load", "name": n} for n in ("nope", "basics")))
    assert [template["name"] for template in listed["templates"]] == ["basics"]
    assert (missing["success"], loaded["success"]) == (False, True)
    assert list(map(is_seeded, lab.model.conversations)) == [False, False, False, True]
    assert (lab.assignments[-1].via, lab.assignments[-1].reason) == ("load", "self-chosen")


def test_build_makes_a_draft_and_delete_removes_only_the_agents_own(lab):
    lab.model.script["look around"] = [("terminal", {"command": c}) for c in ("uname -s", "id -u", "date +%Y")]
    lab.chat("look around")
    build = {"action": "build", "min_messages": 4, "max_sessions": 5, "source_filter": "cli", "tags": ["a", "b"]}
    kept, _, bad, own, other = act(
        lab,
        build | {"name": "kept", "description": "By the agent"},
        build | {"name": "scrap"},
        build | {"name": "../x"},
        {"action": "delete", "name": "scrap"},
        {"action": "delete", "name": "basics"},
    )
    assert (kept["status"], bad["success"], own["deleted"], other["deleted"]) == ("draft", False, True, False)
    listed = {item.name: item for item in collection.listing(lab.workspace)[0]}
    assert listed.keys() == {"basics", "kept"} and all(item.waiting for item in listed.values())
    assert listed["kept"].summary.tags == ("a", "b")
    done = [change.action for change in reviewing.changes(lab.workspace) if change.actor.startswith("agent in ")]
    assert done == ["request delete", "delete", "build", "build"]
