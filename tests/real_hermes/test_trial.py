"""Whole trials, with a model that is scripted to do better when warm."""

import pytest

from tests.support.model import is_seeded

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
        "trial", "tasks.toml", "--template", "basics", "--repeats", "1", "--toolsets", "terminal", "--json"
    )
    passed, errors = trial["comparison"]["measures"][:2]
    assert (passed["warm"], passed["cold"], errors["warm"], errors["cold"]) == (1, 0, 0, 0)
    assert trial["comparison"]["conclusion"] == "helps"
    assert [run["delivered"] for run in trial["runs"]] == [run["arm"] == "warm" for run in trial["runs"]]
    assert not (lab.folder / "start" / "build").exists()
    assert "| Tasks passed | 100.0% | 0.0% |" in lab.warm("trial", "report").stdout
    assert lab.warm("stats", "--json")["comparisons"] == [] and lab.warm("insights", "--json")["sessions"] == 0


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
