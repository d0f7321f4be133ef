import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.strategies import json_values
from warm_tui.hermes.tools import TOOLS
from warm_tui.history.verdicts.judging import judge
from warm_tui.history.verdicts.outcome import Verdict

TRACEBACK = 'Traceback (most recent call last):\n  File "x.py", line 1\nValueError: x'
LOOP_WARNING = "\n\n[Tool loop warning: same_tool_failure_warning; count=3; stop]"


def verdict(tool, result, **arguments):
    return judge(tool, arguments, (result if isinstance(result, str) else json.dumps(result)).encode())[0]


def page(content, error=None):
    return {"results": [{"url": "https://example.com", "content": content, "error": error}]}


@pytest.mark.parametrize(
    ("tool", "result", "expected"),
    [
        ("read_file", {"content": "1|raise Exception('not found')", "total_lines": 1}, "ok"),
        ("read_file", {"error": "File not found: a"}, "failed"),
        ("web_extract", page("hi"), "ok"),
        ("web_extract", page("hi " * 200), "ok"),
        ("web_extract", page("", "HTTP 404"), "failed"),
        ("mcp_sync", {"success": True, "failed": 0, "synced": 7}, "ok"),
        ("patch", {"success": False, "error": "no match"}, "failed"),
        ("execute_code", {"status": "error", "output": TRACEBACK}, "failed"),
        ("execute_code", {"status": "success", "output": "no error here"}, "ok"),
        ("terminal", json.dumps({"output": "boom", "exit_code": 1, "error": None}) + LOOP_WARNING, "failed"),
        ("search_files", json.dumps({"total_count": 90}) + "\n\n[Hint: Results truncated. Use offset=50]", "ok"),
        (
            "web_search",
            '<untrusted_tool_result source="x">\nNote.\n\n{"error": "quota"}\n</untrusted_tool_result>',
            "failed",
        ),
        ("terminal", {"output": "started", "session_id": "proc_1", "pid": 7, "exit_code": 0}, "unknown"),
        ("new_tool", "Error: no such thing", "failed"),
        ("new_tool", "The log mentions an error.", "ok"),
    ],
)
def test_the_envelope_decides_and_not_the_words_in_it(tool, result, expected):
    assert verdict(tool, result) == expected


@pytest.mark.parametrize(
    ("command", "output", "code", "expected"),
    [
        ("grep zzz f", "", 1, "ok"),
        ("diff a b", "< one\n> two", 1, "ok"),
        ("systemctl is-active nginx", "inactive", 3, "ok"),
        ("cat app.log | tail", TRACEBACK, 0, "ok"),
        ("python3 x.py || python3 y.py", "ValueError: x\ndone", 0, "ok"),
        ("grep zzz missing", "grep: missing: No such file or directory", 2, "failed"),
        ("python x.py 2>&1 | tail", TRACEBACK, 0, "failed"),
        ("pytest | tail -1", "2 failed, 5 passed in 0.3s", 0, "failed"),
        ("foo; echo done", "bash: foo: command not found\ndone", 0, "failed"),
        ("make; echo exit=$?", "exit=2", 0, "failed"),
        ("curl -sI http://x", "HTTP/1.1 503 Unavailable", 0, "failed"),
        ("ls | xargs file", "a: cannot open `a' (No such file or directory)", 0, "failed"),
        ("sleep 99", "[Command timed out after 5s]", 124, "failed"),
        ("sleep 99", "[Command interrupted]", 130, "unknown"),
    ],
)
def test_an_exit_code_can_mislead_either_way(command, output, code, expected):
    assert verdict("terminal", {"output": output, "exit_code": code, "error": None}, command=command) == expected


def test_a_call_with_no_result_is_unknown():
    assert judge("terminal", {}, None)[0] == "unknown"


KEYS = st.sampled_from(["error", "success", "output", "exit_code", "status", "results", "result", "content", "command"])


@given(
    st.sampled_from([*TOOLS, "mcp_x"]),
    st.none() | st.dictionaries(KEYS, json_values),
    st.binary() | st.dictionaries(KEYS, json_values).map(lambda fields: json.dumps(fields).encode()),
    st.sampled_from([b"", b"\x00json:", b"<untrusted_tool_result>", b"<persisted-output>"]),
)
def test_any_result_gets_a_verdict_and_a_reason(tool, arguments, result, prefix):
    found, reason = judge(tool, arguments, prefix + result)
    assert found in Verdict and reason.encode()


def _ran(output, code=0):
    return {"output": output, "exit_code": code}


_DIED = {"status": "completed", "summary": "HTTP 401", "exit_reason": "max_iterations", "tokens": {"input": 0}}


@pytest.mark.parametrize(
    ("tool", "arguments", "result", "expected"),
    [
        ("terminal", {"command": "cd app && python3 -m unittest"}, _ran("ERROR: logged\nRan 1 test"), "ok"),
        ("terminal", {"command": "go vet ./... 2>&1 | tail"}, _ran("./a.go:8:2: undefined: x"), "failed"),
        ("terminal", {"command": "eslint . | tail"}, _ran("✖ 2 problems (1 error, 1 warning)"), "failed"),
        ("terminal", {"command": "eslint . | tail"}, _ran("✖ 1 problem (0 errors, 1 warning)"), "ok"),
        ("terminal", {"command": "jq . | head"}, _ran("bash: Zeile 1: jq: Kommando nicht gefunden."), "failed"),
        ("terminal", {"command": "grep x *.py"}, _ran("zsh:1: no matches found: *.py", 1), "failed"),
        ("delegate_task", {}, {"results": [_DIED]}, "failed"),
        ("delegate_task", {}, {"results": [{"status": "completed"}, {"status": "timeout"}]}, "failed"),
        ("process", {"action": "kill"}, {"status": "killed", "exit_code": -9}, "ok"),
        ("process", {"action": "log"}, {"status": "running"}, "ok"),
        ("process", {"action": "wait"}, {"status": "timeout"}, "unknown"),
        ("process", {"action": "poll"}, {"status": "exited", "exit_code": 2, "name": "build"}, "failed"),
        ("mcp_notes", {}, {"result": "Sorry", "structuredContent": {"success": False}}, "failed"),
        ("render", {}, {"error_code": "E_CRASH", "message": "It stopped."}, "failed"),
        ("render", {}, {"error_code": None, "pages": 3}, "ok"),
        ("web_extract", {}, {"results": [{"content": "", "error": None}]}, "failed"),
        ("patch", {"patch": "@@"}, {"success": True, "files_modified": ["a"]}, "unknown"),
    ],
)
def test_a_failure_is_seen_inside_pipes_wrappers_and_other_languages(tool, arguments, result, expected):
    assert judge(tool, arguments, json.dumps(result).encode())[0] == expected


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ({"id": 7, "status": "cancelled"}, Verdict.OK),
        ({"order_id": "A7", "status": "canceled", "refund": 12}, Verdict.OK),
        ({"bookingNumber": 3, "status": "failed"}, Verdict.OK),
        ({"status": "cancelled"}, Verdict.UNKNOWN),
        ({"request_id": "r1", "status": "cancelled"}, Verdict.UNKNOWN),
        ({"result": json.dumps({"result": json.dumps({"success": False})})}, Verdict.FAILED),
    ],
)
def test_a_records_status_is_not_the_calls_and_a_failure_is_seen_however_deeply_wrapped(result, expected):
    assert judge("orders", {}, json.dumps(result).encode())[0] is expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [("bin/test a", Verdict.FAILED), ("./tools/diff a", Verdict.FAILED), ("/usr/bin/test -f a", Verdict.OK)],
)
def test_a_script_is_not_excused_by_sharing_a_name_with_a_system_program(command, expected):
    assert judge("terminal", {"command": command}, b'{"output": "", "exit_code": 1}')[0] is expected
