"""How often a lesson is broken, before and since it was taught, and what followed its holds."""

from dataclasses import replace

import pytest

from tests.support import histories
from tests.support.histories import NOW, pair, reply, shell, user
from warm_tui.core.checks.check import Check
from warm_tui.core.checks.signs import Sign
from warm_tui.core.ledger import interventions
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.core.sessions import holds
from warm_tui.evidence import breaches, standing
from warm_tui.evidence.after_holds import AfterHolds
from warm_tui.evidence.breaches import Broken
from warm_tui.lessons import taught, writing

DAY = 86400
PUSH = Lesson("Never push to main.", check=Check(avoid=("git push main",)), pinned=True)
LINT = Lesson("Lint.", check=Check(require=("make lint",), before="git commit", after_editing=("*.go",)), pinned=True)
LOCK = Lesson("No lock files.", check=Check(editing=("*.lock",)), pinned=True)
TO_MAIN, TO_FIX, COMMIT = "git push origin main", "git push origin fix", "git commit -m x"


def edit(path="a.go"):
    return pair("write_file", {"path": path, "content": "x"}, {"bytes_written": 1})


def held(lesson, command):
    return pair("terminal", {"command": command}, holds.refusal([holds.Breach(lesson)]))


@pytest.fixture
def teach(workspace):
    return lambda lesson, days_ago=10: writing.add(replace(workspace, clock=lambda: NOW - days_ago * DAY), lesson)[1]


@pytest.fixture
def session(workspace):
    def write(name, days_ago, messages, held_by=()):
        histories.write(workspace.database, {name: [user("Go"), *messages, reply("Done")]}, cwd="/srv/shop")
        histories.change(
            workspace.database, f"UPDATE sessions SET started_at = {NOW - days_ago * DAY} WHERE id = '{name}'"
        )
        with workspace.ledger() as ledger:
            interventions.count_holds(ledger, name, held_by, NOW - min(days_ago, 9) * DAY)

    return write


@pytest.fixture
def count(browser):
    def counted():
        browser.refresh()
        return breaches.count(browser, taught.every(browser.workspace), browser.sessions())

    return counted


def test_calls_are_split_at_the_time_of_teaching_which_an_edit_and_a_move_leave_as_it_is(
    teach, session, count, workspace, tmp_path
):
    session("old", 22, [*shell(TO_MAIN), *shell(TO_MAIN), *shell(TO_FIX)])
    session("new", 8, shell(TO_MAIN))
    session("newest", 0, shell(TO_FIX))
    lesson = teach(PUSH)
    writing.edit(workspace, taught.one(workspace, lesson.id), lambda old: replace(old, rule="Not main."), ["/srv"])
    (found,) = count().lessons
    assert (found.taught_at, found.before, found.since) == (NOW - 10 * DAY, Broken(2, 3), Broken(1, 2))
    assert found.weeks == [*[Broken()] * 8, Broken(2, 3), Broken(), Broken(1, 1), Broken(0, 1)] and found.this_week == 0


def test_in_a_session_that_was_open_when_it_was_taught_since_starts_at_the_first_hold(teach, session, count):
    lesson = teach(PUSH)
    session("long", 11, [*shell(TO_MAIN), *held(lesson, TO_MAIN), *shell(TO_FIX)], [lesson])
    (found,) = count().lessons
    assert (found.before, found.since) == (Broken(1, 1), Broken(1, 2))


def test_a_cold_session_does_not_count_against_a_lesson_that_it_was_not_told(teach, session, count, monkeypatch):
    teach(replace(PUSH, pinned=False))
    teach(replace(PUSH, rule="Always sent."))
    session("cold", 1, shell(TO_MAIN))
    monkeypatch.setattr("warm_tui.history.browser.Browser.arms", lambda _: {"cold": "cold"})
    untold, told = count().lessons
    assert (untold.cold, untold.since, untold.this_week, untold.weeks[-1].matches) == (Broken(1, 1), Broken(), 0, 0)
    assert (told.cold, told.since, told.this_week) == (Broken(), Broken(1, 1), 1)


def test_a_lesson_with_only_a_sign_is_counted_among_the_calls_to_its_tool(teach, session, count, browser):
    teach(Lesson("Use yq.", Sign("terminal", "jq: command not found")))
    teach(Lesson("Be brief."))
    session("s", 1, [*shell("jq .", "bash: jq: command not found", 127), *shell("ls"), *edit()])
    signed, bare = count().lessons
    assert (signed.since, bare) == (Broken(1, 2), None)
    assert breaches.broken_this_week(browser, browser.sessions()) == 1


@pytest.mark.parametrize(
    ("lesson", "calls", "times", "after"),
    [
        (PUSH, [held(PUSH, TO_MAIN), shell("ls"), shell(TO_FIX)], 1, AfterHolds(right_way=1)),
        (PUSH, [held(PUSH, TO_MAIN), shell("git push -u origin HEAD:main")], 1, AfterHolds(again=1)),
        (PUSH, [held(PUSH, TO_MAIN), shell(TO_FIX), shell(TO_MAIN)], 1, AfterHolds(again=1)),
        (PUSH, [held(PUSH, TO_MAIN), [reply("No."), user("Push a branch")], shell(TO_FIX)], 1, AfterHolds(nothing=1)),
        (PUSH, [shell(TO_FIX)], 2, AfterHolds(unseen=2)),
        (
            LINT,
            [edit(), held(LINT, COMMIT), shell("make lint"), shell(COMMIT), edit(), held(LINT, COMMIT), shell(COMMIT)],
            2,
            AfterHolds(right_way=1, again=1),
        ),
        (LOCK, [held(LOCK, "echo x > uv.lock"), shell("cat uv.lock")], 1, AfterHolds(nothing=1)),
    ],
    ids=["right", "again", "right then again", "only when told", "in a script", "order", "a look"],
)
def test_what_followed_a_hold(teach, session, count, lesson, calls, times, after):
    session("s", 1, [message for call in calls for message in call], [teach(lesson)] * times)
    counted = count()
    assert AfterHolds.of(counted.lessons[0].holds) == after == counted.week.after and counted.week.held == times


def test_the_week_counts_a_call_once_and_stats_and_the_list_open_with_it(teach, session, count, warm, browser):
    lessons = [teach(PUSH), teach(replace(PUSH, rule="Not main."))]
    session("now", 1, [*held(PUSH, TO_MAIN), *shell(TO_FIX)], lessons)
    session("then", 8, held(PUSH, TO_MAIN), lessons)
    week = count().week
    assert (week.sessions, week.held, week.after) == (1, 1, AfterHolds(right_way=1))
    summary = standing.summaries(browser, standing.every(browser))[0]
    assert (summary.held, summary.after_holds, summary.broken_this_week) == (2, AfterHolds(1, 0, 1), 1)
    assert warm("stats").stdout.startswith("This week: ") and warm("lessons", "list").stdout.startswith("This week: ")
    shown = warm("lessons", "show", lessons[0].id, "--json")
    assert [call["after_hold"] for call in shown["calls"]] == ["right_way", "nothing"]


@pytest.mark.parametrize(("then", "after"), [(shell("pytest"), AfterHolds(right_way=1)), ([], AfterHolds(nothing=1))])
def test_a_turn_that_was_sent_back_went_the_right_way_if_it_ended_with_the_step_done(
    teach, session, count, then, after
):
    check = Check(require=("pytest",), before_finishing=True, after_editing=("*.go",))
    lesson = teach(Lesson("Test it.", check=check, pinned=True))
    session("s", 1, [*edit(), reply("Done, I think."), *then], held_by=[lesson])
    assert count().week.after == after
