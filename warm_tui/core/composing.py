"""From lessons, guidance and examples to one seed, and from several templates' seeds to a session's."""

from collections.abc import Container, Mapping

from .seed import Content, Seed, SeedLesson, with_fresh_ids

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
    if not lessons:
        return Seed(f"{OPENING}\n\n{content.guidance}" if content.guidance else OPENING, shots)
    notes = "\n".join([NOTES_HEADING, *dict.fromkeys(f"- {lesson.rule}" for lesson in sent)])
    parts = (notes, content.guidance, OPENING if shots else "")
    return Seed("\n\n".join(filter(None, parts)), shots, content._replace(lessons=lessons))


def content_of(seed: Seed) -> Content:
    return seed.content or Content((), seed.opening.removeprefix(OPENING).strip(), seed.shots)


def combine(seeds: Mapping[str, Seed], withdrawn: Container[str] = ()) -> Seed:
    """One seed from those of several templates, by name, less the lessons whose keys are `withdrawn`."""
    contents = {name: content_of(seed) for name, seed in seeds.items()}
    lessons: dict[str, SeedLesson] = {}
    for name, content in contents.items():
        for lesson in content.lessons:
            if lesson.key not in withdrawn:
                lessons.setdefault(lesson.key, lesson._replace(template=name))
    guidance = "\n\n".join(dict.fromkeys(content.guidance for content in contents.values() if content.guidance))
    shots = tuple(shot for content in contents.values() for shot in content.shots)
    return compose(Content(tuple(lessons.values()), guidance, shots))
