"""The three kinds of check in a live session, and that the history says the same of it afterwards."""

import json
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support import histories
from tests.support.histories import pair, reply, shell, user
from tests.support.hooks import RAN, Hermes
from warm_tui.core.checks.check import Check
from warm_tui.core.sessions import holds
from warm_tui.lessons import trying
from warm_tui.templates import collection
from warm_tui.templates.model import Lesson, Scope, Template, scoped

AFTER_GO = Check(require=("make lint",), before="git commit", after_editing=("*.go",))
LINT = Lesson("Lint first.", check=AFTER_GO, pinned=True, id="lint")
TEST = Lesson("Test it.", check=Check(require=("pytest",), before_finishing=True, after_editing=("*.py",)), pinned=True)
EDIT, COMMIT = "echo x >> a.go", "git commit -m a"
FAILED = '{"output": "no", "exit_code": 2}'


def teach(workspace, *lessons, **scope):
    collection.save(workspace, Template("rules", lessons=lessons, **scope or {"scope": Scope.ALWAYS}))


def test_an_order_holds_each_time_that_its_step_falls_due_and_says_what_to_do(hermes, workspace):
    teach(workspace, LINT)
    hermes.begin()
    held = [holds.is_held(hermes.call(line)) for line in (COMMIT, EDIT, COMMIT, COMMIT, EDIT)]
    assert held == [False, False, True, False, False]
    assert "run `make lint` first; a.go changed since" in json.loads(hermes.call(COMMIT))["error"]
    assert hermes.call(EDIT) == hermes.call("make lint") == hermes.call(COMMIT) == RAN


def test_a_turn_is_sent_back_once_while_its_step_is_due(hermes, workspace):
    teach(workspace, TEST)
    hermes.begin()
    assert hermes.calls.on_finishing(session_id="s") is None
    hermes.call("echo x > a.py")
    assert "run `pytest` first" in hermes.calls.on_finishing(session_id="s")["message"]
    assert hermes.calls.on_finishing(session_id="s") is None


@pytest.mark.parametrize(("last", "due"), [(EDIT, True), ("make lint", False)])
def test_a_due_step_outlives_a_restart_and_a_compaction_whose_copies_count_for_nothing(hermes, workspace, last, due):
    teach(workspace, LINT)
    first = shell("make lint" if due else EDIT, call_id="1")
    histories.write(workspace.database, {"s": [user("Go"), *first]}, end_reason="compression")
    histories.write(workspace.database, {"helper": shell(last)}, parent_session_id="s", source="subagent")
    histories.write(workspace.database, {"sequel": [user("Go"), *first]}, parent_session_id="s")
    hermes.begin("sequel")
    assert holds.is_held(hermes.call(COMMIT, "sequel")) == due


def test_a_new_conversation_in_a_chat_owes_nothing_of_the_last(hermes, workspace):
    teach(workspace, LINT)
    histories.write(workspace.database, {"old": shell(EDIT)}, end_reason="session_reset")
    histories.write(workspace.database, {"s": []}, parent_session_id="old")
    hermes.begin()
    assert hermes.call(COMMIT) == RAN


def test_a_folder_s_stop_binds_a_session_that_started_above_it(hermes, workspace, tmp_path):
    stop = Lesson("No pushing.", check=Check(("git push",)), stop=True)
    teach(workspace, stop, **scoped(Scope.FOLDERS, [str(tmp_path / "shop")]))
    histories.write(workspace.database, {"s": []}, cwd=str(tmp_path))
    assert stop.rule not in json.dumps(hermes.begin())
    assert [holds.is_held(hermes.call(line)) for line in ("git push", "cd shop", "git push")] == [False, False, True]


STOPS = [
    Lesson(f"Rule {number}.", check=check, stop=True, id=str(number))
    for number, check in enumerate(
        (
            AFTER_GO,
            Check(require=("skill_view deploy",), before="kubectl apply"),
            Check(avoid=("git push --force", "rm -r data"), use=("background=true",)),
            Check(editing=("gen/**", "*.py"), adding=("print(",)),
            Check(reading=("/api/*.key",)),
            Check(editing=("data/raw/*.csv",)),
        )
    )
]
LINES = [
    *(EDIT, COMMIT, "make lint", "make lint | tail", f"make lint && {COMMIT}", "kubectl apply -f a", "cd api", "cd .."),
    *(
        "cd gen",
        "cd -",
        "cd api && make lint",
        "curl -o c.go https://example.com",
        "for f in a.key b; do cat $f; done",
        "bash <<E\ngit push -f\nE",
        "cat a.key",
        "git push -f",
        "rm -fr ./data",
        "echo 'print(' > a",
        f"echo {'word ' * 50}; git push o +x",
    ),
]
CALLS = st.one_of(
    st.builds(
        lambda line, more: ("terminal", {"command": line, **more}),
        st.sampled_from(LINES),
        st.sampled_from([{}, {}, {"workdir": "/srv/shop/api"}, {"workdir": "/srv/blog"}, {"background": True}]),
    ),
    st.sampled_from(
        [
            ("write_file", {"path": "b.py", "content": "print(1)"}),
            ("write_file", {"path": "b.go", "content": ""}),
            ("patch", {"mode": "patch", "patch": "*** Update File: x\n" + "+a\n" * 99 + "*** Add File: c.go\n+b"}),
            ("read_file", {"path": "api/b.key"}),
            ("search_files", {"pattern": "x", "path": "a.key"}),
            ("skill_view", {"name": "deploy"}),
        ]
    ),
)
NO_FOLDER = '{"output": "bash: line 1: cd: api: No such file or directory", "exit_code": 1}'
RESULTS = st.sampled_from([RAN, RAN, FAILED, NO_FOLDER, '{"output": "make: *** [lint] Error 1", "exit_code": 0}'])


@settings(max_examples=40, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(st.tuples(CALLS, RESULTS), min_size=5, max_size=30))
def test_the_history_and_the_plugin_agree_on_any_sequence_of_calls(hermes, workspace, browser, steps):
    if not collection.store(workspace).has("rules"):
        teach(workspace, *STOPS, **scoped(Scope.FOLDERS, ["/srv/shop"]))
    with closing(histories.connect(workspace.database)) as db:
        own = f"s{db.execute('SELECT count(*) FROM sessions').fetchone()[0]}"
        histories.add(db, own, [user("Go")], cwd="/srv/shop")
        (live := Hermes(workspace)).begin(own)
        stopped = set()
        for at, ((tool, arguments), result) in enumerate(steps):
            got = live.calls.on_tool(tool, arguments, lambda _, result=result: result, session_id=own)
            stopped |= {(lesson.id, at) for lesson in STOPS if lesson.rule in got}
            histories.append(db, own, pair(tool, arguments, got, call_id=str(at)))
        histories.append(db, own, [reply("Done.")])
    browser.refresh()
    tried = trying.try_checks(browser, [each.placed(["/srv/shop"]) for each in STOPS], [browser.session(own)])
    assert {(str(number), at) for number, each in enumerate(tried) for _, own in each.calls for at in own} == stopped
