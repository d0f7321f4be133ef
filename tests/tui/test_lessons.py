"""The Lessons screen, and its editor."""

import pytest

from tests.support import histories
from tests.support.histories import pair, shell, user
from warm_tui.core.checks.check import Check
from warm_tui.core.ledger import interventions, withdrawals
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.core.sessions import holds
from warm_tui.lessons import taught, writing
from warm_tui.warming import install, provisions

NO_PUSH = Lesson("Never push to main.", check=Check(("git push main",)), stop=True)


@pytest.fixture(autouse=True)
def shop(history, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (folder := tmp_path / "work" / "shop").mkdir(parents=True)
    pushes = [user("Ship it"), *shell("git push origin main"), *shell("git push origin topic")]
    histories.write(history, {"pushed": pushes}, cwd=str(folder))
    histories.write(history, {"elsewhere": pushes}, cwd=str(tmp_path / "blog"))
    return str(folder)


async def test_a_rule_goes_from_n_to_being_in_force_in_one_dialog(start, workspace, shop):
    async with start() as app:
        await app.press("6", "n", *"No", "tab")
        await app.type("git push")
        assert "matches 4 past calls" in app.text and "git push origin topic" in app.text
        await app.type(" main")
        assert "matches 2 past calls" in app.text and "origin topic" not in app.text
        await app.press("tab", "tab", "tab", *"shop")
        assert "matches 1 past call" in app.text and "install the plugin in Hermes and switch auto on" in app.text
        await app.press("tab", "tab", "space", "enter")
        assert "never runs" in app.text and "nothing is being sent" not in app.text
    told = provisions.told_in(workspace, shop)
    ((template, lesson, in_seed),) = told.lessons
    assert (template, lesson.rule, lesson.check, lesson.stop, in_seed) == (
        "lessons-shop",
        "No",
        NO_PUSH.check,
        True,
        True,
    )
    assert told.mode.auto and install.status(workspace.home).ready


async def test_a_refusal_keeps_what_was_typed_and_switching_on_can_be_declined(start, workspace):
    async with start() as app:
        await app.press("6", "n", *"No", "shift+tab", "space", "shift+tab", "space", "enter")
        assert "A stop needs the words to avoid" in app.text
        await app.press("shift+tab", "space", "enter")
        assert "nothing is being sent: the plugin is missing" in app.text and not provisions.mode(workspace).auto
        await app.press("S", "y")
        assert "nothing is being sent" not in app.text
        await app.press("m", "g", "enter")
        await app.until(lambda: "nothing is being sent: auto is off" in app.text)
    ((lesson, *_),) = taught.every(workspace)
    assert (lesson.rule, lesson.pinned, lesson.stop) == ("No", False, False)


async def test_an_edit_moves_one_lesson_and_it_and_a_removal_are_undone(start, workspace, shop):
    _, first = writing.add(workspace, NO_PUSH)
    writing.add(workspace, Lesson("Be brief."))

    def lessons():
        return {(each.template, each.lesson.rule) for each in taught.every(workspace)}

    before = lessons()
    async with start() as app:
        await app.press("6", "e", "!", *["tab"] * 5, *"shop", "enter")
        assert lessons() == {("lessons", "Be brief."), ("lessons-shop", "Never push to main.!")}
        assert taught.one(workspace, first.id).folders == (shop,)
        await app.press("d")
        assert lessons() == {("lessons", "Be brief.")}
        await app.press("u", "u")
    assert lessons() == before


async def test_a_lesson_shows_what_it_stopped_and_enter_opens_those_sessions(start, workspace, history):
    _, lesson = writing.add(workspace, NO_PUSH)
    install.copy_and_enable(workspace), provisions.set_auto(workspace, True)
    stopped = pair("terminal", {"command": "git push upstream main"}, holds.refusal([holds.Breach(lesson)]))
    histories.write(history, {"stopped": [user("Publish"), *stopped, *stopped]})
    with workspace.ledger() as ledger:
        interventions.count_holds(ledger, "stopped", [lesson, lesson], histories.NOW - 7200)
    async with start() as app:
        await app.press("6")
        assert any("stopped 2" in line and "Never push" in line for line in app.text.split("\n"))
        assert "stopped 2 calls in 1 session" in app.text
        await app.press("enter")
        await app.until(lambda: app.screen.SECTION == "curate" and "git push upstream main" in app.text)
        assert "git push origin" not in app.text


async def test_a_lesson_with_only_a_cue_is_replayed_and_a_withdrawn_one_is_sent_again(start, workspace, home):
    _, lesson = writing.add(workspace, Lesson("Not there.", check=Check(("git push topic",))))
    (home / "config.yaml").write_text("model: big-1\n")
    with workspace.ledger() as ledger:
        withdrawals.withdraw(ledger, lesson.id, "lessons", lesson.rule)
    async with start() as app:
        await app.press("6", "r")
        assert "This sends 4 requests" in app.text
        await app.press("n")
        assert "! withdrawn" in app.text
        await app.press("space")
        assert "! withdrawn" not in app.text


async def test_the_call_under_the_cursor_in_curate_fills_in_the_cue(start, workspace):
    async with start() as app:
        await app.press("enter", "j", "n")
        assert "matches 2 past calls" in app.text
        await app.press(*"No", "enter")
    assert [(each.lesson.rule, each.lesson.check.avoid[0]) for each in taught.every(workspace)] == [
        ("No", "git push origin main")
    ]
