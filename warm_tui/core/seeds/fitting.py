"""Fit a seed to the tools that a session offers, and to the size limit."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..aliases import ARGUMENT_ALIASES, NEWER_NAMES, WRAPPER_TOOL, canonical
from ..display import one_line
from .composing import NOTES_HEADING, OPENING, content_of, in_seed, opening_of
from .seed import MAX_SEED_TOKENS, SURELY_TOO_LONG, Seed, Shot, estimate_tokens

_NO_ROOM = f"the seed would pass {MAX_SEED_TOKENS:,} tokens"
_JSON_TYPES: dict[str, tuple[type, ...]] = {
    "string": (str,),
    "integer": (int,),
    "number": (int, float),
    "boolean": (bool,),
    "array": (list,),
    "object": (dict,),
    "null": (type(None),),
}


_NEVER_DEFERRED = frozenset(
    "terminal read_file write_file patch search_files execute_code web_search web_extract delegate_task memory clarify"
    " skill_view skills_list skill_manage vision_analyze".split()
)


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


class Mended(NamedTuple):
    """`problem` is why the arguments still do not fit, or ""."""

    arguments: dict[str, Any]
    problem: str


def mended(arguments: dict[str, Any], schema: Any) -> Mended:
    """Follows an argument's new name, leaves out one that the tool no longer has, and fills in a required default."""
    if not (problem := misfit(arguments, schema)):
        return Mended(arguments, "")
    known, given = schema.get("properties") or {}, {}
    if "tasks" in known and "goal" in arguments and "goal" not in known:
        given["tasks"] = [mended(arguments, known["tasks"].get("items")).arguments]
    for name, value in arguments.items():
        name = name if name in known else ARGUMENT_ALIASES.get(name, name)
        if name in known or schema.get("additionalProperties"):
            given[name] = value
    if arguments and not given:
        return Mended(arguments, problem)
    for name in schema.get("required") or ():
        if name not in given and isinstance(known.get(name), dict) and "default" in known[name]:
            given[name] = known[name]["default"]
    return Mended(given, misfit(given, schema))


def goes_through_bridge(tool: str, schemas: Mapping[str, Any]) -> bool:
    """For a tool that is not offered: whether the session may have it all the same, behind `tool_call`."""
    listed_if_there = canonical(tool) in _NEVER_DEFERRED or tool.startswith("browser_")
    return offered_name(WRAPPER_TOOL, schemas) is not None and not listed_if_there


def _as_offered(shot: Shot, schemas: Mapping[str, Any]) -> tuple[Shot, str]:
    """The example as this session would make it, or why it cannot."""
    if name := offered_name(shot.tool, schemas):
        arguments, problem = mended(shot.arguments, schemas[name])
        return shot._replace(tool=name, arguments=arguments), problem
    if not goes_through_bridge(shot.tool, schemas):
        return shot, "the session does not offer this tool"
    bridge = offered_name(WRAPPER_TOOL, schemas) or WRAPPER_TOOL
    inner: dict[str, Any] = {"name": shot.tool, "arguments": shot.arguments}
    if "calls" in (schemas[bridge].get("properties") or {}):
        inner = {"calls": [inner | {"name": NEWER_NAMES.get(shot.tool, shot.tool)}]}
    return shot._replace(tool=bridge, arguments=inner), ""


def _without_talk_of_examples(opening: str) -> str:
    return opening.replace(OPENING, "").strip() or OPENING


def _with_opening_in_limit(seed: Seed) -> tuple[Seed, list[str]]:
    """Only a file that was edited by hand gets here. Its guidance goes first, and then its last rules."""
    if estimate_tokens(seed.opening[:SURELY_TOO_LONG]) <= MAX_SEED_TOKENS and len(seed.opening) < SURELY_TOO_LONG:
        return seed, []
    content = content_of(seed)
    left_out = [f"the guidance: {_NO_ROOM}"] if content.guidance else []
    room, lessons = MAX_SEED_TOKENS - estimate_tokens(NOTES_HEADING + OPENING), []
    for lesson in in_seed(content.lessons):
        if (tokens := estimate_tokens(f"- {lesson.rule[:SURELY_TOO_LONG]}\n")) <= room:
            lessons.append(lesson)
            room -= tokens
        else:
            left_out.append(f"the rule “{one_line(lesson.rule, 40)}”: {_NO_ROOM}")
    content = content._replace(guidance="")
    opening = opening_of(content._replace(lessons=tuple(lessons)), bool(seed.shots))
    return Seed(opening, seed.shots, seed.content and content), left_out


def fit(seed: Seed, schemas: Mapping[str, Any] | None = None) -> tuple[Seed, list[str]]:
    """The seed without what cannot be sent, and a line on each such part. None skips the tool checks."""
    kept: list[Shot] = []
    seed, left_out = _with_opening_in_limit(seed)
    room, after_a_gap = MAX_SEED_TOKENS - seed._replace(shots=()).tokens, False
    for number, shot in enumerate(seed.shots, 1):
        sent, problem = (shot, "") if schemas is None else _as_offered(shot, schemas)
        if not problem and sent.tokens > room:
            problem = _NO_ROOM
        if problem:
            left_out.append(f"example {number} ({shot.tool}): {problem}")
        else:
            # A step whose request is gone stands under its own intent.
            kept.append(sent._replace(follows=False) if after_a_gap else sent)
            room -= sent.tokens
        after_a_gap = bool(problem)
    opening = seed.opening if kept or not seed.shots else _without_talk_of_examples(seed.opening)
    return seed._replace(opening=opening, shots=tuple(kept)), left_out
