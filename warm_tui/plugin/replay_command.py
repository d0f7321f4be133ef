"""`hermes warm-replay FILE`: send requests to the operator's own model, and print what it answers.

No agent is made, so nothing here can run a tool or store a session. This is the plugin's only use of Hermes's
internals: its public interface takes no tools.
"""

import json
from importlib import import_module
from pathlib import Path
from typing import Any

from ..core.layout import REPLAY_COMMAND
from ..core.providers import Target, describe_failure, messages_for
from ..core.seed import Seed
from ..core.wire import insert

ANSWER_SECONDS = 600


def add_arguments(parser: Any) -> None:
    parser.add_argument("file", help="The requests, written by `warm-tui replay`.")


def handle(arguments: Any) -> None:
    job = json.loads(Path(arguments.file).read_bytes())
    try:
        ask = _Model(job["provider"], job["model"], job["schemas"]).ask
    except Exception as error:
        _say(fatal=f"{type(error).__name__}: {error}")
        return
    for number, request in enumerate(job["requests"]):
        try:
            _say(number=number, **ask(request))
        except Exception as error:
            _say(number=number, error=f"{describe_failure(error)[0]}: {error}")


def _say(**line: Any) -> None:
    print(f"\n{REPLAY_COMMAND} {json.dumps(line)}", flush=True)


class _Model:
    def __init__(self, provider: str, model: str, seen_schemas: dict[str, Any]) -> None:
        import_module("model_tools")  # This registers the tools' schemas.
        self._registry, self._seen_schemas = import_module("tools.registry").registry, seen_schemas
        runtime = import_module("hermes_cli.runtime_provider").resolve_runtime_provider(requested=provider)
        self._target = Target("chat_completions", provider.lower(), model.lower(), str(runtime.get("base_url")).lower())
        # The client itself, since Hermes's call_llm would turn to another provider when this one fails.
        self._client, self._model = import_module("agent.auxiliary_client").resolve_provider_client(
            runtime.get("provider") or provider,
            model,
            explicit_base_url=runtime.get("base_url"),
            explicit_api_key=runtime.get("api_key"),
            api_mode=runtime.get("api_mode"),
        )
        if self._client is None:
            raise LookupError(f"Hermes has no credentials for {provider}")

    def _tool(self, name: str) -> dict[str, Any]:
        parameters = self._seen_schemas.get(name) or {"type": "object", "properties": {}}
        schema = self._registry.get_schema(name) or {"description": name, "parameters": parameters}
        return {"type": "function", "function": {**schema, "name": name}}

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        messages = request["messages"]
        for message in messages if self._target.wants_reasoning else ():
            if message["role"] == "assistant":
                message["reasoning_content"] = " "
        if request["seed"]:
            messages = insert(messages_for(Seed.loads(request["seed"]), self._target, "chat", messages), messages)
        tools = list(map(self._tool, request["tools"]))
        response = self._client.chat.completions.create(
            model=self._model, messages=messages, tools=tools, timeout=ANSWER_SECONDS
        )
        said = response.choices[0].message
        calls = [[call.function.name, call.function.arguments] for call in said.tool_calls or ()]
        return {"text": str(said.content or ""), "calls": calls, "model": str(getattr(response, "model", "") or "")}
