"""Installed outside the checkout, the app opens with its styles."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.packaging

ROOT = Path(__file__).parents[1]
# pip needs the real user's settings, which other tests must not see.
VARIABLES = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
OPEN_THE_APP = """
import asyncio, warm_tui
from warm_tui.demo import demo_workspace
from warm_tui.tui.app import WarmApp

async def main():
    assert "site-packages" in warm_tui.__file__
    with demo_workspace() as workspace:
        async with WarmApp(workspace).run_test() as pilot:
            await pilot.pause()
            assert pilot.app.screen.table.count and pilot.app.screen.table.styles.border_top[0] == "round"

asyncio.run(main())
"""


def run(*words):
    subprocess.run(list(map(str, words)), env=VARIABLES, check=True)


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_the_installed_app_opens_with_its_styles(tmp_path, way):
    source, pip = tmp_path / "source", (tmp_path / "venv/bin/python", "-m", "pip", "--quiet")
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests"))
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    if way == "wheel":
        run(*pip, "wheel", "--no-deps", "-w", tmp_path / "dist", source)
        run(*pip, "install", *(tmp_path / "dist").iterdir())
    else:
        if not shutil.which("git"):
            pytest.skip("git is not installed")
        git = (
            "git",
            "-C",
            source,
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "commit.gpgsign=false",
        )
        for step in (("init", "-q"), ("add", "."), ("commit", "-qm", "Source")):
            run(*git, *step)
        run(*pip, "install", f"git+{source.as_uri()}")
    shutil.rmtree(source)
    subprocess.run([pip[0], "-I", "-c", OPEN_THE_APP], check=True)
    installed = subprocess.check_output(
        [tmp_path / "venv/bin/warm-tui", "plugin", "install"], env={"HOME": str(tmp_path)}, text=True
    )
    assert "installed, enabled and current" in installed


def test_the_wheel_installs_beside_hermes_in_one_environment(tmp_path):
    if sys.version_info >= (3, 14):
        pytest.skip("Hermes 0.19 needs an older Python")
    source, python = tmp_path / "source", tmp_path / "venv/bin/python"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "tests"))
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(python, "-m", "pip", "--quiet", "install", "--no-compile", source, "hermes-agent==0.19.0")
    run(python, "-m", "pip", "check")
    subprocess.run([python, "-I", "-c", OPEN_THE_APP], check=True)
