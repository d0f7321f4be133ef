"""Keep what is worked out from the instructions until the history, a file or the audit's record changes."""

import hashlib
from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypeVar

from warm_tui.core.cancelling import IsCancelled
from warm_tui.hermes.context_files import stamp_of
from warm_tui.history.browser import Browser
from warm_tui.history.caches import code_checksum
from warm_tui.instructions import record, sources
from warm_tui.instructions.record import Record
from warm_tui.instructions.sources import Sources

T = TypeVar("T")


class _Places(NamedTuple):
    """The folders in which a new file would count, and the files that are known."""

    folders: list[str]
    paths: list[str]


def cached(
    browser: Browser,
    name: str,
    make: Callable[[Sources, Record], T],
    kind: type[T],
    cancelled: IsCancelled,
    folder: str = "",
    with_prompts: bool = True,
) -> T:
    """Return what `make` gives. The files of `folder` count too, though no session may have started there."""
    home = browser.workspace.home
    record_stamp, stored = record.stamp(home), record.load(home)
    gathered = cache(lambda: sources.gather(browser, stored.files, cancelled, folder, with_prompts))

    def find_places() -> _Places:
        files, sessions = gathered()
        folders = {*(each.info.cwd for each in sessions), *(each.folder for each in stored.files)}
        return _Places(sorted(folders), [each.source.path for each in files])

    rules = f"{code_checksum('auditing', 'instructions', 'lessons')} {record_stamp} {len(browser.trial_sessions())}"
    places = browser.cached(f"{name}-places", rules, find_places, _Places)
    on_disk = (
        str(path) for found in sources.on_disk([folder, *places.folders]) for path in (*found.loaded, *found.hidden)
    )
    stamps = [(path, stamp_of(path)) for path in sorted({*places.paths, *on_disk, str(home / "config.yaml")})]
    key = hashlib.sha256(ascii((rules, folder, stamps)).encode()).hexdigest()
    return browser.cached(name, key, lambda: make(gathered(), stored), kind)
