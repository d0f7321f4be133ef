"""The template file: readable JSON with a format version. Reading forgives what editors and people do to a file."""

import json
import re
import sys
from collections.abc import Container
from contextlib import nullcontext
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from warm_tui.core.display import encodable, one_line
from warm_tui.core.errors import WarmError
from warm_tui.core.signs import Sign
from warm_tui.hermes.text import MAX_NESTING, decode_file, too_deep
from warm_tui.templates.model import MAX_EXAMPLES, MAX_LESSONS, Example, Lesson, Scope, Template, parse_tags

FORMAT_VERSION = 2
FORMAT_KEY = "format_version"
MAX_FILE_MB = 8
MAX_REVISION = 10**9

_ENUMS = ("category", "task_type", "status", "origin", "verdict", "scope")
# Format 2 added these. In a format 1 file, one whose value is not ours is the operator's own key, and is kept as that.
_ADDED_TO_TEMPLATE = ("scope", "folders", "kept", "lessons")
_ADDED_TO_EXAMPLE = ("request", "follows", "kept")
_Record = TypeVar("_Record", Example, Lesson, Template)


class FormatError(WarmError):
    """A file that cannot be read as it is."""


def read_text(path: Path) -> str:
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            data = file.read(MAX_FILE_MB * 2**20 + 1)
    except OSError as error:
        raise FormatError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.") from error
    if len(data) > MAX_FILE_MB * 2**20:
        raise FormatError(f"{path} is over the limit of {MAX_FILE_MB} MB. Check that it is the right file.")
    return decode_file(data)


def parse(text: str, where: object) -> Any:
    try:
        value = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise FormatError(f"{where} is not valid JSON: {error.msg} at {place}. Mend it in an editor.") from error
    except (RecursionError, ValueError) as error:
        raise FormatError(f"{where} is nested too deeply or holds too long a number. Mend it in an editor.") from error
    if too_deep(value):
        raise FormatError(f"{where} is nested over {MAX_NESTING} levels deep. Mend it in an editor.")
    return value


def _record(
    kind: type[_Record], data: Any, where: object, path: str, theirs: Container[str] = (), **given: Any
) -> _Record:
    if not isinstance(data, dict):
        raise FormatError(f"{where}: {path.rstrip('.') or 'the file'} must be a JSON object. Mend it in an editor.")
    types = {field.name: field.type for field in fields(kind) if field.name != "extra"}
    values, extra = {}, {}
    for stored_key, value in data.items():
        key = stored_key.strip().lower()
        if key not in types or (key != stored_key and key in data):
            extra[stored_key] = value
        elif value is not None and key not in given:
            try:
                values[key] = msgspec.convert(_forgiven(key, value), types[key], strict=False)
            except (msgspec.ValidationError, UnicodeError) as error:
                if key in theirs:
                    extra[stored_key] = value
                    continue
                choices = f" Use {', '.join(types[key])}." if key in _ENUMS else " Mend it in an editor."  # type: ignore[arg-type]
                raise FormatError(f"{where}: {path}{key}: {one_line(str(error))}.{choices}") from error
    if kind is Example and "tool" not in values:
        raise FormatError(f"{where}: {path}tool is missing. Add the tool's name.")
    if kind is Lesson and not values.get("rule", "").strip():
        raise FormatError(f"{where}: {path}rule is missing. Write the rule, or remove the lesson.")
    return kind(**values, **given, extra=extra)


def _forgiven(key: str, value: Any) -> Any:
    if key == "result" and not isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    if key in _ENUMS:
        return encodable(value).strip().lower()
    if key == "arguments":
        try:
            return parse(value, "")
        except FormatError:
            return value
    if key == "folders":
        return [encodable(value)]
    return parse_tags(value) if key == "tags" else value.strip() if key == "tool" else encodable(value)


def example_from(data: Any, where: object, path: str = "") -> Example:
    return _record(Example, data, where, path, _ADDED_TO_EXAMPLE)


def _value(data: dict[str, Any], name: str) -> Any:
    return next((value for key, value in data.items() if key.strip().lower() == name), None)


def _lesson_from(data: Any, where: object, path: str) -> Lesson:
    if not isinstance(data, dict):
        raise FormatError(f"{where}: {path.rstrip('.')} must be a JSON object with a rule. Mend it in an editor.")
    sign, example = _value(data, "sign") or {}, _value(data, "example")
    parts = [_value(sign, name) or "" for name in Sign._fields] if isinstance(sign, dict) else [None]
    if not all(isinstance(part, str) for part in parts):
        raise FormatError(f'{where}: {path}sign must be like {{"tool": "terminal", "text": "not found"}}. Mend it.')
    tool, text = (encodable(str(part)) for part in parts)
    example = None if example is None else example_from(example, where, f"{path}example.")
    return _record(Lesson, data, where, path, sign=Sign(tool.strip(), text), example=example)


def _list(data: dict[str, Any], name: str, most: int, where: object) -> list[Any]:
    listed = _value(data, name)
    if not isinstance(listed, list | None):
        raise FormatError(f"{where}: {name} must be a list. Mend it in an editor.")
    if len(listed or ()) > most:
        raise FormatError(f"{where}: {name}: there are over {most}. Remove some.")
    return listed or []


def _lessons_from(data: dict[str, Any], where: object) -> tuple[Lesson, ...]:
    listed = _list(data, "lessons", MAX_LESSONS, where)
    return tuple(_lesson_from(item, where, f"lessons[{number}].") for number, item in enumerate(listed))


def _are_lessons(listed: Any) -> bool:
    return isinstance(listed, list) and all(isinstance(item, dict) and _value(item, "sign") for item in listed)


def check_version(data: dict[str, Any], where: object, known: int = FORMAT_VERSION) -> int:
    version = data.get(FORMAT_KEY, known)
    version = int(float(version)) if re.fullmatch(r"[0-9]{1,9}(\.0)?", str(version)) else 0
    if version < 1:
        raise FormatError(f"{where}: {FORMAT_KEY} must be a whole number. Set it to {known}.")
    if version > known:
        raise FormatError(f"{where} has format {version}, from a newer warm-tui. Upgrade warm-tui to open it.")
    return version


def template_from(data: Any, where: object, name: str) -> Template:
    if not isinstance(data, dict):
        raise FormatError(f"{where}: the file must be a JSON object. Mend it in an editor.")
    theirs = _ADDED_TO_TEMPLATE if check_version(data, where) == 1 else ()
    if _value(data, "examples") is None and not (_value(data, "lessons") or _value(data, "guidance")):
        raise FormatError(f"{where}: examples must be a list. Mend it in an editor.")
    listed = _list(data, "examples", MAX_EXAMPLES, where)
    examples = tuple(example_from(item, where, f"examples[{number}].") for number, item in enumerate(listed))
    rest = {"created_at": "", **{key: value for key, value in data.items() if key != FORMAT_KEY}}
    rest["created_at"] = rest["created_at"] or ""
    lessons = _lessons_from(data, where) if not theirs or _are_lessons(_value(data, "lessons")) else ()
    template = _record(Template, rest, where, "", theirs, name=name, examples=examples, lessons=lessons)
    if theirs and not lessons:
        own = {key: value for key, value in data.items() if key.strip().lower() == "lessons"}
        template = replace(template, extra=template.extra | own)
    if not 1 <= template.revision <= MAX_REVISION:
        raise FormatError(f"{where}: revision must be a small whole number, 1 or more. Mend it in an editor.")
    if template.score is not None and not 0 <= template.score <= 1:
        raise FormatError(f"{where}: score must be from 0 to 1, or null. Mend it in an editor.")
    return template


def example_data(example: Example) -> dict[str, Any]:
    order = ("intent", "tool", "arguments", "result", "verdict", "overruled", "source", "replaced")
    known = {key: getattr(example, key) for key in order}
    known |= {key: value for key in _ADDED_TO_EXAMPLE if (value := getattr(example, key))}
    return known | {key: value for key, value in example.extra.items() if key not in known}


def lesson_data(lesson: Lesson) -> dict[str, Any]:
    known = {
        "rule": lesson.rule,
        "sign": Sign(*lesson.sign)._asdict(),
        "sessions": lesson.sessions,
        "source": lesson.source,
        "example": example_data(lesson.example) if lesson.example else None,
    }
    return known | {key: value for key, value in lesson.extra.items() if key not in known}


def _format_of(template: Template) -> int:
    """The lowest that holds it, so that a template which uses nothing new can be shared with any release."""
    marked = any(example.follows or example.kept for example in template.examples)
    return 2 if marked or template.lessons or template.scope != Scope.FIT or template.folders or template.kept else 1


def template_data(template: Template) -> dict[str, Any]:
    version = _format_of(template)
    apart = ("examples", "extra", *(_ADDED_TO_TEMPLATE if version == 1 else ["lessons"]))
    known = {FORMAT_KEY: version} | {
        field.name: getattr(template, field.name) for field in fields(Template) if field.name not in apart
    }
    if version > 1:
        known["lessons"] = [lesson_data(lesson) for lesson in template.lessons]
    extra = {}
    for key, value in template.extra.items():
        if version > 1 and key.strip().lower() in _ADDED_TO_TEMPLATE:
            extra[f"own_{key}"] = value  # A key of the operator's own, whose name format 2 has taken.
        elif key not in known:
            extra[key] = value
    return known | extra | {"examples": [example_data(example) for example in template.examples]}


def as_json(data: Any) -> str:
    return encodable(json.dumps(data, indent=2, ensure_ascii=False)) + "\n"


def dumps(template: Template) -> str:
    return as_json(template_data(template))


def loads(text: str, where: object, name: str) -> Template:
    return template_from(parse(text, where), where, name)
