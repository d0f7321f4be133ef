"""A launch's template reaches its own session, in whichever process, and no other."""

from contextlib import contextmanager

import pytest

from tests.support import histories
from tests.support.hooks import FITTING, Hermes
from tests.support.model import is_seeded
from warm_tui.core.sessions import launches
from warm_tui.core.sessions.selection import Wanted
from warm_tui.warming import provisions


@pytest.fixture
def launch(hermes, workspace):
    @contextmanager
    def under_way(query="", via="run", **more):
        launched = launches.new("/work", query, **more)
        provisions.record(workspace, provisions.choose(workspace, Wanted("basics")), via, ticket=launched.ticket)
        with launches.under_way(workspace.home, launched):
            yield launched

    return under_way


def test_a_gateway_that_never_saw_the_ticket_warms_the_session_that_asks_the_query(hermes, launch):
    with launch("hello there"):
        assert not is_seeded(hermes.begin("other", "something else"))
        assert is_seeded(hermes.begin("own", "[Note: model was switched]\n\nhello there"))
        assert not is_seeded(hermes.begin("again", "hello there"))


def test_with_no_query_it_goes_by_the_folder_and_later_sessions_there_are_warm_too(hermes, launch, workspace):
    histories.write(workspace.database, {"far": []}, cwd="/elsewhere")
    histories.write(workspace.database, {"own": [], "new": []}, cwd="/work")
    with launch():
        assert [is_seeded(hermes.begin(name, "hi")) for name in ("far", "own", "new")] == [False, True, True]


@pytest.mark.parametrize("platform", ["cron", "telegram", "api_server"])
def test_a_ticket_never_warms_a_job_or_a_chat(hermes, launch, monkeypatch, platform):
    with launch() as launched:
        monkeypatch.setenv(launches.TICKET_VARIABLE, launched.ticket)
        assert not is_seeded(hermes.begin("a", "hi", platform)) and is_seeded(hermes.begin("b", "hi"))


def test_a_ticket_ends_with_its_launch_and_then_blocks_nothing(hermes, launch, monkeypatch, home):
    with launch() as launched:
        monkeypatch.setenv(launches.TICKET_VARIABLE, launched.ticket)
        left_by_a_kill = {path: path.read_bytes() for path in (home / "warm" / "launches").glob("*.json")}
    for path, content in left_by_a_kill.items():
        path.write_bytes(content)
        path.with_suffix(".lock").touch()
    assert left_by_a_kill and not is_seeded(hermes.begin("a", "hi"))
    assert is_seeded(hermes.begin("b", FITTING)) and hermes.given[-1].via == "auto"


def test_no_tool_runs_in_a_probe_or_in_a_hermes_that_was_there_before_the_trial(hermes, launch, workspace):
    with launch("old", "trial") as launched:
        hermes.begin("old", "old")
        assert launches.host_lives(workspace.home, launched)
    with launch("probe", "trial", probe=True), launch("new", "trial"):
        fresh = Hermes(workspace)
        fresh.begin("probe", "probe"), fresh.begin("new", "new")
    assert [*hermes.delivery.assigner.confined, *fresh.delivery.assigner.confined] == ["old", "probe"]
