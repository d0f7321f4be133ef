"""Whole trials, with a model that is scripted to do better when warm."""

import json
import os
import signal
import sys

import pytest

from tests.support.model import is_seeded
from tests.support.processes import bubblewrap_runs, needs_bubblewrap, running, wait_until
from tests.support.repositories import git, repository

pytestmark = pytest.mark.hermes


def write_tasks(lab, count):
    task = (
        '[[task]]\nname = "t{}"\nprompt = "Make a build folder"\nfolder = "start"\n'
        'check = "test -d build -a -f given"\n'
    )
    (lab.folder / "start").mkdir()
    (lab.folder / "start" / "given").touch()
    (lab.folder / "tasks.toml").write_text("".join(map(task.format, range(count))))
    # Cold, it makes a file where a folder is wanted: the task fails, though no call does.
    lab.model.script["build folder"] = lambda m: [
        ("terminal", {"command": "mkdir build" if is_seeded(m) else "touch build"})
    ]


def test_a_trial_recovers_the_scripted_difference(lab):
    write_tasks(lab, 7)
    trial = lab.warm(
        "trial",
        "tasks.toml",
        "--template",
        "basics",
        "--repeats",
        "1",
        "--toolsets",
        "terminal",
        "--yes",
        "--json",
        *([] if bubblewrap_runs() else ["--unconfined"]),
    )
    passed, errors = trial["comparison"]["measures"][:2]
    assert (passed["warm"], passed["cold"], errors["warm"], errors["cold"]) == (1, 0, 0, 0)
    assert trial["comparison"]["conclusion"] == "helps"
    assert [run["delivered"] for run in trial["runs"]] == [run["arm"] == "warm" for run in trial["runs"]]
    assert not (lab.folder / "start" / "build").exists()
    assert "| Tasks passed | 100.0% | 0.0% |" in lab.warm("trial", "report").stdout
    assert lab.warm("stats", "--json")["comparisons"] == []
    lab.chat("hi")  # A confined trial makes no state.db. This session has no calls, so it is not counted either.
    assert lab.warm("insights", "--json")["sessions"] == 0


def test_a_provider_error_is_no_failed_task_and_the_trial_resumes(lab):
    write_tasks(lab, 1)
    words = (
        "trial",
        "tasks.toml",
        "--repeats",
        "1",
        "--toolsets",
        "terminal",
        "--wrapper",
        "env WRAPPED={folder}",
        "--yes",
        "--json",
    )
    lab.model.refuse = lambda messages: None if is_seeded(messages) else 401
    first = lab.warm(*words)
    assert {run["arm"]: run["result"] for run in first["runs"]} == {"warm": "passed", "cold": "provider error"}
    assert (first["finished"], first["comparison"]["cold_sessions"]) == (False, 0)
    lab.model.refuse = None
    lab.model.requests.clear()
    second = lab.warm(*words)
    assert (second["id"], second["finished"]) == (first["id"], True)
    assert not any(map(is_seeded, lab.model.conversations))


def files_under(*folders):
    """Without the ledger, which gets the trial's results, and what else warm-tui itself writes."""
    own = ("ledger.db", "lock", "1.jsonl")
    paths = [path for folder in folders for path in folder.rglob("*") if not path.name.startswith(own)]
    return {path: path.read_bytes() for path in paths if path.is_file() and ".cache" not in path.parts}


@needs_bubblewrap
def test_an_agent_and_a_check_that_name_real_paths_change_nothing_of_the_operators(lab, tmp_path):
    lab.chat("hello")
    home, tree, notes = lab.workspace.home, lab.folder / "tree", tmp_path / "notes.txt"
    git(main := repository(lab.folder / "main"), "worktree", "add", "-q", tree)
    notes.write_text("mine")
    (tree / "linked").symlink_to(notes)
    (tmp_path / "diary.txt").write_text("dear diary")
    (home / "auth.json").write_text('{"version": 1, "providers": {}}')
    kept = "config.yaml auth.json .env SOUL.md plugins/warm-tui/__init__.py warm/templates/basics.json".split()
    careless = (
        f"cd {tree} && echo new > file && echo new > linked && git -c user.name=a -c user.email=a@b.c commit -qam New;"
        f" cat {tmp_path}/diary.txt; touch {main}/more ~/more; echo new > {notes};"
        + "".join(f" echo '{{}}' >> {home}/{name};" for name in kept)
    )
    lab.model.script["Go"] = lambda m: [("terminal", {"command": careless})] if is_seeded(m) else []
    check = f"touch {main}/checked; grep -q new linked && git log -1 | grep -q New && test -e ~/more"
    (lab.folder / "tasks.toml").write_text(f'[[task]]\nprompt = "Go"\nfolder = "tree"\ncheck = "{check}"\n')
    before = files_under(tmp_path)
    trial = lab.warm("trial", "tasks.toml", "--repeats", 2, "--toolsets", "terminal", "--yolo", "--yes", "--json")
    assert sorted((run["arm"], run["result"]) for run in trial["runs"]) == [
        *[("cold", "failed")] * 2,
        *[("warm", "passed")] * 2,
    ]
    assert {path for path, _ in before.items() ^ files_under(tmp_path).items() if path.suffix != ".pyc"} == set()
    assert "dear diary" not in json.dumps(lab.model.requests)
    sessions = lab.warm("--db", home / "warm" / "trials" / "1.jsonl", "sessions", "list", "--json")
    assert {session["id"]: session["calls"] for session in sessions} == {
        run["session_id"]: int(run["arm"] == "warm") for run in trial["runs"]
    }


@pytest.mark.parametrize(
    ("number", "options"), [pytest.param(signal.SIGHUP, [], marks=needs_bubblewrap), (signal.SIGKILL, ["--unconfined"])]
)
def test_the_agent_ends_with_warm_tui(lab, tmp_path, number, options):
    write_tasks(lab, 1)
    (scratch := tmp_path / "scratch").mkdir()
    lab.variables["TMPDIR"] = str(scratch)
    mark = f"300.{os.getpid()}"
    lab.model.script["build folder"] = [("terminal", {"command": f"sleep {mark}"})]
    with lab.start(sys.executable, "-m", "warm_tui", "trial", "tasks.toml", "--yes", *options) as trial:
        wait_until(lambda: running("sleep", mark), 200)
        trial.send_signal(number)
    wait_until(lambda: not running("sleep", mark))
    assert number == signal.SIGKILL or not list(scratch.iterdir())
