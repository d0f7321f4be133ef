"""All that the operator sees of a draft before teaching it."""

from typing import NamedTuple

from warm_tui.core.cancelling import IsCancelled, never
from warm_tui.core.seeds.seed import Seed
from warm_tui.hermes.transcript import Request
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import Session
from warm_tui.history.pairs import Pair
from warm_tui.lessons import recurring, teaching, trying
from warm_tui.lessons.listing import ListedMistake
from warm_tui.lessons.taught import DEFAULT_TEMPLATE
from warm_tui.lessons.trying import Tried
from warm_tui.templates import collection
from warm_tui.templates.model import Lesson, Template
from warm_tui.templates.rendering import seed_of_tidy

EPISODES = 4


class Episode(NamedTuple):
    """`error` is empty for a call that did not fail."""

    session: Session
    call: Pair
    error: str
    fix: Pair | None


class Preview(NamedTuple):
    """`lesson` is as teaching would store it, and `seed` is what it would send if it stood alone."""

    lesson: Lesson
    seed: Seed
    tried: Tried
    episodes: list[Episode]
    said: list[tuple[Session, Request]]


def of(browser: Browser, listed: ListedMistake, cancelled: IsCancelled = never) -> Preview:
    workspace, mistake = browser.workspace, listed.mistake
    alone = Template(DEFAULT_TEMPLATE, lessons=(teaching.current_lesson(browser, listed),))
    (lesson,) = collection.store(workspace).tidy(alone).lessons
    # Those that were put right say more, so they come first.
    sample = sorted(mistake.sample(5 * EPISODES), key=lambda each: not each.failure.fix)[:EPISODES]
    episodes = [
        Episode(each.session, pairs[0], each.failure.cause.line, pairs[1] if pairs[1:] else None)
        for each in sample
        if (pairs := recurring.in_full(browser, each))
    ]
    tried = trying.try_lately(browser, lesson, listed.folders, cancelled)
    said = recurring.typed(browser, mistake.said[:EPISODES])
    return Preview(lesson, seed_of_tidy((), "", [lesson]), tried, episodes, said)
