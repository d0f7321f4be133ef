import os
import re
import shutil
from pathlib import Path

import pytest

from tests.support import samples
from warm_tui import loader
from warm_tui.hermes import config
from warm_tui.templates import collection


@pytest.fixture
def hermes_of_version(tmp_path, monkeypatch):
    def put_on_path(version):
        (script := tmp_path / "bin" / "hermes").parent.mkdir(exist_ok=True)
        script.write_text(f"#!/bin/sh\necho 'Hermes Agent v{version} (2026.1.1)'\n")
        script.chmod(0o755)
        monkeypatch.setenv("PATH", str(script.parent))

    put_on_path("0.19.0")
    return put_on_path


def test_install_is_idempotent_upgrades_and_uninstall_keeps_the_data(hermes_of_version, workspace, home, warm):
    collection.save(workspace, samples.template())
    (home / "config.yaml").write_text(settings := "model: x  # mine\n")
    assert "plugin install" in warm("run", code=1).stderr
    assert warm("plugin", "install", "--json") == warm("plugin", "install", "--json")
    (home / "plugins/warm-tui/core/seeds/wire.py").write_text("older")
    (home / "plugins/warm-tui/gone.py").write_text("older")
    assert "out of date" in warm("plugin", "status").stdout
    assert warm("plugin", "install", "--json")["ready"] and not (home / "plugins/warm-tui/gone.py").exists()
    warm("plugin", "uninstall")
    assert (home / "config.yaml").read_text() == settings and not (home / "plugins/warm-tui").exists()
    assert len(warm("templates", "list", "--json")) == 1


def test_a_cloned_profile_has_the_flag_but_not_the_files(hermes_of_version, home, warm):
    warm("plugin", "install")
    (home / "profiles/work").mkdir(parents=True)
    shutil.copy(home / "config.yaml", home / "profiles/work")
    assert "cloned profile" in warm("--profile", "work", "doctor", code=1).stdout
    assert [each["ready"] for each in warm("plugin", "install", "--all-profiles", "--json")] == [True, True]


def test_an_old_hermes_gets_the_prefill_export_explained(hermes_of_version, home, warm):
    hermes_of_version("0.16.0")
    assert "templates export NAME --format chat" in warm("plugin", "install", code=1).stderr
    assert not (home / "plugins").exists()


@pytest.fixture
def old_copy(home):
    (folder := home / "plugins" / "warm").mkdir(parents=True)
    for name in ("__init__.py", "install.json", "plugin.yaml"):
        (folder / name).write_text("# warm-tui")
    (home / "config.yaml").write_text("plugins:\n  enabled:\n  - warm  # mine\n  - notes\n")
    return folder


def running(home):
    """The whole copies of ours that a Hermes would load if it started now."""
    settings = config.read_config(home)
    return [
        path.parent.name for path in home.glob("plugins/*/__init__.py") if config.is_enabled(settings, path.parent.name)
    ]


def test_the_first_command_moves_an_old_copy_and_one_copy_runs_throughout(old_copy, home, warm, monkeypatch):
    seen = []
    for module, name in ((os, "replace"), (os, "unlink")):
        step = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, step=step, **k: (seen.append(running(home)), step(*a, **k))[1])
    assert warm("plugin", "status", "--json")["ready"]
    assert {tuple(each) for each in seen} == {("warm",), ("warm-tui",)} and not old_copy.exists()
    assert re.fullmatch(r"plugins:\n  enabled:\n  - warm-tui +# mine\n  - notes\n", (home / "config.yaml").read_text())


def test_a_copy_that_was_switched_off_stays_off_and_another_plugin_named_warm_stays(old_copy, home, warm):
    (home / "config.yaml").write_text("plugins:\n  disabled: [warm]\n")
    assert "not enabled" in warm("plugin", "status").stdout and not old_copy.exists()
    old_copy.mkdir()
    (old_copy / "__init__.py").touch()
    (home / "config.yaml").write_text("plugins:\n  enabled: [warm]\n")
    warm("plugin", "install")
    assert sorted(running(home)) == ["warm", "warm-tui"]


def test_an_old_copy_goes_on_while_the_config_cannot_be_changed(old_copy, home, warm):
    (home / "config.yaml").write_text("plugins: [")
    assert "in place of warm" in warm("auto", "on", code=1).stderr and (old_copy / "__init__.py").exists()


def test_a_folder_that_hermes_installed_is_left_as_it_is(hermes_of_version, home, warm):
    shutil.copytree(Path(loader.__file__).parent, folder := home / "plugins" / "warm-tui")
    before = {path: path.read_bytes() for path in folder.glob("*.*")}
    assert "installed by Hermes, but not enabled" in warm("plugin", "status").stdout
    assert warm("plugin", "install", "--json").items() >= {"ready": True, "by_hermes": True}.items()
    assert {path: path.read_bytes() for path in folder.glob("*.*")} == before and not (folder / "core").exists()
    warm("plugin", "uninstall")
    assert not list((home / "plugins").iterdir())
