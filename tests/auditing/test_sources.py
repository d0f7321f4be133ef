import json
import os
from contextlib import closing
from dataclasses import replace

import pytest

import warm_tui
from tests.support import histories
from tests.support.prompts import add_session, prompt
from warm_tui.auditing import undelivered
from warm_tui.core.errors import WarmError
from warm_tui.hermes.prompts import texts_in_prompt
from warm_tui.history.browser import Browser
from warm_tui.instructions import sources
from warm_tui.instructions.wording import Wording

CUT = "\n\n[...truncated AGENTS.md: kept 14000+4000 of 30000 chars. The middle is omitted: /shop/AGENTS.md]\n\n"
SCAN = """
def scan_for_threats(text, scope):
    return [word for word in (["heron", "otter"] if scope == "strict" else ["heron"]) if word in text]
"""


def gathered(browser):
    browser.refresh()
    return sources.gather(browser).files


def sent(browser):
    """Each file's texts, with the sessions that got them."""
    return {
        file.source.path: {each.sent.own_words: [r.session.id for r in each.readers] for each in file.versions}
        for file in gathered(browser)
        if file.versions and not file.source.path.endswith("SOUL.md")
    }


def problems(browser):
    found = undelivered.every(browser.workspace.home, gathered(browser))
    return {os.path.basename(each.source): each.problem for each in found}


def test_a_prompt_gives_each_of_the_operators_texts_and_none_of_hermess():
    rules = "# Rules\n\n## CLAUDE.md\n\nIs a copy.\n\nConversation started: is a line that we log."
    skills = "## Skills (mandatory)\nBefore replying, scan the skills below."
    stored = prompt(rules, ["Use pnpm.", "Deploy on Friday."], ["Is called Ada."], "Be brief.", after_files=skills)
    stored = stored.replace("Is called Ada.", "Is called Ada.\n\n# A memory provider\nIts own words.")
    assert {each.name: each.text for each in texts_in_prompt(stored)} == {
        "SOUL.md": "Be brief.",
        "AGENTS.md": rules,
        "memories/MEMORY.md": "Use pnpm.\n§\nDeploy on Friday.",
        "memories/USER.md": "Is called Ada.",
    }


@pytest.mark.parametrize(
    "labels",
    [
        ["../../AGENTS.md", "../AGENTS.override.md", "AGENTS.md"],
        [".cursorrules", ".cursor/rules/a b.mdc"],
        ["HERMES.md"],
    ],
)
def test_files_that_hermes_loads_together_are_told_apart(labels):
    files = {label: f"Rule {number}." for number, label in enumerate(labels)}
    assert {each.name: each.text for each in texts_in_prompt(prompt(files))[1:]} == files


def test_each_text_of_a_file_has_its_own_sessions_and_a_worktree_is_its_project(home, shop, browser):
    add_session(home, "old", shop, prompt("One."))
    add_session(home, "tree", shop / ".worktrees" / "fix", prompt("One."))
    add_session(home, "below", shop / "api", prompt({"../AGENTS.md": "Two."}))
    add_session(home, "cron", None, prompt("Two.", folder=shop), source="cron")
    add_session(home, "untold", shop, None)
    assert sent(browser) == {str(shop / "AGENTS.md"): {"Two.": ["cron", "below"], "One.": ["tree", "old"]}}
    add_session(home, "later", shop, prompt("One."))
    assert sent(browser)[str(shop / "AGENTS.md")]["One."] == ["later", "tree", "old"]


def test_prompts_are_read_from_their_own_table_and_from_an_export(home, shop, workspace, tmp_path):
    add_session(home, "s", shop, None, "ls")
    with closing(histories.connect(home / "state.db")) as db:
        db.executescript("ALTER TABLE sessions ADD system_prompt_hash; CREATE TABLE system_prompts (hash, prompt)")
        db.execute("UPDATE sessions SET system_prompt_hash = 'h'")
        db.execute("INSERT INTO system_prompts VALUES ('h', ?)", [prompt("One.")])
    line = {"id": "s", "cwd": str(shop), "system_prompt": prompt("One."), "messages": histories.good_work()}
    (tmp_path / "export.jsonl").write_text(json.dumps(line))
    for database in (home / "state.db", tmp_path / "export.jsonl"):
        with closing(Browser(replace(workspace, database=database))) as browser:
            assert sent(browser) == {str(shop / "AGENTS.md"): {"One.": ["s"]}}


def test_a_subfolders_file_is_found_in_the_result_that_brought_it(home, shop, browser):
    hint = "\n\n[Subdirectory context discovered: web/AGENTS.md]\nUse pnpm."
    quoted = json.dumps({"content": hint.replace("web", "docs")})
    add_session(home, "s", shop, None, histories.pair("read_file", {"path": "web/a.ts"}, quoted + hint))
    assert sent(browser) == {str(shop / "web" / "AGENTS.md"): {"Use pnpm.": ["s"]}}


def test_a_file_behind_another_is_hidden_unless_it_says_nothing_of_its_own(home, shop, browser):
    add_session(home, "s", shop, None)
    (shop / "AGENTS.md").write_text("Use pnpm.\n")
    (shop / "CLAUDE.md").write_text("@AGENTS.md\n")
    (shop / ".cursorrules").write_text("Use yarn.\n")
    assert problems(browser) == {".cursorrules": "hidden"}
    (shop / ".hermes.md").write_text("Be brief.\n")
    assert problems(browser) == dict.fromkeys(("AGENTS.md", "CLAUDE.md", ".cursorrules"), "hidden")


def test_a_cut_and_a_block_show_until_a_session_gets_the_file_whole(home, shop, browser):
    blocked = "[BLOCKED: MEMORY.md entry contained threat pattern(s): ssh. Removed from system prompt.]"
    add_session(home, "a", shop, prompt(f"First.\nNever pu{CUT}sh to dev.\nLast.", memory=[blocked, "Use pnpm."]))
    assert problems(browser) == {"AGENTS.md": "cut short", "MEMORY.md": "blocked"}
    assert list(sent(browser)[str(shop / "AGENTS.md")]) == ["First.\n\nLast."]
    add_session(home, "b", shop, prompt("First.", memory=["Use pnpm."]))
    assert problems(browser) == {}


def test_a_long_file_is_cut_unless_the_config_or_a_session_shows_a_higher_cap(home, shop, browser):
    (shop / "AGENTS.md").write_text(text := "Be careful.\n" * 2000)
    add_session(home, "a", shop, None)
    assert problems(browser) == {"AGENTS.md": "cut short"}
    (home / "config.yaml").write_text("context_file_max_chars: 30000\n")
    assert problems(browser) == {}
    (home / "config.yaml").unlink()
    add_session(home, "b", shop, prompt(text))
    assert problems(browser) == {}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "There is no file"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (b"\x89PNG\r\n\x1a\n\0", "is binary"),
        ("Use pnpm.".encode("utf-16"), "not saved as UTF-8"),
        (b"x" * 300_000, "too large"),
    ],
    ids=["missing", "empty", "binary", "utf-16", "large"],
)
def test_a_named_file_with_no_text_is_refused_with_the_cause(home, tmp_path, content, cause):
    if content is not None:
        (tmp_path / "rules.md").write_bytes(content)
    with pytest.raises(WarmError, match=cause):
        warm_tui.audit("rules.md", ask=str)


@pytest.mark.parametrize(
    ("quote", "line"),
    [
        ("Never push to main.", 2),
        ("Before a commit: make lint", 4),
        ("Read the guide, and don't skip it", 9),
        ("Log in with ${TOKEN} only.", 10),
        ("Never push to ma", 0),
        ("Never push to dev.", 0),
        ("**", 0),
        ("the caf\u00e9", 11),
        ("${TOKEN}", 0),
    ],
)
def test_a_quote_is_found_whatever_its_spaces_and_marks(quote, line):
    text = (
        "# Rules\n- **Never** push\n  to `main`.\n1. Before a commit:\n```sh\nmake   lint\n```\n\n"
        "Read [the guide](docs/guide.md), and don\u2019t skip it\nLog in with ghp_a1B2c3 only.\nAt the cafe\u0301."
    )
    assert Wording(text).line_of(quote) == line


def test_a_comment_in_a_code_block_opens_no_passage():
    text = "# One\n```sh\n# a comment\nls\n```\n## Two\nText"
    assert [each.text.partition("\n")[0] for each in Wording(text).passages] == ["# One", "## Two"]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a Hermes on PATH whose scan blocks "heron", and in the memory "otter" too."""

    def install(builder="", packages="venv/lib/python3.11/site-packages"):
        files = {f"{packages}/tools/threat_patterns.py": SCAN, f"{packages}/agent/prompt_builder.py": builder}
        for name, text in {**files, "venv/bin/hermes": ""}.items():
            (path := tmp_path / "agent" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        path.chmod(0o755)
        monkeypatch.setenv("PATH", str(path.parent))

    return install


@pytest.mark.parametrize("packages", ["venv/lib/python3.11/site-packages", "."])
def test_the_installed_scan_says_what_is_blocked_before_any_session_meets_it(home, shop, warm, install, packages):
    install(packages=packages)
    add_session(home, "s", shop, prompt("[BLOCKED: AGENTS.md contained potential prompt injection (x).]"))
    (home / "memories").mkdir()
    (home / "memories" / "USER.md").write_text("Likes tea.\n§\nHas an otter.")
    (shop / "AGENTS.md").write_text("Feed the otter.\nFeed the heron.")
    shown = warm("audit", "list").stdout
    assert "AGENTS.md is blocked: Hermes's scan takes line 2 for an attack (heron)" in shown
    assert "USER.md is blocked: Hermes's scan takes line 3 for an attack (otter)" in shown
    (shop / "AGENTS.md").write_text("Feed the otter.")
    assert "AGENTS.md" not in warm("audit", "list").stdout


@pytest.mark.parametrize(
    ("builder", "found"), [("", {"SOUL.md": "blocked"}), ("AGENTS.override.md user_authored", {"CLAUDE.md": "hidden"})]
)
def test_what_never_arrives_follows_the_installed_version(home, shop, browser, install, builder, found):
    install(builder)
    (shop / "api").mkdir()
    add_session(home, "s", shop / "api", None)
    for path in (home / "SOUL.md", shop / "AGENTS.md", shop / "api" / "CLAUDE.md"):
        path.write_text("Be a heron." if path.parent == home else f"I am {path.stem}.")
    assert problems(browser) == found


def test_a_blank_file_or_a_folder_hides_nothing(home, shop, browser):
    add_session(home, "s", shop, None)
    (shop / ".hermes.md").write_text(" \n")
    (shop / "AGENTS.md").mkdir()
    (shop / "CLAUDE.md").write_text("Use pnpm.")
    assert problems(browser) == {}


def test_a_file_ends_where_the_line_about_the_profile_starts():
    assert texts_in_prompt(prompt("One.", after_files="Active Hermes profile: default."))[1].text == "One."
