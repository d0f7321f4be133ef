"""A mistake as a row of a table."""

from collections.abc import Sequence

from msgspec import Struct

from warm_tui.lessons import listing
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
    rests_on_chats: bool = False
    contradicts: bool = False

    @property
    def is_news(self) -> bool:
        return self.state == listing.NEW and not self.why_hidden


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
        rests_on_chats=listed.rests_on_chats,
        contradicts=bool(listed.contradicted),
    )


def to_show(found: Sequence[ListedMistake], everything: bool) -> list[ListedMistake]:
    return [each for each in found if everything or each.is_usually_shown]
