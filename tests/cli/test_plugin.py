import shutil

import pytest

from tests.support import samples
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
    (home / "config.yaml").write_text(config := "model: x  # mine\n")
    assert "plugin install" in warm("run", code=1).stderr
    assert warm("plugin", "install", "--json") == warm("plugin", "install", "--json")
    (home / "plugins/warm/core/seeds/wire.py").write_text("older")
    (home / "plugins/warm/gone.py").write_text("older")
    assert "out of date" in warm("plugin", "status").stdout
    assert warm("plugin", "install", "--json")["ready"] and not (home / "plugins/warm/gone.py").exists()
    warm("plugin", "uninstall")
    assert (home / "config.yaml").read_text() == config and not (home / "plugins/warm").exists()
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
