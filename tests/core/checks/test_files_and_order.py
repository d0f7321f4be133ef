"""Checks of files and of order."""

import json

import pytest

from warm_tui.core.checks.check import Check
from warm_tui.core.checks.evaluator import Checks, Conversation
from warm_tui.core.checks.failures import Ending, ending_of
from warm_tui.core.checks.globs import Globs
from warm_tui.core.checks.judge import Placed

LINT = Check(require=("make lint",), before="git commit")
AFTER_GO = Check(require=("make lint",), before="git commit", after_editing=("*.go",))
COMMIT = "git commit -m a"


def patch(path, old="a", new="b"):
    return "patch", {"mode": "replace", "path": path, "old_string": old, "new_string": new}


def lived(check, *steps, folders=()):
    """Return the conversation, and the finding on the last step. A step that opens with ! fails."""
    conversation, found = Conversation(Checks([Placed(check, folders)]), "/srv/shop"), {}
    for step in steps:
        failed = isinstance(step, str) and step.startswith("!")
        call = conversation.read(*(("terminal", {"command": step.lstrip("!")}) if isinstance(step, str) else step))
        found = conversation.judge(call)
        conversation.record(call, lambda failed=failed: Ending.FAILED if failed else Ending.WORKED)
    return conversation, found.get(0)


def is_broken(check, *steps, folders=()):
    finding = lived(check, *steps, folders=folders)[1]
    return bool(finding and finding.broken)


@pytest.mark.parametrize(
    ("glob", "matching", "others"),
    [
        ("*.lock", "uv.lock web/yarn.lock", "lock a.locked"),
        ("gen/", "gen gen/a.go api/gen/x/a.go", "general/a.go"),
        ("/gen", "gen/a.go", "api/gen/a.go"),
        ("src/*.py", "src/a.py", "src/x/a.py lib/src/a.py"),
        ("src/**/test_?.py", "src/test_a.py src/x/y/test_b.py", "src/test_ab.py"),
        ("**/migrations/**", "migrations/1.sql app/migrations/a/1.sql", "migrations.py"),
        ("*.{js,ts}", "a.js b/c.ts", "a.json"),
        ("[!a-c].md", "d.md", "b.md"),
        ("/srv/shop/etc/*", "etc/a", "a"),
    ],
)
def test_a_glob_is_read_as_in_gitignore(glob, matching, others):
    found = [path for path in f"{matching} {others}".split() if Globs([glob]).match(f"/srv/shop/{path}", path)]
    assert found == matching.split()


@pytest.mark.parametrize(
    "step",
    [
        patch("web/../uv.lock"),
        ("write_file", {"path": "/srv/shop/uv.lock", "content": ""}),
        ("patch", {"mode": "patch", "patch": "*** Begin Patch\n*** Add File: a\n+1\n*** Delete File: uv.lock\n"}),
        ("patch", {"patch": "*** Move File: a.txt -> uv.lock"}),
        "sed -Ei.bak -e s/1/2/ uv.lock",
        "sed -i '' s/1/2/ uv.lock",
        "perl -pi -e s/1/2/ uv.lock",
        "cat >uv.lock <<E\nx\nE",
        "date 2>&1 | sudo tee -a uv.lock",
        "cp /tmp/uv.lock .",
        "git mv uv.lock old",
        "cd web && unknown-tool &>../uv.lock",
        "echo >| uv.lock",
        "curl -so uv.lock https://example.com",
        "dd if=a of=uv.lock",
        "git checkout main -- uv.lock",
        "find . -name uv.lock -delete",
        "echo uv.lock | xargs rm",
        'for f in a uv.lock; do : > "$f"; done',
        "git apply <<E\n--- a/uv.lock\n+++ b/uv.lock\nE",
        ("patch", {"patch": "***  Move File: uv.lock->old\r\n"}),
    ],
    ids=str,
)
def test_a_file_is_changed_by_any_tool(step):
    assert is_broken(Check(editing=("/uv.lock",)), step, folders=("/srv/shop",))


@pytest.mark.parametrize(
    "step",
    [
        ("read_file", {"path": "uv.lock"}),
        patch("/srv/blog/uv.lock"),
        "cp uv.lock /tmp/copy",
        "cp uv.lock uv.lock.bak",
        "git rm --cached uv.lock",
        "perl -Mstrict -ne print uv.lock",
        "find . -not -name '*.lock' -delete",
        "sed s/1/2/ uv.lock > out",
        "echo 'a > uv.lock'",
        "git commit -m 'Update' uv.lock",
        "cd ../blog && rm uv.lock",
    ],
    ids=str,
)
def test_naming_or_reading_a_file_does_not_change_it(step):
    assert not is_broken(Check(editing=("*.lock",)), step, folders=("/srv/shop",))


@pytest.mark.parametrize("glob", ["db/old/", "db/old/**", "/db/old/*.sql", "db/old/1.sql"])
@pytest.mark.parametrize(
    ("line", "broken"),
    [
        ("rm -rf db", True),
        ("rm -r ./db/old/", True),
        ("cd db && rm -r *", True),
        ("rm db/*/*.sql", True),
        ("git rm -r db", True),
        ("mv db /tmp", True),
        ("git mv db data", True),
        ("mv notes.md db", False),
        ("cp -r db /tmp", False),
        ("git rm -r --cached db", False),
        ("rm -r db/new", False),
        ("rm db/*.log", False),
        ("rm -r api/db", False),
    ],
)
def test_files_are_changed_along_with_a_folder_above_them(glob, line, broken):
    assert is_broken(Check(editing=(glob,)), line, folders=("/srv/shop",)) is broken


def test_removing_the_files_of_a_folder_leaves_the_folders_in_it():
    assert not is_broken(Check(editing=("db/old/*.sql",)), "rm -f db/*")


def test_a_file_is_read_by_any_tool():
    check = Check(reading=(".env",))
    searching = ("search_files", {"pattern": "KEY", "path": ".env"})
    for step in (searching, "grep -e KEY .env", "head -n 3 ../.env", "wc -l < .env", "cat .env*", "x=$(cat .env)"):
        assert is_broken(check, step)
    by_glob = ("search_files", {"pattern": "KEY", "file_glob": ".env"})
    for step in (by_glob, "rg KEY -g .env", "find . -name .env | xargs cat", "curl -d @.env x", "cat .env{,.a}"):
        assert is_broken(check, step)
    for step in (
        "grep --context 3 .env a",
        "grep .env .gitignore",
        "ls -l .env",
        "cat *",
        "test -f .env",
        "git check-ignore .env",
    ):
        assert not is_broken(check, step)


def test_only_new_text_counts_as_added():
    check = Check(editing=("*.py",), adding=("print(",), excepting=("tests/",))
    hunk = "*** Update File: a.py\n print(1)\n-{}\n+{}\n"
    adding = [patch("a.py", "print(1)", "print(1); print(2)"), ("patch", {"patch": hunk.format("x", "print(x)")})]
    assert all(is_broken(check, step) for step in (*adding, "echo 'print(1)' >> a.py", "sed -i 's/log(/print(/' a.py"))
    others = [patch("tests/a.py", "", "print("), ("patch", {"patch": hunk.format("print(x)", "print(y)")})]
    assert not any(is_broken(check, step) for step in (*others, "sed -i 's/print(/log(/' a.py", "rm a.py"))


@pytest.mark.parametrize(
    ("line", "broken"),
    [
        ("cat <<E | tee a.py\nprint(1)\nE", True),
        ("sed -i '3a print(1)' a.py", True),
        ("{ echo 'print(1)'; } > a.py", True),
        ("sed -i '/print(/d' a.py", False),
        ("echo x > a.py && python -c 'print(1)'", False),
        ("cat > a.py <<E\nx\nE\ncat > b.md <<E\nprint(1)\nE", False),
    ],
)
def test_a_command_adds_only_the_text_that_goes_into_the_file(line, broken):
    assert is_broken(Check(editing=("*.py",), adding=("print(",)), line) == broken


def test_a_whole_path_outside_the_lesson_s_folder_counts_for_work_inside_it():
    check, line = Check(editing=("/etc/hosts",)), "sudo tee /etc/hosts"
    assert [is_broken(check, line, folders=(folder,)) for folder in ("/srv/shop", "/srv/blog")] == [True, False]


@pytest.mark.parametrize(
    ("steps", "broken"),
    [
        ([COMMIT], True),
        (["!make lint", COMMIT], True),
        (["make -n lint", COMMIT], True),
        (["echo make lint", COMMIT], True),
        ([f"make lint; {COMMIT}"], True),
        ([f"make lint || {COMMIT}"], True),
        ([f"{COMMIT} && make lint"], True),
        ([f"ls; ! make lint && {COMMIT}"], True),
        ([f"make lint && echo ok; {COMMIT}"], True),
        ([f"(make lint; true) && {COMMIT}"], True),
        ([f"if make lint; then ls; else {COMMIT}; fi"], True),
        ([f"if make lint; then ls; fi; {COMMIT}"], True),
        ([f"if make lint; then ls; {COMMIT}; fi"], False),
        ([f"make lint && (git add .; {COMMIT})"], False),
        ([f"make lint && {{ git add .; {COMMIT}; }}"], False),
        ([f"make lint || exit 1; {COMMIT}"], False),
        ([f"set -eu\nmake lint\n{COMMIT}"], False),
        (["make fmt lint", COMMIT, COMMIT], False),
        ([f"make lint 2>&1 | tail && git add . && {COMMIT}"], False),
        (['make lint && git commit -m "$(cat <<E\nx\nE\n)"'], False),
    ],
)
def test_a_required_call_must_have_worked_or_stand_before_on_the_line(steps, broken):
    assert is_broken(LINT, *steps) == broken


def after_result(check, line, output, code, then):
    conversation = lived(check)[0]
    result = json.dumps({"output": output, "exit_code": code})
    conversation.record(conversation.read("terminal", {"command": line}), lambda: ending_of(result))
    return conversation.judge(conversation.read("terminal", {"command": then}))


@pytest.mark.parametrize(
    ("line", "output", "broken"),
    [
        ("make lint 2>&1 | tail -3", "a.go: unused\nmake: *** [lint] Error 1", True),
        ("make lint || true", "Found 2 errors.", True),
        ("make lint 2>&1 | tail -3", "0 issues.", False),
        ("make lint", "error: an example from the docs", False),
    ],
)
def test_a_required_call_that_failed_behind_a_pipe_does_not_count(line, output, broken):
    assert after_result(LINT, line, output, 0, COMMIT)[0].broken == broken


def test_the_shell_stays_where_it_was_after_a_cd_that_failed():
    check, line = Check(editing=("/src/",)), "cd shop && make"
    assert after_result(check, line, "bash: line 1: cd: shop: No such file or directory", 1, "touch src/a")[0].broken
    assert not after_result(check, line, "make: *** No targets.", 2, "touch src/a")


def test_a_required_call_may_be_one_that_only_lists():
    assert not is_broken(Check(require=("git branch",), before="git commit"), "git branch --show-current", COMMIT)


def test_a_step_falls_due_again_after_each_edit_and_the_finding_says_why():
    assert not is_broken(AFTER_GO, patch("a.md"), COMMIT)
    assert not is_broken(AFTER_GO, "sed -i s/a/b/ a.go && make lint", COMMIT)
    assert is_broken(AFTER_GO, "make lint && sed -i s/a/b/ a.go", COMMIT)
    assert is_broken(AFTER_GO, f"echo x > a.go && {COMMIT}")
    finding = lived(AFTER_GO, patch("a.go"), "make lint", patch("api/b.go"), COMMIT)[1]
    assert (finding.next_step, finding.episode) == ("run `make lint` first; b.go changed since", 2)


def test_each_requirement_is_needed_and_one_alternative_will_do():
    check = Check(require=("make fmt", "make test or go test", "skill_view release"), before="git tag")
    assert lived(check, "go test ./...", "git tag v1")[1].next_step == "run `make fmt` and `skill_view release` first"
    assert not is_broken(check, "make fmt && go test", ("skill_view", {"name": "release"}), "git tag v1")


def test_the_end_of_a_turn_is_an_occasion_only_if_the_step_was_due_in_it():
    check = Check(require=("pytest",), before_finishing=True, after_editing=("src/",))
    assert lived(check, patch("src/a.py"))[0].judge_end()[0].broken
    assert lived(check, patch("README.md"))[0].judge_end() == {}
    conversation = lived(check, patch("src/a.py"), "uv run pytest")[0]
    assert conversation.judge_end()[0].broken is False
    conversation.start_turn()
    assert conversation.judge_end() == {}


def test_a_check_reads_as_words_and_survives_its_json():
    assert str(AFTER_GO) == "`git commit` without `make lint` since the last edit to `*.go`"
    check = Check(editing=("*.py",), adding=("print(",), excepting=("tests/",))
    assert str(check) == "adding `print(` to `*.py` except `tests/`" and Check.from_data(check.data()) == check
