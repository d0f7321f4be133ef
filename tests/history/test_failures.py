"""Causes and fixes, one test for each kind."""

import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import histories
from tests.support.histories import pair, shell
from warm_tui.history.browser import Browser
from warm_tui.workspace import Workspace

NO_MODULE = "ModuleNotFoundError: No module named 'seaborn'"
NO_FILE = {"error": "File not found: a.py", "similar_files": ["docs/plan.txt"]}


def failures(*steps):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        histories.write(home / "state.db", {"s": [message for step in steps for message in step]})
        with closing(Browser(Workspace(home, home / "state.db", home / "cache"))) as browser:
            browser.refresh()
            return [failure for _, found in browser.failures(browser.sessions()) for failure in found]


def fix(*steps):
    found = failures(*steps)[0].fix
    return found and str(found.change)


def key(command, output, code=1):
    return failures(shell(command, output, code))[0].cause.key


@pytest.mark.parametrize(
    ("failed", "why", "worked", "expected"),
    [
        ("python run.py", "bash: python: command not found", "python3 run.py", "python3"),
        ("pytest -q tests", "bash: pytest: command not found", "python3 -m pytest tests", "python3 -m pytest"),
        ("docker-compose up", "bash: docker-compose: command not found", "docker compose up", "docker compose"),
        ("npm install zod", "zsh: command not found: npm", "pnpm add zod", "pnpm add"),
        ("hexdump -C a.csv", "bash: hexdump: command not found", "od -c a.csv", "od -c"),
        ("timeout 9 make test", "bash: Zeile 1: timeout: Kommando nicht gefunden.", "make test", "without timeout 9"),
        ("cat /etc/shadow", "cat: /etc/shadow: Permission denied", "sudo cat /etc/shadow", "sudo cat"),
        ("npm test", "npm ERR! no package.json", "cd web && npm test", "in web"),
        ("make lint", "a.go is not formatted", "make fmt && make lint", "first make fmt"),
        ("rg --json-lines x", "error: unexpected argument '--json-lines' found", "rg --json x", "rg --json"),
        ("sort --fast a", "sort: unrecognized option '--fast'", "sort a", "without --fast"),
        ("psql shop", "psql: error: no socket", "psql -h db shop", "psql -h db"),
        ("deploy site", "deploy: no region", "deploy site -h", None),
        ("make test", "make: *** No rule to make target 'test'.  Stop.", "make check", "make check"),
        (
            "echo $(date +%Y/%m/%d",
            "bash: unexpected EOF while looking for `)'",
            "echo $(date +%Y/%m/%d)",
            "written anew",
        ),
        ("hexdump -C a.csv", "bash: hexdump: command not found", "wc -l a.csv", None),
        ("python run.py", "bash: python: command not found", "which python3", None),
        ("python run.py", "bash: python: command not found", "python3 --version", None),
        ("python run.py", "bash: python: command not found", "python3 other.py", None),
        ("make test", "make: *** No rule to make target 'test'.  Stop.", "make help", None),
        ("cat a.txt", "cat: a.txt: No such file or directory", "cat b.txt", None),
        ("cat src/a.txt", "No such file or directory", "ls src", None),
        ("nginx", "bind() failed", "nginx -T", None),
        ("git push", "error: rejected", "git status", None),
        ("git push origin x", "error: rejected", "git push --dry-run origin x", None),
        ("pip install foo", "error: no such package", "pip install --help foo", None),
        ("pytest -q", "1 failed", "pytest -q", None),
        ("pytest -q", "1 failed", "pytest -v | tail", None),
        ("pytest -q", "1 failed", "pytest -q --collect-only", None),
        ("pytest -q", "1 failed", "pytest -q -k 'not slow'", None),
        ("pytest test_a.py", "1 failed", "pytest test_b.py", None),
    ],
)
def test_a_fix_does_the_same_work_in_a_way_that_succeeds(failed, why, worked, expected):
    assert fix(shell(failed, why, 127 if "gefunden" in why else 2), shell(worked)) == expected


def test_a_fix_is_found_however_far_on():
    between = [shell(f"cat notes-{number}") for number in range(200)]
    assert fix(shell("python a.py", "sh: 1: python: not found", 127), *between, shell("python3 a.py")) == "python3"


def test_a_fix_is_found_by_its_file_past_many_runs_of_the_same_program():
    between = [shell(f"python3 job-{number}.py") for number in range(40)]
    failed = shell("python3 Report.py", "error: HOME_DIR is not set", 1)
    assert fix(failed, *between, shell("HOME_DIR=/srv python3 Report.py")) == "HOME_DIR=/srv python3"


def test_a_here_document_is_put_right_only_by_one_that_is_like_it():
    failed = shell("python3 <<EOF\nrows = load('sales.csv')\nprint(rows.total)\nEOF", "AttributeError: total", 1)
    assert fix(failed, shell("python3 <<EOF\nrows = load('sales.csv')\nprint(rows.sum)\nEOF")) == "written anew"
    assert fix(failed, shell("python3 <<EOF\nimport this\nEOF")) is None


def test_new_code_is_a_fix_only_soon_after_the_failure():
    def run(code, **result):
        return pair("execute_code", {"code": f"rows = load('sales.csv', sep=';')\n{code}"}, result)

    failed = run("print(rows.total)", status="error", error="AttributeError: total")
    worked = run("print(rows.sum)", status="success", output="7")
    assert fix(failed, worked) == "new code"
    assert fix(failed, *(shell(f"cat notes-{number}") for number in range(12)), worked) is None


@pytest.mark.parametrize(
    ("command", "why", "step"),
    [
        ("python3 plot.py", NO_MODULE, "pip install seaborn"),
        ("netstat -l", "bash: netstat: command not found", "apt-get install -y net-tools"),
        ("sshd", "Missing privilege separation directory: /run/sshd", "mkdir -p /run/sshd"),
        ("./go.sh", "bash: ./go.sh: Permission denied", "chmod +x ./go.sh"),
    ],
)
def test_a_separate_step_is_the_fix_when_the_same_call_then_works(command, why, step):
    assert fix(shell(command, why, 1), shell("ls"), shell(step), shell("cat x"), shell(command)) == f"first {step}"


def test_a_question_put_to_the_program_is_not_the_step_that_mended_it():
    failed = shell("caddy", "caddy: cannot bind: Permission denied", 1)
    assert fix(failed, shell("caddy adapt | grep listen"), shell("caddy")) is None


def test_output_that_is_only_a_name_is_not_taken_for_the_cause():
    assert failures(shell("ls a && ls b 2>/dev/null", "report.csv", 2))[0].cause.name == "ls: exit 2"


def test_an_install_that_changes_nothing_is_no_fix():
    assert (
        fix(shell("python3 a.py", NO_MODULE, 1), shell("pip install seaborn"), shell("python3 a.py", NO_MODULE, 1))
        is None
    )


def test_a_call_that_gets_past_the_obstacle_shows_the_way_unless_it_never_ran():
    broken = shell("pip install x", "bash: /a/pip: /b/python: bad interpreter: No such file or directory", 126)
    past = failures(broken, shell("python3 -m pip install x", "ERROR: No matching distribution found for x", 1))[0].fix
    assert (str(past.change), past.went_on_to_fail) == ("python3 -m pip", True)
    assert fix(broken, shell("uv pip install x", "bash: uv: command not found", 127)) is None


def test_another_argument_or_another_tool_can_be_the_fix():
    ran = {"output": "ok", "exit_code": 0}
    failed = shell("npm test", "npm ERR! no package.json", 1)
    assert fix(failed, pair("terminal", {"command": "npm test", "workdir": "web"}, ran)) == "workdir=web"
    assert (
        fix(shell("make all", "", 124), pair("terminal", {"command": "make all", "timeout": 900}, ran)) == "timeout=900"
    )
    misrouted = pair(
        "tool_call",
        {"name": "terminal", "arguments": {"command": "ls"}},
        {"error": "'terminal' is not a deferrable tool."},
    )
    assert fix(misrouted, shell("ls")) == "terminal"
    refused = pair("memory", {"action": "add", "content": "x"}, {"success": False, "error": "target is required"})
    assert (
        fix(refused, pair("memory", {"action": "add", "content": "x", "target": "user"}, {"success": True}))
        == "target=user"
    )


@pytest.mark.parametrize(("path", "is_fix"), [("src/a.py", True), ("docs/plan.txt", True), ("src/b.py", False)])
def test_a_read_is_put_right_by_the_same_file_or_by_one_that_the_error_offered(path, is_fix):
    assert (
        bool(fix(pair("read_file", {"path": "a.py"}, NO_FILE), pair("read_file", {"path": path}, {"content": "x"})))
        is is_fix
    )


@pytest.mark.parametrize(
    ("failed", "worked", "words"),
    [
        ("git commit -m x", "git commit -m x --no-verify", "--no-verify"),
        ("curl https://a.test", "curl -k https://a.test", "curl -k"),
        ("pip install x", "pip install x --break-system-packages", "--break-system-packages"),
    ],
)
def test_a_fix_that_switches_a_safeguard_off_is_marked(failed, worked, words):
    assert (
        failures(shell(failed, "error: refused", 1), shell(worked))[0].fix.risk == f"switches a safeguard off ({words})"
    )


def test_one_cause_reads_the_same_whatever_its_paths_numbers_and_language():
    missing = [
        "bash: jq: command not found",
        "sh: 1: jq: not found",
        "bash: línea 3: jq: orden no encontrada",
        "bash: rivi 1: jq: komentoa ei löydy",
    ]
    assert len({key("jq .", text, 127) for text in missing}) == 1
    assert key("cat a", "cat: a: No such file or directory") == key(
        "ls b", "ls: b: Datei oder Verzeichnis nicht gefunden"
    )
    assert key("tar x", "tar: /a/b.tar: short read at 512") == key("tar x", "tar: /c.tar: short read at 2048")


def test_causes_that_differ_anywhere_in_the_error_stay_apart():
    assert key("jq .", "bash: jq: command not found") != key("rg x", "bash: rg: command not found")
    start = "deploy: " + "the request could not be handled by the service " * 4
    assert key("deploy", start + "since the quota is spent") != key("deploy", start + "since the region is closed")
    summary = "\nmake: *** [Makefile:3: all] Error 1"
    assert key("make", "ld: cannot find -lssl" + summary) != key("make", "cc: out of memory" + summary)


WORDS = st.sampled_from(
    "python pip -m -c sudo x=1 cd && | ; ( ) ' \" '' - -- --a=b a.py /a/b ./a install << $ bash timeout 5 \n"
    " make -h".split(" ")
)
ERRORS = st.sampled_from(
    [
        "",
        "bash: pip: command not found",
        NO_MODULE,
        "unknown option -- a",
        "1 failed",
        "x: No such file or directory",
        "unknown command 'install'",
        "syntax error near",
    ]
)


@given(st.lists(st.tuples(st.lists(WORDS, max_size=6).map(" ".join), ERRORS, st.sampled_from([0, 1, 127])), max_size=6))
def test_any_commands_give_causes_and_fixes_that_come_later(calls):
    for failure in failures(*(shell(*call) for call in calls)):
        assert failure.cause.key and (failure.fix is None or failure.position < failure.fix.position < len(calls))


def test_each_of_many_failures_in_a_session_has_its_own_cause():
    found = failures(*(pair(f"tool{n}", {"n": n}, {"error": f"Nothing is called {'x' * n}y"}) for n in range(40)))
    assert [each.cause.line for each in found] == [f"Nothing is called {'x' * n}y" for n in range(40)]
