"""Each screen, dialog and empty state at 80x24. `make screenshots` draws them again."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from tests.support import histories
from tests.support.driver import running
from warm_tui.core.checks.check import Check
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.demo import demo_workspace
from warm_tui.lessons import writing
from warm_tui.templates import reviewing

FILLED = {
    "sessions": "",
    "no-match": "slash z z z",
    "sort": "o",
    "help": "question_mark",
    "palette": "ctrl+p",
    "theme": "T",
    "auto": "m",
    "profiles": "P",
    "curate": "enter j space",
    "full-text": "enter j enter",
    "failed-pick": "j enter F space",
    "overrule": "enter j x",
    "intent": "enter j space e",
    "trim": "enter j j space t",
    "save": "a s",
    "add-to": "a A",
    "templates": "3",
    "review": "3 enter",
    "seed": "3 v",
    "edit": "3 e",
    "rename": "3 n",
    "duplicate": "3 c",
    "revisions": "3 h",
    "restore": "3 d R",
    "log": "3 L",
    "build": "3 b",
    "import": "3 i",
    "export": "3 w",
    "install": "3 r",
    "stats": "4",
    "measures": "4 l",
    "trials": "4 l l",
    "export-trial": "4 w",
    "found": "j enter slash r o w s enter",
    "matches": "slash p y t h o n",
    "all-sessions": "enter asterisk",
    "mistakes": "5",
    "switch-on": "5 space",
    "lesson": "5 e",
    "new-lesson": "6 n N o tab tab d f",
    "file-check": "6 n N o tab right tab asterisk",
    "order-check": "6 n N o tab left tab l s",
    "throw-away": "6 n N o escape",
    "presets": "6 p",
    "where": "6 w",
    "try": "6 t d f",
    "stop-off": "6 n N o tab tab d f tab tab tab tab space tab tab space enter",
    "ask": "5 A",
    "replay": "5 r",
}
EMPTY = {
    "sessions": "",
    "curate": "2",
    "templates": "3",
    "stats": "4",
    "measures": "4 l",
    "mistakes": "5",
    "lessons": "6",
    "trials": "4 l l",
    "insights": "4 h",
}


class Svg(SingleFileSnapshotExtension):
    file_extension = "svg"
    _write_mode = WriteMode.TEXT


@pytest.fixture
def svg(snapshot):
    return snapshot.use_extension(Svg)


@pytest.fixture
def workspace(workspace):
    """A relative home, so that no picture holds a temporary path."""
    return replace(workspace, home=Path(".hermes"), database=Path(".hermes/state.db"))


@pytest.mark.parametrize("name", FILLED)
async def test_filled(history, workspace, svg, name, tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "fixtures" / "format-1", workspace.home / "warm")
    (workspace.home / "warm" / "tray.json").unlink()
    (workspace.home / "profiles" / "work").mkdir(parents=True)
    reviewing.edit(workspace, "basics", description="Everyday checks")
    (workspace.home / "config.yaml").write_text("model: {provider: acme, default: big-1}\n")
    (tmp_path / "hermes").write_text("#!/bin/sh\n")
    (tmp_path / "hermes").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    async with running(workspace, size=(80, 24)) as app:
        await app.press(*FILLED[name].split())
        assert await app.picture() == svg


@pytest.mark.parametrize("name", EMPTY)
async def test_empty(workspace, svg, name):
    async with running(workspace, size=(80, 24)) as app:
        await app.press(*EMPTY[name].split())
        assert await app.picture() == svg


@pytest.mark.parametrize("look", ["light", "no-colour", "tiny"])
async def test_look(history, workspace, svg, look, monkeypatch):
    histories.change(history, "UPDATE sessions SET title = '[/ 日本語 🔥 [pid=7]' WHERE id = 'clumsy'")
    if look == "no-colour":
        monkeypatch.setenv("NO_COLOR", "1")
    async with running(workspace, size=(20, 5) if look == "tiny" else (80, 24)) as app:
        app.app.theme = "warm-light" if look == "light" else app.app.theme
        assert await app.picture() == svg


@pytest.mark.parametrize("size", [(80, 24), (120, 36)], ids=["80x24", "120x36"])
async def test_thirty_lessons(svg, size):
    avoided = (
        "python|df|git switch -c|git revert|sudo|curl|docker image prune|gh pr ready|cronjob|yarn|npm install|make"
    )
    checks = [Check(avoid=(words,)) for words in avoided.split("|")]
    checks += [Check(editing=(glob,)) for glob in ("*.py", "changes/", "gen/", "*.sql")]
    checks += [Check(require=(step,), before="gh pr create") for step in ("just check", "just test", "git log")]
    with demo_workspace(histories.NOW) as workspace:
        earlier = replace(workspace, clock=lambda: histories.NOW - 30 * 86400)
        for number, check in enumerate([*checks, *[Check()] * 4]):
            rule = f"Do without {check}." if check else f"Say what you changed, in at most {number} lines."
            folders = [[], ["/home/dev/work/acme"], [], ["/srv", "/home/dev/work/acme/shop"]][number % 4]
            writing.add(earlier, Lesson(rule, check=check, pinned=True), folders)
        async with running(workspace, size=size) as app:
            await app.press("6")
            assert "30 taught" in app.text and await app.picture() == svg(name="top")
            await app.press("G")
            assert await app.picture() == svg(name="end")
            await app.press("tab")
            assert await app.picture() == svg(name="instructions")


async def test_what_the_demo_has_found(svg):
    steps = {"helps": "4 tab", "withdrawn": "j", "stop": "j", "replay": "l l"}
    with demo_workspace(histories.NOW) as workspace:
        async with running(workspace, size=(80, 24)) as app:
            for name, keys in steps.items():
                await app.press(*keys.split())
                assert await app.picture() == svg(name=name)
