"""Edit a template or an example in the operator's own editor."""

import hashlib
import os
import shlex
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from warm_tui.core.errors import WarmError
from warm_tui.hermes import launch
from warm_tui.hermes.files import write_atomically
from warm_tui.templates import fileformat
from warm_tui.templates.collection import save
from warm_tui.templates.examples import UNTRIMMED, flaw, tidy
from warm_tui.templates.model import Example, Template
from warm_tui.workspace import Workspace

T = TypeVar("T")


def _editor() -> list[str]:
    chosen = os.environ.get("VISUAL") or os.environ.get("EDITOR")
    try:
        words = shlex.split(chosen or "", posix=os.name == "posix")
    except ValueError as error:
        raise WarmError(f"Cannot read $EDITOR: {error}. Check its quotes.") from error
    if words := words or [name for name in ("nano", "vi", "notepad") if shutil.which(name)][:1]:
        return words
    raise WarmError("There is no editor. Set $EDITOR to one.")


def _edit(workspace: Workspace, identity: str, text: str, accept: Callable[[Path], T]) -> T:
    """The copy is outside warm/, since it is not cleaned yet. If it is refused, the next edit carries on from it."""
    editor = _editor()
    path = edits_folder(workspace) / f"{hashlib.sha256(ascii(identity).encode()).hexdigest()[:12]}.json"
    if path.exists():
        workspace.tell("Opened the edit that was refused last time. To drop it, leave the editor with an error (:cq).")
    else:
        write_atomically(path, text)
    if code := launch.run_attached([*editor, str(path)], os.environ):
        path.unlink(missing_ok=True)
        raise WarmError(f"The editor exited with {code}, so nothing was changed.")
    try:
        accepted = accept(path)
    except WarmError as error:
        raise WarmError(f"{error} Your text is kept in {path}, and editing again opens it.") from error
    path.unlink(missing_ok=True)
    return accepted


def edits_folder(workspace: Workspace) -> Path:
    return workspace.cache / "edits"


def edit_template(workspace: Workspace, template: Template) -> Template:
    def accept(path: Path) -> Template:
        edited = fileformat.template_from(fileformat.read(path), "The edit", template.name)
        return save(workspace, replace(edited, revision=template.revision, created_at=template.created_at))

    return _edit(
        workspace, f"{workspace.home} {template.name} {template.created_at}", fileformat.dumps(template), accept
    )


def edit_example(workspace: Workspace, example: Example, accept: Callable[[Example], T]) -> T:
    def read(path: Path) -> T:
        edited = fileformat.example_from(fileformat.read(path), "The edit")
        if problem := flaw(edited.tool, edited.arguments):
            raise WarmError(f"The edit cannot be an example: {problem}.")
        return accept(tidy(edited, UNTRIMMED))

    text = fileformat.as_json(example.data())
    return _edit(workspace, text, text, read)
