"""Pinned lessons, holds and stops, as Hermes asks for them, on a real ledger."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from tests.support import histories
from tests.support.hooks import RAN, Hermes
from tests.support.model import is_seeded
from warm_tui.core import problems
from warm_tui.core.checks.check import Check
from warm_tui.core.checks.signs import Sign
from warm_tui.core.ledger import assignments, catalog, interventions, withdrawals
from warm_tui.core.ledger.database import ledger_path
from warm_tui.core.sessions.selection import Wanted
from warm_tui.templates import collection, reviewing
from warm_tui.templates.model import Lesson, Scope, Template, scoped
from warm_tui.warming import provisions

PUSH, NPM, CURL = "git push origin main", "npm install left-pad", "curl localhost"
STOP = Lesson("Never push to `main`.", check=Check(("git push main",)), stop=True, id="push")
HOLD = Lesson("Use `pnpm add`.", check=Check(("npm install",)), pinned=True, id="npm")
TESTED = Lesson("Use `http`.", check=Check(("curl",)), id="curl")
SIGNED = Lesson("Use `python3`.", Sign("terminal", "not found"), check=Check(("python",)), pinned=True, id="python")


@pytest.fixture(autouse=True)
def rules(hermes, workspace):
    collection.save(workspace, Template("rules", lessons=(STOP, HOLD, TESTED, SIGNED), scope=Scope.ALWAYS))


def refused(result):
    return json.loads(result).get("warm_tui_hold")


def hold_everyone_out(workspace):
    with workspace.ledger() as ledger:
        ledger.set("holdout", 1.0)


def test_a_stop_never_lets_its_call_run_and_a_look_alike_runs(hermes):
    hermes.begin()
    for _ in range(3):
        result = json.loads(hermes.call(f"cd shop && {PUSH}"))
        assert STOP.rule in result["error"] and "Do not repeat" in result["error"] and result["exit_code"]
        hermes.request()
    assert hermes.call("git push origin maintenance") == hermes.call(f"echo '{PUSH}'") == RAN
    with hermes.workspace.ledger() as ledger:
        assert interventions.holds_by_lesson(ledger)["push"].stopped == 3


def test_a_hold_takes_all_the_calls_of_one_answer_and_then_no_more_even_after_a_restart(hermes, workspace):
    hermes.begin()
    assert [refused(hermes.call(NPM, api_request_id=answer)) for answer in "112"] == ["held", "held", None]
    hermes.request()
    assert hermes.call(NPM, api_request_id="1") == RAN
    histories.write(workspace.database, {"sequel": []}, parent_session_id="s")
    restarted = Hermes(workspace)
    restarted.request("sequel"), restarted.begin("new")
    assert restarted.call(NPM, "sequel") == RAN and "repeat it and it will run" in restarted.call(NPM, "new")


def test_a_call_that_fails_by_itself_is_not_held_and_a_stopped_one_uses_up_its_hold(hermes):
    hermes.begin()
    assert hermes.call("python x.py") == RAN
    result = hermes.call(f"{NPM} && {PUSH}")
    assert refused(result) == "stopped" and HOLD.rule in result and hermes.call(NPM) == RAN


def test_the_holdout_gets_what_is_pinned_and_nothing_else(hermes, workspace):
    hold_everyone_out(workspace)
    sent = hermes.begin()
    assert all(each.rule in sent[1]["content"] for each in (STOP, HOLD, SIGNED))
    assert TESTED.rule not in json.dumps(sent) and "git status" not in json.dumps(sent)
    assert [refused(hermes.call(each)) for each in (PUSH, NPM, CURL)] == ["stopped", "held", None]
    assert SIGNED.rule in hermes.call("python", result='{"output": "not found", "exit_code": 127}')
    assert Hermes(workspace).request() == sent and hermes.given[0].arm == "holdout"


def test_no_coin_is_tossed_for_a_session_that_would_get_the_same_either_way(hermes, workspace):
    hold_everyone_out(workspace)
    reviewing.edit(workspace, "rules", lessons=(STOP,))
    assert is_seeded(hermes.begin(message="hi")) and (hermes.given[0].arm, hermes.given[0].holdout) == ("warm", 0)


def test_no_evidence_takes_a_pinned_lesson_away(hermes, workspace):
    with workspace.ledger() as ledger:
        withdrawals.withdraw(ledger, STOP.id, "rules", STOP.rule)
        catalog.flag_harmful(ledger, {(entry.template, entry.seed) for entry in catalog.active(ledger)})
    opening = hermes.begin()[1]["content"]
    assert STOP.rule in opening and TESTED.rule not in opening and refused(hermes.call(PUSH))


def test_stops_and_not_holds_bind_subagents_and_scripts(hermes):
    hermes.begin()
    hermes.call("true", task_id="task")
    for parent, child in (("s", "child"), ("child", "grandchild")):
        hermes.delivery.sessions.on_subagent(parent_session_id=parent, child_session_id=child)
    assert not is_seeded(hermes.request("grandchild", platform="subagent", task_id="sub"))
    for caller, task in (("", "task"), ("grandchild", ""), ("", "sub"), ("compacted", "sub")):
        assert [refused(hermes.call(each, caller, task_id=task)) for each in (PUSH, NPM)] == ["stopped", None]
    assert hermes.call(PUSH, "", task_id="another's") == RAN


def test_another_folder_is_left_alone(hermes, workspace):
    reviewing.edit(workspace, "rules", **scoped(Scope.FOLDERS, ["/work/shop"]))
    for name, folder in (("in", "/work/shop/src"), ("out", "/work/shopping")):
        histories.write(workspace.database, {name: []}, cwd=folder)
        hermes.begin(name)
    assert refused(hermes.call(PUSH, "in")) and hermes.call(PUSH, "out") == RAN


def test_an_open_session_follows_its_stops_and_keeps_its_seed(hermes, workspace):
    first = hermes.begin()
    reviewing.edit(workspace, "rules", lessons=(replace(HOLD, stop=True),))
    assert hermes.request() == first and (hermes.call(PUSH), refused(hermes.call(NPM))) == (RAN, "stopped")
    provisions.set_auto(workspace, False)
    assert hermes.request() == first and hermes.call(NPM) == hermes.call(CURL) == RAN


def test_pinned_lessons_go_with_a_template_that_is_named_or_loaded(hermes, workspace):
    named = provisions.provision(workspace, Wanted("basics"))
    assert named.template.name == "basics" and STOP.rule in str(named.messages) and TESTED.rule not in str(named)
    reviewing.edit(workspace, "rules", scope=Scope.FIT, description="deploy kubernetes")
    hermes.begin(message="deploy to kubernetes")
    hermes.tool(action="load", name="basics")
    sent = str(hermes.request())
    assert STOP.rule in sent and "git status" in sent and refused(hermes.call(PUSH))


def test_a_trial_has_only_its_own_template(hermes, workspace):
    chosen = provisions.choose(workspace, Wanted("basics"), alone=True)
    with workspace.ledger() as ledger:
        for arm in ("warm", "cold"):
            assignments.bind(ledger, arm, assignments.record(ledger, arm, "trial", chosen))
    for arm in ("warm", "cold"):
        assert STOP.rule not in str(hermes.begin(arm)) and hermes.call(PUSH, arm) == RAN


def test_a_tool_call_needs_no_ledger_and_its_count_is_written_later(hermes, home):
    hermes.begin()
    with closing(sqlite3.connect(ledger_path(home), isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert refused(hermes.call(PUSH)) and not problems.read(home)
        hermes.request()
        assert refused(hermes.call(PUSH))
    hermes.access.finish()
    with hermes.workspace.ledger() as ledger:
        assert interventions.holds_by_lesson(ledger)["push"].stopped == 2


def test_if_our_code_fails_the_call_runs(hermes, home):
    hermes.begin()
    hermes.delivery.sessions.get("s").guard.conversation = None
    assert hermes.call(PUSH) == RAN and "The plugin met" in problems.read(home)[0].reason
