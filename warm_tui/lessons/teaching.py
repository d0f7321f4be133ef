"""Put a lesson into a template, take it out again, or dismiss its mistake."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from warm_tui.core.errors import WarmError
from warm_tui.core.ledger import dismissals
from warm_tui.core.ledger.database import OPERATOR
from warm_tui.core.seeds.composing import LESSONS_IN_SEED
from warm_tui.core.seeds.lesson import WrittenIn
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import Session
from warm_tui.lessons import drafting, listing
from warm_tui.lessons.listing import ListedMistake
from warm_tui.lessons.taught import put, remove
from warm_tui.templates import collection
from warm_tui.templates.locking import locked
from warm_tui.templates.model import Lesson, Template
from warm_tui.workspace import Workspace


def current_lesson(browser: Browser, listed: ListedMistake) -> Lesson:
    """The one that was taught, or else the draft."""
    if listed.taught:
        for lesson in collection.store(browser.workspace).load(listed.taught.template).lessons:
            if lesson.id == listed.taught.lesson.id:
                return replace(lesson, sessions=listed.mistake.sessions)
    lesson = drafting.lesson_for(browser, listed)
    if listed.written and (repeated := listed.broken_instruction) and repeated.is_memory:
        # A model is asked to use an instruction's very words, and those of the memory stay personal.
        return replace(lesson, written_in=WrittenIn(repeated.source, "", repeated.rule, is_memory=True))
    return lesson


def teach(
    workspace: Workspace, listed: ListedMistake, lesson: Lesson, name: str = "", folders: Sequence[str] | None = None
) -> tuple[Template, Lesson]:
    """It takes the place of the mistake's earlier lesson. Returns both as stored.

    `folders` is empty for everywhere. With neither those nor a name, it goes where the draft says, and a lesson that is
    taught again stays where it is.
    """
    if folders is None and not (name or listed.taught):
        folders = listed.folders
    before, lesson = listed.taught, replace(lesson, mistake=listed.mistake.id)
    lesson = replace(lesson, id=before.lesson.id if before else "")
    with locked(workspace.home):
        saved, lesson = put(
            workspace, lesson, folders or (), name or (before.template if before and folders is None else "")
        )
        if before and folders is not None and not name and before.template != saved.name:
            remove(workspace, before.template, before.lesson.id)
    return saved, lesson


def retire(workspace: Workspace, listed: ListedMistake) -> Template:
    if (taught := listed.taught) is None:
        raise WarmError("No active template has a lesson for this mistake.")
    return remove(workspace, taught.template, taught.lesson.id)


def dismiss(workspace: Workspace, listed: ListedMistake) -> None:
    if listed.taught:
        raise WarmError(f"This mistake has a lesson in {listed.taught.template}. Retire that first.")
    with workspace.ledger() as ledger, ledger.transaction():
        dismissals.add(ledger, listed.mistake.id, listed.sign, listed.rule)
        ledger.log(OPERATOR, "dismiss", detail=f"mistake {listed.mistake.id}")


def restore(workspace: Workspace, listed: ListedMistake) -> None:
    with workspace.ledger() as ledger, ledger.transaction():
        dismissals.remove(ledger, listed.dismissal or listed.mistake.id)
        ledger.log(OPERATOR, "restore", detail=f"mistake {listed.mistake.id}")


def drafted_from(browser: Browser, sessions: Sequence[Session]) -> list[Lesson]:
    """For the habits of these sessions whose remedy the history bears out. What a model wrote waits for a person."""
    found = (each for each in listing.every(browser, sessions) if each.is_usually_shown and not each.written)
    with_a_remedy = (each for each in found if each.draft.basis and each.sign and not each.folders)
    return [drafting.lesson_for(browser, each) for each in islice(with_a_remedy, LESSONS_IN_SEED)]
