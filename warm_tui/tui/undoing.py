"""Changes to templates that can be taken back, and made again."""

from collections.abc import Callable
from typing import NamedTuple

from warm_tui.templates import reviewing
from warm_tui.templates.model import Template
from warm_tui.workspace import Workspace

# Makes a change, and returns the name of the template that it concerns.
Step = Callable[[], str]


class Done(NamedTuple):
    """What a change leaves behind: the template to show, a word to the operator, and the ways back and forth."""

    name: str = ""
    message: str = ""
    undo: Step | None = None
    redo: Step | None = None


def revised(workspace: Workspace, before: int, after: Template, message: str = "") -> Done:
    """`before` is the revision that it had."""
    if after.revision == before:
        return Done(after.name, message)
    return Done(
        after.name,
        message,
        lambda: reviewing.revert(workspace, after.name, before).name,
        lambda: reviewing.revert(workspace, after.name, after.revision).name,
    )


def created(workspace: Workspace, name: str, message: str) -> Done:
    return Done(name, message, lambda: reviewing.delete(workspace, name), lambda: reviewing.restore(workspace, name))


def deleted(workspace: Workspace, name: str, message: str) -> Done:
    return Done("", message, lambda: reviewing.restore(workspace, name), lambda: reviewing.delete(workspace, name))
