"""Remove a deleted template's text, or one leaked value, from all that warm-tui keeps."""

import math
import re
import shutil
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from warm_tui.core import purged
from warm_tui.core.errors import LedgerError, WarmError
from warm_tui.core.ledger import purging
from warm_tui.core.ledger.database import OPERATOR, Ledger, ledger_path
from warm_tui.core.purged import STAND_IN, Trace
from warm_tui.core.vocabulary import content_words
from warm_tui.curating import tray
from warm_tui.hermes.files import write_atomically, writing
from warm_tui.history import caches
from warm_tui.history.index.store import discard
from warm_tui.settings import fault_log_path
from warm_tui.templates import fileformat, stops
from warm_tui.templates.collection import keep_traces, publish, store
from warm_tui.templates.editing import edits_folder
from warm_tui.templates.fileformat import FormatError
from warm_tui.templates.locking import locked
from warm_tui.templates.model import Example
from warm_tui.workspace import Workspace

SHORTEST_VALUE = 6
IN_EVERY_LEDGER = b"CREATE TABLE assignments"
TEXT_SUFFIXES = (".json", ".jsonl", ".log")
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
        for path in _purge_earlier_ledgers(workspace, partial(purging.forget_template, name=name)):
            workspace.tell(f"{path} is too damaged to open, and may still hold the text. Delete it.")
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
    """Return the number of files that held it. The ledger comes last, so that a fault in it keeps nothing else back."""
    spellings = purging.spellings(check_value(value))
    with locked(workspace.home):
        before = stops.every(workspace)
        keep_traces(workspace, map(Trace.of, spellings))
        damaged, changed = _purge_earlier_ledgers(workspace, partial(_forget, value=value)), 0
        for path in _files_of_ours(workspace):
            with writing(path):
                stored = path.read_bytes()
            is_text = path.suffix.lower() in TEXT_SUFFIXES
            forms = spellings if is_text else [*spellings, value.casefold(), *_stems(value)]
            cleared = _without_pieces(stored, forms) if path in damaged else _without(stored, forms, is_text)
            if cleared != stored:
                write_atomically(path, cleared)
                changed += 1
        _discard_copies(workspace)
        after = [replace(stop.lesson, rule="") for stop in stops.publish(workspace).stops]
        for stop in before:
            if replace(stop.lesson, rule="") not in after:
                workspace.tell(f"The stop {stop.lesson.id} named that value, so it no longer stops those calls.")
        try:
            _out_of_the_ledger(workspace, value)
        except LedgerError as error:
            raise WarmError(
                f"The value is no longer sent, but the ledger may hold it. {error} Then purge again."
            ) from error
    return changed


def _out_of_the_ledger(workspace: Workspace, value: str) -> None:
    with workspace.ledger() as ledger:
        _forget(ledger, value)
        purging.copy_traces(ledger)
        ledger.log(OPERATOR, "purge", detail="one value")
        publish(workspace)
        _finish(workspace, ledger)


def _forget(ledger: Ledger, value: str) -> None:
    purging.forget_value(ledger, value, STAND_IN)
    # The ledger holds the words of a template in lower case, and without their endings.
    for stem in _stems(value):
        purging.forget_value(ledger, stem, "")


def _purge_earlier_ledgers(workspace: Workspace, forget: Callable[[Ledger], None]) -> list[Path]:
    """Purge each ledger that was moved aside as the one in use is, and return those that are too damaged for that."""
    damaged = []
    # A ledger sorts before its journal, which is gone once it has been opened.
    for path in sorted(_files_of_ours(workspace)):
        with writing(path):
            may_be_one = path.exists() and path.suffix.lower() not in TEXT_SUFFIXES
            is_a_ledger = may_be_one and (path.name.startswith("ledger.db") or IN_EVERY_LEDGER in path.read_bytes())
        if is_a_ledger:
            try:
                with Ledger(workspace.home, path=path, create=False) as earlier:
                    forget(earlier)
                    purging.clear_free_pages(earlier)
            except LedgerError:
                damaged.append(path)
    return damaged


def _stems(value: str) -> list[str]:
    return [stem for stem in content_words(value) if len(stem) >= SHORTEST_VALUE and not stem.isalpha()]


def _files_of_ours(workspace: Workspace) -> list[Path]:
    """Return all but the ledger that is in use. That takes in one that was moved aside, and an editor's backups."""
    folder, ledger = workspace.home / "warm", ledger_path(workspace.home)
    # Closing a file ends this process's locks on it.
    in_use = [Path(f"{ledger}{ending}") for ending in ("", "-journal", "-wal", "-shm")]
    found = [
        path
        for path in folder.rglob("*")
        if path not in (*in_use, purged.path(workspace.home))
        and path.suffix not in (".lock", ".host")
        and not any(name.startswith(".") for name in path.relative_to(folder).parts[:-1])
    ]
    logs = fault_log_path().parent.glob(f"{fault_log_path().name}*")
    return [path for path in (*found, *logs) if path.is_file() and path.stat().st_size]


def _without(stored: bytes, spellings: Collection[str], is_text: bool) -> bytes:
    """A file that is not known to be text keeps its length, and so its structure."""
    for encoding in ENCODINGS:
        for spelling in spellings:
            with suppress(UnicodeEncodeError):
                old, star = spelling.encode(encoding), "*".encode(encoding)
                stored = stored.replace(old, STAND_IN.encode(encoding) if is_text else star * (len(old) // len(star)))
    return stored


def _without_pieces(stored: bytes, spellings: Collection[str]) -> bytes:
    """Blank the start and the end of a value wherever they stand, since SQLite splits a long text between pages."""
    cleared = bytearray(stored)
    for spelling in spellings:
        value = spelling.encode(errors="replace")
        shortest = min(SHORTEST_VALUE, math.ceil(len(value) / 2))
        for _ in ("starts", "ends"):
            at = -1
            while (at := cleared.find(value[:shortest], at + 1)) >= 0:
                length = max(n for n in range(len(value) + 1) if cleared.startswith(value[:n], at))
                cleared[at : at + length] = b"*" * length
            cleared, value = cleared[::-1], value[::-1]
    return bytes(cleared)


def _discard_copies(workspace: Workspace) -> None:
    """Remove what can be made again, and what a killed write has left."""
    with writing(workspace.home / "warm"):
        for path in (workspace.home / "warm").rglob(".*.tmp"):
            path.unlink()
    shutil.rmtree(edits_folder(workspace), ignore_errors=True)
    caches.discard_files(workspace.cache, workspace.home)
    # An index that an earlier release made may hold rules too.
    for index in workspace.cache.glob("*.db"):
        discard(index)


def _finish(workspace: Workspace, ledger: Ledger) -> None:
    _discard_copies(workspace)
    if not purging.clear_free_pages(ledger):
        raise WarmError("Another program is reading the ledger, so its log still holds the text. Run this again.")
