"""Undo what Hermes wraps around a tool's result, and what it adds before and after."""

import re
from typing import Any

import msgspec

from warm_tui.core.sessions.reminders import MARK, without_reminder
from warm_tui.hermes.content import DECODER, json_object, readable_text, stored_json

UNTRUSTED_OPEN, UNTRUSTED_CLOSE = "<untrusted_tool_result", "</untrusted_tool_result>"
_PERSISTED_OPEN, _PERSISTED_CLOSE = "<persisted-output>", "</persisted-output>"
_CORRUPTED_ARGUMENTS = "[hermes-agent: tool call arguments were corrupted"
_TRAILING_NOTICE = re.compile(
    r"\n(?:\[Tool loop (?:warning|hard stop)|\[Hint: |\[Subdirectory context discovered|\[OUT-OF-BAND USER MESSAGE"
    r"|\[BUDGET|\[Truncated: tool response was|User guidance:)"
)
_PREVIEW = re.compile(r"Preview \(first [\d,]+ chars\):\n")


class Envelope(msgspec.Struct, gc=False):
    """`fields` is the result if it is a JSON object; otherwise `text` is.

    `wrapper` is the opening of the untrusted-content wrapper. `partial` means that only the start was stored.
    """

    fields: dict[str, Any] | None
    text: str = ""
    wrapper: str = ""
    partial: bool = False
    arguments_lost: bool = False


def plain_object(content: bytes) -> dict[str, Any] | None:
    """The usual result, which is a JSON object and nothing else. Any other is text, for `unwrap_text`."""
    try:
        fields = json_object(content)
    except (msgspec.MsgspecError, UnicodeError, RecursionError):
        return None
    if MARK in fields:
        del fields[MARK]  # Our own reminder is no part of what the tool said.
    return fields


def unwrap(content: bytes) -> Envelope:
    fields = plain_object(content)
    return unwrap_text(readable_text(content)) if fields is None else Envelope(fields)


def unwrap_text(text: str) -> Envelope:
    found = Envelope(None)
    text = without_reminder(text).strip()
    if text.startswith(_CORRUPTED_ARGUMENTS):
        found.arguments_lost, text = True, text.partition("\n")[2].strip()
    text = _without_preview_frame(text, found)
    if text.startswith(UNTRUSTED_OPEN):
        opening, blank, payload = text.partition("\n\n")
        if not blank:
            opening, _, payload = text.partition(">")
            opening += ">"
        found.wrapper = opening
        text = _without_preview_frame((payload.rpartition(UNTRUSTED_CLOSE)[0] or payload).strip(), found)
    if text.startswith("{"):
        try:
            fields, end = DECODER.raw_decode(text)
        except (ValueError, RecursionError):
            pass
        else:
            # Anything may follow after a blank line, as notices do. Lines of JSON are one text.
            if end == len(text) or text.startswith("\n\n", end) or not text[end:].lstrip().startswith("{"):
                found.fields = fields
                return found
    notice = _TRAILING_NOTICE.search(text)
    found.partial |= bool(notice and "[Truncated" in notice[0])
    found.text = text[: notice.start()].rstrip() if notice else text
    return found


def _without_preview_frame(text: str, found: Envelope) -> str:
    if not text.startswith(_PERSISTED_OPEN):
        return text
    found.partial = True
    preview = _PREVIEW.search(text)
    body = text[preview.end() :] if preview else text.removeprefix(_PERSISTED_OPEN)
    return (body.rpartition(_PERSISTED_CLOSE)[0] or body).strip().removesuffix("...").strip()


def nested_object(value: Any) -> dict[str, Any] | None:
    """The JSON object inside a string, as MCP servers return it."""
    if isinstance(value, str) and value.startswith("{"):
        try:
            return dict(stored_json(value))
        except ValueError:
            return None
    return value if isinstance(value, dict) else None


def searchable_text(content: bytes) -> str:
    """A result's values as plain text, free of JSON's escapes and keys."""
    envelope = unwrap(content)
    texts = [envelope.text]
    waiting: list[Any] = [envelope.fields]
    for value in waiting:
        if isinstance(value, (dict, list)):
            waiting += value.values() if isinstance(value, dict) else value
        elif value is not None:
            texts.append(str(value))
    return "\n".join(texts)
