"""From a template file of an earlier format to today's, as it is read. The file changes only when it is next saved."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from warm_tui.core.checks.cues import Call, Cue
from warm_tui.core.seeds.lesson import Basis
from warm_tui.templates.model import Scope

Data = dict[str, Any]


class _Taught(msgspec.Struct):
    rule: str
    sign: dict[str, Any]


# The keys that each format added, with their types.
_TEMPLATE_2 = {"scope": Scope, "folders": list[str], "kept": list[str], "lessons": list[_Taught]}
_EXAMPLE_2 = {"request": str, "follows": bool, "kept": list[str]}
_TEMPLATE_3 = {"chats": bool}
_EXAMPLE_3 = {"intent_as_typed": bool, "work_before": str, "work_before_source": str, "work_after": str}
_LESSON_3 = {"id": None, "mistake": None, "cue": Cue, "use": str, "basis": Basis, "pinned": bool, "stop": bool}

# How format 2's drafts said that a command always fails. Any other rule is a person's English, and gets no cue.
_DRAFTED = re.compile(r"`(?P<avoid>[^`]+)` fails here(?: \([^`]*?\))?\.(?: Use `(?P<use>[^`]+)`\.)?(?: |$)")


def _own_keys_aside(data: Data, added: Mapping[str, Any]) -> Data:
    """A key that a later format took is the operator's own if its value is not ours, and is kept as `own_KEY`."""

    def is_ours(key: str) -> bool:
        try:
            msgspec.convert(data[key], added[key] and added[key] | None)
        except (msgspec.ValidationError, UnicodeError):
            return False
        return True

    return {key if key not in added or is_ours(key) else f"own_{key}": value for key, value in data.items()}


def example_of_format_1(data: Any) -> Any:
    return _own_keys_aside(data, _EXAMPLE_2) if isinstance(data, dict) else data


def _to_format_2(data: Data) -> Data:
    data = _own_keys_aside(data, _TEMPLATE_2)
    examples = data.get("examples")
    return data | {"examples": list(map(example_of_format_1, examples))} if isinstance(examples, list) else data


def _to_format_3(data: Data) -> Data:
    data = _own_keys_aside(data, _TEMPLATE_3)
    if isinstance(examples := data.get("examples"), list):
        data["examples"] = [_own_keys_aside(each, _EXAMPLE_3) if isinstance(each, dict) else each for each in examples]
    if not isinstance(lessons := data.get("lessons"), list):
        return data
    return data | {
        "lessons": [_with_cue(_own_keys_aside(each, _LESSON_3)) if isinstance(each, dict) else each for each in lessons]
    }


def _with_cue(lesson: Any) -> Any:
    """Not without a sign, which would make it hold calls back, nor if its own example makes the call after a step."""
    match lesson:
        case {"rule": str(rule), "sign": {"tool": "terminal", "text": str(sign)}} if sign and "cue" not in lesson:
            if (drafted := _DRAFTED.match(rule)) and drafted["avoid"] != "tool_call":
                avoid, use = drafted["avoid"], drafted["use"] or ""
                match lesson.get("example"):
                    case {"tool": str(tool), "arguments": dict(arguments)}:
                        needs_a_step = Call(tool, arguments).bears(Cue(words=avoid), use)
                    case _:
                        needs_a_step = "` first." in rule
                if not needs_a_step:
                    return {"use": use, **lesson, "cue": {"tool": "terminal", "words": avoid}}
    return lesson


# MIGRATIONS[n - 1] takes format n to n + 1.
MIGRATIONS = (_to_format_2, _to_format_3)
