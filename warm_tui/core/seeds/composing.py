"""From lessons, guidance and examples to one seed, and from several templates' seeds to a session's."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from .lesson import Lesson, broken_by
from .seed import Content, Seed, Shot, estimate_tokens, examples_in, with_fresh_ids

# Beside those that must be in it.
LESSONS_IN_SEED = 5

NOTES_HEADING = "Notes from earlier work on this machine:"
OPENING = (
    "What follows are examples from earlier work, showing how the tools are called."
    " Their files and results do not belong to this session."
)
# Stands for all the rules that are left to Hermes.
ENFORCED = "Some of your standing instructions are checked here, and a call that breaks one is not run."
SUCCEEDED = "The call succeeded."


def worked(tool: str) -> str:
    """The result of a lesson's example, which says no more than that."""
    return '{"exit_code": 0}' if tool == "terminal" else '{"success": true}'


def in_seed(lessons: Sequence[Lesson]) -> list[Lesson]:
    """The pinned ones, those that could reach a session in no other way, and then those whose mistakes recur most."""
    lessons = [each for each in lessons if not each.is_left_to_hermes]
    certain = [each for each in lessons if each.pinned or not (each.sign or each.check)]
    others = (each for each in lessons if not each.pinned and (each.sign or each.check))
    return [*certain, *sorted(others, key=lambda each: -each.sessions)[:LESSONS_IN_SEED]]


def shot_of(lesson: Lesson) -> Shot | None:
    if (example := lesson.example) is None:
        return None
    return Shot("", example.intent, example.tool, example.arguments, example.result, SUCCEEDED)


def tokens_of_lesson(lesson: Lesson) -> int:
    shot = shot_of(lesson)
    return 0 if lesson.is_left_to_hermes else estimate_tokens(f"- {lesson.rule}\n") + (shot.tokens if shot else 0)


def compose(content: Content) -> Seed:
    """The rules come first, then the guidance, then the calls that worked. No call that breaks a rule is shown."""
    lessons = tuple(sorted(content.lessons, key=lambda lesson: -lesson.sessions))
    examples = [*([shot] for lesson in in_seed(lessons) if (shot := shot_of(lesson))), *examples_in(content.shots)]
    shots = with_fresh_ids(
        shot
        for steps in examples
        if not any(broken_by(lessons, step.tool, step.arguments) for step in steps)
        for shot in steps
    )
    return Seed(opening_of(content, bool(shots)), shots, content._replace(lessons=lessons) if lessons else None)


def opening_of(content: Content, with_examples: bool) -> str:
    """The first turn's text. It speaks of examples only if some follow."""
    if not content.lessons:
        parts = (OPENING if with_examples or not content.guidance else "", content.guidance)
        return "\n\n".join(filter(None, parts))
    rules = [lesson.rule for lesson in in_seed(content.lessons)]
    rules += [ENFORCED for lesson in content.lessons if lesson.is_left_to_hermes]
    notes = "\n".join([NOTES_HEADING, *dict.fromkeys(f"- {rule}" for rule in rules)])
    return "\n\n".join(filter(None, (notes, content.guidance, OPENING if with_examples else "")))


def says_something(seed: Seed) -> bool:
    return bool(seed.shots) or seed.opening != OPENING


def content_of(seed: Seed) -> Content:
    return seed.content or Content((), seed.opening.removeprefix(OPENING).strip(), seed.shots)


def pinned_part(seed: Seed) -> Seed:
    """What a session gets even in the holdout."""
    return compose(Content(tuple(lesson for lesson in seed.lessons if lesson.pinned)))


def rules_alone(seed: Seed) -> Seed:
    """What a chat gets of a template that is not open to chats."""
    return compose(Content(tuple(replace(lesson, example=None) for lesson in seed.lessons)))


def combine(seeds: Iterable[Seed], withdrawn: Container[str] = ()) -> Seed:
    """One seed from those of several templates, less the unpinned lessons whose ids are `withdrawn`."""
    seeds = list(seeds)
    if len(seeds) == 1 and not seeds[0].lessons:
        return seeds[0]
    contents = list(map(content_of, seeds))
    # A copy of a template has the same ids, and its lessons may since have been edited.
    lessons = {
        (lesson.id, lesson.rule, lesson.check, lesson.pinned, lesson.stop): lesson
        for content in contents
        for lesson in content.lessons
        if lesson.pinned or lesson.id not in withdrawn
    }
    guidance = "\n\n".join(dict.fromkeys(content.guidance for content in contents if content.guidance))
    shots: list[Shot] = []
    shown: set[tuple[tuple[str, str], ...]] = set()
    for content in contents:
        # An example that an earlier template has too is sent once.
        fresh = [steps for steps in examples_in(content.shots) if _calls(steps) not in shown]
        shown.update(map(_calls, fresh))
        shots += (shot for steps in fresh for shot in (steps[0]._replace(follows=False), *steps[1:]))
    return compose(Content(tuple(lessons.values()), guidance, tuple(shots)))


def _calls(steps: list[Shot]) -> tuple[tuple[str, str], ...]:
    return tuple((shot.tool, shot.arguments_json) for shot in steps)
