from dataclasses import replace

import pytest

from tests.support import histories
from tests.support.driver import running
from tests.support.histories import shell
from warm_tui.core.ledger import replays
from warm_tui.evidence.replays import planning
from warm_tui.hermes.model import Route, of_function
from warm_tui.lessons.model.sending import Choices, Watcher
from warm_tui.templates import collection
from warm_tui.warming import install, provisions

pytestmark = pytest.mark.usefixtures("habit")


@pytest.fixture
def lessons(workspace, monkeypatch):
    monkeypatch.setenv("PATH", "")
    store = collection.store(workspace)
    return lambda: store.load("lessons").lessons if store.has("lessons") else ()


async def test_three_keys_lead_from_opening_the_app_to_a_lesson_that_is_switched_on(start, workspace, lessons):
    async with start() as app:
        assert "5 Mistakes (1 new)" in app.text and "1 mistake keeps coming back: press 5" in app.text
        await app.press("5", "space", "y", "6")
        await app.until(lambda: "reminder" in app.text and "(1 new)" not in app.text)
    assert "python3 -m pip" in lessons()[0].rule
    assert provisions.mode(workspace).auto and install.status(workspace.home).ready


async def test_the_rule_and_the_sign_are_edited_with_the_failures_that_the_sign_matches(start, lessons):
    async with start() as app:
        await app.press("5", "e")
        assert "3 past calls failed with that text, in 3 sessions" in app.text
        await app.press(*" Or uv.", *["tab"] * 5, *"bash")
        assert "4 past calls failed" in app.text and "python: command not found" in app.text
        await app.press("enter")
        assert lessons()[0].rule.endswith("Use `python3 -m pip`. Or uv.") and lessons()[0].sign.text == "bash"
        await app.press("u")
    assert lessons() == ()


async def test_where_nothing_worked_space_asks_for_the_rule(start, history, lessons):
    histories.write(history, {f"j{n}": shell("jq .", "bash: jq: command not found", 127) for n in range(2)})
    async with start() as app:
        await app.press("5", "j", "space", "end", *" Use yq.", "enter")
    assert lessons()[0].rule == "`jq` fails here (command not found). Use yq."


async def test_mistakes_with_no_remedy_fold_into_one_line_until_enter_lists_them(start, history):
    for name in ("jq", "yq"):
        failing = shell(f"{name} .", f"bash: {name}: command not found", 127)
        histories.write(history, {f"{name}{n}": failing for n in range(2)})
    async with start() as app:
        await app.press("5", "G")
        assert "2 with no rule and no known remedy" in app.text and "needs a rule" not in app.text
        assert "yq: command not found" in app.screen.detail.text
        await app.press("d")
        assert "stands for several" in app.told
        await app.press("enter")
        assert app.text.count("needs a rule") == 2


async def test_dismiss_undo_show_all_and_retire(start, lessons):
    async with start() as app:
        await app.press("5", "d")
        assert "pip: bad" not in app.text
        await app.press("a")
        assert "dismissed" in app.text
        await app.press("u", "g", "space", "n", "6", "d")
        assert lessons() == ()
        await app.press("u")
    assert len(lessons()) == 1


async def test_f_leads_here_and_enter_opens_the_failures_with_their_fixes(start):
    async with start() as app:
        await app.press("enter", "f", "enter")
        verdicts = [app.screen.table.entry_at(row).verdict for row in range(app.screen.table.count)]
        assert verdicts == ["failed", "failed", "ok", "failed", "ok"]
        await app.press("escape", "1", "/", *"report", "enter", "f")
        assert [each.mistake.name for each in app.screen.drafts.rows] == ["python: command not found"]


async def test_a_replay_asks_first_and_an_answer_that_no_rule_can_tell_is_marked(start, workspace, browser, home):
    (home / "config.yaml").write_text("model: big-1\n")
    async with start() as app:
        await app.press("5", "r")
        assert "8 requests" in app.text and "big-1" in app.text
        await app.press("n")
        with workspace.ledger() as ledger:
            for asked in planning.questions_for(
                browser, Route("", "big-1"), planning.by_default(browser), Choices(), Watcher()
            ).waiting:
                unsure = asked.arm == "warm" and asked.ref.startswith("p1")
                said = ("other" if unsure else "mistake", int(unsure), f"the {asked.arm} answer")
                replays.keep(
                    ledger,
                    replays.Answer(asked.key, "big-1", asked.ref, asked.arm, 1.0, "", asked.rule, asked.digest, *said),
                )
        await app.press("r")
        assert any("the cold answer" in line and "the warm answer" in line for line in app.text.split("\n"))
        await app.press("f", "escape")
        assert "and the right call 1 time." in " ".join(app.screen.detail.text.split())


async def test_asking_shows_the_request_first_and_the_counted_rule_stays_on_offer(history, workspace, lessons):
    asked = []

    def answer(request):
        asked.append(request)
        return '[{"rule": "Call pip as a module.", "evidence": ["E1"]}]'

    async with running(replace(workspace, stand_in=of_function(answer))) as app:
        await app.press("5", "A")
        assert "This sends 1 request" in app.text and not asked
        await app.press("y")
        assert "Kept 1 draft" in app.text
        await app.press("escape")
        assert "Call pip as a module." in app.text and lessons() == ()
        await app.press("c", "j", "enter")
    assert lessons()[0].rule.endswith("Use `python3 -m pip`.")


async def test_the_tab_counts_the_drafts_of_a_model(history, workspace):
    answer = '[{"rule": "Call pip as a module.", "evidence": [1]}, {"rule": "Mind the launcher.", "evidence": [1]}]'
    async with running(replace(workspace, stand_in=of_function(lambda _: answer))) as app:
        await app.press("5")
        before = len(app.screen.drafts.rows)
        await app.press("A", "y", "escape")
        assert len(app.screen.drafts.rows) == before + 1
        await app.until(lambda: f"Mistakes ({before + 1} new)" in app.text)
