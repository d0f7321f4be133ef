"""The tool calls in an assistant row, in every shape that Hermes has stored them."""

import json
from contextlib import suppress
from typing import Any

import msgspec

from warm_tui.core.aliases import WRAPPER_TOOL
from warm_tui.core.display import encodable
from warm_tui.core.sessions.reminders import MARK, without_reminder
from warm_tui.hermes.content import DECODER, json_object, stored_json
from warm_tui.hermes.envelope import unwrap
from warm_tui.hermes.records import Row

# id, tool, arguments as stored
Call = tuple[str, str, str]

IN_BATCH = "#part"


class _Function(msgspec.Struct, gc=False):
    name: str
    arguments: str


class _UsualCall(msgspec.Struct, gc=False):
    id: str
    function: _Function


_usual_calls = msgspec.json.Decoder(list[_UsualCall]).decode


def parse_calls(stored: bytes) -> list[Call]:
    """Raises ValueError if the row cannot be decoded."""
    try:
        usual = _usual_calls(stored)
        if len(usual) == 1 and (function := usual[0].function).name != WRAPPER_TOOL:
            return [(usual[0].id, function.name, function.arguments)]
        calls = [(call.id, call.function.name, call.function.arguments) for call in usual]
    except (msgspec.MsgspecError, UnicodeError, RecursionError):
        calls = _unusual_calls(stored)
    return [inner for call in calls for inner in (_unwrapped(call) if call[1] == WRAPPER_TOOL else (call,))]


def _unwrapped(call: Call) -> list[Call]:
    """The calls inside Hermes's bridge: one by name, or a list. Each of several gets its place after the id."""
    arguments = parse_arguments(call[2]) or {}
    listed = arguments.get("calls", [arguments])
    with suppress(ValueError):
        listed = stored_json(listed) if isinstance(listed, str) else listed
    listed = listed if isinstance(listed, list) else [listed]
    if not listed or not all(isinstance(inner, dict) and isinstance(inner.get("name"), str) for inner in listed):
        return [call]
    ids = [f"{call[0]}{IN_BATCH}{place}" for place in range(len(listed))] if len(listed) > 1 else [call[0]]
    return [_call({**inner, "id": call_id}) for inner, call_id in zip(listed, ids, strict=True)]


def own_result(call_id: str, result: bytes | None) -> bytes | None:
    """A call's part of the one result that its batch got, without our reminder. A batch refused whole fails for all."""
    if result and MARK.encode() in result:
        result = without_reminder(result.decode(errors="replace")).encode()
    _, batched, place = call_id.rpartition(IN_BATCH)
    if not (result and batched and place.isdigit()):
        return result
    parts = (unwrap(result).fields or {}).get("results")
    if not isinstance(parts, list) or int(place) >= len(parts):
        return result
    part = parts[int(place)]
    if isinstance(part, dict) and not part.get("error"):
        part = part.get("response", part.get("result", part))
    return encodable(part if isinstance(part, str) else json.dumps(part)).encode()


def _unusual_calls(stored: bytes) -> list[Call]:
    value = stored_json(stored.decode(errors="replace"))
    if isinstance(value, str):
        value = stored_json(value)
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


def arguments_in(row: Row | None, slot: int) -> dict[str, Any] | None:
    """Return the arguments of one of a row's calls, or None if Hermes has since removed or rewritten it."""
    with suppress(IndexError, ValueError):
        return parse_arguments(parse_calls(row[4] or b"")[slot][2]) if row else None
    return None


def parse_arguments(stored: str) -> dict[str, Any] | None:
    """None if they are not a JSON object."""
    try:
        return json_object(stored)
    except (msgspec.MsgspecError, UnicodeError, RecursionError):
        stored = stored.strip() or "{}"
    try:
        value, end = DECODER.raw_decode(stored)
    except (ValueError, RecursionError):
        return None
    return value if type(value) is dict and end == len(stored) else None
