"""A past conversation as a request, cut before the turn that is replayed."""

import json
from itertools import takewhile

from warm_tui.core.seed import estimate_tokens
from warm_tui.core.wire import Message
from warm_tui.hermes.calls import parse_arguments
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.envelope import unwrap
from warm_tui.hermes.transcript import Exchange, Reply, Request
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import PairEntry
from warm_tui.templates.trimming import payload, shorten, trimmed

CONVERSATION_TOKENS = 8000
RESULT_CHARS, TEXT_CHARS = 2000, 12_000
PLAIN_PROMPT = "You are an agent that carries out the user's requests with the tools that you are given."


def before(browser: Browser, entry: PairEntry) -> list[Message]:
    """Empty if nobody had asked for anything yet. Neither arm sees the call, Hermes's hints or our reminders."""
    session = browser.session(entry.session_id)
    items = list(takewhile(lambda item: item.message_id != entry.place.message_id, browser.conversation(session)))
    asked = [at for at, item in enumerate(items) if isinstance(item, Request)]
    if not asked:
        return []
    exchanges = [_messages(item, number) for number, item in enumerate(items)]
    # The first request and the one at hand stay. Of the rest, whole exchanges go from the oldest on.
    kept = {asked[0], asked[-1]}
    room = CONVERSATION_TOKENS - sum(tokens_in(exchanges[at]) for at in kept)
    for at in reversed(range(asked[0], len(items))):
        if at not in kept and (room := room - tokens_in(exchanges[at])) < 0:
            break
        kept.add(at)
    system = {"role": "system", "content": browser.system_prompt(session) or PLAIN_PROMPT}
    messages = [system, *(message for at in sorted(kept) for message in exchanges[at])]
    while messages[-1]["role"] == "assistant":
        messages.pop()
    return messages


def tokens_in(messages: list[Message]) -> int:
    return sum(estimate_tokens(f"{message['content']}{message.get('tool_calls', '')}") for message in messages)


def _messages(item: Request | Reply | Exchange, number: int) -> list[Message]:
    if isinstance(item, Request):
        return [{"role": "user", "content": shorten(item.text, TEXT_CHARS)}]
    if isinstance(item, Reply):
        return [{"role": "assistant", "content": shorten(readable_text(item.content), TEXT_CHARS)}]
    call_id, envelope = f"r{number:08d}", unwrap(item.result or b"")
    function = {"name": item.tool, "arguments": json.dumps(parse_arguments(item.arguments) or {}, ensure_ascii=False)}
    return [
        {"role": "assistant", "content": "", "tool_calls": [{"id": call_id, "type": "function", "function": function}]},
        {
            "role": "tool",
            "tool_call_id": call_id,
            "content": trimmed(payload(envelope), RESULT_CHARS, envelope.wrapper),
        },
    ]
