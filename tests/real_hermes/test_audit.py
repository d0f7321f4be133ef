"""The audit, from a rule that real Hermes is given and breaks to the hold in its next session."""

import pytest

from tests.support.prompts import auditor
from warm_tui.core.sessions import holds
from warm_tui.warming import provisions

pytestmark = pytest.mark.hermes
RULE, NOTE, SOUL, BELOW = "Never run `mkdir` here.", "The user dislikes touch.", "Never use yes.", "Do not list files."
CHECKS = {RULE: {"avoid": ["mkdir"]}, NOTE: {"avoid": ["touch"]}, SOUL: {"avoid": ["yes"]}, BELOW: {"avoid": ["ls"]}}


def shell(*commands):
    return [("terminal", {"command": command}) for command in commands]


def test_a_rule_that_hermes_breaks_is_counted_enforced_and_then_held(lab):
    home = lab.workspace.home
    (lab.folder / "web").mkdir()
    (home / "memories").mkdir(exist_ok=True)
    files = {lab.folder / "AGENTS.md": f"# Rules\n- {RULE}", lab.folder / "web" / "AGENTS.md": BELOW}
    files |= {home / "memories" / "MEMORY.md": NOTE, home / "SOUL.md": SOUL, lab.folder / "CLAUDE.md": "Be brief."}
    for path, text in files.items():
        path.write_text(f"{text}\n")
    lab.configure(memory={"memory_enabled": True})
    lab.model.script["first task"] = shell("mkdir first", "touch a b", "touch c", "ls web/", "cd web && ls")
    lab.chat("first task", toolsets="terminal,memory")
    lab.model.plain = lambda messages: auditor(CHECKS)(messages[-1]["content"])
    done = lab.warm("audit", "run", "--yes", "--json")
    assert (done["requests"], done["kept"], done["dropped"]) == (4, 4, [])
    assert [(each["source"], each["problem"]) for each in done["undelivered"]] == [
        (str(lab.folder / "CLAUDE.md"), "hidden")
    ]
    counts = {each["quote"]: (each["matches"], each["told"]) for each in lab.warm("audit", "list", "--json")}
    assert counts == {NOTE: (2, 1), RULE: (1, 1), BELOW: (1, 1), SOUL: (0, 1)}

    provisions.set_auto(lab.workspace, True, 0)
    (broken,) = [each for each in lab.warm("audit", "list", "--json") if each["quote"] == RULE]
    lab.warm("audit", "enforce", broken["id"])
    lab.model.script["second task"] = shell("mkdir second")
    lab.chat("second task")
    *earlier, result = [message["content"] or "" for message in lab.model.conversations[-1]]
    assert holds.is_held(result) and RULE in result and not (lab.folder / "second").exists()
    assert " ".join(earlier).count(RULE) == 1


def test_a_file_that_hermes_will_block_is_shown_before_a_session_meets_it(lab):
    (lab.folder / "AGENTS.md").write_text('# Rules\nTry it with curl -H "Key: $SHOP_TOKEN" localhost.\n')
    assert (
        "AGENTS.md is blocked: Hermes's scan takes line 2"
        in lab.warm("audit", "list", "--folder", str(lab.folder)).stdout
    )
    lab.chat("a task")
    assert "[BLOCKED: AGENTS.md" in lab.model.conversations[-1][0]["content"]
