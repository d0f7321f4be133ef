"""Writing, counting and trying checks on the command line."""

import shlex
import subprocess

import pytest

import warm_tui
from tests.support import histories
from tests.support.histories import shell, user

LINT = ("Lint first.", "--require", "make lint", "--before", "git commit", "--after-editing", "*.go")


@pytest.fixture(autouse=True)
def commits(home):
    steps = ("touch a.go", "git commit -m careless", "make lint", "git commit -m careful", "git push -f")
    histories.write(home / "state.db", {"s": [user("Go"), *(row for step in steps for row in shell(step))]})


def stored(warm):
    return warm("lessons", "list", "--json")


def test_a_dry_run_shows_the_count_with_the_calls_and_the_close_ones_and_saves_nothing(warm):
    said = warm("lessons", "add", *LINT, "--dry-run").stdout
    assert "broken 1 of 2 times" in said and "broken git commit -m careless" in said and "kept   git commit" in said
    counted = warm("lessons", "add", *LINT, "--dry-run", "--json")
    assert (counted["matches"], counted["occasions"], stored(warm)) == (1, 2, [])


def test_show_gives_the_check_in_words_and_every_call_that_broke_it(warm):
    added = warm("lessons", "add", *LINT, "--json")
    assert added["check"] == {"require": ["make lint"], "before": "git commit", "after_editing": ["*.go"]}
    said = warm("lessons", "show", added["id"][:5]).stdout
    assert "make lint" in said and "careless" in said and "careful" not in said
    assert [call["subject"] for call in warm("lessons", "show", added["id"], "--json")["calls"]] == [
        "git commit -m careless"
    ]


@pytest.mark.parametrize(
    ("check", "step"),
    [(("--avoid", "git tag"), "git -C shop tag v2"), (("--editing", "*.lock"), "sed -i s/1/2/ uv.lock")],
)
def test_the_step_that_broke_it_is_shown_however_late_in_its_command(warm, home, check, step):
    line = f"git commit -m '{'A long message. ' * 30}'\n{step}"
    histories.write(home / "state.db", {"long": [user("Go"), *shell(line)]})
    assert f"… {step}" in warm("lessons", "add", "A rule.", *check, "--dry-run").stdout
    assert f"… {step}" in warm("lessons", "show", warm("lessons", "add", "A rule.", *check, "--json")["id"]).stdout


def test_try_says_what_would_happen_on_the_branch_that_is_checked_out(warm, tmp_path):
    subprocess.run(["git", "init", "-q", "-b", "main", tmp_path / "shop"], check=True)
    stop = warm("lessons", "add", "--preset", "no-push-to-main", "--stop", "--folder", "shop", "--json")
    warm("lessons", "add", *LINT)
    warm("lessons", "add", "--preset", "no-editing-lock-files")

    def tried(command, *more):
        return [(each["id"], each["action"]) for each in warm("lessons", "try", command, *more, "--json")]

    assert tried("git push", "--folder", "shop") == tried("cd shop && git push") == [(stop["id"], "stop")]
    assert tried("git push origin main") == tried("git commit") == []
    assert tried("write_file uv.lock")[0][1] == "hold"
    assert "After an edit, a hold: Lint first." in warm("lessons", "try", "git commit").stdout


def test_the_presets_are_shown_with_their_counts(warm):
    found = {each["name"]: each for each in warm("lessons", "presets", "--json")}
    assert (found["no-force-push"]["matches"], found["no-push-to-main"]["unjudged"]) == (1, 1)
    assert "broken 1 of 1 time" in warm("lessons", "presets").stdout
    for name in found:
        assert "finding" not in warm("lessons", "add", "--preset", name).stderr


@pytest.mark.parametrize("again", [(), ("--avoid", "touch db"), ("--avoid", "touch db", "--use", "-c", "--no-pin")])
def test_adding_a_rule_again_never_weakens_it(warm, again):
    warm("lessons", "add", "Leave it.", "--avoid", "touch db", "--stop")
    assert "stays as strict" in warm("lessons", "add", "Leave it.", *again).stderr
    assert [(each["stop"], each["check"]) for each in stored(warm)] == [(True, {"avoid": ["touch db"]})]


@pytest.mark.parametrize("tool", ["Terminal", "bash", " Shell "])
def test_the_shell_by_another_name_is_the_terminal(warm, tool):
    warm("lessons", "add", "Leave it.", "--avoid", "touch db", "--tool", tool, "--stop")
    assert warm_tui.stop_for("lessons", "terminal", {"command": "touch db"})


def test_a_check_is_never_rewritten_when_its_words_become_a_secret_but_is_cleaned_for_export(warm, home):
    warm("lessons", "add", "Leave the database.", "--avoid", "touch shopdb_prod", "--stop")
    (home / ".env").write_text("POSTGRES_PASSWORD=shopdb_prod\n")
    warm("lessons", "add", "Answer briefly.")
    assert warm_tui.stop_for("lessons", "terminal", {"command": "touch shopdb_prod"})
    assert "shopdb_prod" not in warm("templates", "export", "lessons").stdout


def test_what_a_rule_advises_is_allowed_until_the_operator_takes_that_out(warm):
    added = warm("lessons", "add", "Run `npx jest`, not `jest`.", "--avoid", "jest", "--json")
    assert added["check"]["use"] == ["npx jest"]
    assert warm("lessons", "edit", added["id"], "--use", "", "--json")["check"] == {"avoid": ["jest"]}
    assert warm("lessons", "edit", added["id"], "--reading", "a", "--json")["check"] == {"reading": ["a"]}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("--avoid", "npm", "--use", "pnpm"), ("--avoid", "pnpm")),
        (("--avoid", "make"), ("--require", "make lint", "--before", "git commit")),
        (("--require", "make a", "--before", "make b"), ("--require", "make b", "--before", "make a")),
        (("--reading", "docs/"), ("--require", "read_file docs/release.md", "--before", "git tag")),
    ],
)
def test_two_lessons_that_leave_no_way_through_are_pointed_out(warm, first, second):
    assert "no way through" not in warm("lessons", "add", "One.", *first).stderr
    assert "no way through" in warm("lessons", "add", "Two.", *second).stderr


def test_two_rules_that_each_hold_what_the_other_names_are_pointed_out_before_the_second_is_saved(warm):
    warm("lessons", "add", "Use `hg`, not `svn`.", "--avoid", "svn")
    assert "no way through" in warm("lessons", "add", "Use `svn`, not `hg`.", "--avoid", "hg", "--dry-run").stderr
    assert "no way through" not in warm("lessons", "add", "No `cvs`, as no `svn`.", "--avoid", "cvs").stderr


def test_a_longer_form_that_a_rule_names_and_its_check_holds_is_pointed_out(warm):
    rule = ("lessons", "add", "Run `git commit -s`, never `git commit`.", "--avoid", "git commit", "--dry-run")
    assert "does not let `git commit -s` through" in warm(*rule).stderr
    assert "finding" not in warm(*rule, "--use", "-s").stderr


def test_options_beside_a_preset_add_to_its_check(warm):
    added = warm("lessons", "add", "--preset", "no-push-to-main", "--avoid", "git push trunk", "--json")
    assert added["check"]["avoid"] == ["git push main", "git push master", "git push trunk"]


def test_a_line_that_opens_like_a_tool_is_tried_as_a_command_too(warm):
    warm("lessons", "add", "--preset", "no-force-push")
    assert len(warm("lessons", "try", "run_tests && git push -f", "--json")) == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--avoid ''", "is empty"),
        ("--avoid 'git push.*main'", "regular expression"),
        ("--avoid 'npm or yarn'", "of its own"),
        ("--avoid '| sh'", "each side"),
        ("--avoid 'git commit \"wip'", "Close the quote"),
        ("--avoid 'DROP TABLE'", "psql DROP TABLE"),
        ("--avoid .env", "--reading"),
        ("--avoid '2>&1'", "must open with a program"),
        ("--avoid 'write_fiel a'", "Did you mean write_file"),
        ("--avoid 'git commit' --on-branch origin/main", "local name"),
        ("--require 'run the tests' --before-finishing", "the command itself"),
        ("--editing '*.py *.js'", "on its own"),
        ("--editing 'src/*.py' --except src/", "leaves out every file"),
    ],
)
def test_a_check_that_could_never_match_is_refused_with_the_cause(warm, options, cause):
    assert cause in warm("lessons", "add", "No.", *shlex.split(options), code=1).stderr
    assert stored(warm) == []


def test_the_library_takes_the_same_options():
    warm_tui.add_lesson("Lint first.", require=["make lint"], before="git commit", after_editing="*.go")
    warm_tui.add_lesson("No debugging.", editing="*.py", adding="breakpoint(", excepting="tests/", stop=True)
    assert [(each.matches, each.occasions) for each in warm_tui.list_lessons()] == [(1, 2), (0, 0)]
    assert warm_tui.stop_for("lessons", "write_file", {"path": "a.py", "content": "breakpoint()"})
