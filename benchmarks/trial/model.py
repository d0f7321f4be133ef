"""A small local model behind an OpenAI-style address, held to short answers so that two cores can run a trial."""

import json
import re
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from warm_tui.hermes import standin

PORT = 18090
SERVER = f"--jinja --host 127.0.0.1 --port {PORT} -c 8192 -np 1 -t 1 --offline --no-warmup -fit off -fa off"
ANSWER_TOKENS = 60
# How each model's calls begin. After a user's turn the answer is begun for it, in both arms, or it often only talks.
CALL_STARTS = {
    "granite": '<|tool_call|>[{"name": "terminal", "arguments": {"command":',
    "smollm3": '<tool_call>\n{"name": "terminal", "arguments": {"command":',
}
# Texts that the model reads in other words, for trying a wording before the product has it.
REWORDED: dict[str, str] = {}
_COMMAND = re.compile(r'"arguments":\s*\{\s*"command":\s*("(?:[^"\\\n]|\\["\\/nt])*")')


def _post(path: str, body: dict[str, Any]) -> dict[str, Any]:
    request = urllib.request.Request(
        f"http://127.0.0.1:{PORT}{path}", json.dumps(body).encode(), {"Content-Type": "application/json"}
    )
    with urllib.request.urlopen(request) as response:
        return dict(json.load(response))


def _answer(name: str, path: str, body: dict[str, Any]) -> tuple[int, Any]:
    if not path.endswith("/completions"):
        return 404, {}
    message: dict[str, Any] = {"content": "I ran out of turns."}
    usage = {"prompt_tokens": 0, "completion_tokens": 0}
    if body.get("tools"):  # Without them it is Hermes's request for a summary, which decides nothing.
        prompt = _post("/apply-template", {"messages": body["messages"], "tools": body["tools"]})["prompt"]
        for usual, other in REWORDED.items():
            prompt = prompt.replace(usual, other)
        begun = CALL_STARTS[name] if body["messages"][-1]["role"] == "user" else ""
        options = {"n_predict": ANSWER_TOKENS, "temperature": 0.3, "seed": 1, "stop": ["}}"]}
        made = _post("/completion", {"prompt": prompt + begun, **options})
        usage = {"prompt_tokens": made["tokens_evaluated"], "completion_tokens": made["tokens_predicted"]}
        message = {"content": made["content"].strip() or "Done."}
        if command := _COMMAND.search(begun + made["content"]):
            function = {"name": "terminal", "arguments": f'{{"command": {command[1]}}}'}
            message = {
                "content": "",
                "tool_calls": [{"index": 0, "id": f"c{time.time_ns():x}", "type": "function", "function": function}],
            }
    answer = standin.chat_completion(body, message)
    (answer[0] if isinstance(answer, list) else answer)["usage"] = usage | {"total_tokens": sum(usage.values())}
    return 200, answer


@contextmanager
def served(name: str, weights: Path, log: Path) -> Iterator[str]:
    """Yields the base URL."""
    words = [
        "llama-server",
        "-m",
        weights,
        "--chat-template-file",
        Path(__file__).with_name(f"{name}.jinja"),
        *SERVER.split(),
    ]
    with log.open("w") as output, subprocess.Popen(words, stdout=output, stderr=output) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{PORT}/health"):
                    break
                time.sleep(1)
            with standin.serve(lambda path, body: _answer(name, path, body)) as url:
                yield url
        finally:
            server.terminate()
