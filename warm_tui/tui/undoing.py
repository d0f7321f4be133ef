"""Changes to templates that can be taken back, and made again."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from warm_tui.templates import collection, reviewing
from warm_tui.templates.locking import locked
from warm_tui.templates.model import Template
from warm_tui.workspace import Workspace

# Makes a change, and returns the name of the template that it concerns, if any.
Step = Callable[[], str | None]


class Done(NamedTuple):
    """What a change leaves behind: the template to show, a word to the operator, and the ways back and forth."""

    name: str = ""
    message: str = ""
    undo: Step | None = None
    redo: Step | None = None


def revised(workspace: Workspace, before: int, after: Template, message: str = "") -> Done:
    """`before` is the revision that it had. What others change, before or after, is no part of this change."""
    if after.revision == before:
        return Done(after.name, message)

    def step(start: int, end: int, action: str) -> str:
        old, new = (reviewing.revision(workspace, after.name, number) for number in (start, end))
        return reviewing.change_again(workspace, replace(old, created_at=after.created_at), new, action).name

    last = after.revision
    return Done(after.name, message, partial(step, last, last - 1, "undo"), partial(step, last - 1, last, "redo"))


def created(workspace: Workspace, name: str, message: str) -> Done:
    """A template that has gained something since stays, without the lessons and examples that it was made with."""
    files = collection.store(workspace)
    first = files.load(name)
    bare = replace(first, lessons=(), examples=())

    def undo() -> str:
        with locked(workspace.home):
            if replace(files.load(name), revision=first.revision) == first:
                return reviewing.delete(workspace, name)
            return reviewing.change_again(workspace, first, bare, "undo").name

    def redo() -> str:
        if files.has(name):
            return reviewing.change_again(workspace, bare, first, "redo").name
        return reviewing.restore(workspace, name)

    return Done(name, message, undo, redo)


def deleted(workspace: Workspace, name: str, message: str) -> Done:
    return Done("", message, lambda: reviewing.restore(workspace, name), lambda: reviewing.delete(workspace, name))
