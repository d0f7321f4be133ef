"""From a template to its seed, and to the ledger's entry for it."""

from collections.abc import Iterable
from dataclasses import replace

from warm_tui.core.catalog import Entry
from warm_tui.core.composing import compose
from warm_tui.core.seed import Content, Seed, SeedLesson, Shot
from warm_tui.core.selection import content_words
from warm_tui.history.verdicts.outcome import Verdict
from warm_tui.templates.examples import flaw, tidy_template
from warm_tui.templates.model import Example, Lesson, Scope, Template
from warm_tui.thresholds import DEFAULTS, Thresholds

_CLOSINGS = {
    Verdict.OK: "The call succeeded.",
    Verdict.FAILED: "The call failed.",
    Verdict.UNKNOWN: "The call's outcome is not known yet.",
}


def seed_of(template: Template, thresholds: Thresholds = DEFAULTS) -> Seed:
    """Valid and clean whatever the template holds, since its file may have been edited by hand."""
    template = tidy_template(template, thresholds.result_chars)
    return seed_of_tidy(template.examples, template.guidance, template.lessons)


def seed_of_tidy(examples: Iterable[Example], guidance: str = "", lessons: Iterable[Lesson] = ()) -> Seed:
    shots = tuple(filter(None, map(_shot, examples)))
    return compose(Content(tuple(map(seed_lesson, lessons)), guidance, shots))


def seed_lesson(lesson: Lesson) -> SeedLesson:
    """A failed call is never sent with a lesson, since models copy it."""
    worked = lesson.example if lesson.example and lesson.example.verdict is not Verdict.FAILED else None
    shot = _shot(replace(worked, follows=False)) if worked else None
    return SeedLesson(lesson.rule, lesson.sign, lesson.sessions, shot)


def _shot(example: Example) -> Shot | None:
    if flaw(example.tool, example.arguments):
        return None
    closing = _CLOSINGS[example.verdict]
    return Shot("", example.intent, example.tool, example.arguments, example.result, closing, example.follows)


def tokens_of(example: Example) -> int:
    return sum(shot.tokens for shot in seed_of_tidy([example]).shots)


def entry_of(template: Template, seed: Seed) -> Entry:
    """For a tidy template."""
    about = " ".join([template.name, template.description, *template.tags, *(shot.intent for shot in seed.shots)])
    return Entry(
        template.name,
        template.revision,
        seed.digest,
        template.description,
        str(template.category),
        str(template.task_type),
        "\n".join(sorted(template.tags)),
        # The first release's plugin knows no scopes, and must not take a template out of its folders.
        "" if template.scope is Scope.FOLDERS else "\n".join(sorted(content_words(about))),
        template.score,
        len(seed.shots),
        seed.tokens,
        str(template.scope),
        "\n".join(template.folders),
        len(seed.lessons),
    )
