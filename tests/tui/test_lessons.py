"""The Lessons screen, and its editor."""

import threading

import pytest
from textual import events

from tests.support import histories
from tests.support.histories import pair, shell, user
from warm_tui.core.checks.check import Check
from warm_tui.core.ledger import interventions, withdrawals
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.core.sessions import holds
from warm_tui.evidence import breaches
from warm_tui.lessons import taught, writing
from warm_tui.lessons.presets import PRESETS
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


def row_of(app, words):
    return next(line for line in app.text.split("\n") if line.startswith(("│ ", "│▌")) and words in line[:50])


def checks(workspace):
    return [each.lesson.check for each in taught.every(workspace)]


async def test_a_rule_goes_from_an_empty_home_to_being_in_force_in_ten_keys(start, workspace, shop):
    async with start() as app:
        await app.press("6", "n", *"No", "tab", "tab")
        await app.type("git push")
        assert "broken 4 of 4 times" in app.text
        await app.type(" main")
        assert "broken 2 of 4 times" in app.text and "✓ kept   git push origin topic" in app.text
        await app.press("tab", "tab", "tab")
        await app.type("shop")
        assert "broken 1 of 2 times" in app.text and "Install the plugin and give lessons to new sessions" in app.text
        await app.press("tab", "space", "enter")
        assert "was 1 of 2" in row_of(app, "No  ") and "Nothing is being sent" not in app.text
    told = provisions.told_in(workspace, shop)
    (template,), (lesson,) = told.templates, told.in_seed
    assert (template, lesson.rule, lesson.check, lesson.stop) == ("lessons-shop", "No", NO_PUSH.check, True)
    assert provisions.mode(workspace).auto and install.status(workspace.home).ready


async def test_tab_reaches_a_lesson_s_detail_past_an_empty_list_of_instructions(start, workspace):
    writing.add(workspace, NO_PUSH)
    async with start() as app:
        await app.press("6", "tab", "tab")
        assert "╭─ Lesson ─" in app.text and "2 of 4  before" in app.text


async def test_with_no_lesson_the_presets_are_on_offer_and_three_keys_enforce_one(start, workspace):
    async with start() as app:
        await app.press("6")
        assert "2 of 4" in row_of(app, "▌Never push to `main`") and "never came up" in row_of(app, "lock file")
        await app.press("space", "y")
        assert "hold" in row_of(app, "▌Never push to `main`") and app.text.count("not added") == len(PRESETS) - 1
        await app.press("space")
        assert "is now a stop" in app.told
        await app.press("p")
        assert "not added" not in app.text
    ((lesson, *_),) = taught.every(workspace)
    assert lesson.stop and lesson.check == PRESETS["no-push-to-main"].check and lesson.id != "no-push-to-main"
    assert provisions.mode(workspace).auto and install.status(workspace.home).ready


@pytest.mark.parametrize(
    ("steps", "fields", "check", "sentence"),
    [
        (
            0,
            ['git push main, git commit -m "a, b; c";npm i', "", "main,dev"],
            Check(avoid=("git push main", 'git commit -m "a, b; c"', "npm i"), on_branch=("main", "dev")),
            "`npm i` on `main` or `dev`",
        ),
        (
            1,
            ["*.{js,ts},gen/", "f(a, b); debugger;"],
            Check(editing=("*.{js,ts}", "gen/"), adding=("f(a, b)", "debugger;")),
            "adding `f(a, b)` or `debugger;` to",
        ),
        (
            2,
            ["make lint", "git commit", "*.go"],
            Check(require=("make lint",), before="git commit", after_editing=("*.go",)),
            "`git commit` without `make lint` since the last edit to `*.go`",
        ),
        (2, ["make test"], Check(require=("make test",), before_finishing=True), "ending a turn without `make test`"),
    ],
    ids=["command", "files", "order", "finishing"],
)
async def test_each_kind_of_check_is_written_and_read_as_a_sentence(start, workspace, steps, fields, check, sentence):
    async with start() as app:
        await app.press("6", "n", "x", "tab", *["right"] * steps)
        for text in fields:
            await app.press("tab")
            app.app.post_message(events.Paste(text))
            await app.settle()
        assert sentence in app.text
        await app.press("enter")
    assert checks(workspace) == [check]


async def test_a_long_command_is_shown_from_the_step_that_the_check_is_about(start, history):
    histories.write(history, {"long": shell("git add src/shop/totals.py tests/test_totals.py && env A=1 git commit")})
    async with start() as app:
        await app.press("6", "n", "tab", "tab")
        await app.type("git commit")
        assert "✗ broken … env A=1 git commit" in app.text


async def test_a_name_that_two_folders_have_is_refused_and_one_above_the_projects_is_taken(start, workspace, history):
    histories.write(history, {"other": shell("ls")}, cwd="/srv/shop")
    async with start() as app:
        await app.press("6", "n", "x", *["tab"] * 5, *"shop", "enter")
        assert "Several folders are called shop" in app.text and not taught.every(workspace)
        await app.press("ctrl+u", *"srv", "enter")
    assert taught.every(workspace)[0].folders == ("/srv",)


async def test_lessons_that_cannot_be_read_are_not_said_to_be_none(start, workspace):
    writing.add(workspace, NO_PUSH)
    (workspace.home / "warm" / "ledger.db").write_bytes(b"not a database" * 100)
    async with start() as app:
        await app.press("6")
        assert "ledger" in app.screen.summary.text and "No lesson yet" not in app.text and "None yet" not in app.text


async def test_keys_that_come_in_one_burst_reach_their_fields(start, workspace):
    keys = ["6", "n", *"No", "tab", "right", "tab", *"gen", *["tab"] * 5, "space", "enter"]
    async with start() as app:
        await app.burst(*keys)
        await app.until(lambda: taught.every(workspace))
    ((lesson, *_),) = taught.every(workspace)
    assert (lesson.rule, lesson.check, lesson.stop) == ("No", Check(editing=("gen",)), True)


async def test_tab_keeps_its_order_when_a_row_has_appeared_and_is_not_laid_out_yet(start):
    async with start() as app:
        await app.press("6", "n")
        in_order, row = app.screen.focus_chain, app.screen.query_one("#switch")
        row.display = False
        await app.until(lambda: not row.virtual_region)
        row.display = True
        assert app.screen.focus_chain == in_order


async def test_a_key_that_arrives_after_the_last_screen_has_closed_is_dropped(start):
    async with start() as app:
        pass
    assert not app.app.screen_stack
    await app.app.on_event(events.Key("right", None))


async def test_an_edit_of_the_rule_keeps_a_check_that_the_fields_could_not_write(start, workspace):
    odd = Check(editing=("*.js",), adding=("for (;; i++)",))
    writing.add(workspace, Lesson("No", check=odd))
    async with start() as app:
        await app.press("6", "e", "!", "enter")
    assert [(each.lesson.rule, each.lesson.check) for each in taught.every(workspace)] == [("No!", odd)]


async def test_a_long_rule_wraps_and_escape_asks_before_it_throws_typing_away(start, workspace):
    async with start(size=(80, 24)) as app:
        await app.press("6", "n", "escape")
        assert "Write a rule" not in app.text
        await app.press("n")
        app.app.post_message(events.Paste("First " + "word " * 30 + "\n\x1b[2Jlast"))
        await app.press("escape")
        assert "Throw away" in app.text
        await app.press("escape")
        assert "First word" in app.text and "word  last" in app.text and "Throw away" not in app.text
        await app.press("escape", "y")
        assert app.screen.SECTION == "lessons"
    assert not taught.every(workspace)


async def test_a_refusal_keeps_what_was_typed_and_a_stop_that_is_off_is_said_first(start, workspace):
    async with start() as app:
        await app.press("6", "n", *"No", "shift+tab", "space", "shift+tab", "shift+tab", "space", "enter")
        assert "A stop needs a check, such as Avoid" in app.text
        await app.press(*["shift+tab"] * 4, *"df", "enter")
        assert "A stop is off. Nothing is being sent: the plugin is missing" in app.text.split("\n")[1]
        await app.press("S", "y")
        assert "is off" not in app.text and provisions.mode(workspace).auto


async def test_w_moves_one_lesson_and_it_and_a_removal_are_undone(start, workspace, shop):
    _, first = writing.add(workspace, NO_PUSH)
    writing.add(workspace, Lesson("Be brief."))

    def lessons():
        return {(each.template, each.lesson.rule) for each in taught.every(workspace)}

    before = lessons()
    async with start() as app:
        await app.press("6", "w")
        options = [line for line in app.text.split("\n") if "1 session" in line]
        await app.press(*["j"] * (1 + next(at for at, line in enumerate(options) if "shop" in line)), "enter")
        assert taught.one(workspace, first.id).folders == (shop,) and "shop" in row_of(app, "▌Never push")
        await app.press("d")
        assert lessons() == {("lessons", "Be brief.")}
        await app.press("u", "u")
    assert lessons() == before


async def test_a_stop_shows_what_followed_it_and_enter_opens_the_session_at_the_call(start, workspace, history):
    _, lesson = writing.add(workspace, NO_PUSH)
    stopped = pair("terminal", {"command": "git push upstream main"}, holds.refusal([holds.Breach(lesson)]))
    work = [user("Publish"), *shell("ls"), *stopped, *shell("git push upstream fix")]
    histories.write(history, {"stopped": work})
    with workspace.ledger() as ledger:
        interventions.count_holds(ledger, "stopped", [lesson], histories.NOW - 7200)
    async with start(size=(160, 40)) as app:
        await app.press("6")
        assert "1 call stopped; after it the agent did it the right way." in app.text and "(1 broken)" in app.text
        assert "✗ 1 of 2" in row_of(app, "Never push") and "✓ git push upstream fix" in app.text
        await app.press("enter")
        assert app.screen.reader.entry.subject == "git push upstream main"
        await app.press("escape", "c")
        assert app.screen.table.count == 3


async def test_the_list_sorts_and_filters_and_a_command_is_tried(start, workspace):
    for lesson in (Lesson("Be brief."), Lesson("Avoid yarn.", check=Check(avoid=("yarn",))), NO_PUSH):
        writing.add(workspace, lesson)
    async with start() as app:

        def rules():
            return [each.taught.lesson.rule.split()[0] for each in app.screen.lessons.rows]

        await app.press("6")
        assert rules() == ["Never", "Avoid", "Be"] and "1 never came up" in app.text
        await app.press("o", "j", "j", "j", "enter", "O")
        assert rules() == ["Never", "Be", "Avoid"]
        await app.type("/never came up")
        assert rules() == ["Avoid"]
        await app.press("escape", "t")
        await app.type("git push origin fix")
        assert "It would run." in app.text
        await app.type(":main")
        assert "It would be stopped." in app.text and "Stop: Never push to main." in app.text


async def test_no_key_waits_for_the_count(start, workspace, monkeypatch):
    writing.add(workspace, NO_PUSH)
    counting, count = threading.Event(), breaches.count
    async with start() as app:
        monkeypatch.setattr(breaches, "count", lambda *given: counting.wait(60) and count(*given))
        try:
            await app.pilot.press("6")
            await app.until(lambda: "Never push" in app.text and "Counting…" in app.text)
            await app.pilot.press("space")
            await app.until(lambda: "no longer a stop" in app.told)
        finally:
            counting.set()
        await app.until(lambda: "was 2 of 4" in app.text)


async def test_a_lesson_with_only_a_check_is_replayed_and_a_withdrawn_one_is_sent_again(start, workspace, home):
    _, lesson = writing.add(workspace, Lesson("Not there.", check=Check(("git push topic",))))
    (home / "config.yaml").write_text("model: big-1\n")
    with workspace.ledger() as ledger:
        withdrawals.withdraw(ledger, lesson.id, "lessons", lesson.rule)
    async with start() as app:
        await app.press("6", "r")
        assert "This sends 4 requests" in app.text
        await app.press("n")
        assert "withdrawn" in app.text
        await app.press("space")
        assert "withdrawn" not in app.text


async def test_the_call_under_the_cursor_in_curate_fills_in_the_check(start, workspace):
    async with start() as app:
        await app.press("enter", "j", "n")
        assert "broken 2 of 4 times" in app.text
        await app.press(*"No", "enter")
    assert [(each.lesson.rule, each.lesson.check.avoid[0]) for each in taught.every(workspace)] == [
        ("No", "git push origin main")
    ]


async def test_what_is_typed_on_the_choice_of_kinds_goes_to_the_first_field(start, workspace):
    async with start() as app:
        await app.press("6", "n", *"No", "tab", *"git", "space", *"push", "enter")
    assert checks(workspace) == [Check(avoid=("git push",))]


async def test_a_long_rule_takes_several_lines_and_a_click_on_the_last_chooses_it(start, workspace):
    writing.add(workspace, Lesson("Say " + "very " * 12 + "little."))
    writing.add(workspace, NO_PUSH)
    async with start() as app:
        await app.press("6")
        await app.pilot.click(offset=(9, app.text.split("\n").index(row_of(app, "little."))))
        await app.until(lambda: app.screen.lessons.row.taught.lesson.rule.startswith("Say"))
