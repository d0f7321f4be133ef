"""Let the operator keep a value that cleaning took for a secret or a personal detail."""

import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace

from warm_tui.core.errors import WarmError
from warm_tui.history.browser import Browser
from warm_tui.templates import fileformat
from warm_tui.templates.cleaning.cleaner import digest_of
from warm_tui.templates.collection import save, store
from warm_tui.templates.examples import from_pair, originals_in, suspects_in
from warm_tui.templates.locking import locked
from warm_tui.templates.model import Example, Template


def keep_value(browser: Browser, name: str, value: str) -> Template:
    """The operator's word that a value is no secret. Examples in which it was replaced are read again."""
    workspace = browser.workspace
    with locked(workspace.home):
        before = store(workspace).load(name)
        kept = tuple(dict.fromkeys((*before.kept, digest_of(value))))
        examples = tuple(with_value_kept(browser, example, value, kept) for example in before.examples)
        lessons = tuple(
            replace(lesson, example=with_value_kept(browser, lesson.example, value, kept)) if lesson.example else lesson
            for lesson in before.lessons
        )
        after = replace(before, examples=examples, lessons=lessons, kept=kept)
        if json.dumps(value, ensure_ascii=False)[1:-1] not in fileformat.dumps(after):
            raise WarmError(f"{before.name} does not hold that value, and neither do the pairs that it came from.")
        return save(workspace, after, "keep a value")


def doubtful_values(browser: Browser, example: Example, kept: Collection[str] = ()) -> dict[str, str]:
    """What cleaning replaced in an example, as long as its pair is in the history, and what it only suspects."""
    found = dict.fromkeys(suspects_in(example, kept), "it looks like a key, and was left in place")
    with suppress(WarmError):
        pair = browser.load_one(browser.entry(example.source))
        found |= originals_in(pair, browser.workspace.thresholds.result_chars, (*kept, *example.kept))
    return found


def with_value_kept(browser: Browser, example: Example, value: str, kept: Collection[str] = ()) -> Example:
    if value not in doubtful_values(browser, example):
        return example
    own = tuple(dict.fromkeys((*example.kept, digest_of(value))))
    if value in suspects_in(example):
        return replace(example, kept=own)
    pair = browser.load_one(browser.entry(example.source))
    fresh = from_pair(pair, browser.workspace.thresholds.result_chars, (*own, *kept))
    return replace(example, arguments=fresh.arguments, result=fresh.result, replaced=fresh.replaced, kept=own)
