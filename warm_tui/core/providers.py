"""What each provider needs of a seed, and how it says no."""

import re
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
    r"|api.?key|unauthori[sz]ed|authenticat|rate.?limit|quota|billing|credit|usage limit",
    re.IGNORECASE,
)
_KIMI_HOSTS = ("api.kimi.com", "moonshot.ai", "moonshot.cn")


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
        """Gemini can refuse a call that lacks its own signature, so it gets the examples as text."""
        return "text" if "gemini" in self.model or "gemini" in self.provider else WIRE_FORMATS[self.api_mode][0]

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


def messages_for(seed: Seed, target: Target) -> list[Message]:
    messages = render(seed, target.form)
    if target.wants_reasoning:
        for message in messages:
            if message["role"] != "assistant":
                continue
            if target.api_mode == "chat_completions":
                message["reasoning_content"] = " "
            elif isinstance(message["content"], list):
                message["content"].insert(0, {"type": "thinking", "thinking": " "})
    return messages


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
