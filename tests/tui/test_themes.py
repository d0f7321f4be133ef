"""The selected row can be read in every theme, and on a terminal with few colours."""

import pytest
from rich.color import Color

from tests.support.driver import running
from warm_tui.tui.themes import has_sixteen_colours, stands_out


def is_readable(style):
    if style.color.triplet and style.bgcolor.triplet:
        return stands_out(style.color, style.bgcolor)
    return style.reverse and style.color.is_default and style.bgcolor.is_default and not style.dim


@pytest.mark.parametrize(("grey", "on_white"), [("#949494", True), ("#969696", False)])
def test_contrast_is_judged_at_three_to_one(grey, on_white):
    assert stands_out(Color.parse(grey), Color.parse("#ffffff")) is on_white


async def test_the_selected_row_is_readable_in_every_theme(history, workspace):
    faint = []
    async with running(workspace) as app:
        for theme in app.app.available_themes:
            app.app.theme = theme
            await app.pilot.pause()
            for role in ("", "dim", "strong", "accent", "ok", "failed", "unknown"):
                style = next(iter(app.screen.table.paint([("text", role)], "cursor"))).style
                faint += [] if is_readable(style) else [(theme, role)]
    assert faint == []


@pytest.mark.parametrize(("terminal", "sixteen"), [("xterm", True), ("linux", True), ("xterm-256color", False)])
def test_few_colours_are_noticed(monkeypatch, terminal, sixteen):
    monkeypatch.setenv("TERM", terminal)
    monkeypatch.delenv("COLORTERM", raising=False)
    assert has_sixteen_colours() is sixteen


async def test_the_palette_that_stands_in_is_not_remembered_as_a_choice(history, workspace):
    async with running(workspace, sixteen_colours=True) as app:
        assert app.app.theme == "ansi-dark"
    async with running(workspace) as app:
        assert app.app.theme == "warm-dark"


async def test_the_label_of_the_field_in_focus_stands_out(history, workspace):
    async with running(workspace) as app:
        await app.press("3", "b", "tab")
        assert [bool(label.styles.text_style.bold) for label in app.screen.query(".label")] == [False, True, False]
