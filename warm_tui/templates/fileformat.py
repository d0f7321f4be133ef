"""The template file: readable JSON with a format version. Reading forgives what editors and people do to a file."""

import json
import re
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from warm_tui.core.errors import WarmError
from warm_tui.hermes.text import MAX_NESTING, decode_file, encodable, one_line, too_deep
from warm_tui.templates.model import MAX_EXAMPLES, Example, Template, parse_tags

FORMAT_VERSION = 1
FORMAT_KEY = "format_version"
MAX_FILE_MB = 8
MAX_REVISION = 10**9

_ENUMS = ("category", "task_type", "status", "origin", "verdict")
_Record = TypeVar("_Record", Example, Template)


class FormatError(WarmError):
    """A file that cannot be read as it is."""


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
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


def _record(kind: type[_Record], data: Any, where: object, path: str, **given: Any) -> _Record:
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
                choices = f" Use {', '.join(types[key])}." if key in _ENUMS else " Mend it in an editor."  # type: ignore[arg-type]
                raise FormatError(f"{where}: {path}{key}: {one_line(str(error))}.{choices}") from error
    if kind is Example and "tool" not in values:
        raise FormatError(f"{where}: {path}tool is missing. Add the tool's name.")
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
    return parse_tags(value) if key == "tags" else value.strip() if key == "tool" else encodable(value)


def example_from(data: Any, where: object, path: str = "") -> Example:
    return _record(Example, data, where, path)


def check_version(data: dict[str, Any], where: object, known: int = FORMAT_VERSION) -> None:
    version = data.get(FORMAT_KEY, known)
    version = int(float(version)) if re.fullmatch(r"[0-9]{1,9}(\.0)?", str(version)) else 0
    if version < 1:
        raise FormatError(f"{where}: {FORMAT_KEY} must be a whole number. Set it to {known}.")
    if version > known:
        raise FormatError(f"{where} has format {version}, from a newer warm-tui. Upgrade warm-tui to open it.")


def template_from(data: Any, where: object, name: str) -> Template:
    if not isinstance(data, dict):
        raise FormatError(f"{where}: the file must be a JSON object. Mend it in an editor.")
    check_version(data, where)
    listed = next((value for key, value in data.items() if key.strip().lower() == "examples"), None)
    if not isinstance(listed, list):
        raise FormatError(f"{where}: examples must be a list. Mend it in an editor.")
    if len(listed) > MAX_EXAMPLES:
        raise FormatError(f"{where}: examples: there are over {MAX_EXAMPLES}. Remove some.")
    examples = tuple(example_from(item, where, f"examples[{number}].") for number, item in enumerate(listed))
    rest = {"created_at": "", **{key: value for key, value in data.items() if key != FORMAT_KEY}}
    rest["created_at"] = rest["created_at"] or ""
    template = _record(Template, rest, where, "", name=name, examples=examples)
    if not 1 <= template.revision <= MAX_REVISION:
        raise FormatError(f"{where}: revision must be a small whole number, 1 or more. Mend it in an editor.")
    if template.score is not None and not 0 <= template.score <= 1:
        raise FormatError(f"{where}: score must be from 0 to 1, or null. Mend it in an editor.")
    return template


def example_data(example: Example) -> dict[str, Any]:
    order = ("intent", "tool", "arguments", "result", "verdict", "overruled", "source", "replaced")
    known = {key: getattr(example, key) for key in order}
    return known | {key: value for key, value in example.extra.items() if key not in known}


def template_data(template: Template) -> dict[str, Any]:
    known = {FORMAT_KEY: FORMAT_VERSION} | {
        field.name: getattr(template, field.name)
        for field in fields(Template)
        if field.name not in ("examples", "extra")
    }
    extra = {key: value for key, value in template.extra.items() if key not in known}
    return known | extra | {"examples": [example_data(example) for example in template.examples]}


def as_json(data: Any) -> str:
    return encodable(json.dumps(data, indent=2, ensure_ascii=False)) + "\n"


def dumps(template: Template) -> str:
    return as_json(template_data(template))


def loads(text: str, where: object, name: str) -> Template:
    return template_from(parse(text, where), where, name)
