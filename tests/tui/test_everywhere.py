"""What holds on every screen."""

import asyncio
from collections import defaultdict

import pytest
from textual import events

from warm_tui.templates import collection
from warm_tui.templates.locking import locked
from warm_tui.tui.keys import KEYS


def test_one_action_has_one_key_on_every_screen():
    keys = defaultdict(set)
    for key in (key for section in KEYS.values() for key in section):
        keys[key.action].add(key.keys)
    assert {action: found for action, found in keys.items() if len(found) > 1} == {}


@pytest.mark.parametrize(("screen", "word"), [("1", "proficient"), ("2", "tray"), ("3", "scope"), ("4", "always sent")])
async def test_help_explains_the_words_of_the_screen(start, screen, word):
    async with start(size=(120, 70)) as app:
        await app.press(screen, "?")
        assert f" {word}  " in app.text.partition("Words and marks")[2]


async def test_the_palette_runs_another_screens_action_but_none_on_a_row_that_was_not_seen(start, workspace, basics):
    async def choose(words, shown):
        await app.press("1", "ctrl+p", *words)
        await app.until(lambda: shown in app.text and "Sort by" not in app.text)
        await app.press("enter")

    async with start() as app:
        await choose("build a template", "Templates: Build a template")
        await app.until(lambda: "Query" in app.text)
        await app.press("escape")
        await choose("delete the template", "Templates: Delete the template")
        await app.until(lambda: "press d" in app.told)
        assert app.screen.SECTION == "templates" and collection.store(workspace).has("basics")


async def test_a_paste_of_several_lines_keeps_them_all(start):
    async with start() as app:
        await app.press("/")
        app.app.post_message(events.Paste("failing\r\nupload\n"))
        await app.until(lambda: app.screen.filter.value == "failing upload")


@pytest.mark.parametrize(("screen", "keys"), [("2", "space s"), ("3", "z u"), ("5", "space u")])
async def test_no_key_waits_behind_one_that_needs_the_lock(habit, start, workspace, basics, screen, keys, monkeypatch):
    monkeypatch.setattr("warm_tui.tui.working.Working.settled.__kwdefaults__", {"patience": 1000, "changes": True})
    async with start() as app:
        await app.press(screen)
        with locked(workspace.home):
            for key in (*keys.split(), "1"):
                app.app.post_message(events.Key(key, key if len(key) == 1 else None))
                await asyncio.sleep(0)
            await app.until(lambda: app.screen.SECTION == "sessions")
            assert app.app.routes.opened[{"2": "curate", "3": "templates", "5": "mistakes"}[screen]].busy
