"""A seed in each provider's message format, and its place in a request."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .seed import Seed, Shot

Message = dict[str, Any]

ACKNOWLEDGEMENT = "Understood. I will treat that as background and work on your next request."


def _chat_call(shot: Shot) -> list[Message]:
    call = {"id": shot.call_id, "type": "function", "function": {"name": shot.tool, "arguments": shot.arguments_json}}
    return [
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": shot.call_id, "content": shot.result},
    ]


def _anthropic_call(shot: Shot) -> list[Message]:
    use = {"type": "tool_use", "id": shot.call_id, "name": shot.tool, "input": shot.arguments}
    return [
        {"role": "assistant", "content": [use]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": shot.call_id, "content": shot.result}]},
    ]


def _responses_call(shot: Shot) -> list[Message]:
    return [
        {"type": "function_call", "call_id": shot.call_id, "name": shot.tool, "arguments": shot.arguments_json},
        {"type": "function_call_output", "call_id": shot.call_id, "output": shot.result},
    ]


_CALLS: dict[str, Callable[[Shot], list[Message]]] = {
    "chat": _chat_call,
    "anthropic": _anthropic_call,
    "responses": _responses_call,
}
FORMS = (*_CALLS, "text")


def render(seed: Seed, form: str = "chat") -> list[Message]:
    """The seed's messages: a user turn first, assistant text last, and each call followed by its result."""
    if form == "text" or not seed.shots:
        return _as_text(seed)
    messages: list[Message] = []
    for shot in seed.shots:
        if shot.follows and messages:
            messages.pop()  # The work goes on, so the step before has no closing words.
        else:
            request = shot.intent if messages else f"{seed.opening}\n\n{shot.intent}"
            messages.append({"role": "user", "content": request})
        messages += _CALLS[form](shot)
        messages.append({"role": "assistant", "content": shot.closing})
    return messages


def _as_text(seed: Seed) -> list[Message]:
    parts = [
        f"Example {number}: {shot.intent}\nTool: {shot.tool}\nArguments: {shot.arguments_json}\nResult: {shot.result}"
        for number, shot in enumerate(seed.shots, 1)
    ]
    return [
        {"role": "user", "content": "\n\n".join([seed.opening, *parts])},
        {"role": "assistant", "content": ACKNOWLEDGEMENT},
    ]


def insert(seed_messages: Sequence[Message], messages: Sequence[Mapping[str, Any]]) -> list[Any]:
    """A new list with the seed after the leading system messages."""
    start = 0
    while start < len(messages) and messages[start].get("role") in ("system", "developer"):
        start += 1
    return [*messages[:start], *seed_messages, *messages[start:]]
