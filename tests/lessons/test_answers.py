"""What is made of a model's answer: its array, a draft's check, what it claims, and where it applies."""

import json

import pytest

import warm_tui
from tests.support import histories
from tests.support.drafters import in_sessions, model
from tests.support.histories import pair, shell, user
from warm_tui.core.checks.check import Check
from warm_tui.lessons.comparing import contradicts, repeats
from warm_tui.lessons.draft import Draft

RIGHT, WRONG = (json.dumps({"rule": rule, "evidence": ["E1"]}) for rule in ("Call pip as a module.", "Mind the gap."))
EDIT = pair("patch", {"path": "gen/api.py", "old_string": "a", "new_string": "b"}, {"success": True})
COMMIT = shell("git commit -am Tidy")


def drafts():
    return [each for each in warm_tui.list_mistakes() if each.basis == "model"]


@pytest.mark.parametrize(
    "answer",
    [
        f"<thinking>Perhaps [{WRONG}]</thinking>[{RIGHT}]",
        f"<REASONING_SCRATCHPAD>[{WRONG}]</REASONING_SCRATCHPAD>\n```json\n[{RIGHT},]\n```",
        f"At first I had [{WRONG}], but it is:\n[\n  {RIGHT}\n] See [1].",
        f'[{RIGHT}] This has the form [{{"rule": "...", "evidence": []}}].',
        f'{{"rules": [{RIGHT}]}}',
    ],
)
def test_the_answer_is_the_last_array_outside_the_models_thinking(habit, answer):
    warm_tui.draft_lessons(ask=lambda _: answer)
    assert [each.rule for each in drafts()] == ["Call pip as a module."]


@pytest.mark.parametrize("rest", ["", ",", ', {"rule": "Mind', ', {"rule": "Mind.", "evidence": [], "check": {"avo'])
def test_the_whole_rules_of_an_answer_that_breaks_off_are_kept(habit, rest):
    with pytest.warns(UserWarning, match="broke off after 1 rule"):
        assert warm_tui.draft_lessons(ask=lambda _: f"[{RIGHT}{rest}").kept == 1


@pytest.mark.parametrize("answer", [f"<think>Perhaps [{WRONG}] or", '[{"rule": "Mind.", "evidence": [], "che'])
def test_thinking_or_a_first_rule_that_never_ends_is_no_answer(habit, answer):
    with pytest.raises(warm_tui.WarmError, match="Twice"):
        warm_tui.draft_lessons(ask=lambda _: answer)


@pytest.mark.parametrize(
    ("check", "kept"),
    [
        ({"avoid": ["git commit"], "use": ["--signoff"]}, True),
        ({"avoid": ["git commit"], "on_branch": ["main"]}, True),
        ({"editing": ["gen/**"]}, True),
        ({"require": ["make lint"], "before": "git commit", "after_editing": ["*.py"]}, True),
        ({"require": ["make lint"], "before_finishing": True}, True),
        ({"avoid": ["git push"]}, False),
        ({"avoid": ["make early"]}, False),
        ({"editing": ["docs/**"]}, False),
        ({"require": ["make lint"], "before": "git tag"}, False),
        ({"require": ["make lint"]}, False),
        ({"avoid": ["git commit"], "editing": ["gen/**"]}, False),
        ({"forbid": ["git commit"]}, False),
        ("git commit", False),
    ],
)
def test_a_check_of_any_kind_is_kept_only_if_it_works_and_meets_its_evidence(home, warm, check, kept):
    steps = [*shell("make early"), user("Next."), *EDIT, *COMMIT, histories.reply("Done."), user("No, not like that!")]
    in_sessions(home, steps, cwd="/srv/shop")
    warm_tui.draft_lessons(ask=model({"rule": "Mind the house rule.", "check": check}, about="USER: No"))
    (draft,) = drafts()
    assert ("check is left off" in warm("mistakes", "show", draft.id).stdout) is not kept
    assert warm_tui.teach(draft).lessons[0].check.data() == (check if kept else {})


@pytest.mark.parametrize(
    ("written", "sessions"),
    [
        ({"rule": "Keep out of the old folder.", "check": {"reading": ["old/**"]}}, 3),
        ({"rule": "There is no `old/` any more."}, 3),
        ({"rule": "Look before you read."}, 4),
    ],
)
def test_a_draft_claims_only_the_sessions_of_a_broad_group_that_bear_it_out(home, written, sessions):
    paths = [f"old/{name}.md" for name in "abc"] + [f"{name}{name}/{name}.txt" for name in "defghijkl"]
    missing = {path: pair("read_file", {"path": path}, {"error": f"File not found: {path}"}) for path in paths}
    histories.write(home / "state.db", {f"s{n}": steps for n, steps in enumerate(missing.values())}, cwd="/srv/shop")
    warm_tui.draft_lessons(ask=model(written, about="in 12 sessions"))
    assert [each.sessions for each in drafts()] == [sessions]


@pytest.mark.parametrize(
    ("steps", "check", "folders"),
    [
        ([*COMMIT, user("No, sign it off.")], None, ("/srv/shop",)),
        (shell("make ship", "make: *** No rule to make target 'ship'.  Stop.", 2), None, ("/srv/shop",)),
        (shell("tsc", "bash: tsc: command not found", 127), {"avoid": "tsc", "use": "npx tsc"}, ("/srv/shop",)),
        (shell("python a", "bash: python: command not found", 127), {"avoid": "python", "use": "python3"}, ()),
        (pair("book", {"card": "visa"}, {"error": "No such card"}), None, ()),
    ],
)
def test_a_draft_is_for_its_own_project_unless_it_is_about_the_machine_or_a_tool(home, steps, check, folders):
    in_sessions(home, steps, cwd="/srv/shop")
    warm_tui.draft_lessons(ask=model({"rule": "Mind the house rule.", "check": check}, about="session"))
    assert drafts()[0].folders == folders


def test_a_draft_from_chats_says_so_and_is_not_pinned(home, warm):
    in_sessions(home, [*COMMIT, user("[Guest] No, sign it off.")], source="telegram")
    warm_tui.draft_lessons(ask=model("Sign commits off.", about="sign it"), include_chats=True)
    (row,) = warm("mistakes", "list", "--json")
    assert row["from_chats"] and "from chats" in warm("mistakes", "list").stdout
    assert "rests on chats" in warm("mistakes", "teach", row["id"]).stderr
    assert not warm_tui.load_template("lessons").lessons[0].pinned


def test_a_draft_that_contradicts_a_lesson_is_kept_and_says_so(home, warm):
    in_sessions(home, [*shell("yarn add a"), user("No, we went back to bun."), *shell("bun add a")])
    lesson = warm_tui.add_lesson("Use `yarn add`, not `bun add`.").lessons[0]
    warm_tui.draft_lessons(ask=model("Use `bun add`, not `yarn add`.", about="back to"))
    (row,) = warm("mistakes", "list", "--json")
    assert row["contradicts"] == [lesson.id] and lesson.rule in warm("mistakes", "show", row["id"]).stdout


def test_a_lesson_for_another_project_makes_no_draft_a_repeat(home, tmp_path):
    in_sessions(home, [*COMMIT, user("No, sign it off.")], cwd="/srv/shop")
    warm_tui.add_lesson("Sign commits off.", folders=tmp_path)
    assert warm_tui.draft_lessons(ask=model("Sign commits off.", about="sign it")).kept == 1


@pytest.mark.parametrize(
    ("one", "other", "relation"),
    [
        ("Indent with tabs, not spaces.", "Indent with spaces, not tabs.", "opposite"),
        ("Always squash commits when merging.", "Never squash commits when merging.", "opposite"),
        ("Use `rg` instead of `grep`.", "Don't use `rg`; use `grep`.", "opposite"),
        ("Run `make fmt` before `make lint`.", "Run `make lint` before `make fmt`.", "other"),
        ("Run the tests before a merge.", "Run the tests after a merge.", "other"),
        ("Ask the search for at most 20 results.", "Ask the search for at most 50 results.", "other"),
        ("Nimm `yarn`, nicht `bun`.", "Nimm `bun`, nicht `yarn`.", "other"),
        ("Use `python3`, not `python`.", "`python` is missing here. Use `python3`.", "not opposite"),
        ("Always lint before a commit.", "Never commit without linting.", "not opposite"),
        ("Do not retry.", "When the registry is busy, wait a minute and retry the upload.", "other"),
        ("Use `rg`, not `grep`.", "Don't use `grep`; use `rg`.", "same"),
        ("Always sign commits off.", "Sign your commits off.", "same"),
    ],
)
def test_rules_are_compared_by_what_they_ask_for(one, other, relation):
    for first, second in ((Draft(one), Draft(other)), (Draft(other), Draft(one))):
        assert contradicts(first, second) is (relation == "opposite")
        assert relation == "not opposite" or repeats(first, second) is (relation == "same")


@pytest.mark.parametrize(
    ("rule", "expected"), [("To add a library, run `bun add <name>`.", True), ("Run `gh pr create --fill`.", False)]
)
def test_advice_that_breaks_a_lessons_check_contradicts_it(rule, expected):
    lesson = Draft("Keep to the house rules.", check=Check(("bun add", "gh pr create"), ("--draft",) * (not expected)))
    assert contradicts(Draft(rule), lesson) is expected


@pytest.mark.parametrize(("use", "expected"), [("git push -u origin <value>", False), ("git push fork", True)])
def test_a_fuller_form_of_what_is_allowed_is_no_contradiction(use, expected):
    named = Draft("Name the remote.", check=Check(("git push",), ("git push origin",)))
    assert contradicts(Draft("Push in full.", check=Check(("git push",), (use,))), named) is expected
