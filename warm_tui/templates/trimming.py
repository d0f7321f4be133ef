"""Shorten a result inside its fields, so that JSON stays valid."""

import json
from typing import Any

from warm_tui.hermes.envelope import UNTRUSTED_CLOSE, Envelope

GAP = " […] "
SHORTEST_FIELD = 24
DEEPEST = 8
NO_OUTPUT = "(no output)"

# What Hermes adds for the model of the moment, and would mislead another.
_NOTICES = frozenset(("_budget_warning", "_warning", "_hint", "hint", "_note", "_notice", "_loop_warning"))


def payload(envelope: Envelope) -> Any:
    """A result's object or list without Hermes's notices, or else its text."""
    if envelope.fields is not None:
        return {key: value for key, value in envelope.fields.items() if key not in _NOTICES}
    if envelope.text.startswith("["):
        try:
            return json.loads(envelope.text)
        except (ValueError, RecursionError):
            pass
    return envelope.text


def shorten(text: str, limit: int) -> str:
    """Keeps the start and the end, where output tends to say most."""
    if len(text) <= limit:
        return text
    room = max(limit - len(GAP), 2)
    head, tail = text[: room - room // 3], text[len(text) - room // 3 :]
    # Ending on whole lines or words leaves no half of a placeholder or a name.
    for gap in ("\n", " "):
        if gap in head[len(head) // 2 :]:
            head = head.rpartition(gap)[0]
            break
    for gap in ("\n", " "):
        if gap in tail[: len(tail) * 2 // 3]:
            tail = tail.partition(gap)[2]
            break
    return f"{head}{GAP}{tail}".strip()


def capped(value: Any, chars: int, items: int, depth: int = DEEPEST, *, top: bool = True) -> Any:
    if isinstance(value, str):
        return shorten(value, chars)
    if isinstance(value, list):
        return [capped(item, chars, items, depth - 1, top=False) for item in value[: items if depth else 0]]
    if isinstance(value, dict):
        kept = list(value.items())[: max(items * 4, 12 if top else 4) if depth else 0]
        return {shorten(key, 80): capped(item, chars, items, depth - 1, top=False) for key, item in kept}
    return None if isinstance(value, float) and value - value != 0 else value


def trimmed(value: Any, limit: int, wrapper: str = "") -> str:
    """The result's text, within the limit unless its bare structure is longer. The wrapper is not counted."""
    if isinstance(value, str):
        text = shorten(value.strip(), limit) or NO_OUTPUT
    else:
        chars, items, depth = limit, limit, DEEPEST
        while len(text := json.dumps(capped(value, chars, items, depth), ensure_ascii=False)) > limit and depth > 1:
            if chars <= SHORTEST_FIELD and items == 1:
                depth -= 1
            chars, items = max(SHORTEST_FIELD, chars * 9 // 10), max(1, min(items * 2 // 3, chars // 20))
    return f"{wrapper}\n\n{text}\n{UNTRUSTED_CLOSE}" if wrapper else text
