"""No test may see the user's own Hermes home, config or cache."""

import json
import os
import time
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from tests.support import histories
from warm_tui.cli.main import cli
from warm_tui.history.browser import Browser
from warm_tui.workspace import Workspace

settings.register_profile(
    "seeded",
    derandomize=not os.environ.get("FUZZ"),
    max_examples=int(os.environ.get("FUZZ", "100")),
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

SHARED_DATA = Path(os.environ.get("WARM_TEST_DATA") or Path(__file__).parents[2] / "shared" / "data")


@pytest.fixture(autouse=True)
def own_user(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith(("HERMES_", "XDG_", "WARM_TUI_", "TEXTUAL"))]:
        monkeypatch.delenv(name)
    for name in ("NO_COLOR", "VISUAL", "EDITOR"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("TZ", "UTC")
    if hasattr(time, "tzset"):
        time.tzset()
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def home(tmp_path):
    return tmp_path / ".hermes"


@pytest.fixture
def told():
    return []


@pytest.fixture
def workspace(home, tmp_path, told):
    return Workspace(home, home / "state.db", tmp_path / "cache", clock=lambda: histories.NOW, tell=told.append)


@pytest.fixture
def history(home):
    """A clumsy session, and a newer good one."""
    return histories.write(home / "state.db", {"clumsy": histories.clumsy_work(), "good": histories.good_work()})


@pytest.fixture
def habit(home):
    """Three sessions that meet a broken pip, of which two get past it."""
    sessions = {
        "p1": histories.broken_pip(),
        "p2": histories.broken_pip("rich"),
        "p3": histories.broken_pip("six", False),
    }
    return histories.write(home / "state.db", sessions)


@pytest.fixture
def browser(workspace):
    with closing(Browser(workspace)) as opened:
        yield opened


@pytest.fixture
def warm():
    """Run the command line, which must exit with `code` and raise nothing."""

    def run(*words, code=0):
        done = CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False)
        assert done.exit_code == code, done.output
        return json.loads(done.stdout) if "--json" in words and done.stdout else done

    return run


@pytest.fixture
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the labelled histories are not here; WARM_TEST_DATA names their folder")
    return SHARED_DATA
