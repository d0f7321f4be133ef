"""The tool calls in an assistant row, in every shape that Hermes has stored them."""

import json
from typing import Any

import msgspec

from warm_tui.hermes.text import encodable, parse_json

# id, tool, arguments as stored
Call = tuple[str, str, str]

WRAPPER_TOOL = "tool_call"


class _Function(msgspec.Struct, gc=False):
    name: str
    arguments: str


class _UsualCall(msgspec.Struct, gc=False):
    id: str
    function: _Function


_usual_calls = msgspec.json.Decoder(list[_UsualCall]).decode
_object = msgspec.json.Decoder(dict[str, Any]).decode


def parse_calls(stored: bytes) -> list[Call]:
    """Raises ValueError if the row cannot be decoded."""
    try:
        usual = _usual_calls(stored)
        if len(usual) == 1 and (function := usual[0].function).name != WRAPPER_TOOL:
            return [(usual[0].id, function.name, function.arguments)]
        calls = [(call.id, call.function.name, call.function.arguments) for call in usual]
    except (msgspec.MsgspecError, UnicodeError, RecursionError):
        calls = _unusual_calls(stored)
    for position, call in enumerate(calls):
        if call[1] == WRAPPER_TOOL:
            inner = parse_arguments(call[2]) or {}
            if isinstance(inner.get("name"), str):
                calls[position] = _call({**inner, "id": call[0]})
    return calls


def _unusual_calls(stored: bytes) -> list[Call]:
    value = parse_json(stored)
    if isinstance(value, str):
        value = parse_json(value)
    items = value if isinstance(value, list) else [value] if value else []
    calls = [_call(item) for item in items if isinstance(item, dict)]
    if items and not calls:
        raise ValueError("it holds no call")
    return calls


def _call(item: dict[str, Any]) -> Call:
    function = item["function"] if isinstance(item.get("function"), dict) else item
    arguments = function.get("arguments")
    if not isinstance(arguments, str):
        try:
            arguments = "{}" if arguments is None else json.dumps(arguments, ensure_ascii=False)
        except RecursionError as error:
            raise ValueError("it is nested too deeply") from error
    call_id, name = item.get("id") or item.get("call_id") or "", function.get("name")
    return (
        encodable(str(call_id)) if isinstance(call_id, (str, int)) else "",
        encodable(name) if isinstance(name, str) and name else "(unnamed)",
        encodable(arguments),
    )


def parse_arguments(stored: str) -> dict[str, Any] | None:
    """None if they are not a JSON object."""
    try:
        return _object(stored)
    except (msgspec.MsgspecError, UnicodeError, RecursionError):
        try:
            value = parse_json(stored.strip() or "{}")
        except ValueError:
            return None
        return value if isinstance(value, dict) else None
