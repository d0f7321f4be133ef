"""`lessons`, and the same from the library."""

from pathlib import Path

import pytest

import warm_tui
from tests.support import histories
from tests.support.histories import shell, user
from warm_tui.core.checks.check import Check
from warm_tui.core.seeds.lesson import broken_by
from warm_tui.lessons import writing


def listed(warm, *options):
    return {each["rule"]: each for each in warm("lessons", "list", "--json", *options)}


def test_a_rule_is_added_edited_and_removed_before_there_is_any_history(warm):
    added = warm("lessons", "add", "Never push to main.", "--avoid", "`git push main`", "--stop")
    assert "No lesson is being sent" in added.stderr
    (lesson,) = warm("lessons", "list", "--json")
    assert (lesson["template"], lesson["folders"], lesson["pinned"], lesson["stop"]) == ("lessons", [], True, True)
    edited = warm("lessons", "edit", lesson["id"][:5], "--rule", "Open a pull request.", "--no-stop", "--json")
    assert edited == lesson | {"rule": "Open a pull request.", "stop": False, "off": ""}
    assert edited["cue"]["words"] == "git push main"
    warm("lessons", "remove", lesson["id"])
    assert listed(warm) == {} and "no lesson" in warm("lessons", "remove", lesson["id"], code=1).stderr


def test_each_set_of_folders_has_one_template_and_matches_count_there(warm, history, tmp_path):
    shop, other_shop, blog = (tmp_path / name for name in ("shop", "old/shop", "blog"))
    for name, folder in (("a", shop / "api"), ("b", blog)):
        histories.write(history, {name: [user("Ship"), *shell("git push")]}, cwd=str(folder))
    places = {"1": ["shop/"], "2": [shop], "3": [other_shop], "4": [shop, blog], "5": [blog, shop], "6": []}
    for rule, folders in places.items():
        warm("lessons", "add", rule, "--avoid", "git push", *(word for each in folders for word in ("--folder", each)))
    assert {rule: (each["template"], each["matches"]) for rule, each in listed(warm).items()} == {
        **dict.fromkeys("12", ("lessons-shop", 1)),
        "3": ("lessons-shop-2", 0),
        **dict.fromkeys("45", ("lessons-blog-shop", 2)),
        "6": ("lessons", 2),
    }
    assert sorted(listed(warm, "--folder", blog / "posts")) == ["4", "5", "6"]


def test_everywhere_is_never_a_template_that_is_archived(warm):
    warm("lessons", "add", "Old.")
    warm("templates", "archive", "lessons")
    warm("lessons", "add", "New.")
    assert list(listed(warm, "--folder", ".")) == ["New."]


def test_a_folders_list_names_what_is_left_out_of_the_seed(warm):
    for number in range(7):
        warm("lessons", "add", f"Pinned {number}.")
        warm("lessons", "add", f"Tested {number}.", "--avoid", f"prog{number}", "--no-pin")
    assert [rule for rule, each in listed(warm).items() if not each["in_seed"]] == ["Tested 5.", "Tested 6."]
    said = warm("lessons", "list", "--folder", ".").stdout
    assert "- Pinned 6." in said and "Left out until it is needed: Tested 6." in said


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([" "], "needs a rule"),
        (["No.", "--stop"], "needs a check"),
        (["No.", "--avoid", "ls", "--stop", "--no-pin"], "always sent"),
        (["No.", "--avoid", "make && ls"], "one command"),
        (["No.", "--avoid", "<anything>"], "no word"),
        (["No.", "--avoid", "git push --force", "--use", "git push"], "always let through"),
        (["No.", "--avoid", "--no-verify"], "must open with a program"),
        (["No.", "--avoid", "Git push"], "in lower case"),
        (["No.", "--avoid", "git push \N{EM DASH}force"], "typographic"),
        (["No.", "--avoid", "x", "--tool", "termnial"], "Did you mean terminal"),
        (["No.", "--avoid", "rm", "--editing", "*.py"], "one kind of check"),
        (["No.", "--adding", "print("], "--adding needs --editing"),
        (["No.", "--on-branch", "main"], "--on-branch needs --avoid"),
        (["No.", "--require", "make"], "either --before"),
        (["No.", "--before", "git commit"], "--before needs --require"),
        (["No.", "--require", "make", "--before", "a", "--before", "b"], "one call as its before"),
        (["No.", "--require", "git commit -s", "--before", "git commit"], "could never come first"),
        (["No.", "--editing", r".*\.go$"], "regular expression"),
        (["No.", "--editing", "*.go, *.py"], "each glob on its own"),
        (["No.", "--editing", "*.go", "--except", "**"], "leaves out every file"),
        (["--preset", "none"], "There is no preset"),
        (["No.", "--tool", "the shell"], "no tool's name"),
        (["No.", "--folder", ""], "not empty"),
    ],
)
def test_a_lesson_that_could_never_act_is_refused(warm, words, cause):
    assert cause in warm("lessons", "add", *words, code=1).stderr and listed(warm) == {}


def test_a_check_still_knows_its_call_after_cleaning():
    home = Path.home()
    warm_tui.add_lesson("Keep the data.", f"rm {home}/data", stop=True)
    lessons = warm_tui.add_lesson("Do not mail ana@corp.io.", "ana@corp.io", tool="send_message").lessons
    for folder in (home, "~", "$HOME", '"${HOME}"'):
        assert broken_by(lessons, "terminal", {"command": f"rm -r {folder}/data"})
    assert not broken_by(lessons, "terminal", {"command": f"rm -r /backup{home}/data {home}2/data"})
    assert broken_by(lessons, "send_message", {"to": "ana@corp.io"})[0].rule == "Do not mail ana@corp.io."


def test_the_library_adds_and_lists_and_the_same_rule_is_stored_once(history, tmp_path):
    for _ in range(2):
        warm_tui.add_lesson("Use python3.", avoid="python", folders=tmp_path)
    warm_tui.add_lesson("Use python3.", avoid="python")
    everywhere, here = warm_tui.list_lessons(tmp_path)
    assert (here.folders, here.pinned, here.matches, everywhere.matches) == ((str(tmp_path),), True, 0, 1)
    assert here.id != everywhere.id and warm_tui.list_lessons("/elsewhere") == [everywhere]
    with pytest.raises(warm_tui.WarmError, match="must be text"):
        warm_tui.add_lesson(["a"])


@pytest.mark.parametrize(
    ("tool", "arguments", "cue"),
    [
        ("terminal", {"command": "cd shop && git push -f origin main 2>&1 | tail -3"}, "git push -f origin main"),
        ("terminal", {"command": "CI=1 sudo ./bin/deploy --env=prod 'a b' v1.2/x"}, "sudo ./bin/deploy --env"),
        ("write_file", {"path": "src/schema.sql", "content": "drop"}, None),
        ("web_search", {"query": "how to do it"}, "web_search"),
    ],
)
def test_the_check_that_is_offered_for_a_call_knows_that_call(tool, arguments, cue):
    check = writing.check_for(tool, arguments)
    assert check == (Check(avoid=(cue,)) if cue else Check(editing=("schema.sql",)))
    assert broken_by([warm_tui.Lesson("", check=check)], tool, arguments)
