"""Changes to one lesson that can be taken back, and the dialog that writes one."""

from collections.abc import Callable, Sequence
from functools import partial

from warm_tui.core.checks.check import Check
from warm_tui.lessons import writing
from warm_tui.templates import collection, summaries
from warm_tui.templates.locking import locked
from warm_tui.templates.model import Lesson, Scope, Template
from warm_tui.tui import undoing
from warm_tui.tui.lessons.editor import LessonEditor
from warm_tui.tui.state import AppState
from warm_tui.tui.undoing import Done
from warm_tui.views import folders
from warm_tui.warming import stops_off
from warm_tui.workspace import Workspace


def undoable(workspace: Workspace, change: Callable[[], str]) -> Done:
    """`change` returns what to tell the operator. A lesson that moves changes two templates."""

    def revisions() -> dict[str, int]:
        return {each.name: each.entry.revision for each in summaries.of_all(workspace)[0]}

    with locked(workspace.home):
        before, message = revisions(), change()
        steps = [
            undoing.revised(workspace, before[name], collection.store(workspace).load(name))
            if name in before
            else undoing.created(workspace, name, "")
            for name, revision in revisions().items()
            if before.get(name) != revision
        ]

    def undo() -> None:
        for step in steps:
            if step.undo:
                step.undo()

    return Done(message=message, undo=undo if steps else None)


def stored(workspace: Workspace, did: str, put: Callable[[], tuple[Template, Lesson]]) -> Done:
    def change() -> str:
        saved, lesson = put()
        writing.tell_findings(workspace, saved, lesson)
        where = f"in {folders.in_full(saved.folders)}" if saved.folders else folders.EVERYWHERE
        return f"{did} It is in {saved.name}." if saved.scope is Scope.FIT else f"{did} It applies {where}."

    return undoable(workspace, change)


def add(workspace: Workspace, lesson: Lesson, places: Sequence[str] | None) -> Done:
    done = stored(workspace, "Added the lesson.", partial(writing.add, workspace, lesson, places or ()))
    stops_off.tell_which_profile(workspace, "The lesson is")
    return done


def new_lesson_form(state: AppState, then: Callable[[Done], object], check: Check | None = None) -> LessonEditor:
    return LessonEditor(
        state.browser,
        state.history.sessions,
        Lesson("", check=check or Check(), pinned=True),
        partial(add, state.workspace),
        then,
        (),
    )
