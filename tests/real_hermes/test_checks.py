"""The three kinds of check with real Hermes. Each command leaves a file, so the folder shows which of them ran."""

import json

import pytest

from warm_tui.core.sessions import holds

pytestmark = pytest.mark.hermes
TOOLS = "terminal,file,delegation"


def shell(command):
    return "terminal", {"command": command}


def write(path):
    return "write_file", {"path": path, "content": "x = 1\n"}


def made(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def ruled(lab):
    order = ("--require", "mkdir linted", "--before", "touch shipped*", "--after-editing", "*.go")
    for rule, *check in (("No.", "--avoid", "mkdir -p"), ("Keep out.", "--editing", "*.lock"), ("Lint.", *order)):
        lab.warm("lessons", "add", rule, *check, "--stop", "--folder", lab.folder)
    lab.warm("auto", "on")
    return lab


def test_each_kind_stops_its_call_across_a_resume_and_the_history_counts_the_same(ruled):
    lab = ruled
    forbidden = [shell("mkdir --parents deep"), write("uv.lock"), shell("echo x > uv.lock")]
    lab.model.script["begin"] = [shell("touch shipped-1"), *forbidden, write("a.go")]
    lab.chat("begin", "--yolo", toolsets=TOOLS)
    after = [shell("touch shipped-2"), shell("mkdir linted"), shell("touch shipped-3")]
    lab.model.script["go on"] = [*forbidden, *after]
    lab.chat("go on", "--yolo", "--resume", lab.assignments[0].session_id, toolsets=TOOLS)
    assert made(lab.folder) == ["a.go", "linted", "shipped-1", "shipped-3"]
    results = [message["content"] for message in lab.model.conversations[-1] if message["role"] == "tool"]
    assert holds.is_held(results[-3]) and "run `mkdir linted` first; a.go changed since" in results[-3]
    counts = [(each["matches"], each["stopped"]) for each in lab.warm("lessons", "list", "--json")]
    assert counts == [(2, 2), (4, 4), (1, 1)]


def test_each_kind_binds_a_subagent_which_shares_its_parent_s_due_step(ruled):
    lab = ruled
    own = [shell("mkdir -p deep"), write("uv.lock"), shell("touch shipped-1"), shell("mkdir linted && mkdir delegated")]
    lab.model.script["do your part"] = own
    waiting = shell("for n in $(seq 600); do [ -e delegated ] && break; sleep 0.1; done; sleep 3")
    delegating = ("delegate_task", {"goal": "do your part"})
    lab.model.script["go on"] = [write("a.go"), delegating, waiting, shell("touch shipped-2")]
    lab.chat("go on", "--yolo", toolsets=TOOLS)
    assert made(lab.folder) == ["a.go", "delegated", "linted", "shipped-2"]


def test_the_agent_is_sent_back_once_at_the_end_of_a_turn_and_the_breach_is_counted(lab):
    lab.warm("lessons", "add", "Test it.", "--require", "pytest", "--before-finishing", "--after-editing", "*.md")
    lab.warm("auto", "on")
    lab.model.script["go on"] = [write("notes.md")]
    lab.chat("go on", "--yolo", toolsets=TOOLS)
    assert json.dumps(lab.model.conversations[-1]).count("run `pytest` first; notes.md changed since") == 1
    (listed,) = lab.warm("lessons", "list", "--json")
    assert (listed["held"], listed["matches"], listed["occasions"]) == (1, 1, 1)


@pytest.fixture
def finishing(lab):
    lab.warm("lessons", "add", "Test.", "--require", "mkdir tested", "--before-finishing", "--after-editing", "*.md")
    lab.warm("auto", "on")
    return lab


def times_sent_back(conversation):
    return json.dumps(conversation).count("run `mkdir tested` first; notes.md changed since")


def test_a_step_that_was_due_before_a_resume_still_sends_the_agent_back(finishing):
    lab = finishing
    # Hermes asks at the end of a turn only if a file tool made an edit in it.
    lab.model.script["begin"] = [shell("touch notes.md")]
    lab.chat("begin", "--yolo", toolsets=TOOLS)
    assert times_sent_back(lab.model.conversations[-1]) == 0
    lab.model.script["go on"] = [write("other.txt")]
    lab.chat("go on", "--yolo", "--resume", lab.assignments[0].session_id, toolsets=TOOLS)
    assert times_sent_back(lab.model.conversations[-1]) == 1


def test_a_subagent_s_edit_sends_its_parent_back(finishing):
    lab = finishing
    lab.model.script["do your part"] = [write("notes.md"), shell("mkdir delegated")]
    waiting = shell("for n in $(seq 600); do [ -e delegated ] && break; sleep 0.1; done")
    lab.model.script["go on"] = [("delegate_task", {"goal": "do your part"}), waiting, write("other.txt")]
    lab.chat("go on", "--yolo", toolsets=TOOLS)
    sent_back = [each for each in lab.model.conversations if times_sent_back(each)]
    assert sent_back and all("other.txt" in json.dumps(each) and times_sent_back(each) == 1 for each in sent_back)
