import json

import pytest

import warm_tui
from tests.support.hooks import RAN, Hermes
from tests.support.prompts import add_session, auditor, prompt
from warm_tui.plugin import status
from warm_tui.warming import provisions

PUSH, NPM, TONE = "Never push to `main`.", "Kim hates npm.", "Be kind."
CHECKS = {PUSH: {"avoid": ["git push main"]}, NPM: {"avoid": ["npm"]}, TONE: None}


@pytest.fixture
def ids(home, shop, workspace):
    (shop / "AGENTS.md").write_text(f"{PUSH}\n{TONE}")
    add_session(home, "s", shop, prompt(f"{PUSH}\n{TONE}", memory=[NPM]), "git push origin main")
    warm_tui.audit(ask=auditor(CHECKS))
    provisions.set_auto(workspace, True, 0)
    return {each.quote: each.id for each in warm_tui.list_instructions()}


def test_an_enforced_instruction_holds_in_its_folder_and_the_seed_does_not_repeat_it(ids, shop, workspace, warm):
    enforced = warm("audit", "enforce", ids[PUSH], "--json")
    (lesson,) = warm("lessons", "list", "--json")
    assert (lesson["id"], lesson["folders"], lesson["in_seed"]) == (enforced["lesson"], [str(shop)], False)
    hermes = Hermes(workspace)
    assert "push" not in json.dumps(hermes.begin())
    assert PUSH in hermes.call("git push origin main")
    hermes.request()
    assert hermes.call("git push origin main") == RAN


def test_the_seed_has_words_that_hermes_does_not_send(ids, shop, workspace, warm):
    (shop / "team.md").write_text("Leave yarn alone.")
    warm_tui.audit(shop / "team.md", ask=auditor({"Leave yarn alone.": {"avoid": ["yarn"]}}))
    warm("audit", "enforce", next(each.id for each in warm_tui.list_instructions() if "yarn" in each.quote))
    lesson = warm("audit", "enforce", ids[PUSH], "--json")["lesson"]
    warm("lessons", "edit", lesson, "--rule", "Open a pull request.")
    seed = json.dumps(Hermes(workspace).begin())
    assert "Leave yarn alone." in seed and "Open a pull request." in seed


def test_enforcing_again_never_weakens_and_a_correction_reaches_the_lesson(ids, warm):
    warm("audit", "enforce", ids[PUSH], "--stop")
    warm("audit", "enforce", ids[PUSH])
    warm("audit", "edit", ids[PUSH], "--avoid", "git push dev")
    assert "Remove that first" in warm("audit", "edit", ids[PUSH], "--no-check", code=1).stderr
    assert [(each.stop, each.check) for each in warm_tui.list_lessons()] == [(True, {"avoid": ["git push dev"]})]
    assert "has no check" in warm("audit", "enforce", ids[TONE], code=1).stderr


@pytest.mark.parametrize("leave", [lambda path: path.write_text(TONE), lambda path: path.unlink()])
def test_the_lesson_says_so_when_its_words_leave_the_file(ids, shop, warm, leave):
    warm("audit", "enforce", ids[PUSH])
    assert "no longer" not in warm("lessons", "list").output
    leave(shop / "AGENTS.md")
    assert "no longer in ~/shop/AGENTS.md" in warm("lessons", "list").output


@pytest.mark.parametrize("how", [[], ["--stop"]])
def test_words_from_the_memory_reach_no_chat_and_no_export(ids, workspace, warm, how):
    warm("audit", "enforce", ids[NPM], *how)
    warm("templates", "edit", "lessons", "--chats")
    hermes = Hermes(workspace)
    seen = [json.dumps(hermes.begin("chat", platform="telegram")), hermes.call("npm ci", "chat")]
    with workspace.ledger() as ledger:
        seen += [line for name in ("chat", None) for line in status.lines(ledger, status.Asker(name, "", True))]
    seen += [warm("lessons", "export").stdout, warm("templates", "export", "lessons").stdout]
    assert "was not run" in seen[1] and "Kim" not in " ".join(seen)
    hermes.begin("own")
    assert NPM in hermes.call("npm ci", "own")


def test_the_lesson_takes_over_the_audits_count_and_then_counts_every_session(ids, home, shop, warm):
    add_session(home, "untold", shop, prompt(TONE), "git push origin main", "git push origin dev")
    audited = warm("audit", "enforce", ids[PUSH], "--json")
    (lesson,) = warm_tui.list_lessons()
    assert (lesson.matches, lesson.occasions) == (audited["matches"], audited["occasions"]) == (1, 1)
    add_session(home, "later", shop, prompt(TONE), "git push origin main", started_at=lesson.taught_at + 1)
    (lesson,) = warm_tui.list_lessons()
    assert (lesson.before.matches, lesson.since.matches) == (1, 1)
