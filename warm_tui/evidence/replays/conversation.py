"""A past conversation as a request, cut before the turn that is replayed."""

import json
from functools import cache
from itertools import takewhile

from warm_tui.core.seeds.seed import estimate_tokens
from warm_tui.core.seeds.wire import Message
from warm_tui.hermes.calls import parse_arguments
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.envelope import unwrap
from warm_tui.hermes.tools import subject
from warm_tui.hermes.transcript import Exchange, Reply, Request
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import PairEntry
from warm_tui.templates.cleaning.masking import Masker
from warm_tui.templates.cleaning.origins import secret_read_by
from warm_tui.templates.examples import CLEANED_CHARS, CLEANED_ITEMS
from warm_tui.templates.model import too_deep
from warm_tui.templates.trimming import capped, payload, shorten, trimmed

CONVERSATION_TOKENS = 8000
RESULT_CHARS, TEXT_CHARS = 2000, 12_000
PLAIN_PROMPT = "You are an agent that carries out the user's requests with the tools that you are given."


def before(browser: Browser, entry: PairEntry, masker: Masker) -> list[Message]:
    """Cleaned, and empty if nobody had asked for anything yet.

    Neither arm sees the call, Hermes's hints or our reminders.
    """
    session = browser.session(entry.session_id)
    items = list(takewhile(lambda item: item.message_id != entry.place.message_id, browser.conversation(session)))
    requests = {at: item.text for at, item in enumerate(items) if isinstance(item, Request)}
    asked = list(requests)
    if not asked:
        return []
    prompt = browser.system_prompt(session) or PLAIN_PROMPT
    masker.cleaner.know_home(session.info.cwd)

    @cache
    def exchange(at: int) -> list[Message]:
        return _messages(items[at], at, masker)

    # The first request and the one at hand stay. Of the rest, whole exchanges go from the oldest on.
    kept = {asked[0], asked[-1]}
    room = CONVERSATION_TOKENS - sum(tokens_in(exchange(at)) for at in kept)
    for at in reversed(range(asked[0], len(items))):
        if at not in kept and (room := room - tokens_in(exchange(at))) < 0:
            break
        kept.add(at)
    system = {"role": "system", "content": masker.typed(prompt)}
    messages = [system, *(message for at in sorted(kept) for message in exchange(at))]
    while messages[-1]["role"] == "assistant":
        messages.pop()
    return messages


def tokens_in(messages: list[Message]) -> int:
    return sum(estimate_tokens(f"{message['content']}{message.get('tool_calls', '')}") for message in messages)


def _messages(item: Request | Reply | Exchange, number: int, masker: Masker) -> list[Message]:
    if not isinstance(item, Exchange):
        role, text = ("user", item.text) if isinstance(item, Request) else ("assistant", readable_text(item.content))
        text = masker.typed(shorten(text, CLEANED_CHARS))
        return [{"role": role, "content": shorten(text, TEXT_CHARS)}] if text.strip() else []
    call_id, envelope = f"r{number:08d}", unwrap(item.result or b"")
    arguments = parse_arguments(item.arguments) or {}
    arguments = {} if too_deep(arguments) else arguments
    result, store = capped(payload(envelope), CLEANED_CHARS, CLEANED_ITEMS), secret_read_by(item.tool, arguments)
    function = {"name": item.tool, "arguments": json.dumps(masker.arguments(arguments), ensure_ascii=False)}
    content = trimmed(masker.result(result, subject(item.tool, arguments), store), RESULT_CHARS, envelope.wrapper)
    return [
        {"role": "assistant", "content": "", "tool_calls": [{"id": call_id, "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": call_id, "content": content},
    ]
