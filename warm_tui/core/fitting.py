"""Fit a seed to the tools that a session offers, and to the size limit."""

from collections.abc import Mapping
from typing import Any

from .aliases import canonical
from .composing import content_of, opening_of
from .seed import MAX_SEED_TOKENS, Seed

_JSON_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
    "null": (type(None),),
}


def _plain(name: str) -> str:
    # Anthropic's OAuth route puts mcp__ before every name, and older releases wrote MCP names with single underscores.
    name = name.replace("__", "_").removeprefix("mcp_")
    return canonical(name)


def offered_name(tool: str, schemas: Mapping[str, Any]) -> str | None:
    """The name that a tool goes by among those offered."""
    if tool in schemas:
        return tool
    return next((name for name in schemas if _plain(name) == _plain(tool)), None)


def misfit(value: Any, schema: Any, where: str = "arguments") -> str:
    """Why a value does not fit a tool's JSON schema, or "". An argument that the tool does not list is a misfit."""
    if not isinstance(schema, dict):
        return ""
    choices = schema.get("anyOf") or schema.get("oneOf")
    if choices and all(misfit(value, choice, where) for choice in choices):
        return f"{where} fits none of the allowed forms"
    kinds = schema.get("type") or []
    kinds = [kinds] if isinstance(kinds, str) else kinds
    if kinds and not any(type(value) in _JSON_TYPES.get(kind, (type(value),)) for kind in kinds):
        return f"{where} must be of type {' or '.join(kinds)}"
    if "enum" in schema and value not in schema["enum"]:
        return f"{where} must be one of {', '.join(map(str, schema['enum']))}"
    if type(value) in (int, float) and not schema.get("minimum", value) <= value <= schema.get("maximum", value):
        return f"{where} is out of range"
    if isinstance(value, list):
        return next(filter(None, (misfit(item, schema.get("items"), f"an item of {where}") for item in value)), "")
    return _misfit_object(value, schema) if isinstance(value, dict) else ""


def _misfit_object(value: dict[str, Any], schema: dict[str, Any]) -> str:
    known = schema.get("properties") or {}
    for key in schema.get("required") or ():
        if key not in value:
            return f"{key} is required"
    for key, item in value.items():
        if known and key not in known and not schema.get("additionalProperties"):
            return f"{key} is not an argument of this tool"
        if problem := misfit(item, known.get(key), key):
            return problem
    return ""


def fit(seed: Seed, schemas: Mapping[str, Any] | None = None) -> tuple[Seed, list[str]]:
    """The seed without the examples that cannot be sent, and a line on each of those. None skips the tool checks."""
    kept, left_out = [], []
    room = MAX_SEED_TOKENS - seed._replace(shots=()).tokens
    for number, shot in enumerate(seed.shots, 1):
        name, problem = shot.tool, ""
        if schemas is not None:
            name = offered_name(shot.tool, schemas) or ""
            problem = misfit(shot.arguments, schemas[name]) if name else "the session does not offer this tool"
        sent = shot._replace(tool=name)
        if not problem and sent.tokens > room:
            problem = f"the seed would pass {MAX_SEED_TOKENS:,} tokens"
        if problem:
            left_out.append(f"example {number} ({shot.tool}): {problem}")
        else:
            kept.append(sent)
            room -= sent.tokens
    opening = seed.opening if kept or not seed.shots else opening_of(content_of(seed), with_examples=False)
    return seed._replace(opening=opening, shots=tuple(kept)), left_out
