"""What lists show of each template, kept in the cache so that listing neither parses nor cleans them all again."""

from msgspec import Struct

from warm_tui.core.display import encodable
from warm_tui.core.ledger.catalog import Entry
from warm_tui.core.seeds.seed import estimate_tokens
from warm_tui.hermes.files import stamp_of
from warm_tui.history.caches import CacheFile, code_checksum
from warm_tui.templates.checks import why_withheld
from warm_tui.templates.fileformat import FormatError
from warm_tui.templates.model import Lesson, Origin, Status, Template
from warm_tui.templates.rendering import as_sent, entry_of, seed_of_template
from warm_tui.templates.store import Broken, Store
from warm_tui.workspace import Workspace


class Summary(Struct, frozen=True, array_like=True):
    """`entry` is what the ledger holds of it while it is sent. `withheld` is the finding that keeps it back, if any.

    `opening_tokens` counts its rules and guidance.
    """

    stamp: tuple[int, ...]
    entry: Entry
    status: Status
    origin: Origin
    tags: tuple[str, ...]
    created_at: str
    examples: int
    lessons: tuple[Lesson, ...]
    withheld: str
    opening_tokens: int
    kept: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.entry.template

    @property
    def is_sent(self) -> bool:
        return self.status is Status.ACTIVE and not self.withheld


def of(files: Store, template: Template, stamp: tuple[int, ...] = ()) -> Summary:
    tidy = files.tidy(template)
    seed = seed_of_template(tidy)
    return Summary(
        stamp,
        entry_of(tidy, seed),
        tidy.status,
        tidy.origin,
        tidy.tags,
        tidy.created_at,
        len(tidy.examples),
        tuple(map(as_sent, tidy.lessons)),
        str(why_withheld(tidy) or ""),
        estimate_tokens(seed.opening) if tidy.lessons or tidy.guidance else 0,
        tidy.kept,
    )


def of_all(workspace: Workspace) -> tuple[list[Summary], list[Broken]]:
    """By name. Only a template that has changed since the last call is read."""
    files = Store(workspace.home, workspace.thresholds, workspace.secrets)
    if not (stamps := files.stamps()):
        return [], []
    secrets = stamp_of(workspace.home / ".env")
    rules = f"{code_checksum('core', 'templates')} {workspace.thresholds.result_chars} {secrets}"
    cache = CacheFile(workspace.cache, workspace.home, "templates", list[Summary], rules)
    known = cache.read() or []
    current = {summary.name: summary for summary in known if stamps.get(summary.name) == summary.stamp}
    found, broken = [], []
    for name, file in files.files().items():
        try:
            found.append(current.get(name) or of(files, files.read(file), stamps.get(name, ())))
        except FormatError as error:
            broken.append(Broken(name, encodable(str(error))))
    if found != known:
        cache.write(found)
    return found, broken


def in_force(workspace: Workspace) -> list[Summary]:
    """Return `of_all`, with the last good version of each template whose file is broken."""
    files, (found, broken) = Store(workspace.home, workspace.thresholds, workspace.secrets), of_all(workspace)
    return [*found, *(of(files, good) for each in broken if (good := files.last_good(each.name)))]
