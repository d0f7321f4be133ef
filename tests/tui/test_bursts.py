"""Keys that arrive together, as over a slow link or on a busy machine, do what they do one by one."""

import time

from warm_tui.core.seeds.lesson import Lesson
from warm_tui.history import search
from warm_tui.lessons import taught, writing
from warm_tui.templates import collection
from warm_tui.warming import provisions


async def test_a_correction_applies_to_what_was_typed_before_it(start):
    async with start() as app:
        await app.burst("slash", *"gx", "backspace", *"od", "left", "o")
        assert app.screen.filter.value == "good"


async def test_what_follows_the_end_of_a_filter_is_not_typed_into_it(start):
    async with start() as app:
        await app.burst("slash", *"zzz", "escape")
        assert not app.screen.filter.value
        await app.burst("slash", *"is:ok", "enter", "2")
        assert app.screen.SECTION == "curate" and app.app.routes.opened["sessions"].filter.value == "is:ok"


async def test_a_form_gets_each_text_in_its_own_field_and_nothing_after_enter(start, workspace, basics):
    async with start() as app:
        await app.burst("3", "e", *"Why", "tab", *"So", "tab", *"a", "up", "shift+tab", "enter", "0")
    saved = collection.store(workspace).load("basics")
    assert (saved.description, saved.guidance, saved.tags) == ("Why", "So", ("a",))


async def test_a_key_after_tab_is_for_the_pane_that_tab_leads_to(start, workspace):
    writing.add(workspace, Lesson("Be brief."))
    async with start() as app:
        await app.press("6")
        await app.burst("tab", "d")
        assert "no instruction here" in app.told and taught.every(workspace)


async def test_a_first_rule_is_switched_on_however_soon_it_is_saved(start, workspace, monkeypatch):
    monkeypatch.setenv("PATH", "")
    async with start() as app:
        await app.burst("6", "n", "x", "enter")
    assert taught.every(workspace) and provisions.mode(workspace).auto


async def test_a_key_after_a_filter_acts_on_what_the_filter_finds(start, monkeypatch):
    hits = search.hits
    monkeypatch.setattr(search, "hits", lambda *given: time.sleep(0.3) or hits(*given))
    async with start() as app:
        await app.burst("slash", *"is:failed", "enter", "v")
        assert app.screen.reader.scope.session_id == "clumsy"
