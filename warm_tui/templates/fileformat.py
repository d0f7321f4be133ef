"""The template file: readable JSON with a format version."""

import difflib
import json
import sys
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from warm_tui.core.checks.check import Check
from warm_tui.core.checks.signs import Sign
from warm_tui.core.display import encodable, one_line
from warm_tui.core.errors import WarmError
from warm_tui.templates.identity import identified
from warm_tui.templates.migrations import MIGRATIONS
from warm_tui.templates.model import MAX_EXAMPLES, MAX_LESSONS, MAX_NESTING, Example, Lesson, Template, too_deep

FORMAT_VERSION = len(MIGRATIONS) + 1
FORMAT_KEY = "format_version"
MAX_FILE_MB = 8
MAX_REVISION = 10**9
# A slip in one of these would end a stop, so a key that is only much like one is refused too.
_KEYS_OF_A_STOP = {"lessons", "check", "stop", "folders"}

_Record = TypeVar("_Record", Example, Lesson, Template)


class FormatError(WarmError):
    """A file that cannot be read as it is."""


def read(path: Path) -> Any:
    """The JSON in a file, or on stdin for the path `-`."""
    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            data = file.read(MAX_FILE_MB * 2**20 + 1)
    except OSError as error:
        raise FormatError(f"Cannot read {path}: {error.strerror}. Check the path and its permissions.") from error
    if len(data) > MAX_FILE_MB * 2**20:
        raise FormatError(f"{path} is over the limit of {MAX_FILE_MB} MB. Check that it is the right file.")
    return parse(data, "stdin" if str(path) == "-" else path)


def parse(text: str | bytes, where: object) -> Any:
    try:
        value = json.loads(text, strict=False)
    except UnicodeError as error:
        raise FormatError(f"{where} is neither UTF-8 nor UTF-16. Save it as UTF-8.") from error
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise FormatError(f"{where} is not valid JSON: {error.msg} at {place}. Mend it in an editor.") from error
    except (RecursionError, ValueError) as error:
        raise FormatError(f"{where} is nested too deeply or holds too long a number. Mend it in an editor.") from error
    if too_deep(value):
        raise FormatError(f"{where} is nested over {MAX_NESTING} levels deep. Mend it in an editor.")
    return value


def _refuse_near_misses(keys: Iterable[str], known: Iterable[str], where: str) -> None:
    """Unknown keys are kept, so a slip in a known one would pass for the operator's own, and do nothing."""
    missing = set(known).difference(keys)
    for key in keys:
        meant = key.strip().lower()
        meant = next(iter(difflib.get_close_matches(meant, missing & _KEYS_OF_A_STOP, 1, 0.8)), meant)
        if meant in missing:
            raise FormatError(f'{where}: the key "{one_line(key, 40)}" must be written "{meant}". Mend it.')


def _record(kind: type[_Record], data: Any, where: str, **given: Any) -> _Record:
    if not isinstance(data, dict):
        raise FormatError(f"{where} must be a JSON object. Mend it in an editor.")
    names = [field.name for field in fields(kind) if field.name != "extra"]
    _refuse_near_misses(data, names, where)
    values = {key: value for key, value in data.items() if key in names and key not in given and value is not None}
    try:
        record = msgspec.convert(values | given, kind, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise FormatError(f"{where}: {one_line(str(error).replace('$.', ''))}. Mend it in an editor.") from error
    return replace(record, extra={key: value for key, value in data.items() if key not in names})


def example_from(data: Any, where: object) -> Example:
    return _record(Example, data, str(where))


def _lesson_from(data: Any, where: str) -> Lesson:
    own = data if isinstance(data, dict) else {}
    if isinstance(sign := own.get("sign"), dict) and not sign.keys() <= {each.name for each in fields(Sign)}:
        raise FormatError(f"{where}: sign takes only the keys tool and text. Mend it in an editor.")
    if "cue" in own:
        raise FormatError(f'{where}: cue is not read. Write it as "check": {{"avoid": ["git push main"]}}.')
    try:
        check = Check.from_data(own.get("check"))
    except WarmError as error:
        raise FormatError(f"{where}: {error} Mend it in an editor.") from error
    example = None if own.get("example") is None else example_from(own["example"], f"{where}.example")
    lesson = _record(Lesson, data, where, example=example, check=check)
    if not lesson.rule.strip():
        raise FormatError(f"{where}: rule is missing. Write the rule, or remove the lesson.")
    return lesson


def _list(data: dict[str, Any], name: str, most: int, where: object) -> list[tuple[Any, str]]:
    """Each item, with its place."""
    listed = data.get(name)
    if not isinstance(listed, list | None):
        raise FormatError(f"{where}: {name} must be a list. Mend it in an editor.")
    if len(listed or ()) > most:
        raise FormatError(f"{where}: {name}: there are over {most}. Remove some.")
    return [(item, f"{where}: {name}[{number}]") for number, item in enumerate(listed or ())]


def check_version(data: dict[str, Any], where: object, known: int = FORMAT_VERSION) -> int:
    try:
        version = msgspec.convert(data.get(FORMAT_KEY, known), int, strict=False)
    except (msgspec.ValidationError, UnicodeError):
        version = 0
    if version < 1:
        raise FormatError(f"{where}: {FORMAT_KEY} must be a whole number. Set it to {known}.")
    if version > known:
        raise FormatError(f"{where} has format {version}, from a newer warm-tui. Upgrade warm-tui to open it.")
    return version


def _has_cue(lesson: Any) -> bool:
    return isinstance(lesson, dict) and ("cue" in lesson or "use" in lesson)


def template_from(data: Any, where: object, name: str) -> Template:
    if not isinstance(data, dict):
        raise FormatError(f"{where}: the file must be a JSON object. Mend it in an editor.")
    # A file that was written by hand may give no version. A cue shows that it was written for format 3.
    has_cue = FORMAT_KEY not in data and isinstance(listed := data.get("lessons"), list) and any(map(_has_cue, listed))
    for migrate in MIGRATIONS[(3 if has_cue else check_version(data, where)) - 1 :]:
        data = migrate(data)
    template = _record(
        Template,
        {key: value for key, value in data.items() if key != FORMAT_KEY},
        str(where),
        name=name,
        created_at=data.get("created_at") or "",
        examples=tuple(example_from(*each) for each in _list(data, "examples", MAX_EXAMPLES, where)),
        lessons=identified([_lesson_from(*each) for each in _list(data, "lessons", MAX_LESSONS, where)]),
    )
    if data.get("examples") is None and template.is_empty:
        raise FormatError(f"{where}: examples must be a list. Mend it in an editor.")
    if not 1 <= template.revision <= MAX_REVISION:
        raise FormatError(f"{where}: revision must be a small whole number, 1 or more. Mend it in an editor.")
    if template.score is not None and not 0 <= template.score <= 1:
        raise FormatError(f"{where}: score must be from 0 to 1, or null. Mend it in an editor.")
    return template


def template_data(template: Template) -> dict[str, Any]:
    apart = ("lessons", "examples", "extra")
    known = {field.name: getattr(template, field.name) for field in fields(Template) if field.name not in apart}
    known = {FORMAT_KEY: FORMAT_VERSION, **known, "lessons": [lesson.data() for lesson in template.lessons]}
    extra = {key: value for key, value in template.extra.items() if key not in known}
    return known | extra | {"examples": [example.data() for example in template.examples]}


def as_json(data: Any) -> str:
    return encodable(json.dumps(data, indent=2, ensure_ascii=False)) + "\n"


def dumps(template: Template) -> str:
    return as_json(template_data(template))


def loads(text: str, where: object, name: str) -> Template:
    return template_from(parse(text, where), where, name)


def load(path: Path, name: str) -> Template:
    return template_from(read(path), path, name)
