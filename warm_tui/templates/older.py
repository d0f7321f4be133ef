"""Read a shared template, or one in the three older layouts, and judge and clean it again."""

import json
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple

from warm_tui.core.display import encodable, one_line
from warm_tui.core.errors import WarmError
from warm_tui.hermes.calls import parse_arguments
from warm_tui.hermes.records import seconds
from warm_tui.history.classify import Category, TaskType
from warm_tui.history.messages import read_messages
from warm_tui.history.pairs import Pair, in_sequence
from warm_tui.history.verdicts.judging import judge
from warm_tui.history.verdicts.outcome import FAILED, OK
from warm_tui.templates import fileformat
from warm_tui.templates.cleaning.cleaner import clean_text
from warm_tui.templates.examples import from_pair, unusable
from warm_tui.templates.fileformat import FormatError
from warm_tui.templates.model import (
    MAX_EXAMPLES,
    Example,
    Origin,
    Status,
    Template,
    check_name,
    classes_of,
    name_from,
    parse_tags,
    timestamp,
)

FOLDERS = ("session-templates", "warm_sessions/templates", "warm_sessions")
_ONLY_IN_OLDER = frozenset(
    "seed_messages system_prompt_addendum source_session_ids source_session_id source_session score_info tool_name"
    " result_summary context_hint success result_success".split()
)
_REPEATS = "it repeats an earlier call"
_CARRIED_OVER = {field.name for field in fields(Template)}
_PLACEHOLDERS = ("[result from successful session]", "[result]", "[no result]", "...")


class Imported(NamedTuple):
    """`dropped` has a line for each example that was left behind."""

    template: Template
    dropped: list[str]


def find_older(home: Path) -> list[Path]:
    return [path for folder in FOLDERS for path in sorted((home / folder).glob("*.json"))]


def read(path: Path, result_chars: int) -> Imported:
    """The path `-` is stdin."""
    where = "stdin" if str(path) == "-" else path
    data = fileformat.read(path)
    if isinstance(data, list):
        data = {"seed_messages": data}
    if not isinstance(data, dict):
        raise FormatError(f"{where} is not a template: it holds no JSON object. Give a file from `templates export`.")
    lower = {key.lower(): value for key, value in data.items()}
    name = _name(lower.get("name"), path)
    own = None if _is_older(lower) else fileformat.template_from(data, where, name)
    pairs = [_pair_of(example) for example in own.examples] if own else _older_pairs(lower, where)
    examples: dict[str, Example] = {}
    dropped = []
    for position, pair in enumerate(in_sequence(pairs)):
        key = json.dumps(
            [pair.tool, pair.arguments, own and own.examples[position].follows and position], sort_keys=True
        )
        if why := _why_dropped(pair, key in examples):
            dropped.append(f"call {position + 1} ({one_line(pair.tool, 40)}): {why}")
        else:
            examples[key] = own.examples[position] if own else from_pair(pair, result_chars)
    if len(repeats := [line for line in dropped if line.endswith(_REPEATS)]) > 1:
        dropped = [*(line for line in dropped if line not in repeats), f"{len(repeats)} calls: each repeats another"]
    kept = tuple(examples.values())
    template = replace(own or _older_template(lower, name, kept), examples=kept)
    if not (kept or (own and not template.is_empty)):
        raise FormatError(f"{where} has no usable example{': ' if dropped else ''}{'; '.join(dropped[:3])}.")
    return Imported(_as_draft(template), dropped)


def _as_draft(template: Template) -> Template:
    """What another person chose to keep is judged afresh here."""

    def unkept(example: Example) -> Example:
        return replace(example, kept=())

    lessons = tuple(replace(each, example=each.example and unkept(each.example)) for each in template.lessons)
    examples = tuple(map(unkept, template.examples))
    return replace(template, examples=examples, lessons=lessons, kept=(), status=Status.DRAFT, origin=Origin.IMPORTED)


def _is_older(data: dict[str, Any]) -> bool:
    """A file in our own layout may have lost its format_version to an editor."""
    if fileformat.FORMAT_KEY in data:
        return False
    items = data.get("examples")
    if not isinstance(items, list):
        return not (data.get("lessons") or data.get("guidance")) or "seed_messages" in data
    keys = {*data, *(str(key).lower() for item in items if isinstance(item, dict) for key in item)}
    return not keys.isdisjoint(_ONLY_IN_OLDER) or not all(isinstance(item, dict) for item in items)


def _name(stored: Any, path: Path) -> str:
    name = clean_text(stored) if isinstance(stored, str) and stored else path.stem
    try:
        return check_name(name)
    except WarmError:
        return name_from(name.encode("ascii", "ignore").decode(), "imported")


def _why_dropped(pair: Pair, seen: bool) -> str:
    result = (pair.result or b"").decode().strip()
    if pair.verdict is FAILED:
        return f"it failed ({clean_text(pair.reason)})"
    if seen:
        return _REPEATS
    if not result:
        return "its result is empty"
    return "its result is a placeholder" if result.lower() in _PLACEHOLDERS else unusable(pair)


def _pair(tool: Any, arguments: Any, result: Any, intent: Any) -> Pair:
    stored = arguments if isinstance(arguments, str) else json.dumps({} if arguments is None else arguments)
    text = encodable(result if isinstance(result, str) else "" if result is None else json.dumps(result)).encode()
    tool, stored = encodable(str(tool or "")), encodable(stored)
    verdict, reason = judge(tool, parse_arguments(stored), text)
    return Pair(tool, stored, text, verdict, reason, request=str(intent or ""), direct=True)


def _pair_of(example: Example) -> Pair:
    pair = _pair(example.tool, example.arguments, example.result, example.intent)
    if example.verdict is FAILED and pair.verdict is not FAILED:
        return replace(pair, verdict=FAILED, reason="marked as failed")
    return replace(pair, verdict=OK) if example.overruled else pair


def _older_pairs(data: dict[str, Any], path: object) -> list[Pair]:
    messages, items = data.get("seed_messages"), data.get("examples")
    if isinstance(messages, list):
        pairs = read_messages(messages)[0]
        # This layout repeats a turn's parallel calls before each of their results.
        answered = {(pair.tool, pair.stored_arguments) for pair in pairs if pair.result is not None}
        pairs.sort(key=lambda pair: pair.result is None and (pair.tool, pair.stored_arguments) in answered)
    elif isinstance(items, list) and all(isinstance(item, dict) for item in items):
        pairs = [_older_pair({key.lower(): value for key, value in item.items()}) for item in items[: MAX_EXAMPLES + 1]]
    else:
        raise FormatError(f"{path} is not a template: it has no list of examples or seed_messages. Check the file.")
    if len(pairs) > MAX_EXAMPLES:
        raise FormatError(f"{path} has over {MAX_EXAMPLES} examples. Remove some.")
    return pairs


def _older_pair(item: dict[str, Any]) -> Pair:
    result = item.get("result", item.get("result_summary"))
    intent = item.get("context_hint") or item.get("intent")
    pair = _pair(item.get("tool_name") or item.get("tool"), item.get("arguments"), result, intent)
    if item.get("success", item.get("result_success")) is False and pair.verdict is not FAILED:
        return replace(pair, verdict=FAILED, reason="marked as failed")
    return pair


def _older_template(data: dict[str, Any], name: str, examples: tuple[Example, ...]) -> Template:
    def text(key: str) -> str:
        return value if isinstance(value := data.get(key), str) else ""

    category, task_type = classes_of(examples)
    sources = data.get("source_session_ids") or [text("source_session_id") or text("source_session")]
    score = data["score_info"].get("score") if isinstance(data.get("score_info"), dict) else data.get("score")
    tags = data.get("tags")
    return Template(
        name,
        description=text("description"),
        guidance=text("system_prompt_addendum") or text("guidance"),
        extra={key: value for key, value in data.items() if key not in _ONLY_IN_OLDER | _CARRIED_OVER},
        tags=parse_tags(tags) if isinstance(tags, (str, list)) else (),
        category=next((known for known in Category if known == text("category").strip().lower()), category),
        task_type=next((known for known in TaskType if known == text("task_type").strip().lower()), task_type),
        source_sessions=tuple(str(source) for source in sources if source) if isinstance(sources, list) else (),
        score=float(score) if isinstance(score, (int, float)) and 0 <= score <= 1 else None,
        created_at=timestamp(seconds(data.get("created_at")) or None),
    )
