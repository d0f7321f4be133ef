"""Keep the plugin's file of stops in step with the templates."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace

from warm_tui.core import stops_file
from warm_tui.core.ledger import template_files
from warm_tui.core.ledger.assignments import Mode
from warm_tui.core.stops_file import Stop, Stops
from warm_tui.hermes.files import write_atomically
from warm_tui.templates import summaries
from warm_tui.templates.checks import why_withheld
from warm_tui.templates.locking import locked
from warm_tui.templates.model import Lesson, Scope, Status, Template
from warm_tui.templates.store import Store
from warm_tui.templates.summaries import Summary
from warm_tui.workspace import Workspace

IN_PLACE_OF_A_WITHHELD_RULE = "The operator has forbidden this call."


def every(workspace: Workspace) -> tuple[Stop, ...]:
    """Return the stops of the active templates, be those sent, withheld or broken."""
    found = summaries.in_force(workspace)
    stops = [stop for summary in found if summary.status is Status.ACTIVE for stop in _stops_of(summary)]
    unreadable = Store(workspace.home).files().keys() - {summary.name for summary in found}
    stored = stops_file.read(workspace.home)
    return (*stops, *(stop for stop in (stored.stops if stored else ()) if stop.template in unreadable))


def _stops_of(summary: Summary) -> Iterator[Stop]:
    entry = summary.entry
    # No first message can fit a template that is withheld, so its stops bind every session.
    scope = str(Scope.ALWAYS) if summary.withheld and entry.scope == Scope.FIT else entry.scope
    folders = tuple(entry.folders.splitlines()) if scope == Scope.FOLDERS else ()
    for lesson in (replace(each, example=None) for each in summary.lessons if each.stop):
        if summary.withheld and why_withheld(Template(summary.name, lessons=(Lesson(lesson.rule),), kept=summary.kept)):
            lesson = replace(lesson, rule=IN_PLACE_OF_A_WITHHELD_RULE)
        yield Stop(lesson, summary.name, scope, folders)


def publish(workspace: Workspace, mode: Mode | None = None) -> Stops:
    """Write the file if it is out of date, and name the stops that this ends. With no `mode`, it keeps its own."""

    def update() -> tuple[Stops, Stops | None]:
        """Return what the file should hold, and what it does."""
        stored = stops_file.read(workspace.home)
        settings = mode or ((stored.auto, stored.holdout) if stored else ())
        checksums = template_files.checksums(workspace.home)
        return Stops(every(workspace), checksums, *settings), stored

    wanted, stored = update()
    if wanted == stored or not os.access(stops_file.path(workspace.home).parent, os.W_OK):
        return wanted
    with locked(workspace.home):
        wanted, stored = update()
        write_atomically(stops_file.path(workspace.home), stops_file.dumps(wanted))
    staying = {stop.lesson.id for stop in wanted.stops}
    tell_of_ending(workspace, (stop for stop in (stored.stops if stored else ()) if stop.lesson.id not in staying))
    return wanted


def tell_of_ending(workspace: Workspace, ended: Iterable[Stop]) -> None:
    for rule in dict.fromkeys(stop.lesson.rule for stop in ended):
        workspace.tell(f"This ends a stop: {rule}")
