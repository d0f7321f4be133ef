import pytest
from warm_tui.history.mistakes.fixes import is_fix, mistake

from tests.support.histories import good_work, pair, shell
from warm_tui.history.pairs import read_messages
from warm_tui.templates.picking.mining import choose
from warm_tui.thresholds import DEFAULTS, Thresholds


def suggested(messages, thresholds=DEFAULTS, count=5):
    return [suggestion.pair.subject for suggestion in choose(read_messages(messages)[0], thresholds, count)]


def test_suggestions_skip_what_is_failed_empty_bookkeeping_harmful_or_alike():
    messages = [
        *shell("make", "error", 2),
        *shell("touch a", ""),
        *pair("search_files", {"pattern": "x"}, {"total_count": 0}),
        *pair("todo", {"todos": []}, {"todos": ["a"]}),
        *pair("memory", {"action": "add"}, {"success": True}),
        *shell("rm -rv build", "removed"),
        *shell("git push --force", "forced"),
        *shell("git status --short", "M a") * 3,
    ]
    assert suggested(messages) == ["git status --short"]


def test_suggestions_prefer_variety():
    reads = [m for name in "abcdef" for m in pair("read_file", {"path": name}, {"content": "x"})]
    assert {"df -h", "git diff"} < set(suggested([*reads, *shell("df -h"), *shell("git diff")], count=3))


def test_suggestions_stay_within_the_budget_and_never_shorten_arguments():
    big = pair("write_file", {"path": "big.txt", "content": "word " * 3800}, {"bytes_written": 19000})
    chosen = suggested([*big, *good_work()], Thresholds(seed_budget=200))
    assert 1 <= len(chosen) < 4 and "big.txt" not in chosen


@pytest.mark.parametrize(
    ("failed", "why", "worked", "expected"),
    [
        ("python run.py", "bash: python: command not found", "python3 run.py", True),
        ("pytest -q tests", "bash: pytest: command not found", "python3 -m pytest -q tests", True),
        ("docker-compose up", "bash: docker-compose: command not found", "docker compose up", True),
        ("cat /etc/shadow", "Permission denied", "sudo cat /etc/shadow", True),
        ("npm test", "npm ERR! no package.json", "cd web && npm test", True),
        ("python run.py", "bash: python: command not found", "which python3", False),
        ("python run.py", "bash: python: command not found", "python3 --version", False),
        ("cat a.txt", "No such file", "cat b.txt", False),
        ("cat src/a.txt", "No such file", "ls src", False),
        ("echo $(date +%Y/%m/%d", "bash: unexpected EOF", "echo $(date +%Y/%m/%d)", True),
        ("nginx", "bind() failed", "nginx -T", False),
        ("git push", "rejected", "git status", False),
        ("pytest -q", "1 failed", "pytest -q", False),
        ("pytest -q", "1 failed", "pytest -v | tail", False),
    ],
)
def test_a_fix_does_the_same_work_in_a_way_that_succeeds(failed, why, worked, expected):
    assert is_fix(*read_messages([*shell(failed, why, 127), *shell(worked)])[0]) is expected


def test_one_mistake_reads_the_same_whatever_its_paths():
    assert mistake("read_file", "File not found: src/a.py") == mistake("read_file", "File not found: notes.md")
    assert mistake("terminal", "exit 127: sh: 1: jq: not found") != mistake(
        "terminal", "exit 127: sh: 1: rg: not found"
    )
