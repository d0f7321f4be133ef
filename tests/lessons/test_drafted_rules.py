from contextlib import closing
from dataclasses import replace

import pytest

import warm_tui
from tests.support import histories, samples
from tests.support.histories import shell, user
from tests.support.samples import seed_of
from warm_tui.core.checks.signs import Sign
from warm_tui.curating import mining
from warm_tui.history.browser import Browser
from warm_tui.lessons import listing
from warm_tui.settings import Settings
from warm_tui.templates.model import Lesson
from warm_tui.thresholds import Thresholds


def test_a_rule_names_the_missing_target_without_one_sessions_flags(home):
    error = "make: *** No rule to make target 'build'.  Stop."
    session = [user("Build it"), *shell("make build -j $(nproc) V=1", error, 2)]
    session += shell("make dist -j $(nproc) V=1")
    histories.write(home / "state.db", {"one": session, "two": session})
    (mistake,) = warm_tui.list_mistakes(home=home)
    assert mistake.rule == "`make build` fails here (no such target). Use `make dist`."


def twice(home, **sessions):
    histories.write(home / "state.db", {f"{name}{n}": messages for name, messages in sessions.items() for n in (1, 2)})


BROKEN_PIP = shell("pip list", "bash: /a/pip: /b/python: bad interpreter: No such file or directory", 126)


def test_no_draft_advises_a_program_that_other_sessions_found_broken(home, warm):
    missing = shell("python3 a.py", "ModuleNotFoundError: No module named 'rich'", 1)
    twice(
        home,
        rich=[*missing, *shell("pip install rich"), *shell("python3 a.py"), *shell("pip freeze", "rich")],
        pip=[*BROKEN_PIP * 3, *shell("python3 -m pip list")],
    )
    warm("templates", "build", "t", "--min-messages", 2)
    built = warm_tui.load_template("t")
    assert [lesson.check.use for lesson in built.lessons] == [("python3 -m pip",)]
    assert not any("`pip install" in mistake.rule for mistake in warm_tui.list_mistakes())
    assert not [each for each in built.every_example if each.arguments["command"].startswith("pip")]
    assert warm("templates", "check", "t", "--json")["findings"] == []


def test_a_lesson_shows_the_fix_with_the_plainest_result(home):
    histories.write(
        home / "state.db",
        {
            "a": [*BROKEN_PIP, *shell("python3 -m pip list | grep x", "", 1)],
            "b": [*BROKEN_PIP, *shell("python3 -m pip list", "rich 14")],
            "c": [*BROKEN_PIP, *shell("python3 -m pip list | grep y", "", 1)],
        },
    )
    warm_tui.teach(warm_tui.list_mistakes(home=home)[0].id, home=home)
    assert warm_tui.load_template("lessons").lessons[0].example.arguments == {"command": "python3 -m pip list"}


def test_a_call_that_contradicts_a_lesson_is_found_and_never_sent(workspace, warm):
    pip = Lesson("Not that way.", Sign("terminal", "error"), check=warm_tui.Check(("pip",), ("python3 -m pip",)))
    rich = Lesson("Install it.", Sign("terminal", "error"), check=warm_tui.Check(use=("pip install rich",)))
    template = samples.template("t", samples.example("sudo pip list"), samples.example("python3 -m pip check"))
    saved = warm_tui.save_template(replace(template, lessons=(pip, rich)))
    assert [each["message"] for each in warm("templates", "check", "t", "--json")["findings"]] == [
        "what it advises breaks lesson 1",
        "it breaks lesson 1, so it is left out of the seed",
    ]
    seed = str(warm_tui.build_warm_conversation(saved))
    assert "pip check" in seed and "pip list" not in seed


def test_an_old_history_shows_its_own_last_weeks(home, warm, monkeypatch):
    twice(home, pip=BROKEN_PIP)
    histories.change(home / "state.db", "UPDATE sessions SET started_at = 1e9")
    monkeypatch.setenv("COLUMNS", "140")
    assert "···▆\n" in warm("mistakes", "list").stdout


def test_a_change_at_the_end_of_a_long_command_is_shown(home, warm):
    command = "convert " + " ".join(f"page-{number}.png" for number in range(60))
    twice(
        home, s=[*shell(f"{command} --fast", "convert: unrecognized option '--fast'", 2), *shell(f"{command} --quick")]
    )
    shown = warm("mistakes", "show", warm_tui.list_mistakes(home=home)[0].id).stdout
    assert "page-59.png --quick" in shown and "page-30.png" not in shown


@pytest.mark.parametrize("budget", range(330, 480, 10))
def test_a_built_template_keeps_within_the_budget_with_its_rules(home, workspace, budget):
    work = [m for command in ("make docs", "git log", "df -h", "npm ci") for m in shell(command)]
    twice(home, pip=[*BROKEN_PIP, *shell("python3 -m pip list"), *work])
    with closing(Browser(replace(workspace, settings=Settings(thresholds=Thresholds(seed_budget=budget))))) as browser:
        browser.refresh()
        built = mining.build(browser, "t", min_messages=2)
    assert built.lessons and built.examples and seed_of(built).tokens <= budget


def test_mistakes_are_counted_in_the_newest_failures_unless_all_are_asked_for(home, warm, monkeypatch):
    monkeypatch.setattr(listing, "RECENT_FAILURES", 2)
    twice(home, old=shell("jq .", "bash: jq: command not found", 127), pip=BROKEN_PIP, pip_too=BROKEN_PIP)
    histories.change(home / "state.db", "UPDATE sessions SET started_at = 1e9 WHERE id LIKE 'old%'")
    assert [each.sessions for each in warm_tui.list_mistakes()] == [3]
    assert "newest 2 failed calls" in warm("mistakes", "list").stderr
    pip, jq = warm_tui.list_mistakes(all=True)
    assert (pip.sessions, jq.sessions) == (4, 2) and "jq" in warm("mistakes", "show", jq.id).stdout


def test_a_session_that_a_chat_started_gives_a_lesson_no_example(home):
    work = [*BROKEN_PIP, *shell("python3 -m pip list", "rich 14")]
    histories.write(home / "state.db", {"chat": [user("Hello")], "a": work, "b": work})
    histories.change(home / "state.db", "UPDATE sessions SET source = 'telegram' WHERE id = 'chat'")
    histories.change(home / "state.db", "UPDATE sessions SET parent_session_id = 'chat' WHERE id != 'chat'")
    (lesson,) = warm_tui.teach(warm_tui.list_mistakes(home=home)[0].id, home=home).lessons
    assert lesson.check.use and lesson.example is None


def test_the_table_folds_mistakes_with_no_remedy_and_json_keeps_them(home, warm):
    twice(home, **{name: shell(f"{name} .", f"bash: {name}: command not found", 127) for name in ("jq", "yq")})
    ids = [each["id"] for each in warm("mistakes", "list", "--json")]
    table = warm("mistakes", "list").stdout
    assert len(ids) == 2 and "2 with no rule and no known remedy" in table and not any(each in table for each in ids)
    assert all(each in warm("mistakes", "list", "--all").stdout for each in ids)


@pytest.mark.parametrize(
    ("advice", "tried", "error", "is_quoted"),
    [
        ("Use --region to choose one.", "shipit deploy --region eu", "Error: unknown flag: --region", False),
        ("Use `shipit config init` first.", "shipit config init", "Error: no terminal to prompt on", False),
        ("Use --region to choose one.", "shipit status", "Error: no terminal to prompt on", True),
    ],
)
def test_an_error_s_advice_is_not_passed_on_where_following_it_failed(home, advice, tried, error, is_quoted):
    first = shell("shipit deploy", f"Error: no region is set. {advice}", 1)
    twice(home, s=[user("Ship it"), *first, *shell("ls"), *shell(tried, error, 1)])
    assert any(advice in mistake.rule for mistake in warm_tui.list_mistakes(home=home)) == is_quoted
