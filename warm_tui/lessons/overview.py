"""The mistakes as rows of a table. The index keeps the last table, until anything that it rests on changes."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from warm_tui.history.browser import Browser
from warm_tui.history.checksum import code_checksum
from warm_tui.lessons import listing, recurring, taught
from warm_tui.lessons.listing import ListedMistake


class Row(Struct, frozen=True):
    """`text` is the rule, or the mistake's name if it `lacks_a_rule`. `lesson` is a template's name and an id in it."""

    id: str
    state: str
    why_hidden: str
    sessions: int
    course: list[int]
    text: str
    lacks_a_rule: bool
    folders: tuple[str, ...]
    lesson: tuple[str, str] | None

    @property
    def is_news(self) -> bool:
        return self.state == listing.NEW and not self.why_hidden


class Overview(Struct, frozen=True):
    """`hidden` counts the mistakes that are not usually shown, and were left out for that."""

    rows: list[Row]
    hidden: int


def row_of(listed: ListedMistake, until: float) -> Row:
    mistake, lacks_a_rule = listed.mistake, not (listed.taught or listed.basis)
    return Row(
        id=mistake.id,
        state=listed.state,
        why_hidden=listed.why_hidden,
        sessions=mistake.sessions,
        course=mistake.course(until),
        text=mistake.name if lacks_a_rule else listed.rule,
        lacks_a_rule=lacks_a_rule,
        folders=listed.folders,
        lesson=(listed.taught.template, listed.taught.lesson.id) if listed.taught else None,
    )


def to_show(found: Sequence[ListedMistake], everything: bool) -> list[ListedMistake]:
    return [each for each in found if everything or each.is_usually_shown]


def of(browser: Browser, query: str, everything: bool, limit: int) -> Overview:
    """A `limit` of 0 means all."""
    workspace = browser.workspace
    until = recurring.last_activity(browser.sessions(newest=1), workspace.clock())

    def make() -> Overview:
        found = listing.matching(browser, query, browser.sessions())
        shown = to_show(found, everything)
        return Overview([row_of(each, until) for each in shown[: limit or None]], len(found) - len(shown))

    if query.strip():  # What a query matches may move with the clock.
        return make()
    decided = taught.every(workspace), listing.decisions(workspace), sorted(browser.trial_sessions())
    cleaning = workspace.secrets(), Path.home()
    inputs = repr((everything, limit, until, decided, cleaning, code_checksum("templates", "lessons")))
    return browser.cached("mistakes", hashlib.sha256(inputs.encode()).hexdigest(), make, Overview)
