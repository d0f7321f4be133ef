"""What a chat may see, and what a purge, a hand edit or a serious finding keeps from going out."""

import json
import sqlite3
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from tests.support import histories, samples
from tests.support.histories import shell, user
from tests.support.model import is_seeded
from warm_tui.core import problems
from warm_tui.core.checks.check import Check
from warm_tui.core.errors import WarmError
from warm_tui.core.ledger import assignments, catalog
from warm_tui.core.ledger.database import ledger_path
from warm_tui.core.seeds.seed import MAX_SEED_TOKENS, estimate_tokens
from warm_tui.core.sessions import launches
from warm_tui.hermes import plugin_copy
from warm_tui.plugin.agent_tool import AgentTool
from warm_tui.templates import collection, reviewing
from warm_tui.templates.model import Lesson, Scope, Template, scoped
from warm_tui.warming import provisions, purging

RULE = Lesson("Use `pnpm add`.", check=Check(("npm install",)), pinned=True)
RANDOM = "q7Zk2" + "Vw9XbT4mRc8Ly1HnD"
VALUE = "Otter-44-Plüm"


@pytest.fixture
def private(workspace, hermes):
    """One template for the operator's folder, and one for everywhere."""
    collection.save(workspace, samples.template("payroll", lessons=(RULE,), **scoped(Scope.FOLDERS, ["/srv/pay"])))
    everywhere = samples.template("house", samples.example("cat diary"), description="My diary", scope=Scope.ALWAYS)
    collection.save(workspace, replace(everywhere, lessons=(RULE,), guidance="My name is Kim."))
    provisions.set_auto(workspace, False)


def test_a_chat_lists_and_loads_only_the_rules_in_its_scope(hermes, private):
    hermes.begin(platform="telegram")
    (listed,) = json.loads(hermes.tool(action="list"))["templates"]
    assert (listed["name"], listed["description"], listed["examples"]) == ("house", "", 0)
    for action in ("load", "delete"):
        assert not any(json.loads(hermes.tool(action=action, name=name))["success"] for name in ("payroll", "basics"))
    assert json.loads(hermes.tool(action="load", name="house"))["success"]
    sent = json.dumps(hermes.request())
    assert "pnpm add" in sent and "diary" not in sent and "Kim" not in sent


def test_a_template_that_is_opened_to_chats_goes_there_whole(hermes, private, warm):
    warm("templates", "edit", "house", "--chats")
    warm("auto", "on", "--holdout", 0)
    assert "cat diary" in json.dumps(hermes.begin("a", platform="telegram"))
    warm("templates", "edit", "house", "--no-chats")
    assert "cat diary" not in json.dumps(hermes.begin("b", platform="telegram"))


def test_an_import_is_closed_to_chats_and_names_the_folders_that_are_missing(private, warm):
    warm("templates", "edit", "payroll", "--chats")
    warm("templates", "export", "payroll", "-o", "shared.json")
    assert "for pay, which this machine does not have" in warm("templates", "import", "shared.json").stderr
    assert json.loads(warm("templates", "export", "payroll-2").stdout)["chats"] is False


def test_where_a_gateway_does_not_say_who_typed_warm_it_is_a_chat(hermes, private, monkeypatch):
    hermes.begin()
    command = AgentTool(hermes.access, hermes.delivery).slash_command
    assert "payroll" in command() and "My diary" in command()
    monkeypatch.setattr(sys, "argv", ["hermes", "gateway", "run"])
    assert "house" in command() and "payroll" not in command() and "diary" not in command()


def test_warm_names_the_pinned_rules_of_a_held_out_session(hermes, private, workspace):
    provisions.set_auto(workspace, True)
    with workspace.ledger() as ledger:
        ledger.set("holdout", 1.0)
    hermes.begin()
    told = AgentTool(hermes.access, hermes.delivery).slash_command()
    assert "is cold" in told and "- Use `pnpm add`. (holds calls that break it)" in told


def test_what_is_mined_from_chats_is_a_draft(home, warm):
    histories.write(home / "state.db", {"mine": histories.good_work()})
    assert warm("templates", "build", "own", "--min-messages", 1) and "draft" not in warm("templates", "list").stdout
    histories.change(home / "state.db", "UPDATE sessions SET source = 'discord'")
    assert "comes from chats" in warm("templates", "build", "theirs", "--min-messages", 1).stderr
    assert [each["status"] for each in warm("templates", "list", "--json")] == ["active", "draft"]


@pytest.mark.parametrize(("program", "taken"), [("hermes chat", False), ("hermes", False), ("hermes gateway", True)])
def test_only_a_gateway_takes_a_launch_whose_ticket_it_lacks(hermes, workspace, monkeypatch, program, taken):
    provisions.set_auto(workspace, False)
    monkeypatch.setattr(sys, "argv", f"/opt/bin/{program}".split())
    with workspace.ledger() as ledger, launches.under_way(workspace.home, launch := launches.new("")):
        assignments.record(ledger, "warm", "run", catalog.active(ledger)[0], ticket=launch.ticket)
        assert is_seeded(hermes.begin()) is taken


def test_a_template_with_a_serious_finding_is_not_sent_until_the_value_is_kept(hermes, workspace, warm):
    reviewing.edit(workspace, "basics", guidance=f"The build is {RANDOM}.")
    assert not is_seeded(hermes.begin("a")) and "withheld" in warm("templates", "list").stdout
    for words in (("provision", "--template", "basics"), ("templates", "export", "basics", "--format", "markdown")):
        assert "neither sent nor exported" in warm(*words, code=1).stderr
    warm("templates", "keep", "basics", RANDOM)
    assert RANDOM in json.dumps(hermes.begin("b"))


def test_a_lesson_that_would_keep_the_others_back_is_refused(warm):
    warm("lessons", "add", "Never push.")
    assert "looks like a key" in warm("lessons", "add", f"Use {RANDOM}.", code=1).stderr
    assert len(warm("lessons", "list", "--json")) == 1


def test_a_purged_value_leaves_an_open_session(hermes, workspace):
    reviewing.edit(workspace, "basics", guidance=f"The door is {VALUE}.")
    assert VALUE in str(hermes.begin())
    purging.purge_value(workspace, VALUE)
    assert VALUE not in str(hermes.request()) and "The door is" in str(hermes.request())


def test_a_purged_value_does_not_come_back_from_the_history(home, warm, tmp_path):
    session = [user(f"Open it with {VALUE}"), *shell(f"door {VALUE}", f"door: {VALUE} is stuck", 1)]
    histories.write(home / "state.db", {"a": session, "b": session}, title=f"About {VALUE}")
    ask = ("mistakes", "draft", "--with", "cat", "--show")

    def holders():
        ours = [path for path in tmp_path.rglob("*") if path.is_file() and not path.name.startswith("state.db")]
        return [path for path in ours if b"Otter-44" in path.read_bytes()]

    assert "Otter-44" in warm(*ask).stdout and holders()
    warm("templates", "purge", "--value", VALUE, "--yes")
    assert not holders()
    assert "Otter-44" not in warm(*ask).stdout and "stuck" in warm(*ask).stdout and not holders()


def test_a_hand_edit_reaches_the_next_session_and_a_deleted_file_none(hermes, workspace):
    plugin_copy.write(workspace.home)
    path = collection.store(workspace).path("basics")
    path.write_text(path.read_text().replace("M app.py", "M web.py"))
    assert "M web.py" in str(hermes.begin("a"))
    path.unlink()
    assert not is_seeded(hermes.begin("b"))


def test_where_warm_tui_cannot_be_run_an_edited_template_waits(hermes, workspace):
    path = collection.store(workspace).path("basics")
    path.write_text(path.read_text().replace("M app.py", "M web.py"))
    assert not is_seeded(hermes.begin("a")) and "changed by hand" in problems.read(workspace.home)[0].reason
    collection.publish(workspace)
    assert "M web.py" in str(hermes.begin("b"))


def test_rules_and_guidance_past_the_limit_are_refused_across_templates(workspace):
    half = "word " * (MAX_SEED_TOKENS * 2 // 3)
    for name in ("shop", "blog"):
        collection.save(workspace, Template(name, guidance=half, **scoped(Scope.FOLDERS, [f"/srv/{name}"])))
    for scope in (scoped(Scope.ALWAYS, []), scoped(Scope.FOLDERS, ["/srv"])):
        with pytest.raises(WarmError, match="over the seed's limit"):
            collection.save(workspace, Template("more", guidance=half, **scope))
    assert not collection.store(workspace).has("more")


def test_guidance_that_was_made_too_long_by_hand_is_left_out_and_named(hermes, workspace):
    path = collection.store(workspace).path("basics")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"guidance": "word " * 3 * MAX_SEED_TOKENS}))
    collection.publish(workspace)
    sent = hermes.begin()
    assert is_seeded(sent) and estimate_tokens(str(sent)) < MAX_SEED_TOKENS and "guidance" in hermes.given[0].left_out


def test_the_ledger_leaves_wal(hermes, workspace):
    with closing(sqlite3.connect(ledger_path(workspace.home))) as db:
        assert db.execute("PRAGMA journal_mode").fetchone() == ("delete",)
        db.execute("PRAGMA journal_mode = WAL")
    with workspace.ledger() as ledger:
        assert ledger.value("PRAGMA journal_mode") == "delete" and catalog.active(ledger)
