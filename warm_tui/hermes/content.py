"""The text of a message, however it is stored."""

import json
from typing import Any

import msgspec

from warm_tui.core.display import encodable
from warm_tui.core.sessions.reminders import without_reminder
from warm_tui.hermes.records import STRUCTURED_PREFIX

# Hermes writes with this module, and so stores NaN and lone surrogates. Models put raw newlines in their strings.
DECODER = json.JSONDecoder(strict=False)
# Several times faster, for the objects that keep to the standard.
json_object = msgspec.json.Decoder(dict[str, Any]).decode


def stored_json(text: str) -> Any:
    """Raises ValueError."""
    try:
        return DECODER.decode(text)
    except RecursionError as error:
        raise ValueError("it is nested too deeply") from error


def message_text(content: bytes | None) -> str:
    """Raises ValueError for structured content that cannot be decoded."""
    if not content:
        return ""
    if not content.startswith(STRUCTURED_PREFIX):
        return without_reminder(content.decode(errors="replace"))
    value = stored_json(content[len(STRUCTURED_PREFIX) :].decode(errors="replace"))
    if isinstance(value, dict) and isinstance(value.get("content"), list):
        value = value["content"]
    return encodable("\n".join(map(_part_text, value if isinstance(value, list) else [value])))


def readable_text(content: bytes | None) -> str:
    try:
        return message_text(content)
    except ValueError:
        return "[unreadable]"


def _part_text(part: Any) -> str:
    if not isinstance(part, dict):
        return "[attachment]" if isinstance(part, list) else str(part)
    for key in ("text", "text_summary"):
        if isinstance(part.get(key), str):
            return str(part[key])
    return "[image]" if "image" in str(part.get("type"))[:40] else "[attachment]"
