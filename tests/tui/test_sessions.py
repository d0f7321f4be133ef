import os
import shutil
from contextlib import closing
from dataclasses import replace

import pytest

from tests.support import histories
from tests.support.driver import running
from warm_tui.core.errors import WarmError
from warm_tui.settings import Settings, fault_log_path
from warm_tui.templates import collection
from warm_tui.tui.app import WarmApp
from warm_tui.tui.state import Reopen


def listed(app):
    return [session.id for session in app.screen.rows]


async def test_the_preview_follows_the_cursor_and_y_copies_the_id(start):
    async with start() as app:
        assert "✓ successful" in app.screen.preview.text and "git log" in app.screen.preview.text
        await app.press("j", "y")
        assert "error rate is 33.3%" in app.screen.preview.text and app.app.clipboard == "clumsy"


async def test_a_filter_narrows_explains_a_slip_and_clears(start):
    async with start() as app:
        await app.type("/is:failed")
        assert listed(app) == ["clumsy"]
        await app.type(" tol:x")
        await app.press("enter")
        assert "Did you mean tool:" in app.text
        await app.press("escape")
        assert listed(app) == ["good", "clumsy"]


async def test_the_mouse_sorts_opens_and_switches_screens(start):
    async with start() as app:
        await app.pilot.click("#sessions", offset=(app.text.split("\n")[2].index("Failed"), 1))
        await app.until(lambda: listed(app) == ["clumsy", "good"])
        await app.pilot.double_click("#sessions", offset=(5, 3))
        await app.until(lambda: "Tray" in app.text and "git log" in app.text)
        await app.pilot.click("#tabs", offset=(40, 0))
        await app.until(lambda: "Overview  Measures" in app.text)


async def test_the_theme_the_sort_and_the_screen_are_remembered(start):
    async with start() as app:
        await app.press("T", "j", "enter", "O", "3")
    async with start() as app:
        assert (app.app.theme, app.screen.SECTION) == ("warm-light", "templates")
        await app.press("1")
        assert listed(app) == ["clumsy", "good"]


async def test_it_follows_a_live_hermes_without_moving_the_cursor(start, history):
    async with start() as app:
        await app.press("j")
        with closing(histories.connect(history)) as db:
            histories.add(db, "new", histories.good_work())
            await app.until(lambda: len(listed(app)) == 3)
            assert app.screen.current.id == "clumsy"
            await app.press("enter", "j", "j")
            db.execute("UPDATE messages SET active = 0 WHERE id IN (2, 3)")
            await app.until(lambda: app.screen.table.count == 4)
        assert app.screen.reader.entry.subject == "python3 report.py"


async def test_a_database_that_is_deleted_and_then_swapped_in_is_followed(start, history, tmp_path):
    async with start() as app:
        for path in history.parent.glob("state.db*"):
            path.unlink()
        await app.until(lambda: "history unreadable" in app.text)
        await app.press("enter", "space")
        assert "no Hermes database" in app.told
        os.replace(histories.write(tmp_path / "other.db", {"other": histories.good_work()}), history)
        await app.press("1")
        await app.until(lambda: listed(app) == ["other"])


async def test_with_no_database_it_shows_the_path_and_offers_the_demo(workspace):
    async with running(workspace, size=(200, 30)) as app:
        assert str(workspace.database) in app.text
        await app.pilot.press("d")
    assert app.app.return_value == Reopen(demo=True) and not workspace.home.exists()


async def test_another_profile_can_be_opened(start, home):
    (home / "profiles" / "work").mkdir(parents=True)
    async with start() as app:
        await app.press("P", "j")
        await app.pilot.press("enter")
    assert app.app.return_value == Reopen(profile="work")


async def test_a_remapped_key_acts_and_shows_in_the_footer_the_help_and_the_palette(history, workspace):
    async with running(replace(workspace, settings=Settings("warm-light", {"sessions.open": "ctrl+o"}))) as app:
        await app.press("enter")
        assert "ctrl+o Curate" in app.text and app.app.theme == "warm-light"
        await app.press("?")
        assert "ctrl+o  Curate this session" in app.text
        await app.press("escape", "ctrl+o")
        assert app.screen.SECTION == "curate"
        await app.press("ctrl+p", *"gostats")
        await app.until(lambda: "Go to Stats" in app.text and "Go to Curate" not in app.text)
        await app.press("enter")
        await app.until(lambda: "Overview  Measures" in app.text)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (Settings(keys={"curate.pik": "x"}), "Did you mean curate.pick"),
        (Settings(keys={"curate.pick": "?", "app.quit": "question_mark"}), "to both"),
        (Settings("x"), "unknown theme"),
    ],
)
def test_a_slip_in_the_config_is_named(workspace, settings, cause):
    with pytest.raises(WarmError, match=cause):
        WarmApp(replace(workspace, settings=settings))


@pytest.mark.parametrize("release", ["0.13.0", "0.16.0", "0.19.0"])
async def test_the_same_keys_work_on_databases_from_real_releases(shared_data, workspace, release):
    workspace.home.mkdir()
    shutil.copyfile(shared_data / f"hermes-{release}" / "state.db", workspace.database)
    async with running(workspace) as app:
        await app.press("G", "enter", "j", "space", "j", "space", "s", "x", "enter")
    assert len(collection.store(workspace).load("x").examples) == 2


@pytest.mark.parametrize("theme", ["warm-light", "ansi-dark"])
async def test_a_theme_from_the_config_looks_as_it_does_when_chosen_in_the_app(history, workspace, theme):
    async with running(workspace) as app:
        app.app.theme = theme
        chosen = await app.picture()
    async with running(replace(workspace, settings=Settings(theme))) as app:
        assert await app.picture() == chosen


async def test_a_fault_in_following_hermes_is_shown_logged_and_tried_again(start, history, monkeypatch):
    async with start(faults_expected=True) as app:
        with monkeypatch.context() as patched:
            patched.setattr(app.app.state.browser, "refresh", lambda _: 1 / 0)
            await app.until(lambda: "ZeroDivisionError" in app.told)
        histories.write(history, {"new": histories.good_work()})
        await app.until(lambda: len(listed(app)) == 3)
    assert "division by zero" in fault_log_path().read_text()


async def test_text_is_selected_with_the_mouse(start):
    async with start() as app:
        await app.pilot.mouse_down("#preview", offset=(2, 1))
        await app.pilot.hover("#preview", offset=(6, 1))
        await app.pilot.mouse_up("#preview", offset=(6, 1))
        await app.press("y")
        assert len(app.app.clipboard) > 3 and app.screen.preview.text.startswith(app.app.clipboard)


async def test_titles_that_start_alike_show_where_they_differ(workspace):
    start = "Solve the following math problem step by step, and put your answer in a box. "
    histories.write(workspace.database, {name: [histories.user(start + name)] for name in ("Primes", "Circles")})
    async with running(workspace) as app:
        assert "Solve the following math problem step by … Primes" in app.text and "… Circles" in app.text


async def test_a_key_from_the_config_wins_and_the_default_loses_just_that_key(history, workspace):
    keys = {"app.stats": "5", "sessions.open": "j", "curate.pick": "j", "sessions.reverse": "pgdn"}
    async with running(replace(workspace, settings=Settings(keys=keys))) as app:
        await app.press("pagedown")
        assert listed(app) == ["clumsy", "good"]
        await app.press("down")
        assert app.screen.current.id == "good"
        await app.press("j")
        assert app.screen.SECTION == "curate"
        await app.press("5")
        assert app.screen.SECTION == "stats"
        await app.press("ctrl+p", *"gotomistakes")
        await app.until(lambda: "Go to Mistakes  unbound" in app.text)


async def test_a_dialog_still_closes_when_the_config_takes_the_key_that_goes_back(history, workspace):
    async with running(replace(workspace, settings=Settings(keys={"sessions.reverse": "esc"}))) as app:
        for opening in ("o", "?"):
            await app.press(opening, "escape")
            assert app.screen.SECTION == "sessions"


async def test_a_move_is_kept_when_the_history_changes_in_the_same_instant(start):
    async with start() as app:
        app.screen.table.move(1)
        app.screen.history_changed()
        await app.settle()
        assert app.screen.current.id == "clumsy"
