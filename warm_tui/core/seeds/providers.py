"""What each provider needs of a seed, and how it says no."""

import copy
import re
from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple

from .seed import Seed
from .wire import Message, render

# Hermes's api_mode -> our form, and the key of the request that holds the conversation.
WIRE_FORMATS = {
    "chat_completions": ("chat", "messages"),
    "anthropic_messages": ("anthropic", "messages"),
    "codex_responses": ("responses", "input"),
}

REJECTION_STATUSES = (400, 422)
# These come with the same statuses, but Hermes has a better answer to them than dropping the seed.
_NOT_THE_SEED = re.compile(
    r"context.{0,12}(length|window|size|limit)|too (long|large|many tokens)|max(imum)?.{0,12}tokens|token limit"
    r"|api.?key|unauthori[sz]ed|authenticat|rate.?limit|quota|billing|credit|usage limit"
    r"|encrypted.content|image|unsupported.{0,3}(param|value)|unknown.{0,3}param|temperature|balance"
    r"|model.{0,40}not (found|exist)",
    re.IGNORECASE,
)
_KIMI_HOSTS = ("api.kimi.com", "moonshot.ai", "moonshot.cn")
# What Google documents for a call that Gemini did not make itself.
_GEMINI_SIGNATURE = {"google": {"thought_signature": "skip_thought_signature_validator"}}


class Target(NamedTuple):
    """Where a request is going, in lower case."""

    api_mode: str
    provider: str
    model: str
    base_url: str

    def on_host(self, *hosts: str) -> bool:
        host = self.base_url.split("://")[-1].split("/")[0].split(":")[0]
        return any(host == known or host.endswith("." + known) for known in hosts)

    @property
    def form(self) -> str:
        return WIRE_FORMATS[self.api_mode][0]

    @property
    def is_gemini(self) -> bool:
        """It may refuse a call that lacks its own signature, and then gets the examples as text."""
        return "gemini" in self.model or "gemini" in self.provider

    @property
    def is_claude(self) -> bool:
        return "claude" in self.model or self.provider == "anthropic"

    @property
    def names_tools_in_ids(self) -> bool:
        """Kimi reads a call's tool out of its id, and would copy an id of another form."""
        kimi = "kimi" in self.model or self.provider.startswith("kimi") or self.on_host(*_KIMI_HOSTS)
        return kimi and self.api_mode == "chat_completions"

    @property
    def wants_reasoning(self) -> bool:
        """DeepSeek, Kimi and MiMo refuse an assistant turn that has no reasoning field."""
        kimi = self.provider.startswith("kimi") or self.on_host(*_KIMI_HOSTS)
        if self.api_mode == "anthropic_messages":
            return kimi or self.model.split("/")[-1].startswith(("kimi", "moonshot")) or self.on_host("deepseek.com")
        return self.api_mode == "chat_completions" and (
            kimi
            or self.provider in ("deepseek", "xiaomi")
            or "deepseek" in self.model
            or "mimo" in self.model
            or self.on_host("deepseek.com", "xiaomimimo.com")
        )


def messages_for(seed: Seed, target: Target, form: str, conversation: Sequence[Any] = ()) -> list[Message]:
    messages = render(_with_kimi_ids(seed, conversation) if target.names_tools_in_ids else seed, form)
    if target.wants_reasoning:
        for message in messages:
            if message["role"] != "assistant":
                continue
            if target.api_mode == "chat_completions":
                message["reasoning_content"] = " "
            elif isinstance(message["content"], list):
                message["content"].insert(0, {"type": "thinking", "thinking": " "})
    return messages


def _with_kimi_ids(seed: Seed, conversation: Sequence[Any]) -> Seed:
    taken = {message.get("tool_call_id") for message in conversation if isinstance(message, dict)}
    shots, numbers = [], count()
    for shot in seed.shots:
        ids = (f"functions.{shot.tool}:{number}" for number in numbers)
        shots.append(shot._replace(call_id=next(each for each in ids if each not in taken)))
    return seed._replace(shots=tuple(shots))


def in_dialect(messages: Sequence[Message], target: Target) -> list[Message]:
    """A copy of OpenAI-style messages that the model did not write, with what its provider requires of them."""
    messages = copy.deepcopy(list(messages))
    ids, numbers = {}, count()
    for message in messages:
        if message["role"] == "assistant" and target.wants_reasoning:
            message["reasoning_content"] = " "
        for call in message.get("tool_calls") or ():
            if target.is_gemini:
                call["extra_content"] = _GEMINI_SIGNATURE
            if target.names_tools_in_ids:
                ids[call["id"]] = f"functions.{call['function']['name']}:{next(numbers)}"
                call["id"] = ids[call["id"]]
        if message.get("tool_call_id") in ids:
            message["tool_call_id"] = ids[message["tool_call_id"]]
    return messages


def binds_thinking(request: dict[str, Any], target: Target) -> bool:
    """Claude ties each thinking block to all the messages before it, so from then on the seed must not change."""
    if not target.is_claude:
        return False
    asked = request.get("thinking") or (request.get("extra_body") or {}).get("reasoning") or {}
    if isinstance(asked, dict) and asked and asked.get("type") != "disabled" and asked.get("enabled") is not False:
        return True
    for message in request.get("messages") or ():
        parts = message.get("content") if isinstance(message.get("content"), list) else ()
        if message.get("reasoning_details") or any(
            "thinking" in str(part.get("type")) for part in parts if isinstance(part, dict)
        ):
            return True
    return False


def offered_tools(request: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The argument schema of each tool in a request, in any of the wire formats."""
    schemas = {}
    for tool in request.get("tools") or ():
        spec = tool.get("function") or tool
        if isinstance(spec.get("name"), str):
            schemas[spec["name"]] = spec.get("parameters") or spec.get("input_schema") or {}
    return schemas


def describe_failure(error: BaseException) -> tuple[str, bool]:
    """A few words on a failed request, and whether the seed may be the cause.

    The provider's own text stays out of the description, since it can quote the conversation.
    """
    original = getattr(error, "original", error)
    status = getattr(original, "status_code", None)
    rejected = status in REJECTION_STATUSES and not _NOT_THE_SEED.search(str(original)[:2000])
    return (f"HTTP {status}" if status else type(original).__name__), rejected
