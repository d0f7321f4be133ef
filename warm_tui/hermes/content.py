"""The text of a message, and the part of a user row that a person typed."""

import re
from typing import Any

from warm_tui.core.notes import CRON_PREAMBLE, SKILL_INSTRUCTION
from warm_tui.hermes.records import STRUCTURED_PREFIX
from warm_tui.hermes.text import decode, encodable, parse_json

SUMMARY_STARTS = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]", "[PRIOR CONTEXT")
_SUMMARY_BELOW = "[END OF PRIOR CONTEXT"
_SUMMARY_END = re.compile(r"--- END OF CONTEXT SUMMARY[^\n]{0,200}")
_SKILL_STARTS = ("[IMPORTANT: The user has invoked the", "[SYSTEM: The user has invoked the")
_WHOLLY_WRITTEN_BY_HERMES = (
    "[ASYNC DELEGATION",
    "You've reached the maximum number",
    "[IMPORTANT: Background process",
    "[IMPORTANT: MCP servers",
    "[SYSTEM: Background process",
    "[SYSTEM: MCP servers",
    "[Your active task list",
    "[Continuing toward",
    "[Cron delivery:",
    "Review the conversation above and",
)
# Notes in brackets, which typed words may follow.
_NOTE_STARTS = (
    CRON_PREAMBLE,
    *("[System:", "[SYSTEM:", "[System note:", "[Note: model was", "[The user sent", "[The user attached"),
)
_MAX_NOTES = 20
_BRACKET = re.compile(r"[\[\]]")


def message_text(content: bytes | None) -> str:
    """Raises ValueError for structured content that cannot be decoded."""
    if not content:
        return ""
    if not content.startswith(STRUCTURED_PREFIX):
        return decode(content)
    value = parse_json(content[len(STRUCTURED_PREFIX) :])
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


def is_summary(text: str) -> bool:
    return text.lstrip().startswith(SUMMARY_STARTS) or _SUMMARY_BELOW in text


def typed_request(text: str) -> str:
    """What a person typed in a user row; "" if Hermes wrote all of it."""
    text = text.strip()
    if _SUMMARY_BELOW in text:
        text = text.partition(_SUMMARY_BELOW)[0].strip()
        text = _after_note(text) if text.startswith("[PRIOR CONTEXT") else text
    for _ in range(_MAX_NOTES):
        if text.startswith(_WHOLLY_WRITTEN_BY_HERMES):
            break
        if text.startswith(SUMMARY_STARTS):
            end = _SUMMARY_END.search(text)
            text = text[end.end() :].strip() if end else ""
        elif text.startswith(_SKILL_STARTS):
            _, found, typed = text.rpartition(SKILL_INSTRUCTION)
            text = typed.strip() if found else ""
        elif text.startswith(_NOTE_STARTS):
            text = _after_note(text)
        else:
            return text
    return ""


def _after_note(text: str) -> str:
    depth = 0
    for bracket in _BRACKET.finditer(text):
        depth += 1 if bracket[0] == "[" else -1
        if depth == 0:
            return text[bracket.end() :].strip()
    return ""
