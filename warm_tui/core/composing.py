"""From lessons, guidance and examples to one seed, and from several templates' seeds to a session's."""

from collections.abc import Container, Mapping

from .seed import Content, Seed, SeedLesson, Shot, examples_in, with_fresh_ids

LESSONS_IN_SEED = 5
NOTES_HEADING = "Notes from earlier work on this machine:"
OPENING = (
    "What follows are examples from earlier work, showing how the tools are called."
    " Their files and results do not belong to this session."
)


def compose(content: Content) -> Seed:
    """The rules come first, then the guidance, then the calls that worked."""
    lessons = tuple(sorted(content.lessons, key=lambda lesson: -lesson.sessions))
    sent = lessons[:LESSONS_IN_SEED]
    shots = with_fresh_ids([*(lesson.shot for lesson in sent if lesson.shot), *content.shots])
    return Seed(opening_of(content, bool(shots)), shots, content._replace(lessons=lessons) if lessons else None)


def opening_of(content: Content, with_examples: bool) -> str:
    """The first turn's text. It speaks of examples only if some follow."""
    sent = sorted(content.lessons, key=lambda lesson: -lesson.sessions)[:LESSONS_IN_SEED]
    if not sent:
        parts = (OPENING if with_examples or not content.guidance else "", content.guidance)
        return "\n\n".join(filter(None, parts))
    notes = "\n".join([NOTES_HEADING, *dict.fromkeys(f"- {lesson.rule}" for lesson in sent)])
    return "\n\n".join(filter(None, (notes, content.guidance, OPENING if with_examples else "")))


def says_something(seed: Seed) -> bool:
    return bool(seed.shots) or seed.opening != OPENING


def content_of(seed: Seed) -> Content:
    return seed.content or Content((), seed.opening.removeprefix(OPENING).strip(), seed.shots)


def combine(seeds: Mapping[str, Seed], withdrawn: Container[str] = ()) -> Seed:
    """One seed from those of several templates, by name, less the lessons whose keys are `withdrawn`."""
    if len(seeds) == 1 and not (only := next(iter(seeds.values()))).lessons:
        return only
    contents = {name: content_of(seed) for name, seed in seeds.items()}
    lessons: dict[str, SeedLesson] = {}
    for name, content in contents.items():
        for lesson in content.lessons:
            if lesson.key not in withdrawn:
                lessons.setdefault(lesson.key, lesson._replace(template=name))
    guidance = "\n\n".join(dict.fromkeys(content.guidance for content in contents.values() if content.guidance))
    shots: list[Shot] = []
    shown: set[tuple[tuple[str, str], ...]] = set()
    for content in contents.values():
        # An example that an earlier template has too is sent once.
        fresh = [steps for steps in examples_in(content.shots) if _calls(steps) not in shown]
        shown.update(map(_calls, fresh))
        shots += (shot for steps in fresh for shot in (steps[0]._replace(follows=False), *steps[1:]))
    return compose(Content(tuple(lessons.values()), guidance, tuple(shots)))


def _calls(steps: list[Shot]) -> tuple[tuple[str, str], ...]:
    return tuple((shot.tool, shot.arguments_json) for shot in steps)
