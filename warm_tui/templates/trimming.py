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
    if (text.startswith("@@ ") or "\n@@ " in text) and (changes := _changed_lines(text, limit)):
        return changes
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


def _changed_lines(diff: str, limit: int) -> str:
    """A diff without its headers and context. What was taken out and what was put in share the room."""
    lines = [line for line in diff.split("\n") if line[:1] in ("-", "+") and not line.startswith(("--- ", "+++ "))]
    if len(whole := "\n".join(lines)) <= limit:
        return whole
    sides = [side for sign in "-+" if (side := "\n".join(line for line in lines if line[0] == sign))]
    room = (limit - len(sides) + 1) // len(sides)
    return "\n".join(
        side if len(side) <= room else side[: max(1, room - len(GAP))].rstrip() + GAP.rstrip() for side in sides
    )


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
        if (
            len(json.dumps(capped(value, chars, items), ensure_ascii=False)) > limit
            and isinstance(value, dict)
            and value.get("diff")
        ):
            # The paths and reports beside a diff would take its room.
            value = {key: item for key, item in value.items() if key == "diff" or len(str(item)) <= SHORTEST_FIELD}
        while len(text := json.dumps(capped(value, chars, items, depth), ensure_ascii=False)) > limit and depth > 1:
            if chars <= SHORTEST_FIELD and items == 1:
                depth -= 1
            chars, items = max(SHORTEST_FIELD, chars * 9 // 10), max(1, min(items * 2 // 3, chars // 20))
    return f"{wrapper}\n\n{text}\n{UNTRUSTED_CLOSE}" if wrapper else text
