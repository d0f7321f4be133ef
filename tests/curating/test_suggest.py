from tests.support.histories import good_work, pair, shell
from warm_tui.curating.suggest import suggest
from warm_tui.history.messages import read_messages
from warm_tui.thresholds import DEFAULTS, Thresholds


def suggested(messages, thresholds=DEFAULTS, count=5):
    return [suggestion.pair.subject for suggestion in suggest(read_messages(messages)[0], thresholds, count)]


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
