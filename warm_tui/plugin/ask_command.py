"""`hermes warm-ask`: put the requests on stdin to the operator's own model, and print what it answers.

They are built and sent by the same code as a chat's, so they take its route with its settings. That is the plugin's
only use of Hermes's internals: its public interface takes no tools, drops those settings, and turns to other providers.
The agent here has no fallback and no session, and its loop never starts, so no tool can run.
"""

import json
import sys
import time
from importlib import import_module
from typing import Any

from ..core.layout import ASK_COMMAND
from ..core.seeds.providers import Target, describe_failure, in_dialect
from ..core.seeds.seed import Seed
from ..core.seeds.wire import insert, render

# The waits before a request is made again, if the provider is busy and names none.
WAITS_SECONDS = (2, 8, 30)
LONGEST_WAIT_SECONDS = 120
_BUSY = (408, 429, 500, 502, 503, 504, 529)
_NEVER_STREAM = ("copilot-acp", "moa")
# A key of provider_routing in config.yaml, and the agent's argument for it.
_ROUTING = {
    "only": "providers_allowed",
    "ignore": "providers_ignored",
    "order": "providers_order",
    "sort": "provider_sort",
    "require_parameters": "provider_require_parameters",
    "data_collection": "provider_data_collection",
}


def handle(_arguments: Any) -> None:
    """The first line has the schemas of the tools that sessions were seen to have. Each later one is a request."""
    try:
        start = json.loads(sys.stdin.buffer.readline())
        model = _Model(start["schemas"])
    except Exception as error:
        _say(fatal=f"{type(error).__name__}: {error}")
        return
    _say(provider=model.provider, model=model.name, url=model.url)
    for line in sys.stdin.buffer:
        try:
            _say(**model.ask(json.loads(line)))
        except Exception as error:
            _say(error=f"{describe_failure(error)[0]}: {error}")


def _say(**line: Any) -> None:
    print(f"\n{ASK_COMMAND} {json.dumps(line)}", flush=True)


def _reasoning(config: dict[str, Any], model: str) -> Any:
    constants = import_module("hermes_constants")
    if hasattr(constants, "resolve_reasoning_config"):  # An older Hermes has one setting for all models.
        return constants.resolve_reasoning_config(config, model)
    return constants.parse_reasoning_effort(str((config.get("agent") or {}).get("reasoning_effort") or ""))


class _Model:
    def __init__(self, seen_schemas: dict[str, Any]) -> None:
        config = import_module("hermes_cli.config").load_config()
        chosen = config["model"] if isinstance(config["model"], dict) else {"default": config["model"]}
        self.name = model = str(chosen.get("default") or chosen.get("model"))
        runtime = import_module("hermes_cli.runtime_provider").resolve_runtime_provider(target_model=model)
        self.provider, self.url = str(runtime.get("provider")), str(runtime.get("base_url") or "")
        routing = config.get("provider_routing") or {}
        self._agent = agent = import_module("run_agent").AIAgent(
            model=model,
            **{name: runtime.get(name) for name in ("provider", "base_url", "api_mode", "credential_pool")},
            # With no key at all, Hermes would look for another provider that has one.
            api_key=runtime.get("api_key") or "no-key-required",
            **{argument: routing[key] for key, argument in _ROUTING.items() if key in routing},
            acp_command=runtime.get("command"),
            acp_args=runtime.get("args"),
            reasoning_config=_reasoning(config, model),
            enabled_toolsets=[],
            quiet_mode=True,
            skip_context_files=True,
            skip_memory=True,
            platform="cli",
        )
        self._target = Target(agent.api_mode, self.provider.lower(), model.lower(), self.url.lower())
        self._registry, self._seen_schemas = import_module("tools.registry").registry, seen_schemas
        self._options = {"strip_tool_prefix": True} if getattr(agent, "_is_anthropic_oauth", False) else {}

    def _tool(self, name: str) -> dict[str, Any]:
        parameters = self._seen_schemas.get(name) or {"type": "object", "properties": {}}
        schema = self._registry.get_schema(name) or {"description": name, "parameters": parameters}
        return {"type": "function", "function": {**schema, "name": name}}

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        seed = render(Seed.loads(request["seed"])) if request["seed"] else []
        self._agent.tools = list(map(self._tool, request["tools"]))
        response = self._send(in_dialect(insert(seed, request["messages"]), self._target))
        transport = self._agent._get_transport()
        if not transport.validate_response(response):
            raise ValueError("the provider's reply is garbled or empty")
        said = transport.normalize_response(response, **self._options)
        return {
            "text": self._agent._strip_think_blocks(str(said.content or "")),
            "calls": [[str(call.name), str(call.arguments)] for call in said.tool_calls or ()],
            "model": str(getattr(response, "model", "") or ""),
            "cut_off": said.finish_reason in ("length", "content_filter", "incomplete"),
        }

    def _streams(self) -> bool:
        """Hermes stops streaming once a provider has refused it."""
        return self.provider not in _NEVER_STREAM and not getattr(self._agent, "_disable_streaming", False)

    def _send(self, messages: list[dict[str, Any]]) -> Any:
        waits = list(WAITS_SECONDS)
        while True:
            agent, streams = self._agent, self._streams()
            call = agent._interruptible_streaming_api_call if streams else agent._interruptible_api_call
            request = agent._build_api_kwargs(messages)
            if agent.api_mode == "codex_responses":
                request = agent._get_transport().preflight_kwargs(request, allow_stream=False)
            try:
                return call(request)
            except Exception as error:
                if streams and not self._streams():
                    continue
                if not waits or getattr(error, "status_code", None) not in _BUSY:
                    raise
                asked = str(getattr(getattr(error, "response", None), "headers", {}).get("retry-after", ""))
                usual = waits.pop(0)
                time.sleep(min(int(asked) if asked.isdecimal() else usual, LONGEST_WAIT_SECONDS))
