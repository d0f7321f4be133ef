import pytest

from tests.support import samples
from tests.support.driver import running
from warm_tui.templates import collection


@pytest.fixture
def start(history, workspace):
    """Opens the app on a clumsy session and a newer good one."""
    return lambda **options: running(workspace, **options)


@pytest.fixture
def basics(workspace):
    return collection.save(
        workspace,
        samples.template(
            "basics", samples.example(source="good:10:0"), samples.example("df -h", "40G", "Check the disk.")
        ),
    )


@pytest.fixture
def editor(monkeypatch):
    """Sets $EDITOR to a sed script, and lets the headless app hand over a terminal that it does not have."""
    from contextlib import nullcontext

    monkeypatch.setattr("warm_tui.tui.app.WarmApp.suspend", lambda _: nullcontext())
    return lambda script: monkeypatch.setenv("EDITOR", f"sed -i.bak -e '{script}'")
