"""List and save templates, and keep the ledger's frozen seeds in step with their files."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from warm_tui.core import catalog, delete_requests, selection
from warm_tui.core.errors import LedgerError, WarmError
from warm_tui.core.ledger import OPERATOR, Ledger, ledger_path
from warm_tui.core.seed import Seed
from warm_tui.templates.checks import Finding, check
from warm_tui.templates.examples import tidy_template
from warm_tui.templates.locking import locked
from warm_tui.templates.model import Origin, Status, Template
from warm_tui.templates.rendering import entry_of, seed_of, seed_of_tidy
from warm_tui.templates.store import Broken, Store
from warm_tui.workspace import Workspace

_MINED = (Origin.CAPTURED, Origin.MINED, Origin.AGENT)


@dataclass(frozen=True)
class Listed:
    """A template with its record. `delete_request` names who asked for it to be deleted."""

    template: Template
    seed: Seed
    provisions: int = 0
    harmful: bool = False
    delete_request: str = ""

    @property
    def waiting(self) -> bool:
        return self.template.status is Status.DRAFT or bool(self.delete_request)


def store(workspace: Workspace) -> Store:
    return Store(workspace.home, workspace.thresholds)


def publish(workspace: Workspace) -> None:
    """Freeze the active templates' seeds in the ledger, hand edits included."""
    files = store(workspace)
    if not files.files() and not ledger_path(workspace.home).exists():
        return
    with locked(workspace.home), workspace.ledger() as ledger:
        entries = {}
        for template in files.load_all()[0]:
            files.remember(template)
            if template.status is Status.ACTIVE:
                tidy = tidy_template(template, workspace.thresholds.result_chars)
                seed = seed_of_tidy(tidy.examples, tidy.guidance, tidy.lessons)
                entries[entry_of(tidy, seed)] = seed
        catalog.publish(ledger, entries)


@contextmanager
def recording(workspace: Workspace) -> Iterator[Ledger]:
    """For the ledger's part of a change whose file is already written: a fault here is told, and undoes nothing."""
    fault = None
    try:
        ledger = workspace.ledger()
    except LedgerError as error:
        # The caller's block still has to run, so it gets an empty ledger in memory.
        ledger, fault = Ledger(workspace.home / "nowhere", create=False), error
    try:
        with ledger:
            yield ledger
        if fault is None:
            publish(workspace)
    except LedgerError as error:
        fault = error
    if fault:
        workspace.tell(f"The change is saved, but Hermes will not see it yet. {fault}")


def listing(workspace: Workspace, wanted: selection.Wanted | None = None) -> tuple[list[Listed], list[Broken]]:
    """Active templates first, best first. A ledger or a folder that cannot be written hides nothing."""
    uses: dict[str, int] = {}
    requests: dict[str, str] = {}
    harmful = set()
    try:
        with workspace.ledger(create=False) as ledger:
            uses, harmful = catalog.uses(ledger), catalog.harmful(ledger)
            requests = delete_requests.every(ledger)
        publish(workspace)
    except WarmError as error:
        workspace.tell(str(error))
    templates, broken = store(workspace).load_all()
    listed = []
    for t in templates:
        if selection.passes(wanted or selection.Wanted(), t.category, t.task_type, t.tags):
            seed = seed_of(t, workspace.thresholds)
            listed.append(
                Listed(t, seed, uses.get(t.name, 0), (t.name, seed.digest) in harmful, requests.get(t.name, ""))
            )
    order = list(Status).index
    listed.sort(
        key=lambda i: (order(i.template.status), selection.standing(i.template.score, i.provisions, i.template.name))
    )
    return listed, broken


def signature(workspace: Workspace) -> object:
    """Cheap, and different whenever a template or the ledger has changed in a way that shows."""
    try:
        with workspace.ledger(create=False) as ledger:
            return ledger.signature(), [(path, path.stat().st_mtime_ns) for path in store(workspace).files().values()]
    except (WarmError, OSError) as error:
        return str(error)


def findings(workspace: Workspace, template: Template) -> list[Finding]:
    try:
        with workspace.ledger(create=False) as ledger:
            schemas = catalog.tools(ledger)
    except LedgerError as error:
        workspace.tell(f"Examples are not checked against the tools' schemas. {error}")
        schemas = {}
    return check(template, workspace.thresholds, schemas)


def make_way(workspace: Workspace, name: str, created_at: str | None = None) -> None:
    """A new template must not inherit the revisions and the record of a deleted one of the same name."""
    if other := store(workspace).make_way(name, created_at):
        with recording(workspace) as ledger:
            catalog.rename(ledger, name, other)
        workspace.tell(f"The deleted template {name} is now kept as {other}.")


def save(workspace: Workspace, template: Template, action: str = "", actor: str = OPERATOR) -> Template:
    """With the action "create", "build" or "import" the name must be free. Otherwise this may be an edit."""
    files = store(workspace)
    new = action in ("create", "build", "import")
    with locked(workspace.home):
        before = files.load(template.name) if files.has(template.name) and not new else None
        make_way(workspace, template.name, None if new else template.created_at)
        saved = files.save(template, new=new)
        with recording(workspace) as ledger:
            if before is None or before.revision != saved.revision:
                ledger.log(actor, action or ("edit" if before else "create"), saved.name, f"revision {saved.revision}")
        if saved.origin in _MINED and saved.status is Status.ACTIVE:
            _archive_the_weakest(workspace, saved, spared=saved.name if action in ("approve", "restore") else "")
        return files.load(saved.name)


def _archive_the_weakest(workspace: Workspace, latest: Template, spared: str) -> None:
    most = workspace.thresholds.mined_per_category
    everything = store(workspace).load_all()[0]
    rivals = [
        t for t in everything if (t.status, t.category) == (Status.ACTIVE, latest.category) and t.origin in _MINED
    ]
    rivals.sort(key=lambda t: (t.name == spared, t.score or 0, t.created_at), reverse=True)
    for weakest in rivals[most:]:
        save(workspace, replace(weakest, status=Status.ARCHIVED), "archive", "warm-tui")
        workspace.tell(
            f"Archived {weakest.name}, the weakest: at most {most} mined templates stay active in {latest.category}."
        )
