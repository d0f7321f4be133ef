"""Every way into Hermes gets the seed, those that ignore Hermes's own prefill included."""

import json
import os
import select
import socket
import subprocess
import time
import urllib.request
from contextlib import contextmanager, suppress

import pytest

from warm_tui.warming import provisions

pytestmark = pytest.mark.hermes

REQUEST = "Please check the upload tests"


@pytest.fixture(autouse=True)
def automatic(lab):
    provisions.set_auto(lab.workspace, True, 0)


def wait_for(condition, meanwhile=lambda: time.sleep(0.1)):
    deadline = time.monotonic() + 300
    while not (found := condition()):
        assert time.monotonic() < deadline
        meanwhile()
    return found


def delivered(lab):
    return any(given.deliveries for given in lab.assignments) and lab.holds_seed(lab.model.conversations[0])


@contextmanager
def ended(process):
    with process:
        try:
            yield process
        finally:
            process.kill()


def ask(process, method, **params):
    process.stdin.write(json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}) + "\n")
    process.stdin.flush()
    return next(answer for answer in map(json.loads, process.stdout) if answer.get("id") == method)["result"]


def test_one_query(lab):
    lab.chat(REQUEST)
    assert delivered(lab)


def test_one_shot(lab):
    lab.run("hermes", "-z", REQUEST, "-t", "terminal")
    assert delivered(lab)


def test_interactive_chat_with_the_slash_command_and_a_branch(lab):
    ours, theirs = os.openpty()
    shown = bytearray()

    def read():
        if select.select([ours], [], [], 0.1)[0]:
            shown.extend(os.read(ours, 65536))

    def enter(line, until):
        for keys in (line, "\r"):
            os.write(ours, keys.encode())
            for _ in range(10):
                read()
        wait_for(until, read)

    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    variables = lab.variables | {"TERM": "xterm", "COLUMNS": "120", "LINES": "40"}
    with ended(subprocess.Popen(["hermes", "chat", "-t", "terminal"], env=variables, cwd=lab.folder, **streams)):
        wait_for(lambda: "❯".encode() in shown, read)
        enter(REQUEST, lambda: b"All done" in shown)
        enter("/warm", lambda: b"auto is on" in shown and b"basics" in shown)
        provisions.set_auto(lab.workspace, False)
        enter("/branch", lambda: b"Branched" in shown)
        enter("And now?", lambda: len(lab.model.conversations) == 2)
    os.close(ours), os.close(theirs)
    assert all(map(lab.holds_seed, lab.model.conversations)) and len(lab.assignments) == 1


def test_the_back_end_of_the_tui(lab):
    with ended(lab.start("python", "-m", "tui_gateway.entry")) as back_end:
        ask(back_end, "prompt.submit", session_id=ask(back_end, "session.create")["session_id"], text=REQUEST)
        assert wait_for(lambda: delivered(lab))


def test_acp(lab):
    with ended(lab.start("hermes", "acp")) as server:
        ask(server, "initialize", protocolVersion=1)
        session = ask(server, "session/new", cwd=str(lab.folder), mcpServers=[])
        ask(server, "session/prompt", sessionId=session["sessionId"], prompt=[{"type": "text", "text": REQUEST}])
    assert delivered(lab)


def test_the_gateways_api_server(lab):
    lab.configure(platform_toolsets={"api_server": ["terminal"]})
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, key = probe.getsockname()[1], os.urandom(24).hex()
    lab.variables |= {"API_SERVER_ENABLED": "true", "API_SERVER_PORT": str(port), "API_SERVER_KEY": key}
    body = json.dumps({"messages": [{"role": "user", "content": REQUEST}]}).encode()
    headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
    request = urllib.request.Request(f"http://127.0.0.1:{port}/v1/chat/completions", body, headers)

    def answered():
        assert gateway.poll() is None
        with suppress(OSError), urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return answer.read()

    with ended(lab.start("hermes", "gateway", "run")) as gateway:
        assert b"All done" in wait_for(answered)
    assert delivered(lab)


def test_cron(lab):
    lab.run("hermes", "cron", "create", "every 2h", REQUEST, "--name", "nightly")
    lab.run("hermes", "cron", "run", "nightly")
    lab.run("hermes", "cron", "tick")
    assert delivered(lab)
