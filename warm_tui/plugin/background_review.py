"""Hermes's background review runs under a session's id, and what it saves reaches cold sessions."""

import sys
from typing import Any

from ..core.seeds.providers import Target, binds_thinking
from ..core.sessions import holds
from ..core.sessions.reminders import without_reminder

NOT_RUN = '{"error": "This call was not run."}'


def is_asking() -> bool:
    """Hermes marks the review's context, so that its tools can tell who writes."""
    asks = getattr(sys.modules.get("tools.skill_provenance"), "is_background_review", None)
    return bool(asks and asks())


def without_our_words(request: dict[str, Any], target: Target) -> dict[str, Any]:
    """The seed is never stored, but reminders and holds are, in the session's results."""
    key = "messages" if "messages" in request else "input"
    messages = _plain(request[key])
    if binds_thinking(request, target):
        # The session's thinking is tied to messages that this request lacks. The review's own must stay.
        asked = max(at for at, message in enumerate(messages) if _is_typed(message))
        messages[:asked] = map(_without_thinking, messages[:asked])
    return {**request, key: messages}


def _plain(value: Any) -> Any:
    if isinstance(value, str):
        return NOT_RUN if holds.is_held(value) else without_reminder(value)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else value


def _is_typed(message: dict[str, Any]) -> bool:
    parts = message["content"] if isinstance(message.get("content"), list) else ()
    return message.get("role") == "user" and not any(part.get("type") == "tool_result" for part in parts)


def _without_thinking(message: dict[str, Any]) -> dict[str, Any]:
    message = {key: value for key, value in message.items() if key != "reasoning_details"}
    if isinstance(message.get("content"), list):
        kept = [part for part in message["content"] if "thinking" not in str(part.get("type"))]
        message["content"] = kept or [{"type": "text", "text": "…"}]
    return message
