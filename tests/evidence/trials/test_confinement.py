"""The sandbox, and what a trial does where there is none."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import warm_tui
from tests.support import samples
from tests.support.processes import needs_bubblewrap
from warm_tui.core.errors import WarmError
from warm_tui.core.ledger.database import Ledger
from warm_tui.evidence.trials import confinement
from warm_tui.evidence.trials.confinement import Bubblewrap


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def ready(tmp_path, warm, monkeypatch):
    """All that a trial needs but bubblewrap. Its Hermes leaves a mark when it starts a session."""
    script(tmp_path / "bin" / "hermes", f'[ "$1" = --version ] && echo 0.19.0 || : > {tmp_path}/started')
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    warm_tui.save_template(samples.template())
    warm("plugin", "install")
    (tmp_path / "t.toml").write_text('[[task]]\nprompt = "Go"\ncheck = "true"\n')
    yield
    assert not (tmp_path / "started").exists()


@pytest.mark.parametrize(("bwrap", "cause"), [("", "not on PATH"), ("echo No permissions; exit 1", "No permissions")])
def test_without_a_sandbox_a_trial_refuses(ready, tmp_path, warm, bwrap, cause):
    if bwrap:
        script(tmp_path / "bin" / "bwrap", bwrap)
    said = warm("trial", "t.toml", "--yes", "--wrapper", " ", code=1).stderr
    assert cause in said and "--unconfined" in said


def test_commands_that_would_run_on_another_machine_are_refused(ready, tmp_path, home, warm):
    script(tmp_path / "bin" / "bwrap", "true")
    with (home / "config.yaml").open("a") as config:
        config.write("terminal: {backend: ssh}\n")
    assert "through ssh" in warm("trial", "t.toml", "--yes", code=1).stderr


@pytest.mark.parametrize("piped", ["n\n", "y\n", ""])
def test_with_no_terminal_the_answer_is_no(ready, piped):
    words = [sys.executable, "-m", "warm_tui", "trial", "t.toml", "--unconfined"]
    done = subprocess.run(words, input=piped, capture_output=True, text=True)
    assert done.returncode == 1 and "--yes" in done.stderr


@needs_bubblewrap
def test_the_sandbox_shows_software_and_settings_and_keeps_only_a_renewed_login(tmp_path, home, monkeypatch):
    profile = home / "profiles" / "work"
    Ledger(profile).close()
    seen = {profile / "config.yaml": "{}", profile / "plugins/mine/a.py": "", tmp_path / "given/data": ""}
    seen |= {tmp_path / "tool/lib/part": "", home / "auth.json": '{"refresh_token": "old"}'}
    hidden = [tmp_path / ".ssh/key", tmp_path / ".local/share/keys", home / ".env", profile / "memories/USER.md"]
    hidden += [profile / "state.db", profile / "warm/templates/t.json"]
    for path, text in (seen | dict.fromkeys(hidden, "")).items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    (tmp_path / ".local/bin").mkdir()
    (tmp_path / ".local/lib").mkdir()
    (hermes := tmp_path / ".local/bin/hermes").symlink_to(script(tmp_path / "tool/bin/hermes", "echo runs"))
    monkeypatch.setenv("PATH", f"{hermes.parent}{os.pathsep}{os.environ['PATH']}")
    (folder := tmp_path / "scratch" / "work").mkdir(parents=True)
    place = Bubblewrap(hermes, profile, [Path("given")]).prepare(folder, None)

    def run(command, *paths):
        return subprocess.run([*place.prefix, "sh", "-c", command, "sh", *paths], capture_output=True, text=True).stdout

    assert run("hermes") == "runs\n"
    assert set(run('ls -d "$@"', *seen, *hidden).split()) == set(map(str, seen))
    run('for path; do echo new > "$path"; done', *seen, *hidden)
    assert [path for path in (*seen, *hidden) if path.read_text() == "new\n"] == [home / "auth.json"]


def test_on_a_mac_nobody_is_told_to_install_bubblewrap(monkeypatch):
    monkeypatch.setattr("sys.platform", "darwin")
    with pytest.raises(WarmError, match=r"only on Linux.*--wrapper.*--unconfined") as refusal:
        confinement.find_bubblewrap()
    assert "bubblewrap" not in str(refusal.value)


@pytest.mark.parametrize(
    ("switch", "in_container", "remedy"),
    [("1", False, "bwrap-userns-restrict"), ("1", True, "--security-opt"), ("0", False, "max_user_namespaces")],
)
def test_a_refusal_names_its_own_remedy(tmp_path, monkeypatch, switch, in_container, remedy):
    monkeypatch.setenv("PATH", str(script(tmp_path / "bin" / "bwrap", "echo Permission denied; exit 1").parent))
    (tmp_path / "switch").write_text(switch + "\n")
    monkeypatch.setattr(confinement, "APPARMOR_SWITCH", tmp_path / "switch")
    monkeypatch.setattr(confinement, "CONTAINER_MARKS", [tmp_path] * in_container)
    with pytest.raises(WarmError, match=remedy):
        confinement.find_bubblewrap()
