"""Bring a template in from one file, or write one out."""

from dataclasses import replace
from pathlib import Path

from warm_tui.core import wire
from warm_tui.core.errors import WarmError
from warm_tui.core.fitting import fit
from warm_tui.templates import fileformat, older
from warm_tui.templates.collection import save, store
from warm_tui.templates.examples import tidy_template
from warm_tui.templates.locking import locked
from warm_tui.templates.model import Origin
from warm_tui.templates.rendering import seed_of
from warm_tui.workspace import Workspace

FORMATS = ("template", *wire.FORMS)


def older_files(workspace: Workspace) -> list[Path]:
    if found := older.find_older(workspace.home):
        return found
    raise WarmError(f"There are no older templates in {', '.join(older.FOLDERS)} under {workspace.home}. Name a file.")


def import_file(workspace: Workspace, path: Path) -> older.Imported:
    """Makes a draft under a free name. The file is left alone, and importing it again adds nothing."""
    template, dropped = older.read(path, workspace.thresholds.result_chars)
    template = tidy_template(template, workspace.thresholds.result_chars)
    files = store(workspace)
    with locked(workspace.home):
        for other in files.load_all()[0]:
            same = (other.examples, other.guidance) == (template.examples, template.guidance)
            if same and other.origin is Origin.IMPORTED and other.name.startswith(template.name[:54]):
                workspace.tell(f"{path.name} was imported before, as {other.name}.")
                return older.Imported(other, dropped)
        return older.Imported(
            save(workspace, replace(template, name=files.free_name(template.name)), "import"), dropped
        )


def export(workspace: Workspace, name: str, form: str = "template") -> str:
    template = tidy_template(store(workspace).load(name), workspace.thresholds.result_chars)
    if form == "template":
        return fileformat.dumps(template)
    seed, left_out = fit(seed_of(template, workspace.thresholds))
    for line in left_out:
        workspace.tell(f"Left out {line}.")
    return fileformat.as_json(wire.render(seed, form))
