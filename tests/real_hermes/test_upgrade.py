"""A home that an earlier release wrote, with its plugin, before and after this release's first command."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.hermes
ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("release", "fixture", "sent"),
    [("831f0b6", "format-1", ["git status --short"]), ("03e555e", "format-2", ["Use `python3 -m pip`.", "pip list"])],
)
def test_an_old_home_warms_sessions_before_and_after_the_first_command(lab, tmp_path, release, fixture, sent):
    archive = subprocess.run(["git", "archive", release, "warm_tui"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("the release is not in this checkout's history")
    (old := tmp_path / "release").mkdir()
    subprocess.run(["tar", "x", "-C", old], input=archive.stdout, check=True)
    home = lab.workspace.home
    shutil.rmtree(home / "plugins"), shutil.rmtree(home / "warm")
    shutil.copytree(ROOT / "tests" / "fixtures" / fixture, home / "warm")
    (name,) = (path.stem for path in (home / "warm" / "templates").iterdir())
    scope = ["--folder", lab.folder] if fixture == "format-2" else []
    for words in (
        ["templates", "edit", name, "--description", "Check the upload tests", *scope],
        ["plugin", "install"],
        ["auto", "on", "--holdout", 0],
    ):
        lab.run("env", f"PYTHONPATH={old}", sys.executable, "-m", "warm_tui", *words)

    def is_warm():
        lab.chat("check the upload tests")
        return all(text in json.dumps(lab.model.conversations[-1]) for text in sent)

    assert is_warm()
    assert "Upgraded the ledger and the plugin" in lab.warm("templates", "list").stderr
    assert is_warm() and lab.warm("plugin", "status", "--json")["ready"]
    assert [given.deliveries for given in lab.assignments[-2:]] == [1, 1]
