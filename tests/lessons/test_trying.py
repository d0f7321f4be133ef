"""How checks do on the history."""

from contextlib import closing

from tests.support import histories
from tests.support.histories import pair, reply, shell, user
from warm_tui.core.checks.calls import Call
from warm_tui.core.checks.check import Check
from warm_tui.core.checks.judge import Placed
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.core.shell.programs import PROGRAMS
from warm_tui.lessons import remembered, trying


def test_all_checks_are_tried_on_whole_calls_in_one_pass(workspace, browser):
    calls = [
        *shell("git push origin main", "rejected", 1),
        *shell("echo 'git push origin main'"),
        *shell(f"echo {'word ' * 60} && git push -u origin 'main'"),
        *shell("git push origin maintenance"),
        *shell("npm run dev"),
        *pair("terminal", {"command": "npm run dev", "background": True}, {"output": "", "exit_code": 0}),
        *pair("write_file", {"path": "a.py", "content": "import pdb"}, {"bytes_written": 1}),
        *pair("write_file", {"path": "b.py", "content": "import os"}, {"bytes_written": 1}),
    ]
    histories.write(workspace.database, {"shop": [user("Ship it"), *calls]}, cwd="/srv/shop/api")
    histories.write(workspace.database, {"other": [user("Push"), *shell("git push origin main")]}, cwd="/srv/shopping")
    browser.refresh()
    lessons = [
        Lesson("a", check=Check(("git push main",))),
        Lesson("b", check=Check(("npm run dev",), ("background=true",))),
        Lesson("c", check=Check(("write_file pdb",))),
        Lesson("d", check=Check(("write_file",))),
        Lesson("e"),
    ]
    in_shop = trying.try_checks(browser, [each.placed(["/srv/shop"]) for each in lessons])
    assert [[at for _, own in each.calls for at in own] for each in in_shop] == [[0, 2], [4], [6], [6, 7], []]
    pushes = trying.try_checks(browser, [lessons[0].placed()])[0]
    assert str(pushes) == "broken 3 of 4 times, and 1 of those calls failed"
    assert [entry.subject[:4] for entry in pushes.some(browser, 5)] == ["git ", "echo"]


def test_a_continuation_and_a_subagent_share_their_parent_s_due_steps(workspace, browser):
    edit, commit = shell("touch a.go"), shell("git commit -m a")
    histories.write(workspace.database, {"first": [user("Go"), *edit]}, end_reason="compression")
    histories.write(workspace.database, {"sequel": [user("On"), *commit]}, parent_session_id="first")
    histories.write(workspace.database, {"helper": shell("make lint")}, parent_session_id="sequel", source="subagent")
    with closing(histories.connect(workspace.database)) as db:
        histories.append(db, "sequel", [*shell("git commit -m b"), *edit, reply("Done."), user("Why?"), reply("So.")])
    browser.refresh()
    order = {"require": ("make lint",), "after_editing": ("*.go",)}
    checks = [Placed(Check(**order, before="git commit")), Placed(Check(**order, before_finishing=True))]
    commits, turns = trying.try_checks(browser, checks, [browser.session("sequel")])
    assert (str(commits), commits.calls[0][1], str(turns)) == ("broken 1 of 2 times", [0], "broken 1 of 1 time")


def test_a_step_that_is_skipped_before_finishing_counts_once_until_the_next_edit(workspace, browser):
    edit = histories.pair("write_file", {"path": "a.go", "content": ""}, {"bytes_written": 0})
    turns = [each for work in (edit, shell("ls"), shell("git push"), edit) for each in (user("Go"), *work, reply("Ok"))]
    histories.write(workspace.database, {"s": turns})
    browser.refresh()
    check = Check(require=("make lint",), after_editing=("*.go",), before_finishing=True)
    assert trying.try_checks(browser, [Placed(check)])[0].calls[0][1] == [0, 3]


def test_the_history_passes_over_no_line_that_changes_a_file_by_any_known_program(workspace, browser):
    commands = (f"{name} {option}" for name, row in PROGRAMS.items() for option in ("", *row.spellings))
    lines = [f"{each} {rest}" for each in commands for rest in ("b.go a.go", "-w -i x -- a.go", "x>a.go")]
    editing = [line for line in lines if any(".go" in edit.path for edit in Call("terminal", {"command": line}).edits)]
    steps = [each for line in editing for each in (*shell("make lint"), *shell(line), *shell("git commit -m x"))]
    histories.write(workspace.database, {"s": [user("Go"), *steps]})
    browser.refresh()
    check = Check(require=("make lint",), after_editing=("*.go",), before="git commit -m x")
    assert trying.try_checks(browser, [Placed(check)])[0].matches == len(editing) > 100


def test_a_file_that_is_read_counts_however_far_into_the_call_it_is_named(workspace, browser):
    search = pair("search_files", {"pattern": "word|" * 60, "path": "a.key"}, {"total_count": 0})
    read = pair("read_file", {"path": "deep/" * 60 + "a.key"}, {"content": ""})
    histories.write(workspace.database, {"s": [user("Go"), *search, *read]})
    browser.refresh()
    assert trying.try_checks(browser, [Placed(Check(reading=("*.key",)))])[0].matches == 2


def test_the_same_call_is_judged_anew_in_another_folder(workspace, browser):
    steps = [each for line in ("rm a", "cd gen", "rm a", "cd ..", "rm a") for each in shell(line)]
    histories.write(workspace.database, {"s": [user("Go"), *steps]}, cwd="/srv/shop")
    browser.refresh()
    assert trying.try_checks(browser, [Placed(Check(editing=("gen/",)))])[0].calls[0][1] == [2]


def test_a_call_whose_branch_is_not_known_is_counted_apart(workspace, browser):
    histories.write(workspace.database, {"s": [user("Go"), *shell("git push"), *shell("git push origin topic")]})
    browser.refresh()
    (tried,) = trying.try_checks(browser, [Placed(Check(("git push main",)))])
    assert str(tried) == "broken 0 of 1 time; 1 more could not be judged without the branch"


def test_only_a_new_check_or_a_changed_session_is_judged_again(workspace, browser, monkeypatch):
    histories.write(workspace.database, {name: [user("Go"), *shell("rm a")] for name in "ab"})
    removing, listing, read = Placed(Check(("rm",))), Placed(Check(("ls",))), []
    judge = trying.judge
    monkeypatch.setattr(trying, "judge", lambda *given: read.append(len(given[1]) * len(given[2])) or judge(*given))

    def broken(placed):
        browser.refresh()
        read.clear()
        (found,) = remembered.judge(browser, "test", [placed], browser.sessions())
        return {name: each.broken for name, each in found.items()}, sum(read)

    assert [broken(each) for each in (removing, listing, removing)] == [
        ({"a": [0], "b": [0]}, 2),
        ({}, 2),
        ({"a": [0], "b": [0]}, 0),
    ]
    with closing(histories.connect(workspace.database)) as db:
        histories.append(db, "a", shell("rm b"))
    assert broken(listing) == ({}, 2) and broken(removing) == ({"a": [0, 1], "b": [0]}, 0)
