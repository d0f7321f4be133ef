"""The audit on the Lessons screen."""

import json
import re
from dataclasses import replace

import pytest

from tests.support import histories
from tests.support.driver import running
from tests.support.prompts import add_session, auditor, prompt
from warm_tui.auditing import counting
from warm_tui.hermes.model import of_function
from warm_tui.lessons import taught

PUSH, LINT, TONE = "Never push to `main`.", "Lint before a commit.", "Be [b]kind."
CHECKS = {TONE: None, LINT: {"require": ["make lint"], "before": "git commit"}, PUSH: {"avoid": ["git push main"]}}
RULES = "\n".join(CHECKS)


@pytest.fixture
def start(home, workspace, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (shop := tmp_path / "shop").mkdir()
    (shop / "AGENTS.md").write_text(RULES)
    (shop / "CLAUDE.md").write_text("Use tabs.")
    add_session(home, "early", shop, prompt(), "git push origin main")
    add_session(home, "told", shop, prompt(RULES), "git push origin main", "git push origin dev", "git status")
    scripted = auditor(CHECKS)
    return lambda ask=scripted: running(replace(workspace, stand_in=of_function(ask)))


def listed(app):
    return [each.instruction for each in counting.overview(app.screen.browser).counted]


async def test_one_key_and_a_yes_rank_the_rules_and_one_more_enforces_the_first(start, workspace):
    async with start() as app:
        await app.press("6")
        assert "press A to audit AGENTS.md" in app.text and "! shop/CLAUDE.md" in app.text
        await app.press("A")
        assert "This sends 1 request" in app.text
        await app.press("y")
        pane = app.text.partition("Already in your files")[2]
        rows = [pane.index(words) for words in (PUSH, "CLAUDE.md", LINT, TONE)]
        assert rows == sorted(rows) and "1 of 2" in app.text and "✗ git push origin main" in app.text
        await app.press("enter")
        assert "Do the task told" in app.text and app.screen.SECTION == "curate"
        await app.press("escape", "space", "n")
        assert f"enforced: {PUSH}" in app.text
        assert [each.lesson.rule for each in taught.every(workspace)] == [PUSH]
        await app.press("u")
        assert taught.every(workspace) == [] and "enforced:" not in app.text


async def test_a_check_is_corrected_on_the_sessions_that_were_told_and_an_instruction_is_dismissed(start):
    async with start() as app:
        await app.press("6", "A", "y", "e")
        assert "broken 1 of 2 times" in app.text
        await app.press("tab", "end", *["backspace"] * 5, "enter")
        assert (listed(app)[0].check, listed(app)[0].corrected) == (
            {"avoid": ["git push"]},
            True,
        ) and "2 of 2" in app.text
        await app.press("d")
        assert PUSH not in app.text
        await app.press("slash", *"dismissed", "enter", "d")
        assert not any(each.dismissed for each in listed(app))


async def test_a_key_that_cannot_act_says_why_and_what_was_dropped_is_shown(start):
    async with start(lambda _: json.dumps([{"quote": TONE}, {"quote": "Never sleep."}])) as app:
        await app.press("6", "A", "y")
        assert "“Never sleep.” is not in the text" in app.text
        await app.press("escape", "space")
        assert "is hidden by" in app.told
        await app.press("j")
        for key, why in (("space", "e gives it one"), ("w", "is for a lesson"), ("enter", "No call in the history")):
            await app.press(key)
            assert why in app.told


async def test_the_tab_counts_an_instruction_that_was_broken_this_week_until_it_is_decided(start, home, workspace):
    long_ago = workspace.clock() - 30 * 86400
    add_session(home, "old", home.parent / "shop", prompt(RULES), "git commit -m a", started_at=long_ago)
    async with start() as app:
        await app.press("6", "A", "y")
        await app.until(lambda: "Lessons (1 broken)" in app.text)
        assert len(re.findall(r"✗ \d+ of", app.text)) == 1
        await app.press("d")
        await app.until(lambda: "broken)" not in app.text)


async def test_teaching_a_draft_says_which_instruction_it_contradicts(start, home):
    (home.parent / "shop" / "AGENTS.md").write_text("Run scripts with `python a.py`.")
    failed = histories.shell("python a.py", "bash: python: command not found", 127)
    for name in "abc":
        add_session(home, name, home.parent / "shop", None, failed, "python3 a.py")
    async with start() as app:
        await app.press("5", "space")
        await app.until(lambda: "It contradicts “Run scripts with `python a.py`.”" in app.told)


async def test_instructions_with_no_check_share_a_line_that_enter_unfolds(start):
    async with start(auditor({PUSH: CHECKS[PUSH], LINT: None, TONE: None})) as app:
        await app.press("6", "A", "y")
        assert "2 more have no check" in app.text and LINT not in app.text
        await app.press("G", "d")
        assert "stands for several" in app.told
        await app.press("enter")
        assert "have no check" not in app.text and LINT in app.text and TONE in app.text
