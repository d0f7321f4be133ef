"""The one way into a template: a pair becomes an example, and any example is cleaned and trimmed."""

import json
import re
from dataclasses import replace
from typing import Any

from warm_tui.core.errors import WarmError
from warm_tui.hermes.envelope import unwrap_text
from warm_tui.hermes.text import one_line, too_deep
from warm_tui.history.pairs import Pair
from warm_tui.history.verdicts.judging import judge
from warm_tui.history.verdicts.outcome import FAILED
from warm_tui.templates.cleaning.cleaner import Cleaner
from warm_tui.templates.intents import INTENT_CHARS, describe, intent_of
from warm_tui.templates.model import Example, Lesson, Template, parse_tags
from warm_tui.templates.trimming import capped, payload, trimmed

MAX_ARGUMENT_CHARS = 100_000
# Cleaning comes before trimming, which could cut a secret in two. This first cut is too wide to show in the second.
CLEANED_CHARS = 60_000
CLEANED_ITEMS = 200
EARLIER_CHARS, EARLIER_ITEMS = 4000, 20

_TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_SHORTENED = re.compile(
    r'\[truncated\]\s?(?:\\n)?"|(?:\.\.\.|…) ?\[truncated\b[^\]"]{0,40}\]?(?:\\n)?"'
    r"|\[(?:\.\.\. ?|truncated:? )[\d,]+ (?:more )?char|\(truncated\)\"",
    re.IGNORECASE,
)
_MAY_HOLD_A_SECRET = re.compile(r"pass|pwd|secret|token|key|auth|://[^\s/]{1,200}@|-p", re.IGNORECASE)


class UnusableError(WarmError):
    """A pair or an example that no template may hold."""


def flaw(tool: str, arguments: dict[str, Any] | None) -> str:
    """Why a call cannot be sent as an example, or ""."""
    if not _TOOL_NAME.fullmatch(tool):
        return "its tool's name is not one that providers accept"
    if not isinstance(arguments, dict) or too_deep(arguments):
        return "its arguments are not a JSON object"
    try:
        text = json.dumps(arguments, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError):
        return "its arguments are not valid JSON"
    if len(text) > MAX_ARGUMENT_CHARS:
        return f"its arguments are over {MAX_ARGUMENT_CHARS:,} characters, and are never shortened"
    return "its arguments were shortened, and models copy the mark" if _SHORTENED.search(text) else ""


def unusable(pair: Pair) -> str:
    """Why a pair cannot be an example, or ""."""
    if pair.envelope.arguments_lost:
        return "Hermes lost its arguments"
    return flaw(pair.tool, pair.arguments) or ("it has no result" if pair.result is None else "")


def from_pair(pair: Pair, result_chars: int) -> Example:
    if (problem := unusable(pair)) or pair.arguments is None:
        raise UnusableError(f"This {one_line(pair.tool, 40)} call cannot be an example: {problem}. Pick another.")
    example = Example(
        pair.tool, pair.arguments, intent=intent_of(pair), verdict=pair.verdict, source=pair.ref, request=pair.request
    )
    example = _cleaned(example, payload(pair.envelope), pair.envelope.wrapper, result_chars, _taught_by(pair))
    seems = judge(example.tool, example.arguments, example.result.encode())[0]
    return replace(example, overruled=seems is FAILED and pair.verdict is not FAILED)


def _taught_by(pair: Pair) -> Cleaner:
    """A password that was read from a file, or typed, has no name beside it when a later call uses it."""
    cleaner, earlier = Cleaner(), pair.earlier()
    requests = dict.fromkeys(each.request for each in (pair, *earlier))
    cleaner.learn([request[:CLEANED_CHARS] for request in requests])
    for each in earlier:
        for whole in (each.arguments, payload(each.envelope)):
            if _MAY_HOLD_A_SECRET.search(str(value := capped(whole, EARLIER_CHARS, EARLIER_ITEMS))):
                cleaner.learn(value)
    return cleaner


def tidy(example: Example, result_chars: int, taught: Cleaner | None = None) -> Example:
    """Cleaned and trimmed. A tidy example stays as it is."""
    if too_deep(example.arguments):
        return replace(example, arguments={"arguments": "...[truncated]"})
    envelope = unwrap_text(example.result)
    return _cleaned(example, payload(envelope), envelope.wrapper, result_chars, taught)


def tidy_lesson(lesson: Lesson, result_chars: int, taught: Cleaner | None = None) -> Lesson:
    cleaner = Cleaner(taught)
    return replace(
        lesson,
        rule=" ".join(cleaner.text(lesson.rule, "the rule").split()),
        sign=lesson.sign._replace(text=cleaner.text(lesson.sign.text, "the sign")),
        example=tidy(lesson.example, result_chars, taught) if lesson.example else None,
        extra=cleaner.clean(lesson.extra, "other keys"),
    )


def tidy_template(template: Template, result_chars: int) -> Template:
    cleaner = Cleaner()
    cleaner.learn([template.description, template.guidance])
    cleaner.learn([lesson.rule for lesson in template.lessons])
    for example in (*template.examples, *(lesson.example for lesson in template.lessons if lesson.example)):
        parts = [example.arguments, example.intent, payload(unwrap_text(example.result))]
        cleaner.learn(capped(parts, CLEANED_CHARS, CLEANED_ITEMS))
    return replace(
        template,
        examples=tuple(tidy(example, result_chars, cleaner) for example in template.examples),
        lessons=tuple(tidy_lesson(lesson, result_chars, cleaner) for lesson in template.lessons),
        description=" ".join(cleaner.text(template.description, "the description").split()),
        guidance=cleaner.text(template.guidance, "the guidance").strip(),
        tags=parse_tags(cleaner.clean(parse_tags(template.tags), "the tags")),
        extra=cleaner.clean(template.extra, "other keys"),
    )


def _cleaned(example: Example, result: Any, wrapper: str, result_chars: int, taught: Cleaner | None) -> Example:
    result = capped(result, max(CLEANED_CHARS, 8 * result_chars), max(CLEANED_ITEMS, result_chars))
    cleaner = Cleaner(taught)
    cleaner.learn([example.arguments, example.intent, result])
    arguments = cleaner.clean(example.arguments, "the arguments")
    intent = one_line(cleaner.text(example.intent[:CLEANED_CHARS], "the intent"), 2 * INTENT_CHARS)
    text = trimmed(cleaner.clean(result, "the result"), result_chars, cleaner.text(wrapper[:600], "the result"))
    return replace(
        example,
        arguments=arguments,
        intent=intent or describe(example.tool, arguments),
        result=text,
        request=one_line(cleaner.text(example.request[:CLEANED_CHARS], "the request"), 2 * INTENT_CHARS),
        extra=cleaner.clean(example.extra, "other keys"),
        replaced=tuple(dict.fromkeys([*example.replaced, *cleaner.replaced])),
    )
