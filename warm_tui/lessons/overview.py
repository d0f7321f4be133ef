"""A mistake as a row of a table."""

import os
from collections.abc import Sequence

from msgspec import Struct

from warm_tui.lessons import listing
from warm_tui.lessons.listing import ListedMistake


class Row(Struct, frozen=True):
    """`text` is the rule, or the mistake's name if it `lacks_a_rule`. `lesson` is a template's name and an id in it.

    A draft that repeats an instruction has that instruction's words, and the name of its `broken_file`.
    """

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
    contradicted_file: str = ""
    broken_file: str = ""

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
        text=mistake.name if lacks_a_rule else (listed.broken_instruction or listed).rule,
        lacks_a_rule=lacks_a_rule,
        folders=listed.folders,
        lesson=(listed.taught.template, listed.taught.lesson.id) if listed.taught else None,
        rests_on_chats=listed.rests_on_chats,
        contradicts=bool(listed.contradicted),
        contradicted_file=next((os.path.basename(each.source) for each in listed.contradicted_instructions), ""),
        broken_file=os.path.basename(listed.broken_instruction.source) if listed.broken_instruction else "",
    )


def to_show(found: Sequence[ListedMistake], everything: bool) -> list[ListedMistake]:
    return [each for each in found if everything or each.is_usually_shown]
