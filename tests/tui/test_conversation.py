"""From a remembered phrase to a saved template."""

import pytest

from tests.support import histories
from tests.support.driver import running
from tests.support.histories import pair, reply, shell, user
from warm_tui.templates import collection
from warm_tui.templates.locking import locked

EDIT = {"path": "src/totals.py", "old_string": "a\nb", "new_string": "a\nc\nd"}
TALK = [
    user("Totals are a cent off. Find out why"),
    *shell("cat notes", "filler\n" * 200 + "the hidden walrus\n" + "filler\n" * 200, said="A look at the **notes**."),
    *pair("patch", EDIT, {"success": True}),
    reply("## Cause\n\n- It *rounded* each `line`\n- See [the docs](https://example.com)"),
    user("Thanks, that helps"),
    user("Push it and open a draft PR"),
    *shell("gti push", "gti: command not found", 127),
    *shell("git push -u origin fix", "pushed"),
    *shell("gh pr create --draft", "opened"),
    reply("It is open as a pelican."),
]


@pytest.fixture
def start(workspace):
    histories.write(workspace.database, {"talk": TALK, "good": histories.good_work()}, cwd="/srv/shop/.worktrees/2")
    return lambda **options: running(workspace, **options)


def under_cursor(app):
    return " ".join(line for line in app.text.split("\n") if line.startswith("│▌"))


async def test_a_phrase_becomes_a_template_for_its_project_in_six_keys(start, workspace):
    async with start() as app:
        await app.type("/draft PR")
        assert "Match" in app.text and "open a draft PR" in under_cursor(app)
        await app.press("enter", "enter", "space", "s")
        assert "/srv/shop " in app.text and "no findings" in app.text
        await app.press("enter")
    (name,) = collection.store(workspace).files()
    saved = collection.store(workspace).load(name)
    assert (saved.scope, saved.folders) == ("folders", ("/srv/shop",)) and "draft" in name
    first, second = collection.seed_of(workspace, saved).shots
    assert first.intent == "Push it and open a draft PR" and second.follows


async def test_calls_stand_under_their_requests_and_keys_go_from_one_to_the_next(start):
    async with start() as app:
        await app.press("j", "enter")
        shown = ("› Totals", "A look at the notes.", "totals.py  +2 -1", "• It rounded each line", "3 calls, 1 failed")
        assert sorted(shown, key=app.text.index) == list(shown) and "the docs (https://example.com)" in app.text
        for key, there in (("]", "Thanks"), ("]", "Push it"), ("]", "Totals"), ("[", "Push it"), ("F", "gti push")):
            await app.press(key)
            assert there in under_cursor(app)
        await app.press("[", "[", "space")
        assert "No call was made" in app.told


async def test_a_match_inside_a_fold_is_found_shown_and_opened(start):
    async with start() as app:
        await app.press("j", "enter", "G", "/", *"walrus", "enter")
        assert "⌕" in under_cursor(app) and "hidden walrus" in under_cursor(app) and "match 1 of 1" in app.text
        await app.press("enter")
        await app.until(lambda: "  the hidden walrus" in app.text)
        await app.press("escape", "escape", "/", *"push is:ok", "enter", ">", ">")
        assert "git push" in under_cursor(app) and "match 1 of 1" in app.text


async def test_words_that_find_nothing_offer_the_whole_text_and_open_at_the_hit(start):
    async with start() as app:
        await app.type("/pelican")
        assert "as text:pelican does" in app.text
        await app.press("enter")
        assert "open as a pelican" in under_cursor(app)
        await app.press("enter")
        assert app.screen.SECTION == "curate" and "open as a pelican" in under_cursor(app)


async def test_the_filter_completes_and_keeps_the_list_in_mid_word(start):
    async with start() as app:
        await app.press("/")
        for key in "is:fa":
            await app.press(key)
            assert app.screen.rows, key
        await app.press("tab", *" too", "tab", "p", "tab")
        assert app.screen.filter.value == "is:failed tool:patch"
        await app.press("ctrl+u", *"is:fa", "enter")
        assert not app.screen.rows and "Unknown state" in app.text


async def test_across_sessions_repeats_are_counted_and_long_calls_show_where_they_differ(workspace):
    start = "gh api repos/example-company/the-long-name-of-the-shop/pulls/{}/comments --paginate --jq "
    calls = [start.format(number) + ".body" for number in (7, 325, 326)] + [start.format(7) + ".user"]
    histories.write(workspace.database, {str(at): shell(call) for at, call in enumerate(calls)})
    async with running(workspace, size=(80, 24)) as app:
        await app.press("enter", "*")
        assert app.screen.table.count == 2 and "3×" in under_cursor(app) and ".body" in under_cursor(app)
        await app.press("j")
        assert ".user" in under_cursor(app)


async def test_the_trim_shows_what_would_be_sent(start):
    async with start() as app:
        await app.press("j", "enter", "j", "space", "t", "8", "0")
        assert "[…]" in app.screen.notes.text and len(app.screen.notes.text.partition("\n")[2]) <= 80


async def test_a_key_that_needs_a_held_lock_says_so_and_lets_later_keys_act(start, workspace, monkeypatch):
    monkeypatch.setattr("warm_tui.tui.working.Working.settled.__kwdefaults__", {"patience": 1000, "changes": True})
    async with start() as app:
        await app.press("j", "enter")
        with locked(workspace.home):
            await app.pilot.press("space", "s")
            await app.until(lambda: "Another warm-tui" in app.told)
            await app.pilot.press("]")
            assert "Thanks" in under_cursor(app)


async def test_r_resumes_the_session_in_hermes(start, tmp_path, monkeypatch, editor):
    (tmp_path / "hermes").write_text('#!/bin/sh\necho "$@" > "$HERMES_HOME/asked"\n')
    (tmp_path / "hermes").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    async with start() as app:
        assert " shop " in under_cursor(app) and "coding" in under_cursor(app)
        await app.press("j", "r")
    assert (tmp_path / ".hermes" / "asked").read_text() == "--resume=talk\n"
