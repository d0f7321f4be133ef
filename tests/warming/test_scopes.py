"""Which templates a session gets under auto."""

import pytest

from tests.support import histories, samples
from warm_tui.core.checks.signs import Sign
from warm_tui.templates import collection
from warm_tui.templates.model import Lesson, Scope, Template, scoped
from warm_tui.warming import provisions


@pytest.fixture
def given(warm):
    return lambda text, *more: warm("auto", "preview", text, *more, "--json")[0]["templates"]


@pytest.mark.parametrize(
    ("about", "message", "fits"),
    [
        ("Fix an existing test that fails", "draft an email to my landlord to fix the existing leak", False),
        ("Fix an existing test that fails", "write a unit test for parse_date", True),
        ("Fix an existing test that fails", "book my driving test", False),
        ("Run pytest", "why is pytest so slow", True),
        ("ログを確認してください", "今日の予定を教えてください", False),
        ("データベースの移行を実行してください", "データベースを移行したい", True),
        ("서버 배포 로그", "서버에서 배포가 실패했어요", True),
        ("서버 배포 로그 확인해 주세요", "내일 날씨를 확인해 주세요", False),
    ],
)
def test_a_template_fits_by_the_requests_that_its_examples_came_from(workspace, given, about, message, fits):
    collection.save(workspace, samples.template("t", samples.example("make", intent="Make it.", request=about)))
    assert bool(given(message)) is fits


def test_a_session_gets_every_template_in_scope_and_the_best_that_fits(workspace, warm, given, tmp_path):
    for name in ("everywhere", "shop", "uploads", "worse"):
        collection.save(workspace, samples.template(name, description="upload retries" * (name == "uploads")))
    warm("templates", "edit", "everywhere", "--scope", "always")
    warm("templates", "edit", "shop", "--folder", "shop")
    assert given("a poem") == given("a poem", "--folder", "shopping") == ["everywhere"]
    assert given("upload tests and retries", "--folder", tmp_path / "shop/src") == ["everywhere", "shop", "uploads"]
    assert "needs at least one folder" in warm("templates", "edit", "worse", "--scope", "folders", code=1).stderr


def test_preview_goes_over_recent_sessions_and_records_nothing(history, workspace, warm):
    collection.save(workspace, samples.template())
    histories.write(history, {"noted": [histories.user("[System note: upload tests]\n\nA poem")]})
    found = [(each["message"], each["templates"]) for each in warm("auto", "preview", "--json")]
    assert found == [("A poem", []), ("Fix the failing upload test", ["basics"]), ("Run the report", [])]
    assert warm("stats", "--json")["total_provisions"] == 0


def test_told_in_says_which_lessons_are_in_the_seed_and_which_wait(workspace, tmp_path):
    signed = [Lesson(f"Rule {n}.", Sign("terminal", f"cause {n}"), sessions=9 - n) for n in range(6)]
    collection.save(workspace, Template("lessons", lessons=tuple(signed), scope=Scope.ALWAYS))
    shop = scoped(Scope.FOLDERS, [str(tmp_path / "shop")])
    collection.save(workspace, Template("shop", lessons=(Lesson("Be brief.", pinned=True),), **shop))
    told = provisions.told_in(workspace, "shop/src")
    assert [each.rule for each in told.in_seed] == ["Be brief.", *(f"Rule {n}." for n in range(5))]
    assert [each.rule for each in told.waiting] == ["Rule 5."] and told.templates == ("lessons", "shop")
    assert "Be brief." in told.seed.opening and provisions.told_in(workspace, "shopping").templates == ("lessons",)
