"""The contract of the command line: its keys, streams and exit codes."""

import os
import subprocess
import sys

import pytest

from tests.support import histories, samples
from tests.support.strategies import NASTY
from tests.support.unprivileged import warm_without_root
from warm_tui import __version__
from warm_tui.templates import collection

WARM = [sys.executable, "-m", "warm_tui"]


@pytest.mark.parametrize(
    ("command", "keys"),
    [
        (
            "sessions list",
            "id title source started_at messages calls failed unknown error_rate score category task_type",
        ),
        ("pairs list", "ref session_id message_id call_id tool verdict reason"),
        ("pairs suggest", "ref why"),
        ("templates list", "name status category task_type tags examples tokens provisions"),
        ("stats", "total_templates total_examples total_provisions categories task_types recent_provisions"),
        ("insights", "findings by_tool by_model mistakes"),
        ("plugin status", "installed enabled current"),
        ("auto status", "auto holdout"),
    ],
)
def test_each_report_has_its_keys_and_a_plain_form(history, workspace, warm, command, keys):
    collection.save(workspace, samples.template())
    report = warm(*command.split(), "--json")
    assert set(keys.split()) <= (report[0] if isinstance(report, list) else report).keys()
    assert warm(*command.split()).stdout.strip()


def test_a_provision_is_printed_recorded_and_not_called_delivered(workspace, warm):
    collection.save(workspace, samples.template())
    assert warm("provision", "--format", "anthropic", "--json")[1]["content"][0]["type"] == "tool_use"
    (recent,) = warm("stats", "--json")["recent_provisions"]
    assert (recent["template"], recent["session_id"], recent["delivered"]) == ("basics", None, False)


def test_an_overrule_changes_the_score(history, warm):
    before = warm("sessions", "show", "clumsy", "--json")
    warm("pairs", "overrule", before["pairs"][0]["ref"], "OK")
    assert warm("sessions", "show", "clumsy", "--json")["score"] > before["score"]


@pytest.mark.parametrize(
    ("command", "code", "cause"),
    [
        ("sessions show nope", 1, "no session 'nope'"),
        ("sessions list --sort scoer", 1, "Did you mean score"),
        ("pairs show good:1:0", 1, "no pair"),
        ("templates show nope", 1, "no template"),
        ("templates create ../x --session good", 1, "cannot name"),
        ("templates import", 1, "no older templates"),
        ("run --template basics", 1, "not on PATH"),
        ("auto on --holdout 20", 1, "fraction"),
        ("--profile nope stats", 1, "no profile"),
        ("--demo run", 1, "sample data"),
        ("", 1, "needs a terminal"),
        ("templates create x", 2, "--session or --pair"),
        ("sessions list --limit -1", 2, "--limit"),
    ],
)
def test_bad_input_gets_its_cause_on_stderr(history, workspace, warm, monkeypatch, command, code, cause):
    collection.save(workspace, samples.template())
    monkeypatch.setenv("PATH", "")
    done = warm(*command.split(), code=code)
    assert cause in done.stderr.splitlines()[-1] and not done.stdout


def test_text_from_a_session_reaches_the_terminal_as_text(home, warm):
    text = " ".join(NASTY).replace("\ud800", "")
    histories.write(
        home / "state.db", {"s": [histories.user(text), *histories.pair(text, {"command": text}, "Error " + text)]}
    )
    for command in (
        "sessions list",
        "sessions show s",
        "pairs list",
        "pairs show s:2:0",
        "insights",
        "pairs show s:2:0 --json",
    ):
        printed = subprocess.check_output([*WARM, *command.split()], text=True)
        assert "[/" in printed and not set(printed) & set("\x1b\x00\x07\x9b\u202e")


def test_a_closed_pipe_is_no_error(home):
    histories.write(home / "state.db", {"s": histories.shell("ls") * 3000})
    with subprocess.Popen(
        [*WARM, "pairs", "list", "--limit", "0"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as lister:
        lister.stdout.readline()
        lister.stdout.close()
        assert (lister.stderr.read(), lister.wait()) == (b"", 0)


def test_a_read_only_home_lists_its_templates_and_says_why_it_cannot_save(workspace, home):
    collection.save(workspace, samples.template())
    for path in (home / "warm").rglob("*"):
        path.chmod(0o555 if path.is_dir() else 0o444)
    (home / "warm").chmod(0o555)
    assert "basics" in warm_without_root("templates", "list").stdout
    (line,) = warm_without_root("templates", "archive", "basics").stderr.splitlines()
    assert "Cannot write" in line


@pytest.mark.parametrize(
    "code",
    [
        "import warm_tui; warm_tui.score_session([])",
        "from warm_tui.cli.main import cli; cli(['sessions', '-h'], standalone_mode=False)",
    ],
)
def test_neither_the_library_nor_a_command_loads_textual(code):
    assert (
        subprocess.run([sys.executable, "-c", f"{code}; import sys; sys.exit('textual' in sys.modules)"]).returncode
        == 0
    )


def test_version_and_completion(workspace, warm):
    collection.save(workspace, samples.template())
    assert __version__ in warm("--version").stdout and "_WARM_TUI_COMPLETE" in warm("completion", "fish").stdout
    asked = {"_WARM_TUI_COMPLETE": "bash_complete", "COMP_WORDS": "warm-tui templates show ba", "COMP_CWORD": "3"}
    assert subprocess.check_output(WARM, env=os.environ | asked, text=True).split() == ["plain,basics"]


def test_the_config_file_sets_thresholds_and_a_slip_in_it_is_named(history, warm, tmp_path, monkeypatch):
    monkeypatch.setenv("WARM_TUI_CONFIG", str(config := tmp_path / "config.toml"))
    config.write_text("[thresholds]\nsuccessful_error_rate = 0.5")
    assert len(warm("sessions", "list", "is:successful", "--json")) == 2
    config.write_text("[thresholds]\nseed_budgt = 5")
    assert "seed_budgt" in warm("sessions", "list", code=1).stderr
