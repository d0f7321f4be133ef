"""Remove a deleted template's text, or one leaked value, from all that warm-tui keeps."""

import re
import shutil
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from warm_tui.core.errors import WarmError
from warm_tui.core.ledger import purging
from warm_tui.core.ledger.database import OPERATOR, Ledger
from warm_tui.core.vocabulary import content_words
from warm_tui.curating import tray
from warm_tui.hermes.files import write_atomically, writing
from warm_tui.hermes.purged import STAND_IN, Trace
from warm_tui.history import caches
from warm_tui.history.index.store import discard
from warm_tui.templates import fileformat
from warm_tui.templates.collection import publish, store
from warm_tui.templates.editing import edits_folder
from warm_tui.templates.fileformat import FormatError
from warm_tui.templates.locking import locked
from warm_tui.templates.model import Example
from warm_tui.workspace import Workspace

SHORTEST_VALUE = 6
# A file that was edited by hand may be saved as any of these, and the value must go even if the file no longer opens.
ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252")


def purge_template(workspace: Workspace, name: str) -> str:
    """Returns its name as stored. The files go last, so that a purge which fails can be run again."""
    with locked(workspace.home), workspace.ledger() as ledger:
        name, folders = store(workspace).remains_of(name)
        _out_of_the_tray(workspace, [example for folder in folders for example in _examples_in(folder)])
        publish(workspace)
        purging.forget_template(ledger, name)
        ledger.log(OPERATOR, "purge", name)
        _finish(workspace, ledger)
        for folder in filter(Path.exists, folders):
            with writing(folder):
                shutil.rmtree(folder)
    return name


def _examples_in(folder: Path) -> list[Example]:
    found: list[Example] = []
    for path in folder.glob("*.json"):
        with suppress(FormatError):
            found += fileformat.load(path, folder.name).every_example
    return found


def _out_of_the_tray(workspace: Workspace, examples: list[Example]) -> None:
    sources, calls = {example.source for example in examples} - {""}, [(e.tool, e.arguments) for e in examples]

    def rest(picks: tray.Picks) -> tray.Picks:
        return tuple(pick for pick in picks if pick.source not in sources and (pick.tool, pick.arguments) not in calls)

    if tray.tray_path(workspace.home).exists():
        tray.change(
            workspace.home,
            lambda now: tray.Tray(rest(now.picks), tuple(map(rest, now.past)), tuple(map(rest, now.future))),
        )


def check_value(value: str) -> str:
    if len(value) < SHORTEST_VALUE or re.fullmatch(r"[a-z_]{1,16}|[\W\d]{1,7}", value) or '":' in value:
        raise WarmError(
            f"Give the whole value, of {SHORTEST_VALUE} characters or more. A plain word would be replaced everywhere."
        )
    return value


def purge_value(workspace: Workspace, value: str) -> int:
    """Returns the number of files that held it, apart from the ledger."""
    spellings = purging.spellings(check_value(value))
    with locked(workspace.home), workspace.ledger() as ledger:
        changed = {}
        for path in (workspace.home / "warm").rglob("*"):
            if path.is_file() and path.suffix.lower() in (".json", ".jsonl", ".log", ".old"):
                with writing(path):
                    stored = path.read_bytes()
                if (purged := _without(stored, spellings)) != stored:
                    changed[path] = purged
        for path, purged in changed.items():
            write_atomically(path, purged)
        purging.forget_value(ledger, value, STAND_IN)
        # The ledger holds the words of a template in lower case, and without their endings.
        for stem in content_words(value):
            if len(stem) >= SHORTEST_VALUE and not stem.isalpha():
                purging.forget_value(ledger, stem, "")
        purging.add_traces(ledger, map(Trace.of, spellings))
        ledger.log(OPERATOR, "purge", detail="one value")
        publish(workspace)
        _finish(workspace, ledger)
    return len(changed)


def _without(stored: bytes, spellings: Collection[str]) -> bytes:
    for encoding in ENCODINGS:
        for spelling in spellings:
            with suppress(UnicodeEncodeError):
                stored = stored.replace(spelling.encode(encoding), STAND_IN.encode(encoding))
    return stored


def _finish(workspace: Workspace, ledger: Ledger) -> None:
    shutil.rmtree(edits_folder(workspace), ignore_errors=True)
    caches.discard_files(workspace.cache, workspace.home)
    # An index that an earlier release made may hold rules too.
    for index in workspace.cache.glob("*.db"):
        discard(index)
    if not purging.clear_free_pages(ledger):
        raise WarmError("Another program is reading the ledger, so its log still holds the text. Run this again.")
