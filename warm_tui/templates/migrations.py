"""From a template file of an earlier format to today's, as it is read. The file changes only when it is next saved."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec

from warm_tui.core.checks.advised import check_of_cue
from warm_tui.core.checks.calls import Call
from warm_tui.core.checks.check import Check
from warm_tui.core.checks.evaluator import breaks
from warm_tui.core.seeds.lesson import Basis
from warm_tui.templates.model import Scope

Data = dict[str, Any]


class _Taught(msgspec.Struct):
    rule: str
    sign: dict[str, Any]


class _Cue(msgspec.Struct):
    tool: str = ""
    words: str = ""


# The keys that each format added, with their types.
_TEMPLATE_2 = {"scope": Scope, "folders": list[str], "kept": list[str], "lessons": list[_Taught]}
_EXAMPLE_2 = {"request": str, "follows": bool, "kept": list[str]}
_TEMPLATE_3 = {"chats": bool}
_EXAMPLE_3 = {"intent_as_typed": bool, "work_before": str, "work_before_source": str, "work_after": str}
_LESSON_3 = {"id": None, "mistake": None, "cue": _Cue, "use": str, "basis": Basis, "pinned": bool, "stop": bool}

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
                        as_typed = Check.from_data({"avoid": avoid, "use": use})
                        needs_a_step = tool == "terminal" and breaks(Call(tool, arguments), as_typed, as_typed=True)
                    case _:
                        needs_a_step = "` first." in rule
                if not needs_a_step:
                    return {"use": use, **lesson, "cue": {"tool": "terminal", "words": avoid}}
    return lesson


def _to_format_4(data: Data) -> Data:
    if not isinstance(lessons := data.get("lessons"), list):
        return data
    return data | {"lessons": [_with_check(each) if isinstance(each, dict) else each for each in lessons]}


def _with_check(lesson: Data) -> Data:
    """A cue that is not one stays, for the reader to refuse."""
    lesson = {f"own_{key}" if key == "check" else key: value for key, value in lesson.items()}
    match lesson.get("cue"), lesson.get("use"), lesson.get("sign"):
        case dict() | None as cue, str() | None as use, sign:
            if all(key in ("tool", "words") and isinstance(value, str) for key, value in (cue or {}).items()):
                has_sign = isinstance(sign, dict) and bool(sign.get("tool") and sign.get("text"))
                check = check_of_cue(str(lesson.get("rule")), cue, use, has_sign)
                return {key: lesson[key] for key in lesson if key not in ("cue", "use")} | {"check": check.data()}
    return lesson


# MIGRATIONS[n - 1] takes format n to n + 1.
MIGRATIONS = (_to_format_2, _to_format_3, _to_format_4)
