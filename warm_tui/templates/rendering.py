"""From a template to its seed, and to the ledger's entry for it."""

from collections.abc import Iterable

from warm_tui.core.catalog import Entry
from warm_tui.core.seed import Seed, Shot, with_fresh_ids
from warm_tui.core.selection import content_words
from warm_tui.history.verdicts.outcome import Verdict
from warm_tui.templates.examples import flaw, tidy_template
from warm_tui.templates.model import Example, Template
from warm_tui.thresholds import DEFAULTS, Thresholds

OPENING = (
    "What follows are examples from earlier work, showing how the tools are called."
    " Their files and results do not belong to this session."
)
_CLOSINGS = {
    Verdict.OK: "The call succeeded.",
    Verdict.FAILED: "The call failed.",
    Verdict.UNKNOWN: "The call's outcome is not known yet.",
}


def seed_of(template: Template, thresholds: Thresholds = DEFAULTS) -> Seed:
    """Valid and clean whatever the template holds, since its file may have been edited by hand."""
    template = tidy_template(template, thresholds.result_chars)
    return seed_of_tidy(template.examples, template.guidance)


def seed_of_tidy(examples: Iterable[Example], guidance: str = "") -> Seed:
    shots = (
        Shot("", example.intent, example.tool, example.arguments, example.result, _CLOSINGS[example.verdict])
        for example in examples
        if not flaw(example.tool, example.arguments)
    )
    return Seed(f"{OPENING}\n\n{guidance}" if guidance else OPENING, with_fresh_ids(shots))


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
        "\n".join(sorted(content_words(about))),
        template.score,
        len(seed.shots),
        seed.tokens,
    )
