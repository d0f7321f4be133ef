"""List and save templates, and keep the ledger's frozen seeds in step with their files."""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from warm_tui.core import purged, stops_file
from warm_tui.core.errors import LedgerError, WarmError
from warm_tui.core.ledger import assignments, catalog, delete_requests, purging, template_files
from warm_tui.core.ledger.database import OPERATOR, Ledger, ledger_path
from warm_tui.core.purged import Trace
from warm_tui.core.seeds.seed import Seed
from warm_tui.core.sessions import selection
from warm_tui.hermes.files import write_atomically
from warm_tui.templates import differences, limits, stops, summaries
from warm_tui.templates.checks import Finding, check, why_withheld, withheld_message
from warm_tui.templates.examples import suspects_in
from warm_tui.templates.fileformat import FormatError
from warm_tui.templates.locking import locked
from warm_tui.templates.model import Origin, Status, Template
from warm_tui.templates.rendering import seed_of_template
from warm_tui.templates.store import Broken, Store
from warm_tui.templates.summaries import Summary
from warm_tui.workspace import Workspace

_MINED = (Origin.CAPTURED, Origin.MINED, Origin.AGENT)


@dataclass(frozen=True)
class Listed:
    """A template's summary with its record. `delete_request` names who asked for it to be deleted."""

    summary: Summary
    provisions: int = 0
    harmful: bool = False
    delete_request: str = ""

    @property
    def name(self) -> str:
        return self.summary.name

    @property
    def waiting(self) -> bool:
        return self.summary.status is Status.DRAFT or bool(self.delete_request)


@dataclass(frozen=True)
class Opened:
    """A template in full: as its file has it, and as it is sent."""

    listed: Listed
    template: Template
    tidy: Template
    seed: Seed
    findings: list[Finding]


def store(workspace: Workspace) -> Store:
    return Store(workspace.home, workspace.thresholds, workspace.secrets)


def seed_of(workspace: Workspace, template: Template) -> Seed:
    """Return it valid and clean whatever the template holds, since its file may have been edited by hand."""
    return seed_of_template(store(workspace).tidy(template))


def publish(workspace: Workspace) -> None:
    """Bring the stops and the ledger's seeds up to date, hand edits included. With nothing new, it takes no lock."""
    files = store(workspace)
    if not (files.files() or ledger_path(workspace.home).exists() or stops_file.path(workspace.home).exists()):
        return
    # The stops come first, since the ledger may be locked or damaged.
    kept = stops.publish(workspace)
    with workspace.ledger() as ledger:
        if (mode := assignments.mode(ledger)) != (kept.auto, kept.holdout):
            stops.publish(workspace, mode)
        keep_traces(workspace, purging.traces(ledger))
        same_files = template_files.are_published(ledger, template_files.checksums(workspace.home))
        if _sent(workspace) == set(catalog.active(ledger)) and same_files:
            return
        with locked(workspace.home):
            checksums = template_files.checksums(workspace.home)
            new = {entry.template for entry in _sent(workspace) - set(catalog.active(ledger))}
            for name in checksums.keys() & (new | template_files.changed(ledger, checksums)):
                with suppress(FormatError):
                    files.remember(files.load(name))
            publish_seeds(workspace, ledger)
            template_files.mark_published(ledger, checksums)


def keep_traces(workspace: Workspace, traces: Iterable[Trace]) -> None:
    """Add to the file of purged values, which earlier releases kept in the ledger alone."""
    if (new := set(traces) - set(purged.read(workspace.home))) and os.access(workspace.home / "warm", os.W_OK):
        with locked(workspace.home):
            longest_first = sorted(new.union(purged.read(workspace.home)), key=lambda each: (-each.length, each))
            write_atomically(purged.path(workspace.home), json.dumps(longest_first))


def publish_seeds(workspace: Workspace, ledger: Ledger) -> None:
    def seed(entry: catalog.Entry) -> Seed:
        files = store(workspace)
        return seed_of(workspace, files.last_good(entry.template) or files.load(entry.template))

    catalog.publish(ledger, _sent(workspace), seed)


def _sent(workspace: Workspace) -> set[catalog.Entry]:
    return {summary.entry for summary in summaries.in_force(workspace) if summary.is_sent}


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
        stops.publish(workspace)
        workspace.tell(f"The change is saved, but Hermes will see only its stops for now. {fault}")


def listing(workspace: Workspace, wanted: selection.Wanted | None = None) -> tuple[list[Listed], list[Broken]]:
    """Active templates first, best first. It changes nothing in the home, and a damaged ledger hides nothing."""
    uses: dict[str, int] = {}
    requests: dict[str, str] = {}
    harmful = set()
    try:
        with workspace.ledger(create=False) as ledger:
            uses, harmful, requests = catalog.uses(ledger), catalog.harmful(ledger), delete_requests.every(ledger)
    except WarmError as error:
        workspace.tell(str(error))
    found, broken = summaries.of_all(workspace)
    listed = [
        Listed(each, uses.get(each.name, 0), (each.name, each.entry.seed) in harmful, requests.get(each.name, ""))
        for each in found
        if selection.passes(wanted or selection.Wanted(), each.entry.category, each.entry.task_type, each.tags)
    ]
    order = list(Status).index
    listed.sort(
        key=lambda i: (order(i.summary.status), selection.standing(i.summary.entry.score, i.provisions, i.name))
    )
    return listed, broken


def open_listed(workspace: Workspace, listed: Listed) -> Opened:
    tidy = store(workspace).tidy(template := store(workspace).load(listed.name))
    return Opened(listed, template, tidy, seed_of_template(tidy), findings(workspace, template))


def open_named(workspace: Workspace, name: str) -> Opened:
    name = store(workspace).load(name).name
    for listed in listing(workspace)[0]:
        if listed.name == name:
            return open_listed(workspace, listed)
    raise WarmError(f"{name} was changed while it was being read. Try again.")


def signature(workspace: Workspace) -> object:
    """Cheap, and different whenever a template or the ledger has changed in a way that shows."""
    try:
        with workspace.ledger(create=False) as ledger:
            return ledger.signature(), store(workspace).stamps()
    except (WarmError, OSError) as error:
        return str(error)


def findings(workspace: Workspace, template: Template) -> list[Finding]:
    try:
        with workspace.ledger(create=False) as ledger:
            schemas = catalog.tools(ledger)
    except LedgerError as error:
        workspace.tell(f"Examples are not checked against the tools' schemas. {error}")
        schemas = {}
    return check(template, workspace.thresholds, schemas, workspace.secrets())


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
        limits.refuse_too_much(workspace, files, template)
        make_way(workspace, template.name, None if new else template.created_at)
        if before is None and template.origin in _MINED and template.status is Status.ACTIVE:
            template = _held_back_if_suspect(workspace, template)
        saved = files.save(template, new=new)
        with recording(workspace) as ledger:
            if before is None or before.revision != saved.revision:
                rules = differences.of_rules(files.tidy(before, trim=False).lessons if before else (), saved.lessons)
                detail = ": ".join(filter(None, [f"revision {saved.revision}", ", ".join(rules)]))
                ledger.log(actor, action or ("edit" if before else "create"), saved.name, detail)
        if saved.status is Status.ACTIVE and (why := why_withheld(files.tidy(saved))):
            workspace.tell(withheld_message(saved.name, why))
        if saved.origin in _MINED and saved.status is Status.ACTIVE:
            _archive_the_weakest(workspace, saved, spared=saved.name if action in ("approve", "restore") else "")
        return files.load(saved.name)


def _held_back_if_suspect(workspace: Workspace, template: Template) -> Template:
    """Nobody has read a mined template yet."""
    if not any(suspects_in(example, template.kept) for example in store(workspace).tidy(template).every_example):
        return template
    workspace.tell(f"{template.name} holds what may be a key, so it is a draft. Read it, then approve it.")
    return replace(template, status=Status.DRAFT)


def _was_edited(workspace: Workspace, name: str) -> bool:
    """In anything but its status."""
    files = store(workspace)
    current = files.tidy(files.load(name), trim=False)
    first = next(iter(files.revisions(name)), current)
    return replace(files.tidy(first, trim=False), status=current.status, revision=current.revision) != current


def _archive_the_weakest(workspace: Workspace, latest: Template, spared: str) -> None:
    most = workspace.thresholds.mined_per_category
    active = [each for each in summaries.of_all(workspace)[0] if each.status is Status.ACTIVE]
    rivals = [each for each in active if each.entry.category == latest.category and each.origin in _MINED]
    rivals = [each for each in rivals if len(rivals) > most and not _was_edited(workspace, each.name)]
    rivals.sort(key=lambda each: (each.name == spared, each.entry.score or 0, each.created_at), reverse=True)
    for weakest in rivals[most:]:
        save(workspace, replace(store(workspace).load(weakest.name), status=Status.ARCHIVED), "archive", "warm-tui")
        workspace.tell(
            f"Archived {weakest.name}, the weakest: at most {most} mined templates stay active in {latest.category}."
        )
