"""A home that an earlier release wrote, with its plugin, before and after this release's first command."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from warm_tui.hermes import config

pytestmark = pytest.mark.hermes
ROOT = Path(__file__).parents[2]


def source_of(release, tmp_path):
    archive = subprocess.run(["git", "archive", release, "warm_tui"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip("the release is not in this checkout's history")
    (old := tmp_path / "release").mkdir()
    subprocess.run(["tar", "x", "-C", old], input=archive.stdout, check=True)
    return old


@pytest.mark.parametrize(
    ("release", "fixture", "sent"),
    [
        ("831f0b6", "format-1", ["git status --short"]),
        ("03e555e", "format-2", ["Use `python3 -m pip`.", "pip list"]),
        ("2424243", "format-3", ["pnpm add"]),
    ],
)
def test_an_old_home_warms_sessions_before_and_after_the_first_command(lab, tmp_path, release, fixture, sent):
    old = source_of(release, tmp_path)
    home = lab.workspace.home
    lab.warm("plugin", "uninstall")
    shutil.rmtree(home / "plugins"), shutil.rmtree(home / "warm")
    shutil.copytree(ROOT / "tests" / "fixtures" / fixture, home / "warm")
    name = max(path.stem for path in (home / "warm" / "templates").iterdir())
    scope = ["--folder", lab.folder] if fixture != "format-1" else []
    for words in (
        ["templates", "edit", name, "--description", "Check the upload tests", *scope],
        ["plugin", "install"],
        ["auto", "on", "--holdout", 0],
    ):
        lab.run("env", f"PYTHONPATH={old}", sys.executable, "-m", "warm_tui", *words)

    if has_a_stop := fixture == "format-3":
        lab.model.script["check the upload tests"] = [("terminal", {"command": "git push origin main"})]

    def is_warm():
        lab.chat("check the upload tests")
        conversation = json.dumps(lab.model.conversations[-1])
        return all(text in conversation for text in sent) and ("warm_tui_hold" in conversation) == has_a_stop

    assert is_warm()
    assert "Upgraded the plugin" in lab.warm("templates", "list").stderr
    assert [path.name for path in (home / "plugins").iterdir()] == ["warm-tui"]
    assert config.read_config(home)["plugins"]["enabled"] == ["warm-tui"]
    assert is_warm() and lab.warm("plugin", "status", "--json")["ready"]
    assert [given.deliveries for given in lab.assignments[-2:]] == [1 + has_a_stop] * 2


def test_the_loader_gets_its_code_from_the_program_or_says_that_there_is_none(lab, home):
    lab.warm("plugin", "uninstall")
    lab.warm("auto", "on", "--holdout", 0)
    shutil.copytree(ROOT / "warm_tui" / "loader", home / "plugins" / "warm-tui")
    lab.run("hermes", "plugins", "enable", "warm-tui")
    assert "warm-tui program was not found" in lab.chat("check the upload tests").stderr
    (program := Path(lab.variables["HOME"], ".local", "bin", "warm-tui")).parent.mkdir(parents=True)
    program.write_text(f'#!/bin/sh\nexec {sys.executable} -m warm_tui "$@"\n')
    program.chmod(0o755)
    lab.chat("check the upload tests")
    assert lab.holds_seed(lab.model.conversations[-1])
    assert "installed by Hermes, enabled and current" in lab.warm("plugin", "status").stdout


def test_a_hermes_that_runs_through_the_upgrade_keeps_its_stops(lab, home, tmp_path):
    old = ("env", f"PYTHONPATH={source_of('2424243', tmp_path)}", sys.executable, "-m", "warm_tui")
    lab.warm("plugin", "uninstall")
    shutil.rmtree(home / "warm")
    for words in (
        ["plugin", "install"],
        ["lessons", "add", "No.", "--avoid", "touch banned", "--stop"],
        ["lessons", "add", "Nor that.", "--avoid", "kept.txt", "--tool", "write_file", "--stop"],
        ["auto", "on"],
    ):
        lab.run(*old, *words)
    upgrade = f"env -u PYTHONPATH {sys.executable} -m warm_tui --home {home} lessons list && touch upgraded"
    lab.model.script["go on"] = [("terminal", {"command": command}) for command in (upgrade, "touch banned")]
    lab.model.script["go on"].append(("write_file", {"path": str(lab.folder / "kept.txt"), "content": "x"}))
    lab.chat("go on", "--yolo", toolsets="terminal,file")
    assert [path.name for path in lab.folder.iterdir()] == ["upgraded"] and not (home / "plugins" / "warm").exists()
