"""What the plugin adds to Hermes: python -m benchmarks.plugin"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from benchmarks import checks
from warm_tui.core.checks.signs import Sign
from warm_tui.demo import demo_workspace
from warm_tui.plugin.delivery import Delivery
from warm_tui.plugin.ledger_access import LedgerAccess
from warm_tui.plugin.tool_calls import ToolCalls
from warm_tui.templates import collection
from warm_tui.templates.model import MAX_LESSONS, Scope, Template
from warm_tui.warming import install, provisions

REQUESTS, STARTS = 2000, 15
LINE = "cd shop && git add -A && git commit -m 'Round the totals' && make test 2>&1 | tail -20"
SCRIPT = "git stash && python3 - <<'EOF'\n" + "print('a line of a script')\n" * 400 + "EOF"
OUTPUT = "".join(f"tests/test_{n}.py passed\n" for n in range(2000))
CALLS = {
    "worked, 50 kB": (LINE, json.dumps({"output": OUTPUT, "exit_code": 0})),
    "failed, 50 kB": (LINE, json.dumps({"output": OUTPUT + "make: *** Error 2", "exit_code": 2})),
    "bears a sign": (LINE, json.dumps({"output": "bash: python: command not found", "exit_code": 127})),
    "holds an 11 kB script": (SCRIPT, json.dumps({"output": "", "exit_code": 0})),
    "is stopped": (f"{LINE} && git push origin main", ""),
}
# Stops, holds and reminders in turn.
LESSONS = tuple(
    replace(lesson, sign=Sign("terminal", f"cannot lock {n}") if n % 3 == 2 else Sign(), stop=n % 3 == 0, pinned=False)
    for n, lesson in enumerate(checks.LESSONS)
)
LONG_SESSION, COMPARED = 5000, 200
# Hermes has loaded the first line's modules long before it loads a plugin.
START = """
import sys, time, json, sqlite3, re, pathlib, hashlib, threading, random, typing, contextlib, dataclasses
class Context:
    def __getattr__(self, name): return lambda *a, **k: None
sys.path.insert(0, sys.argv[1])
start = time.perf_counter()
warm = __import__("warm-tui")
warm.register(Context())
print(time.perf_counter() - start)
"""


def timed_call(calls: ToolCalls, session: str, command: str, result: str) -> float:
    """No command comes twice, since a line that was read lately is remembered."""
    start = time.perf_counter()
    calls.on_tool("terminal", {"command": command}, lambda _: result, session_id=session)
    return time.perf_counter() - start


def main() -> None:
    with demo_workspace() as demo, tempfile.TemporaryDirectory() as bytecode:
        workspace = replace(demo, demo=False)
        collection.save(workspace, Template("many", lessons=LESSONS, scope=Scope.ALWAYS))
        install.copy_and_enable(workspace)
        provisions.set_auto(workspace, True, 0)
        words = [
            sys.executable,
            "-E",
            "-X",
            f"pycache_prefix={bytecode}",
            "-c",
            START,
            str(Path(workspace.home, "plugins")),
        ]
        starts = [float(subprocess.check_output(words)) for _ in range(STARTS)]

        schema = {"type": "object", "properties": {}}
        names = ["terminal", "read_file", "search_files", "patch", *(f"tool_{n}" for n in range(36))]
        tools = [{"type": "function", "function": {"name": name, "parameters": schema}} for name in names]
        request = {"messages": [{"role": "user", "content": "word " * 200}] * 200, "tools": tools}
        access = LedgerAccess(workspace.home)
        delivery, sent, seconds = Delivery(access), [], []
        for number in range(REQUESTS):
            start = time.perf_counter()
            if not number:
                delivery.on_turn(session_id="s", is_first_turn=True, user_message="find why the test fails")
            delivery.on_request(request, sent.append, session_id="s", api_mode="chat_completions")
            seconds.append(time.perf_counter() - start)
        assert all(len(each["messages"]) > len(request["messages"]) for each in sent)
        calls, tool_calls = ToolCalls(access, delivery.sessions, {}), {}
        for kind, (command, result) in CALLS.items():
            tool_calls[kind] = []
            for number in range(REQUESTS):
                tool_calls[kind].append(timed_call(calls, "s", f"N={number}.{len(tool_calls)} {command}", result))
        for session in ("long", "new"):
            delivery.on_turn(session_id=session, is_first_turn=True, user_message="find why the test fails")
        edit, worked = f"touch a.kkn && {LINE}", json.dumps({"output": "", "exit_code": 0})
        for number in range(LONG_SESSION):
            timed_call(calls, "long", f"N={number} {edit}", worked)
        in_turn = [
            [timed_call(calls, session, f"S={session}{number} {edit}", worked) for session in ("long", "new")]
            for number in range(COMPARED)
        ]
        long, new = map(statistics.median, zip(*in_turn, strict=True))
        start = time.perf_counter()
        for each in sent[:200]:
            json.dumps(each)
        encoding = (time.perf_counter() - start) / 200

    median = statistics.median(seconds)
    print(
        f"At start: {statistics.median(starts) * 1000:.1f} ms; the first time, with no bytecode,"
        f" {starts[0] * 1000:.1f} ms"
    )
    print(f"A session's first request, with choosing: {seconds[0] * 1000:.2f} ms")
    print(
        f"Each request: {median * 1000:.2f} ms; 99th percentile"
        f" {statistics.quantiles(seconds, n=100)[-1] * 1000:.2f} ms"
    )
    print(f"That is {median / encoding:.2f} times what encoding the request as JSON takes")
    print(f"A tool call after {LONG_SESSION:,} others takes {long / new:.2f} times what one in a new session does")
    for kind, times in tool_calls.items():
        slowest = statistics.quantiles(times, n=100)[-1]
        print(
            f"With {MAX_LESSONS} lessons, a tool call that {kind}: {statistics.median(times) * 1000:.2f} ms;"
            f" 99th percentile {slowest * 1000:.2f} ms"
        )


if __name__ == "__main__":
    main()
