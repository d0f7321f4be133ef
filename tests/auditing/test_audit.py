"""From a file to a count, and what is sent on the way."""

import json
import shlex
import sys
from contextlib import closing

import pytest

import warm_tui
from tests.support import histories
from tests.support.prompts import add_session, auditor, prompt
from warm_tui.core.errors import WarmError

PUSH, LINT, GEN, TONE = "Never push to `main`.", "Run `make lint` before a commit.", "Leave `gen/` alone.", "Be kind."
NPM = "Use pnpm, never npm."
CHECKS = {
    PUSH: {"avoid": ["git push main"]},
    LINT: {"require": ["make lint"], "before": "git commit"},
    GEN: {"editing": ["gen/**"]},
    TONE: None,
    NPM: {"avoid": ["npm"]},
}
RULES = f"# Rules\n- {TONE}\n- {GEN}\n- {LINT}\n- {PUSH}\n"
BAD = "git push origin main"
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def audit(*files, checks=CHECKS, **options):
    heard = []
    done = warm_tui.audit(files, ask=auditor(checks, heard), **options)
    return done, heard


def listed(**options):
    return {each.quote: each for each in warm_tui.list_instructions(**options)}


def answering(tmp_path, answer):
    (tmp_path / "answer.txt").write_text(answer if isinstance(answer, str) else json.dumps(answer))
    return shlex.join([sys.executable, "-c", "import sys; sys.stdin.read(); print(open('answer.txt').read())"])


def test_the_function_keeps_its_name_whatever_was_imported():
    import warm_tui.cli.audit

    assert warm_tui.audit.__name__ == "audit" and callable(warm_tui.audit)


def test_instructions_are_ranked_and_counted_only_where_they_were_told(home, shop, warm):
    add_session(home, "before", shop, prompt(RULES.replace(PUSH, "")), BAD, "make lint", "git commit -m a")
    add_session(home, "told", shop, prompt(RULES), BAD, "git push origin fix", "git push -f origin HEAD:main")
    add_session(home, "unknown", shop, None, BAD)
    add_session(home, "other", shop.parent / "blog", prompt(), BAD)
    done, heard = audit()
    assert (done.requests, done.kept, done.dropped) == (1, 4, []) and "Never claim work" not in heard[0]
    rows = [(each.quote, each.state, each.matches, each.occasions, each.told) for each in listed().values()]
    assert rows == [
        (PUSH, "broken", 2, 3, 1),
        (LINT, "kept", 0, 1, 2),
        (GEN, "unused", 0, 0, 2),
        (TONE, "unchecked", 0, 0, 2),
    ]
    shown = warm("audit", "show", listed()[PUSH].id[:5], "--json")
    assert (shown["source"], shown["folders"], shown["line"]) == (str(shop / "AGENTS.md"), [str(shop)], 5)
    assert [each["subject"] for each in shown["calls"]] == [BAD, "git push -f origin HEAD:main"]
    assert "2 of 3" in warm("audit", "list").stdout and BAD in warm("audit", "show", shown["id"]).stdout
    assert listed(folder=shop.parent / "blog") == {} and len(listed(folder=shop / "src")) == 4


def test_counts_follow_a_session_that_goes_on_and_a_subagent_that_is_added(home, shop):
    add_session(home, "a", shop, prompt(RULES), BAD, "git commit -m a")
    add_session(home, "b", shop, prompt(RULES), BAD)
    audit()
    assert (listed()[PUSH].matches, listed()[LINT].matches) == (2, 1)
    with closing(histories.connect(home / "state.db")) as db:
        histories.append(db, "b", histories.shell(BAD))
    add_session(home, "helper", None, None, "make lint", source="subagent", parent_session_id="b")
    with closing(histories.connect(home / "state.db")) as db:
        histories.append(db, "b", histories.shell("git commit -m b"))
    assert (listed()[PUSH].matches, listed()[LINT].matches, listed()[LINT].occasions) == (3, 1, 2)


def test_a_path_in_a_check_is_found_in_a_worktree_too(home, shop):
    edit = histories.pair("write_file", {"path": "gen/api.py", "content": ""}, {"bytes_written": 0})
    add_session(home, "s", shop / ".worktrees" / "fix", prompt(RULES), edit)
    audit()
    assert listed()[GEN].matches == 1


def test_a_text_is_asked_about_once_however_many_folders_have_it(home, tmp_path):
    for name in "abc":
        add_session(home, name, tmp_path / name, prompt(RULES), *[BAD] * (name == "b"))
    assert [audit()[0].requests, audit()[0].requests, audit(again=True)[0].requests] == [1, 0, 1]
    own = {each.folders: each.matches for each in warm_tui.list_instructions() if each.quote == PUSH}
    assert own == {(str(tmp_path / name),): int(name == "b") for name in "abc"}


def test_the_many_texts_of_a_memory_make_one_request_and_then_only_new_entries_are_sent(home, shop):
    for number in range(30):
        add_session(home, f"s{number}", shop, prompt(memory=[f"Note {number}.", *[NPM] * (number >= 28)]), "npm ci")
    assert audit()[0].requests == 1
    assert (listed()[NPM].matches, listed()[NPM].folders) == (2, ())
    (home / "memories").mkdir()
    (home / "memories" / "MEMORY.md").write_text(f"{NPM}\n§\n{TONE}")
    (request,) = audit()[1]
    assert TONE in request and NPM not in request


def test_soul_is_audited_but_not_the_identity_that_hermes_wrote_there(home, shop):
    add_session(home, "plain", shop, prompt(), "npm ci")
    assert audit()[0].requests == 0
    add_session(home, "own", shop, prompt(soul=NPM), "npm ci")
    audit()
    assert (listed()[NPM].source, listed()[NPM].matches) == (str(home / "SOUL.md"), 1)


def test_an_edited_file_is_asked_about_again_and_ids_and_decisions_last(home, shop, warm):
    (shop / "AGENTS.md").write_text(RULES)
    add_session(home, "s", shop, prompt(RULES), BAD, "git push origin dev")
    audit()
    before = listed()
    warm("audit", "edit", before[PUSH].id, "--avoid", "git push dev", "--avoid", "git push main")
    warm("audit", "edit", before[TONE].id, "--avoid", "cowsay")
    warm("audit", "edit", before[LINT].id, "--no-check")
    warm("audit", "dismiss", before[GEN].id)
    (shop / "AGENTS.md").write_text(f"# New\n{NPM}\n\n{RULES.replace('- ', '* ')}".replace("Rules", "Old"))
    quoted_otherwise = {quote.removesuffix("."): check for quote, check in CHECKS.items()}
    assert audit(checks=quoted_otherwise)[0].requests == 1
    after = listed(all=True)
    assert len(after) == 5 and all(after[quote].id == own.id for quote, own in before.items())
    assert (after[PUSH].matches, after[TONE].state, after[LINT].state) == (2, "unused", "unchecked")
    assert after[NPM[:-1]].told == 0 and GEN not in listed()
    warm("audit", "restore", before[GEN].id)
    assert GEN in listed()


def test_a_subfolders_file_counts_from_the_result_that_brought_it(home, shop):
    hint = f"\n\n[Subdirectory context discovered: web/AGENTS.md]\n{NPM}"
    first = histories.pair("terminal", {"command": "cd web && npm ci"}, '{"output": "", "exit_code": 0}' + hint)
    add_session(home, "s", shop, prompt(), first, "npm test", "cd .. && npm test")
    audit()
    assert (listed()[NPM].matches, listed()[NPM].folders) == (1, (str(shop / "web"),))


@pytest.mark.parametrize(("an_earlier_session_had_it", "matches"), [(False, 1), (True, 2)])
def test_calls_before_a_compaction_count_only_if_the_words_were_there_by_then(
    home, shop, an_earlier_session_had_it, matches
):
    add_session(home, "earlier", shop, prompt(memory=[NPM] * an_earlier_session_had_it))
    add_session(home, "s", shop, prompt(memory=[NPM]), histories.shell("npm ci", active=0, compacted=1), "npm test")
    audit()
    assert listed()[NPM].matches == matches


@pytest.mark.parametrize("saved", [RULES.encode(), b"\xef\xbb\xbf" + RULES.replace("\n", "\r\n").encode()])
def test_a_named_file_counts_the_sessions_in_its_folder_and_outlives_a_bad_run(home, shop, tmp_path, warm, saved):
    (tmp_path / "team.md").write_bytes(saved)
    add_session(home, "in", shop / "api", None, BAD)
    add_session(home, "out", tmp_path / "blog", prompt(memory=[NPM]), BAD)
    _, (request,) = audit("team.md", folder=shop)
    assert RULES in request and (listed()[PUSH].matches, listed()[PUSH].sent_by_hermes) == (1, False)
    for content, cause in ((b"\0\1", "is binary"), (b"", "is empty")):
        (tmp_path / "team.md").write_bytes(content)
        assert cause in warm("audit", "run", "team.md", "--with", "cat", "--yes", code=1).stderr
        assert listed()[PUSH].matches == 1


def test_what_the_text_does_not_hold_is_dropped_and_a_wrong_check_is_not_used(home, shop, tmp_path, warm):
    add_session(home, "s", shop, prompt(RULES), BAD)
    answer = [
        {"quote": "Never  push to main.", "check": {"avoid": "git push main"}},
        {"quote": "Never push to dev.", "check": {"avoid": ["git push dev"]}},
        {"quote": GEN, "check": {"editing": ["gen/**"], "unless": "asked"}},
        {"quote": LINT, "check": {"require": ["make lint"]}},
        {"quote": 7},
    ]
    done = warm("audit", "run", "--with", answering(tmp_path, answer), "--yes", "--json")
    assert (done["requests"], done["kept"]) == (1, 3)
    causes = ["is not in the text", "no key 'unless'", "needs either --before", "has no quote"]
    assert all(cause in each["why"] for cause, each in zip(causes, done["dropped"], strict=True))
    assert [each.state for each in listed().values()] == ["broken", "unchecked", "unchecked"]
    refused = warm("audit", "run", "--again", "--with", answering(tmp_path, "Sorry, no."), "--yes", code=1)
    assert "not a JSON array" in refused.stderr and len(listed()) == 3


@pytest.mark.parametrize(
    ("check", "cause"),
    [
        ({"avoid": ["*"]}, "every call"),
        ({"editing": ["**"]}, "every call"),
        ({"editing": ["gen/**"], "adding": ["console.log("], "except": ["gen/README.md"]}, "copies an example"),
        ({"avoid": ["ssh <private>"]}, "cleaning took out"),
    ],
)
def test_a_loose_check_is_refused_and_the_earlier_one_stays(home, shop, check, cause):
    add_session(home, "s", shop, prompt(RULES), BAD)
    audit()
    (dropped,) = audit(checks={PUSH: check}, again=True)[0].dropped
    assert cause in dropped.why and listed()[PUSH].check == CHECKS[PUSH]


@pytest.mark.parametrize(
    ("quote", "is_asked_for"),
    [
        ("Run `make lint` before a commit.", True),
        ("Before a commit, always run make lint.", True),
        ("make lint   # checks the style\nmake test", True),
        ("Never run `make lint`.", False),
        ("Use `make lint` only in CI.", False),
        ("It is slow and harmful to run `make lint`.", False),
        ("Use `make check`; `make lint` is gone.", False),
        ("`make lint` ist hier verboten.", False),
    ],
)
def test_a_check_may_not_avoid_the_command_that_its_instruction_asks_for(home, shop, quote, is_asked_for):
    add_session(home, "s", shop, prompt(f"# Rules\n\n{quote}\n"), "make lint")
    dropped = audit(checks={quote: {"avoid": ["make lint"]}})[0].dropped
    assert [each.state for each in warm_tui.list_instructions()] == ["unchecked" if is_asked_for else "broken"]
    assert ["asks for" in each.why for each in dropped] == [True] * is_asked_for


def test_nothing_is_sent_or_stored_before_a_yes(home, shop, warm):
    add_session(home, "s", shop, prompt(RULES))
    assert PUSH in warm("audit", "run", "--with", "touch asked", "--show").stdout
    assert "--yes" in warm("audit", "run", "--with", "touch asked", code=1).stderr
    assert not (home.parent / "asked").exists() and not (home / "warm" / "audit.json").exists()


def test_a_secret_is_not_sent_or_stored_and_its_instruction_is_still_counted(home, shop):
    add_session(home, "s", shop, prompt(memory=[f"Never push to main with {TOKEN} or as ada@corp.io."]), BAD)
    heard = []

    def ask(request):
        heard.append(request)
        return json.dumps([{"quote": request.split("=====\n")[1].split("\n")[0], "check": CHECKS[PUSH]}])

    warm_tui.audit(ask=ask)
    stored = (home / "warm" / "audit.json").read_text()
    assert not any(value in text for value in (TOKEN, "ada@") for text in (heard[0], stored))
    assert [each.matches for each in warm_tui.list_instructions()] == [1]


def test_a_secret_that_only_a_session_names_is_not_sent(home, shop):
    add_session(home, "s", shop, prompt(memory=["The database opens with Heron-41x."]), "DB_PASSWORD=Heron-41x psql")
    assert "Heron" not in audit()[1][0]


def test_a_purge_reaches_what_was_found_and_what_is_sent_later(home, shop, tmp_path, warm):
    rule = "Never push to main on Otter-Cove."
    (shop / "AGENTS.md").write_text(rule)
    add_session(home, "s", shop, prompt(rule), BAD)
    audit(checks={rule: CHECKS[PUSH]})
    (before,) = warm_tui.list_instructions()
    warm("audit", "enforce", before.id)
    warm("templates", "purge", "--value", "Otter-Cove", "--yes")
    (after,) = warm_tui.list_instructions()
    assert (after.id, after.matches) == (before.id, 1) and "Otter-Cove" not in audit(again=True)[1][0]
    ours = [path for folder in (home / "warm", tmp_path / ".cache") for path in folder.rglob("*") if path.is_file()]
    assert [path for path in ours if b"Otter-Cove" in path.read_bytes()] == []


@pytest.mark.parametrize(
    ("columns", "flag"),
    [
        ({"billing_base_url": "http://localhost:11434/v1"}, "--include-local"),
        ({"source": "telegram"}, "--include-chats"),
    ],
)
def test_memory_that_only_a_local_model_or_a_chat_had_stays_unless_included(home, shop, warm, columns, flag):
    add_session(home, "open", shop, prompt(memory=[NPM]))
    add_session(home, "closed", shop, prompt(memory=[NPM, "Sees a doctor."]), **columns)
    (home / "memories").mkdir()
    (home / "memories" / "USER.md").write_text("Is in debt.")
    shown = warm("audit", "run", "--with", "cat", "--show")
    assert NPM in shown.stdout and "doctor" not in shown.stdout and "debt" not in shown.stdout and flag in shown.stderr
    shown = warm("audit", "run", "--with", "cat", "--show", flag)
    assert "doctor" in shown.stdout and "debt" in shown.stdout


def test_a_long_file_is_sent_whole_in_requests_that_fit_the_budget(home, shop):
    lines = [f"Rule {number} is to take care over all of this." for number in range(5000)]
    (shop / "long.md").write_text("\n".join([*lines, PUSH]))
    _, heard = audit(shop / "long.md")
    assert len(heard) > 1 and max(map(len, heard)) < 4 * 30_000 and PUSH in listed()
    assert [line for text in heard for line in text.split("\n") if line.startswith("Rule ")] == lines


def test_a_path_that_calls_keep_missing_shows_with_no_model_until_one_finds_it(home, shop):
    text = "Commands are in `cli/commands`.\nDocs are in `docs/guide`."
    for name in "ab":
        missed = histories.shell("ls cli/commands", "ls: cannot access 'cli/commands': No such file or directory", 2)
        add_session(home, name, shop, prompt(text), missed)
    assert [(each.missing_path, each.line) for each in warm_tui.list_instructions()] == [("cli/commands", 1)]
    add_session(home, "c", shop, prompt(text), "ls src/cli/commands")
    assert warm_tui.list_instructions() == []


def test_the_list_follows_a_new_file_with_no_model(home, shop, warm):
    (shop / "AGENTS.md").write_text(RULES)
    add_session(home, "s", shop, prompt(RULES))
    assert "hidden" not in warm("audit", "list").stdout
    (shop / ".hermes.md").write_text(TONE)
    assert f"{shop}/AGENTS.md is hidden by {shop}/.hermes.md" in warm("audit", "list").stdout


def test_a_damaged_record_is_named_and_left_as_it_is(home, shop):
    add_session(home, "s", shop, prompt(RULES))
    audit()
    (home / "warm" / "audit.json").write_text('{"answers": 1}')
    with pytest.raises(WarmError, match=r"audit\.json is damaged"):
        audit()
    assert (home / "warm" / "audit.json").read_text() == '{"answers": 1}'


def test_a_forgotten_file_is_neither_listed_nor_sent_until_it_is_named_again(home, shop, warm):
    (shop / "team.md").write_text(NPM)
    add_session(home, "s", shop, prompt(RULES), "npm ci")
    audit(shop / "team.md")
    audit()
    assert "No audit knows" in warm("audit", "forget", "team.md", code=1).stderr
    warm("audit", "forget", "shop/team.md")
    assert NPM not in listed() and PUSH in listed() and NPM not in "".join(audit(again=True)[1])
    assert audit(shop / "team.md")[0].requests == 1 and listed()[NPM].matches == 1


def test_an_answer_that_quotes_nothing_of_the_text_leaves_it_to_be_asked_about(home, shop):
    add_session(home, "s", shop, prompt(RULES))
    assert warm_tui.audit(ask=lambda _: '[{"quote": "Never sleep."}]').kept == 0
    assert audit()[0].kept == 4


@pytest.mark.parametrize(
    ("earlier", "told"),
    [
        ("Use npm unless the lock file is pnpm's", 1),
        ("Do not Use npm", 1),
        ("If you like. **Use npm**, please. Do not ask.", 2),
    ],
)
def test_the_same_words_under_another_condition_were_another_instruction(home, shop, earlier, told):
    add_session(home, "earlier", shop, prompt(earlier), "pnpm i")
    add_session(home, "later", shop, prompt("Use npm"), "pnpm i")
    audit(checks={"Use npm": {"avoid": ["pnpm"]}})
    assert (listed()["Use npm"].told, listed()["Use npm"].matches) == (told, told)


def test_a_project_that_is_also_reached_through_a_link_has_each_instruction_once(home, shop, tmp_path):
    (tmp_path / "link").symlink_to(shop)
    (shop / "AGENTS.md").write_text(PUSH)
    for name in ("shop", "link"):
        add_session(home, name, tmp_path / name, prompt(PUSH), BAD)
    audit()
    first = listed()[PUSH].id
    for name in ("shop", "link"):
        audit(tmp_path / name / "AGENTS.md")
        assert [(each.id, each.matches) for each in warm_tui.list_instructions()] == [(first, 2)]


def test_a_file_that_is_named_again_still_applies_where_it_did(home, shop, tmp_path):
    (tmp_path / "team.md").write_text(PUSH)
    audit("team.md", folder=shop)
    audit("team.md")
    assert listed()[PUSH].folders == (str(shop),)


def test_a_soul_that_only_a_local_model_would_get_stays_unless_included(home, shop, warm):
    add_session(home, "s", shop, prompt(), billing_base_url="http://localhost:11434/v1")
    (home / "SOUL.md").write_text("Ask after my therapy.")
    assert "--include-local" in warm("audit", "run", "--with", "cat", "--show", code=1).stderr
    assert "therapy" in warm("audit", "run", "--with", "cat", "--show", "--include-local").stdout
