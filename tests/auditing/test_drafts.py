"""Drafts know what the operator's files already say."""

import pytest

import warm_tui
from tests.support import drafters, histories
from tests.support.prompts import add_session, auditor, prompt

NO_PYTHON = [*histories.shell("python a.py", "bash: python: command not found", 127), *histories.shell("python3 a.py")]
RULE, OPPOSITE = "Use `python3`, never `python`.", "Run scripts with `python a.py`."


def sessions(home, shop, text, **columns):
    (shop / "AGENTS.md").write_text(f"# Rules\n- {text}\n- Never push to main.\n")
    for name in "abc":
        add_session(home, name, shop, prompt((shop / "AGENTS.md").read_text()), NO_PYTHON, **columns)


@pytest.mark.parametrize("audited", [False, True])
def test_a_draft_that_repeats_an_instruction_shows_as_that_instruction_broken(home, shop, warm, audited):
    sessions(home, shop, RULE)
    if audited:
        warm_tui.audit(ask=auditor({RULE: {"avoid": ["python"]}}))
    (row,) = warm("mistakes", "list", "--json")
    assert (row["instruction"]["quote"], bool(row["instruction"]["id"])) == (RULE, audited)
    assert row["contradicts_instructions"] == []
    assert f"in AGENTS.md, and broken: {RULE}" in warm("mistakes", "list").stdout
    (shop / "AGENTS.md").write_text("Never push to main.")
    assert warm("mistakes", "list", "--json")[0]["instruction"] is None


def test_a_draft_that_contradicts_an_instruction_says_so(home, shop, warm):
    sessions(home, shop, OPPOSITE)
    (row,) = warm("mistakes", "list", "--json")
    assert row["instruction"] is None and "contradicts AGENTS.md" in warm("mistakes", "list").stdout
    assert f"It contradicts “{OPPOSITE}”" in warm("mistakes", "show", row["id"]).stdout


def test_the_drafting_request_names_only_instructions_that_its_sessions_were_told(home, shop, warm):
    sessions(home, shop, RULE)
    private = "Never mention the clinic."
    add_session(home, "local", shop, prompt(memory=[private]), billing_base_url="http://localhost:11434/v1")
    warm_tui.audit(ask=auditor({RULE: None, private: {"avoid": ["echo clinic"]}}), include_local=True)
    warm("audit", "enforce", next(each.id for each in warm_tui.list_instructions() if each.check))
    heard = []
    warm_tui.draft_lessons(ask=drafters.model(heard=heard))
    assert f"- {RULE}" in heard[0] and "clinic" not in heard[0]


def test_a_models_draft_in_the_words_of_the_memory_is_taught_as_personal(home, shop, warm):
    for name in "abc":
        add_session(home, name, shop, prompt(memory=[RULE]), NO_PYTHON)
    warm_tui.audit(ask=auditor({RULE: None}))
    warm_tui.draft_lessons(ask=drafters.model(RULE, about="python"))
    warm("mistakes", "teach", warm("mistakes", "list", "--json")[0]["id"])
    (lesson,) = warm_tui.list_lessons()
    assert (lesson.rule, lesson.in_seed) == (RULE, False) and "python" not in warm(
        "templates", "export", lesson.template
    ).stdout
