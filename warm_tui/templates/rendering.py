"""From a template to its seed, and to the ledger's entry for it."""

from collections.abc import Iterable
from dataclasses import replace

from warm_tui.core.display import encodable
from warm_tui.core.ledger.catalog import Entry
from warm_tui.core.seeds.composing import SUCCEEDED, compose
from warm_tui.core.seeds.seed import Content, Seed, Shot, examples_in
from warm_tui.core.vocabulary import content_words
from warm_tui.history.verdicts.outcome import Verdict
from warm_tui.templates.examples import call_alone, flaw
from warm_tui.templates.model import Example, Lesson, Scope, Template
from warm_tui.templates.steps import request_for

_CLOSINGS = {
    Verdict.OK: SUCCEEDED,
    Verdict.FAILED: "The call failed.",
    Verdict.UNKNOWN: "The call's outcome is not known yet.",
}


def seed_of_template(tidy: Template) -> Seed:
    return seed_of_tidy(tidy.examples, tidy.guidance, tidy.lessons)


def seed_of_tidy(examples: Iterable[Example], guidance: str = "", lessons: Iterable[Lesson] = ()) -> Seed:
    usable = (example for example in examples if not flaw(example.tool, example.arguments))
    shots = tuple(shot for steps in examples_in(usable) for shot in _shots(steps))
    return compose(Content(tuple(map(as_sent, lessons)), guidance, shots))


def as_sent(lesson: Lesson) -> Lesson:
    """A failed call is never sent with a lesson, since models copy it."""
    example = lesson.example
    usable = example and example.verdict is not Verdict.FAILED and not flaw(example.tool, example.arguments)
    return replace(lesson, example=call_alone(example) if example and usable else None, extra={})


def _shots(steps: list[Example]) -> list[Shot]:
    """The steps of one example. Only the first one's intent and the last one's closing are sent."""
    shots = [
        Shot("", step.intent, step.tool, step.arguments, step.result, _CLOSINGS[step.verdict], follows=at > 0)
        for at, step in enumerate(steps)
    ]
    shots[0] = shots[0]._replace(intent=request_for(steps))
    if len(steps) > 1 and all(step.verdict is Verdict.OK for step in steps):
        shots[-1] = shots[-1]._replace(closing="Each step succeeded.")
    return shots


def tokens_of(example: Example) -> int:
    return sum(shot.tokens for shot in seed_of_tidy([example]).shots)


def entry_of(template: Template, seed: Seed) -> Entry:
    """For a tidy template."""
    about = " ".join([template.name, template.description, *template.tags, *(shot.intent for shot in seed.shots)])
    asked = [*(example.request for example in template.examples), *(lesson.rule for lesson in template.lessons)]
    return Entry(
        template.name,
        template.revision,
        seed.digest,
        template.description,
        str(template.category),
        str(template.task_type),
        "\n".join(sorted(template.tags)),
        "\n".join(sorted(content_words(about))) if template.scope is Scope.FIT else "",
        template.score,
        len(seed.shots),
        seed.tokens,
        str(template.scope),
        encodable("\n".join(template.folders)),
        len(seed.lessons),
        "\n".join(sorted(content_words(" ".join(asked)))),
        int(template.chats),
    )
