"""`run` and `trial` where `hermes chat` is only the client of a long-lived process, as from Hermes 0.22.1 on."""

import json
import os
import signal
import sys

import pytest

from tests.real_hermes.conftest import VENV
from tests.support.model import is_seeded

pytestmark = pytest.mark.hermes
# Real Hermes, taking its sessions from files in a folder.
GATEWAY = """
import json, pathlib, sys, time
from run_agent import AIAgent
from hermes_state import SessionDB
inbox = pathlib.Path(sys.argv[2])
(inbox / "ready").touch()
while True:
    for path in inbox.glob("*.json"):
        asked = json.loads(path.read_text())
        options = dict(provider="custom", model="stand-in", api_key="none", platform=asked["platform"], quiet_mode=True)
        agent = AIAgent(base_url=sys.argv[1], enabled_toolsets=["terminal"], session_db=SessionDB(), **options)
        agent.run_conversation(asked["query"])
        path.unlink()
    time.sleep(0.05)
"""
# It passes on no variable, and knows only Hermes's own sources. It starts the gateway if there is none.
CLIENT = """#!{python}
import argparse, json, os, pathlib, subprocess, sys, time
if sys.argv[1] == "--version":
    sys.exit(print("0.0.0"))
parser = argparse.ArgumentParser()
parser.add_argument("-q", "--query")
parser.add_argument("--source", choices=["cli", "tui", "gui", "acp", "tool", "oneshot"])
parser.add_argument("--first-a-job", action="store_true")
given, inbox = parser.parse_known_args()[0], pathlib.Path({inbox!r})
if not (inbox / "pid").exists():
    quiet = dict(stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)
    (inbox / "pid").write_text(str(subprocess.Popen({gateway!r}, **quiet).pid))
for platform in ["cron"] * given.first_a_job + ["cli"]:
    (inbox / "next").write_text(json.dumps(dict(platform=platform, query=given.query)))
    (inbox / "next").rename(inbox / "next.json")
    while (inbox / "next.json").exists():
        time.sleep(0.05)
"""


@pytest.fixture
def shared(lab, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    gateway = [str(VENV / "bin" / "python"), "-c", GATEWAY, lab.url, str(inbox)]
    (inbox / "hermes").write_text(CLIENT.format(python=sys.executable, inbox=str(inbox), gateway=gateway))
    (inbox / "hermes").chmod(0o755)
    lab.variables["PATH"] = f"{inbox}:{lab.variables['PATH']}"
    yield lab
    os.kill(int((inbox / "pid").read_text()), signal.SIGKILL)


@pytest.mark.parametrize("started_by_run", [False, True])
def test_run_warms_its_own_session_and_no_other(shared, started_by_run):
    if not started_by_run:
        shared.chat("hi")
        shared.model.requests.clear()
    shared.chat("hi", "--first-a-job", template="basics")
    shared.chat("hi")
    shared.warm("auto", "on", "--holdout", 0)
    shared.chat("check the upload tests")
    assert list(map(is_seeded, shared.model.conversations)) == [False, True, False, True]


def test_a_trial_that_could_not_confine_the_agent_refuses_before_any_tool_runs(shared):
    shared.chat("hi")
    shared.model.script[""] = [("terminal", {"command": "touch escaped"})]
    (shared.folder / "tasks.toml").write_text('[[task]]\nprompt = "Go"\ncheck = "true"\n')
    assert "outlives the trial's command" in shared.warm("trial", "tasks.toml", "--unconfined", "--yes", code=1).stderr
    assert not (shared.folder / "escaped").exists() and "no tool runs" in json.dumps(shared.model.conversations[-1])
    assert shared.warm("trial", "list", "--json") == []
