"""The one way into a template: a pair becomes an example, and any example is cleaned and trimmed."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import cache
from itertools import takewhile
from typing import Any

from warm_tui.core.display import one_line
from warm_tui.core.errors import WarmError
from warm_tui.core.seeds.composing import worked
from warm_tui.hermes.envelope import unwrap_text
from warm_tui.hermes.tools import subject
from warm_tui.history.effects import change_made
from warm_tui.history.pairs import Pair
from warm_tui.history.verdicts.judging import judge
from warm_tui.history.verdicts.outcome import FAILED
from warm_tui.templates.cleaning.cleaner import ARGUMENTS, RULE, Cleaner, digest_of, texts_in
from warm_tui.templates.cleaning.origins import secret_read_by, typed_password
from warm_tui.templates.cleaning.suspects import suspects
from warm_tui.templates.intents import INTENT_CHARS, describe, intent_of
from warm_tui.templates.model import Example, Lesson, Template, parse_tags, too_deep
from warm_tui.templates.trimming import capped, payload, trimmed

MAX_ARGUMENT_CHARS = 100_000
# Cleaning comes before trimming, which could cut a secret in two. This first cut is too wide to show in the second.
CLEANED_CHARS = 60_000
CLEANED_ITEMS = 200
EARLIER_CHARS, EARLIER_ITEMS = 4000, 20
REQUEST_CHARS = 4000
UNTRIMMED = 2**23
SHORTEST_TYPED = 4

_TOOL_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
_SHORTENED = re.compile(
    r'\[truncated\]\s?(?:\\n)?"|(?:\.\.\.|…) ?\[truncated\b[^\]"]{0,40}\]?(?:\\n)?"'
    r"|\[(?:\.\.\. ?|truncated:? )[\d,]+ (?:more )?char|\(truncated\)\"",
    re.IGNORECASE,
)
_MAY_HOLD_A_SECRET = re.compile(
    r"pass|pwd|secret|token|key|auth|senha|contrase|kennwort|[^\x00-\x7f]|://[^\s/]{1,200}@|-p", re.IGNORECASE
)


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


def from_pair(pair: Pair, result_chars: int, kept: Collection[str] = ()) -> Example:
    """`kept` has the digests of values that are not to be cleaned."""
    pair = replace(pair, earlier=cache(pair.earlier))
    return _from_pair(pair, result_chars, Cleaner(taught_by(pair), kept), kept)


def originals_in(pair: Pair, result_chars: int, kept: Collection[str] = ()) -> dict[str, str]:
    """Each value that cleaning replaces in a pair, with the note on it."""
    _from_pair(pair, result_chars, cleaner := Cleaner(taught_by(pair), kept), kept)
    return cleaner.originals


def _from_pair(pair: Pair, result_chars: int, cleaner: Cleaner, kept: Collection[str]) -> Example:
    if (problem := unusable(pair)) or pair.arguments is None:
        raise UnusableError(f"This {one_line(pair.tool, 40)} call cannot be an example: {problem}. Pick another.")
    example = Example(
        pair.tool, pair.arguments, "", intent_of(pair), pair.verdict, pair.ref, request=pair.request, kept=tuple(kept)
    )
    for each in takewhile(lambda each: each.request == pair.request, reversed(pair.earlier())):
        if name := change_made(each.tool, each.whole_subject, each.verdict is FAILED, each.result or b""):
            example = replace(example, work_before=name, work_before_source=each.ref)
            break
    later = (change_made(each.tool, each.subject) for each in reversed(list(pair.later())))
    example = replace(example, work_after=next(filter(None, later), ""))
    example = _cleaned(example, payload(pair.envelope), pair.envelope.wrapper, result_chars, cleaner)
    seems = judge(example.tool, example.arguments, example.result.encode())[0]
    return replace(example, overruled=seems is FAILED and pair.verdict is not FAILED)


def taught_by(pair: Pair) -> Cleaner:
    """A password that was read from a file, or typed, has no name beside it when a later call uses it."""
    cleaner, earlier = Cleaner(secrets=pair.secrets), pair.earlier()
    cleaner.know_home(pair.folder)
    for position, each in enumerate((*earlier, pair)):
        if len(typed := typed_password(each, earlier[:position])) >= SHORTEST_TYPED:
            cleaner.know({typed: "PASSWORD"})
    requests = dict.fromkeys(each.request for each in (pair, *earlier))
    cleaner.learn([request[:CLEANED_CHARS] for request in requests])
    for each in earlier:
        store = secret_read_by(each.tool, each.arguments)
        for whole, origin in ((each.arguments, ""), (payload(each.envelope), store)):
            value = capped(whole, EARLIER_CHARS, EARLIER_ITEMS)
            if origin or _MAY_HOLD_A_SECRET.search(str(value)):
                cleaner.learn(value, origin)
    return cleaner


def tidy(example: Example, result_chars: int, taught: Cleaner | None = None) -> Example:
    """Cleaned and trimmed. A tidy example stays as it is."""
    if too_deep(example.arguments):
        return replace(example, arguments={"arguments": "...[truncated]"})
    envelope = unwrap_text(example.result)
    return _cleaned(example, payload(envelope), envelope.wrapper, result_chars, Cleaner(taught, example.kept))


def tidy_lesson(lesson: Lesson, result_chars: int, taught: Cleaner | None = None) -> Lesson:
    """Return it cleaned, but for its check. That is never sent, and would no longer match."""
    cleaner = Cleaner(taught)
    return replace(
        lesson,
        rule=" ".join(cleaner.text(lesson.rule, RULE).split()),
        sign=replace(lesson.sign, text=cleaner.text(lesson.sign.text, RULE)),
        example=tidy(lesson.example, result_chars, taught) if lesson.example else None,
        extra=cleaner.clean(lesson.extra, "other keys"),
    )


def call_alone(example: Example) -> Example:
    """A lesson's example, with neither the request nor the output of the session that it came from."""
    return Example(example.tool, example.arguments, worked(example.tool), describe(example.tool, example.arguments))


def tidy_template(template: Template, result_chars: int, secrets: Mapping[str, str] | None = None) -> Template:
    """`secrets` has values to replace wherever they are, each with its variable."""
    cleaner = Cleaner(kept=template.kept, secrets=secrets)
    cleaner.learn([template.description, template.guidance])
    cleaner.learn([[lesson.rule, *lesson.check.texts] for lesson in template.lessons])
    for example in template.every_example:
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


def suspects_in(example: Example, kept: Collection[str] = ()) -> list[str]:
    """What is left in a tidy example that looks like a key."""
    about = subject(example.tool, example.arguments)
    texts = texts_in([example.arguments, example.intent, payload(unwrap_text(example.result))])
    found = (value for key, text in texts if not key.endswith("id") for value in suspects(text, about))
    return [value for value in dict.fromkeys(found) if digest_of(value) not in (*kept, *example.kept)]


def _cleaned(example: Example, result: Any, wrapper: str, result_chars: int, cleaner: Cleaner) -> Example:
    result = capped(result, max(CLEANED_CHARS, 8 * result_chars), max(CLEANED_ITEMS, result_chars))
    store = secret_read_by(example.tool, example.arguments)
    cleaner.learn([example.arguments, example.intent])
    cleaner.learn(result, store)
    arguments = cleaner.clean(example.arguments, ARGUMENTS)
    intent = one_line(cleaner.text(example.intent[:CLEANED_CHARS], "the intent"), 2 * INTENT_CHARS)
    result = cleaner.clean(result, "the result", read_from_store=store)
    text = trimmed(result, result_chars, cleaner.text(wrapper[:600], "the result"))
    return replace(
        example,
        arguments=arguments,
        intent=intent or describe(example.tool, arguments),
        result=text,
        request=one_line(Cleaner(cleaner).text(example.request[:REQUEST_CHARS], "the request"), 2 * INTENT_CHARS),
        work_before=one_line(Cleaner(cleaner).text(example.work_before[:REQUEST_CHARS], "the request")),
        work_after=one_line(Cleaner(cleaner).text(example.work_after[:REQUEST_CHARS], "the request")),
        extra=cleaner.clean(example.extra, "other keys"),
        replaced=tuple(dict.fromkeys([*example.replaced, *cleaner.replaced])),
    )
