"""House rules with real Hermes. Each command leaves a file, so the folder shows which of them ran."""

import json
from dataclasses import replace

import pytest

from warm_tui.core.checks.check import Check
from warm_tui.core.ledger import interventions
from warm_tui.core.sessions import holds
from warm_tui.templates import collection
from warm_tui.templates.model import Lesson, Scope, Template, scoped
from warm_tui.warming import provisions

pytestmark = pytest.mark.hermes
STOP = Lesson("Never make `banned`.", check=Check(("touch banned",)), stop=True, id="stop")
HOLD = Lesson("Think before `mkdir`.", check=Check(("mkdir",)), pinned=True, id="hold")
TESTED = Lesson("Answer briefly.", id="tested")


def shell(command):
    return "terminal", {"command": command}


def results(lab):
    return [message["content"] for message in lab.model.conversations[-1] if message["role"] == "tool"]


def made(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.fixture
def ruled(lab):
    here = scoped(Scope.FOLDERS, [str(lab.folder)])
    reading = replace(HOLD, rule="Leave `private` unread.", check=Check(("read_file private",)), id="read")
    collection.save(lab.workspace, Template("rules", lessons=(STOP, HOLD, TESTED, reading), **here))
    provisions.set_auto(lab.workspace, True, 0)
    return lab


def test_a_cold_session_has_the_pinned_rules_and_they_hold_under_yolo(ruled):
    lab = ruled
    with lab.workspace.ledger() as ledger:
        ledger.set("holdout", 1.0)
    reads = [("read_file", {"path": f"private/{name}"}) for name in "ab"]
    lab.model.script["go on"] = [
        *map(shell, ("touch banned", "cd . && touch banned", "touch banned-not", "echo 'touch banned' > quoted")),
        [shell("mkdir first"), shell("mkdir second")],
        shell("mkdir second"),
        reads,
        reads[0],
    ]
    lab.chat("go on", "--yolo", toolsets="terminal,file")
    assert made(lab.folder) == ["banned-not", "quoted", "second"]
    assert [at for at, result in enumerate(results(lab)) if holds.is_held(result)] == [0, 1, 4, 5, 7, 8]
    opening = lab.model.conversations[0][1]["content"]
    assert lab.assignments[0].arm == "holdout" and STOP.rule in opening and TESTED.rule not in opening
    with lab.workspace.ledger() as ledger:
        counts = {key: each[:2] for key, each in interventions.holds_by_lesson(ledger).items()}
    assert counts == {"stop": (0, 2), "hold": (2, 0), "read": (2, 0)}
    assert sum(pair["verdict"] == "unknown" for pair in lab.warm("pairs", "list", "--json")) == 6


def test_another_folder_is_left_alone(ruled):
    (other := ruled.folder.with_name("work-too")).mkdir()
    ruled.model.script["go on"] = [shell("touch banned")]
    ruled.run("env", "-C", other, "hermes", "chat", "-Q", "-q", "go on", "-t", "terminal")
    assert made(other) == ["banned"] and STOP.rule not in json.dumps(ruled.model.conversations)


def test_a_stop_binds_a_script_and_a_subagent(ruled):
    lab = ruled
    script = "from hermes_tools import terminal\nprint(terminal('touch banned'), terminal('mkdir scripted'))"
    waiting = shell("for n in $(seq 600); do [ -e delegated ] && break; sleep 0.1; done")
    lab.model.script["do your part"] = [shell("touch banned"), shell("mkdir delegated")]
    lab.model.script["go on"] = [
        ("execute_code", {"code": script}),
        ("delegate_task", {"goal": "do your part"}),
        waiting,
    ]
    lab.chat("go on", "--yolo", toolsets="terminal,delegation,code_execution")
    assert made(lab.folder) == ["delegated", "scripted"]
    with lab.workspace.ledger() as ledger:
        stopped = interventions.holds_by_lesson(ledger)["stop"]
    assert (stopped.stopped, len(stopped.session_ids)) == (2, 2)


def test_a_cron_job_is_held_and_stopped_by_its_folder_s_rules(ruled):
    lab = ruled
    lab.model.script["go on"] = [shell("touch banned"), shell("mkdir first"), shell("mkdir second")]
    lab.run("hermes", "cron", "create", "every 2h", "go on", "--name", "nightly", "--workdir", lab.folder)
    lab.run("hermes", "cron", "run", "nightly")
    lab.run("hermes", "cron", "tick")
    assert made(lab.folder) == ["second"]
