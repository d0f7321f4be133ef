"""A stand-in model on the loopback interface, and a throwaway Hermes home that talks to nothing else."""

import json
import os
import site
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

# A request's path and body -> a status, and one JSON body or a list of events to stream.
Answer = Callable[[str, dict[str, Any]], tuple[int, dict[str, Any] | list[dict[str, Any]]]]

# Each of these stops Hermes from downloading something or doing work on the side.
_QUIET = {
    "model_catalog": {"enabled": False},
    "security": {"tirith_enabled": False, "allow_lazy_installs": False},
    "auxiliary": {"title_generation": {"enabled": False}},
    "curator": {"enabled": False},
    "lsp": {"enabled": False},
    "memory": {"nudge_interval": 0},
    "skills": {"creation_nudge_interval": 0},
    "agent": {"environment_probe": False},
}
HOME_VARIABLES = ("HOME", "USERPROFILE", "LOCALAPPDATA")
_KEPT_VARIABLES = ("PATH", "LANG", "SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "LD_LIBRARY_PATH")


def chat_completion(request: dict[str, Any], message: dict[str, Any]) -> dict[str, Any] | list[dict[str, Any]]:
    """An assistant message as a Chat Completions answer, streamed if the request asks for that."""
    prompt = len(json.dumps(request.get("messages"))) // 4
    usage = {"prompt_tokens": prompt, "completion_tokens": 10, "total_tokens": prompt + 10}
    head = {"id": "stand-in", "created": 0, "model": request.get("model")}
    choice = {"index": 0, "finish_reason": "tool_calls" if message.get("tool_calls") else "stop"}
    message = {"role": "assistant", **message}
    if request.get("stream"):
        return [{**head, "object": "chat.completion.chunk", "choices": [{**choice, "delta": message}], "usage": usage}]
    return {**head, "object": "chat.completion", "choices": [{**choice, "message": message}], "usage": usage}


@contextmanager
def serve(answer: Answer) -> Iterator[str]:
    """Yields the base URL."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_error(404)

        def do_POST(self) -> None:
            status, body = answer(self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])) or "{}"))
            if isinstance(body, list):
                named = ((f"event: {event['type']}\n" if "type" in event else "", event) for event in body)
                kind, text = "text/event-stream", "".join(f"{n}data: {json.dumps(event)}\n\n" for n, event in named)
            else:
                kind, text = "application/json", json.dumps(body)
            with suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Content-Type", kind)
                self.end_headers()
                self.wfile.write(text.encode())

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1"
        finally:
            server.shutdown()


def make_quiet_home(home: Path, base_url: str, version: str, **settings: Any) -> dict[str, str]:
    """Returns the environment to run Hermes in, which has none of the user's keys."""
    from ruamel.yaml import YAML

    model = {
        "provider": "custom",
        "default": "stand-in",
        "base_url": base_url,
        "api_key": "none",
        "context_length": 128000,
    }
    (home / "cache").mkdir(parents=True, exist_ok=True)
    YAML().dump({**_QUIET, **settings, "model": model | settings.get("model", {})}, home / "config.yaml")
    # Three look-ups have no switch, but are skipped while their caches are fresh.
    caches = {
        "models_dev_cache.json": {"none": {"models": {}}},
        "cache/openrouter_model_metadata.json": {"none/none": {"context_length": 128000}},
        ".update_check": {"ts": time.time(), "behind": 0, "rev": None, "ver": version},
    }
    for name, content in caches.items():
        (home / name).write_text(json.dumps(content))
    return {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ} | {
        **dict.fromkeys(HOME_VARIABLES, str(home.parent)),
        "HERMES_HOME": str(home),
        "PYTHONUSERBASE": site.getuserbase(),
        "AWS_EC2_METADATA_DISABLED": "true",
    }
