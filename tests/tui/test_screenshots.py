"""screenshots/ shows the demo as it is today. `make screenshots` draws it again."""

import pytest

from tests.support.driver import running
from tests.support.histories import NOW
from tests.support.pictures import Screenshot
from warm_tui.services.demo import demo_workspace

KEYS = {
    "sessions": "",
    "curate": "enter space space j j space k k k",
    "fixes": "f",
    "templates": "3 j",
    "stats": "4",
    "warm-against-cold": "4 l",
    "insights": "4 h",
}


@pytest.mark.parametrize("name", KEYS)
async def test_the_screenshot_is_not_stale(snapshot, name):
    with demo_workspace(NOW) as workspace:
        async with running(workspace, size=(132, 38)) as app:
            await app.press(*KEYS[name].split())
            assert await app.picture() == snapshot(name=name, extension_class=Screenshot)
