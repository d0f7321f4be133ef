"""A request's run of steps, and which calls are worth suggesting."""

import pytest

import warm_tui
from tests.support import histories, samples
from tests.support.histories import pair, reply, shell, user
from warm_tui.core.checks.check import Check
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.curating import picking, runs
from warm_tui.history.effects import work_in
from warm_tui.history.objections import is_an_objection
from warm_tui.history.projects import projects_of
from warm_tui.templates import collection
from warm_tui.templates.model import Template
from warm_tui.templates.rendering import seed_of_tidy

REQUEST = "bring it up to date with main, there are conflicts"
MERGE = [
    *shell("git status", "clean"),
    *shell("git merge origin/main", "CONFLICT (content): Merge conflict in a.go", 1),
    *pair("patch", {"path": "a.go"}, {"success": True, "diff": "+a"}),
    *shell("gti add a.go", "gti: command not found", 127),
    *shell("go test ./...", "ok"),
    *shell("git commit -am Merged", "1 file changed"),
]


@pytest.fixture
def pick_run(workspace, browser):
    def pick(messages=()):
        if messages:
            histories.write(workspace.database, {"s": messages})
            browser.refresh()
        return runs.toggle(browser, list(browser.pairs("s"))).picks

    return pick


def gaps(workspace, picks):
    found = collection.findings(workspace, Template("t", picks))
    return [(each.example, each.message.split("`")[1]) for each in found if each.kind == "gap"]


def test_a_run_has_the_real_request_and_the_merge_that_it_skips_is_a_finding(pick_run, workspace, told):
    picks = pick_run([user(REQUEST), *MERGE])
    assert [pick.follows for pick in picks] == [False, True, True, True] and "2 calls that failed" in told[0]
    assert seed_of_tidy(picks).shots[0].intent == REQUEST
    assert gaps(workspace, picks) == [(2, "git merge")]
    assert pick_run() == ()


def test_dropping_steps_keeps_the_request_while_there_is_a_run_and_shows_new_gaps(pick_run, workspace):
    status, edit, test, commit = pick_run([user(REQUEST), *MERGE])
    assert gaps(workspace, picking.drop(workspace, test.source).picks) == [(2, "git merge")]
    assert gaps(workspace, picking.drop(workspace, edit.source).picks) == [(2, "patch")]
    picking.undo(workspace)
    assert gaps(workspace, picking.drop(workspace, commit.source).picks) == [(2, "git merge"), (2, "git commit")]
    picking.undo(workspace)
    assert picking.drop(workspace, status.source).picks[0].intent == REQUEST
    assert [pick.intent for pick in picking.drop(workspace, commit.source).picks] == ["Edit a.go"]


@pytest.mark.parametrize("typed", ["do both please", "yes, go ahead", "181"])
def test_a_request_that_says_nothing_alone_is_no_intent(pick_run, typed):
    picks = pick_run([user(typed), *shell("make docs"), *shell("make site")])
    assert seed_of_tidy(picks).shots[0].intent == "Run make docs, then run make site."


def test_over_the_budget_a_run_loses_looks_and_never_work(pick_run, workspace):
    looks = [message for number in range(30) for message in shell(f"cat f{number}", "some words here\n" * 40)]
    picks = pick_run([user("Tidy the build folder"), *shell("make clean"), *looks, *shell("make")])
    assert picking.tokens(picks) <= workspace.thresholds.seed_budget and gaps(workspace, picks) == []
    assert [picks[0].arguments["command"], picks[-1].arguments["command"]] == ["make clean", "make"]


@pytest.mark.parametrize(
    ("tool", "subject", "work"),
    [
        ("terminal", "cd a && mise run fmt 2>&1 | tail -3 && git -C b commit -m x", ("mise run fmt", "git commit")),
        ("terminal", "git branch -a; gh pr view 3; gh api x/y; sed -n 1p a 2>/dev/null", ()),
        ("terminal", "git branch new; sed -i s/a/b/ a; echo a > b", ("git branch", "sed", "echo")),
        ("Grep", "x", ()),
        ("mcp_linear_create_issue", "x", ("mcp_linear_create_issue",)),
    ],
)
def test_work_is_told_from_looking(tool, subject, work):
    assert work_in(tool, subject) == work


def suggested(warm, session, count):
    return [each["subject"] for each in warm("pairs", "suggest", "--session", session, "--count", count, "--json")]


def test_suggestions_prefer_what_the_project_runs_again_and_again(workspace, warm):
    once = [*pair("Glob", {"pattern": "*.go"}, "a.go"), *shell("./once.sh"), *shell("git commit -m x")]
    own = [*shell("mise run lint"), *shell("mise run test:ci")]
    histories.write(workspace.database, {"a": [*once, *own]}, cwd="/srv/shop/.worktrees/1")
    histories.write(workspace.database, {"b": own}, cwd="/srv/shop")
    histories.write(workspace.database, {"c": once, "d": once, "e": once}, cwd="/srv/blog")
    assert suggested(warm, "a", 2) == ["mise run lint", "mise run test:ci"]


@pytest.mark.parametrize(
    ("typed", "objects"),
    [
        *((text, True) for text in ("No, open it as a draft.", "Please don’t push", "use pnpm, not npm", "不要这样")),
        *((text, False) for text in ("Now add a test", "no problem, go on", "I don't mind", "Note the time")),
    ],
)
def test_an_objection_is_known_by_its_words(typed, objects):
    assert is_an_objection(typed) is objects


def test_what_the_user_objected_to_or_a_lesson_is_against_is_never_suggested_or_captured(workspace, warm):
    calls = ("npm ci", "make docs", "cargo publish", "gh pr create --fill", "git status")
    messages = [user("Ship it"), *(m for each in calls for m in shell(each)), reply("Done."), user("No, and no npm")]
    histories.write(workspace.database, {"s": messages})
    warm_tui.save_template(
        samples.template("rules", lessons=(Lesson("Never publish.", check=Check(("cargo publish",))),))
    )
    warm("templates", "create", "t", "--session", "s")
    for template in (warm_tui.load_template("t"), warm_tui.capture_template("s", messages)):
        assert [example.arguments["command"] for example in template.examples] == ["make docs", "git status"]
    assert suggested(warm, "s", 5) == ["make docs", "git status"]


@pytest.mark.parametrize(
    ("started_in", "folders"),
    [
        (["/srv/shop/.worktrees/3", "/srv/shop/api", "/srv/blog/"], ["/srv/blog", "/srv/shop"]),
        (["/srv/shop", "/home/ann"], []),
        ([""], []),
        (["shop"], []),
    ],
)
def test_the_folders_to_propose_are_the_picks_projects(workspace, browser, started_in, folders):
    for number, folder in enumerate(started_in):
        histories.write(workspace.database, {f"s{number}": shell("ls")}, cwd=folder)
    browser.refresh()
    assert list(projects_of(session.info.cwd for session in browser.sessions())) == folders
