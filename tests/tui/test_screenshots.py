"""screenshots/ shows the demo as it is today. `make screenshots` draws it again."""

from pathlib import Path

import pytest

from tests.support.driver import running
from tests.support.histories import NOW
from warm_tui.demo import demo_workspace

KEYS = {
    "sessions": "",
    "curate": "enter space j j j",
    "mistakes": "5 A y escape j",
    "lessons": "6 A y shift+tab",
    "audit": "6 A y",
    "editor": "6 e",
    "templates": "3 j",
    "stats": "4",
    "measures": "4 l",
    "insights": "4 h",
}


@pytest.mark.parametrize("name", KEYS)
async def test_the_screenshot_is_not_stale(pytestconfig, name):
    with demo_workspace(NOW) as workspace:
        async with running(workspace, size=(132, 38)) as app:
            await app.press(*KEYS[name].split())
            picture = await app.picture()
    path = Path(__file__).parents[2] / "screenshots" / f"{name}.svg"
    if pytestconfig.getoption("--snapshot-update"):
        path.write_text(picture, "utf-8")
    assert path.read_text("utf-8") == picture, "run `make screenshots`"
