import json
import re

import pytest

from tests.support import histories, samples
from warm_tui.core.ledger import assignments, catalog
from warm_tui.templates import collection, reviewing
from warm_tui.templates.model import Scope, Status
from warm_tui.warming import install, provisions

pytestmark = pytest.mark.usefixtures("basics")


@pytest.fixture
def store(workspace):
    return collection.store(workspace)


async def test_stepping_through_keeps_edits_drops_and_jumps_to_the_source(start, store):
    async with start() as app:
        await app.press("3")
        assert "r Run" in app.text and "Approve" not in app.text
        await app.press("enter", "space", "e", *"Disk?", "enter", "K")
        assert [example.intent for example in store.load("basics").examples] == ["Disk?", "See what has changed."]
        await app.press("tab", "d")
        assert len(store.load("basics").examples) == 1
        await app.press("u", "shift+tab", "G", "enter")
        assert len(store.load("basics").examples) == 2 and app.screen.reader.entry.ref == "good:10:0"


async def test_fields_are_edited_and_a_revision_gives_the_way_back(start, store):
    async with start() as app:
        await app.press("3", "e", *"New", "tab", *"Be", "enter", *"brief", "tab", *"a,b", "tab", "enter", "up", "enter")
        await app.press("ctrl+s")
        edited = store.load("basics")
        assert (edited.description, edited.guidance, edited.tags, edited.category) == (
            "New",
            "Be\nbrief",
            ("a", "b"),
            "ops",
        )
        await app.press("h")
        assert "+description: New" in app.text and "set the category to ops" in app.screen.query_one("#preview").text
        await app.press("j", "enter")
    assert (store.load("basics").description, store.load("basics").revision) == ("", 3)


async def test_an_edit_on_an_outdated_revision_is_refused_and_stays_in_its_form(start, store, workspace):
    async with start() as app:
        await app.press("3", "e", *"Mine")
        reviewing.edit(workspace, "basics", description="Theirs")
        await app.press("enter")
        assert "revision 2" in app.text and "Mine" in app.text and store.load("basics").description == "Theirs"


async def test_rename_duplicate_archive_delete_and_restore(start, store):
    async with start() as app:
        await app.press("3", "n", "a", "enter", "c", "b", "enter", "z")
        assert {t.name: t.status for t in map(store.load, store.files())} == {"a": "active", "b": "archived"}
        await app.press("d", "d")
        assert "No templates yet" in app.text
        await app.press("u", "R", "enter")
        assert list(store.files()) == ["a", "b"]
        await app.press("L")
        assert "operator: rename a was basics" in app.text


async def test_the_exact_seed_and_the_editor(start, store, editor):
    editor('s/"guidance": ""/"guidance": "By hand"/')
    async with start() as app:
        await app.press("3", "E", "v")
        assert "By hand" in app.text and '{"command":"git status --short"}' in app.text


async def test_drafts_and_requests_appear_by_themselves_and_wait_for_a_decision(start, store, workspace):
    async with start() as app:
        await app.press("3")
        reviewing.delete_for_agent(workspace, "basics", "s1")
        for name in ("d1", "d2"):
            collection.save(workspace, samples.template(name, status=Status.DRAFT))
        await app.until(lambda: "3 waiting for you" in app.text)
        await app.until(lambda: "agent in s1 asks to delete" in app.screen.detail.text)
        await app.press("x", "g", "p", "g", "x")
        assert {t.name: t.status for t in map(store.load, store.files())} == {"basics": "active", "d1": "active"}
        reviewing.delete_for_agent(workspace, "d1", "s1")
        await app.until(lambda: "1 waiting for you" in app.text)
        await app.press("g", "p")
    assert list(store.files()) == ["basics"]


async def test_export_import_and_build(start, store, history, tmp_path):
    histories.write(history, {"long": histories.good_work() * 2})
    async with start() as app:
        await app.press("3", "w", "enter", "w", "enter")
        assert "already exists" in app.text and json.loads((tmp_path / "basics.json").read_text())["name"] == "basics"
        await app.press("escape", "i", *"basics.json", "enter", "b", *"mined", "enter")
    assert {t.name: t.origin for t in map(store.load, store.files())} == {
        "basics": "picked",
        "basics-2": "imported",
        "mined": "mined",
    }


async def test_one_broken_template_hides_no_other(start, store):
    (store.folder / "[bad.json").write_text("{")
    async with start() as app:
        await app.press("3", "j", "e")
        assert "basics" in app.text and "✗ broken" in app.text and "[bad.json is not valid JSON" in app.told


async def test_r_offers_the_plugin_and_then_runs_hermes_with_a_ticket(start, workspace, editor, tmp_path, monkeypatch):
    (hermes := tmp_path / "hermes").write_text('#!/bin/sh\necho "0.19.0 $WARM_TUI_TICKET" > ran\nexit 3\n')
    hermes.chmod(0o755)
    async with start() as app:
        monkeypatch.setenv("PATH", "")
        await app.press("3", "r")
        assert "not on PATH" in app.told
        monkeypatch.setenv("PATH", str(tmp_path))
        await app.press("r")
        assert "Install the plugin?" in app.text
        await app.press("y")
        await app.until(lambda: "Hermes exited with 3" in app.told)
    assert install.status(workspace.home).ready and len((tmp_path / "ran").read_text().split()) == 2


async def test_auto_is_switched_on_from_any_screen(start, workspace):
    async with start() as app:
        await app.press("m", "j", "j", "enter")
    assert provisions.mode(workspace) == (True, 0.5)


async def test_stats_update_while_open_and_enter_opens_the_session(start, workspace):
    async with start() as app:
        await app.press("4")
        assert "Nothing is being sent" in app.text and "arrived" not in app.text
        with workspace.ledger() as ledger:
            assignments.bind(
                ledger, "clumsy", given := assignments.record(ledger, "warm", "run", catalog.active(ledger)[0])
            )
            await app.until(lambda: "0 of 1 seed arrived" in app.text)
            assignments.update(ledger, given, deliveries=1)
            await app.until(lambda: "1 of 1 seed arrived" in app.text)
        (row,) = [line for line in app.text.splitlines() if "Run the report" in line]
        assert "basics" in row and "✓ yes" in row and "1 failed, 3 calls" in row
        await app.press("enter")
        assert app.screen.reader.scope.session_id == "clumsy"


async def test_stepping_past_the_last_example_stays_on_it_and_its_drop_can_be_undone_and_redone(start, store):
    async with start() as app:
        counts = []
        for keys in (("3", "enter", "G", "space", "d"), ("u",), ("U",)):
            await app.press(*keys)
            counts.append(len(store.load("basics").examples))
    assert counts == [1, 2, 1]


async def test_the_auto_dialog_shows_the_wait_and_what_recent_sessions_would_get(start, workspace):
    collection.save(workspace, samples.template("everywhere", scope=Scope.ALWAYS))
    async with start() as app:
        await app.press("m")
        await app.until(lambda: "What the recent sessions would have got" in app.text)
        assert "● everywhere" in app.text and re.search(r"1 session in 2 stays cold +a wait of ~\d+ sessions", app.text)


async def test_a_move_is_kept_when_the_list_is_read_again_in_the_same_instant(start, workspace):
    collection.save(workspace, samples.template("second", samples.example("make")))
    async with start() as app:
        await app.press("3")
        browser = app.screen.templates
        browser.table.move(1)
        browser.narrow("")
        await app.settle()
        assert browser.table.row.name == "second"
