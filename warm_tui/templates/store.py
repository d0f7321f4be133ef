"""The template files of one home, with their revisions and the deleted ones."""

import hashlib
import os
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from warm_tui.core.display import encodable, one_line
from warm_tui.core.errors import WarmError
from warm_tui.core.ownership import make_folder
from warm_tui.hermes.files import reading, write_atomically, writing
from warm_tui.history.query import closest
from warm_tui.templates import fileformat
from warm_tui.templates.examples import UNTRIMMED, tidy_template
from warm_tui.templates.fileformat import FormatError
from warm_tui.templates.identity import identified
from warm_tui.templates.locking import locked
from warm_tui.templates.model import Template, check_name
from warm_tui.thresholds import DEFAULTS, Thresholds

_SNAPSHOT = re.compile(r"(\d+)-(\w+)\.json")


class Broken(NamedTuple):
    name: str
    problem: str


class _Snapshot(NamedTuple):
    revision: int
    digest: str
    path: Path


def _digest(template: Template) -> str:
    return hashlib.sha256(fileformat.dumps(replace(template, revision=1, name="")).encode()).hexdigest()[:16]


def _is_snapshot_of(snapshot: _Snapshot, template: Template) -> bool:
    """Its name has the digest of the format that it was written in, so one of an earlier format is read."""
    with suppress(FormatError):
        digest = _digest(template)
        return snapshot.digest == digest or _digest(fileformat.load(snapshot.path, template.name)) == digest
    return False


def _children(folder: Path) -> list[Path]:
    with reading(folder), suppress(FileNotFoundError, NotADirectoryError):
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    return []


class Store:
    """Names are looked up among the files that exist, without regard to letter case, and never joined to a path."""

    def __init__(
        self, home: Path, thresholds: Thresholds = DEFAULTS, secrets: Callable[[], dict[str, str]] = dict
    ) -> None:
        self.home, self.thresholds, self._secrets = home, thresholds, secrets
        self.folder = home / "warm" / "templates"
        self._history = home / "warm" / "history"
        self._trash = home / "warm" / "trash"

    def tidy(self, template: Template, *, trim: bool = True) -> Template:
        """As it is sent. A file keeps a result that was lengthened by hand, so there it is only cleaned."""
        return tidy_template(template, self.thresholds.result_chars if trim else UNTRIMMED, self._secrets())

    def stamps(self) -> dict[str, tuple[int, ...]]:
        """For each template, numbers that change when its file or its revisions do."""
        stamps: dict[str, tuple[int, ...]] = {}
        for name, path in self.files().items():
            with suppress(OSError):
                file = path.stat()
                stamps[name] = (file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns)
                stamps[name] += (os.stat(f"{self._history}/{name}").st_mtime_ns,)
            stamps.setdefault(name, ())
        return stamps

    def files(self) -> dict[str, Path]:
        return {encodable(path.stem): path for path in _children(self.folder) if path.suffix.lower() == ".json"}

    def _find(self, name: str, among: dict[str, Path]) -> Path | None:
        return among.get(name) or next((path for n, path in among.items() if n.casefold() == name.casefold()), None)

    def has(self, name: str) -> bool:
        return self._find(name, self.files()) is not None

    def path(self, name: str) -> Path:
        if found := self._find(name, self.files()):
            return found
        if self._find(name, self._deleted()):
            way_out = "It was deleted: `warm-tui templates restore` brings it back."
        elif near := closest(name, list(self.files())):
            way_out = f"Did you mean {near}?"
        else:
            way_out = "`warm-tui templates list` shows them all."
        raise WarmError(f"There is no template named '{one_line(name, 70)}'. {way_out}")

    def free_name(self, wanted: str) -> str:
        names = (wanted if number == 1 else f"{wanted[:54]}-{number}" for number in range(1, len(self.files()) + 2))
        return next(name for name in names if not self.has(name))

    def load(self, name: str) -> Template:
        return self.read(self.path(name))

    def read(self, path: Path) -> Template:
        template = fileformat.load(path, encodable(path.stem))
        if not (snapshots := self._snapshots(template.name)):
            return template
        # A file that differs from its last snapshot was edited by hand, and that is a revision too.
        last = snapshots[-1]
        return replace(template, revision=last.revision + (not _is_snapshot_of(last, template)))

    def last_good(self, name: str) -> Template | None:
        """Return the template as its file has it or, if that is broken, its latest revision that is not."""
        with suppress(FormatError):
            return self.load(name)
        # Under the name of a deleted template, the revisions are that one's.
        for kept in [] if name in self._deleted() else reversed(self._snapshots(name)):
            with suppress(FormatError):
                return replace(fileformat.load(kept.path, name), revision=kept.revision)
        return None

    def _snapshots(self, name: str) -> list[_Snapshot]:
        matches = ((_SNAPSHOT.fullmatch(path.name), path) for path in _children(self._history / name))
        return sorted(_Snapshot(int(match[1]), match[2], path) for match, path in matches if match)

    def remember(self, template: Template) -> None:
        """Keep a cleaned copy of a revision that was just read or written."""
        path = self._history / template.name / f"{template.revision}-{_digest(template)}.json"
        if all(kept.revision != template.revision for kept in self._snapshots(template.name)):
            write_atomically(path, fileformat.dumps(self.tidy(template, trim=False)))

    def revisions(self, name: str) -> list[Template]:
        """Oldest first."""
        name = self.path(name).stem
        return [replace(fileformat.load(kept.path, name), revision=kept.revision) for kept in self._snapshots(name)]

    def save(self, template: Template, *, new: bool = False) -> Template:
        """Clean and write a new template, or the next revision of the one that `template` was made from."""
        template = self.tidy(replace(template, lessons=identified(template.lessons)), trim=not self.has(template.name))
        with locked(self.home):
            path = self._find(template.name, self.files())
            if path is None:
                path = self.folder / f"{check_name(template.name)}.json"
                earlier = self._snapshots(template.name)
                template = replace(template, revision=earlier[-1].revision + 1 if earlier else 1)
            else:
                current = None if new else self.read(path)
                if current and _digest(current) == _digest(template):
                    return current
                if current is None or current.created_at != template.created_at:
                    raise WarmError(f"A template named {path.stem} already exists. Choose another name.")
                if current.revision != template.revision:
                    raise WarmError(
                        f"{current.name} is at revision {current.revision}, but this edit was made on revision"
                        f" {template.revision}. Nothing was changed: load it again and repeat the edit."
                    )
                self.remember(current)
                template = replace(template, name=current.name, revision=current.revision + 1)
            text = fileformat.dumps(template)
            if len(text.encode()) > fileformat.MAX_FILE_MB * 2**20:
                raise FormatError(f"{template.name} would be over {fileformat.MAX_FILE_MB} MB. Drop some examples.")
            template = fileformat.loads(text, template.name, template.name)
            write_atomically(path, text)
            self.remember(template)
        return template

    def make_way(self, name: str, created_at: str | None = None) -> str:
        """Move a deleted template's revisions to another name, unless it is the one created then. Returns that name."""
        if self.has(name) or not (kept := self._snapshots(check_name(name))):
            return ""
        with suppress(FormatError):
            if fileformat.load(kept[-1].path, name).created_at == created_at:
                return ""
        names = (f"{name[:44]}-deleted" + (f"-{number}" if number > 1 else "") for number in count(1))
        other = next(each for each in names if not (self.has(each) or (self._history / each).exists()))
        with writing(self._history):
            for folder in (self._trash, self._history):
                if (folder / name).exists():
                    (folder / name).rename(folder / other)
        return other

    def check_rename(self, old: str, new: str) -> None:
        """Takes the one step of a rename that needs room on the disk, and changes nothing else."""
        path = self.path(old)
        if path.stem.casefold() != check_name(new).casefold() and self.has(new):
            raise WarmError(f"A template named {new} already exists. Choose another name.")
        self.remember(self.read(path))

    def rename(self, old: str, new: str) -> None:
        with locked(self.home), writing(self.folder):
            self.check_rename(old, new)
            template = self.read(path := self.path(old))
            (self._history / path.stem).rename(self._history / new)
            try:
                path.rename(renamed := self.folder / f"{new}.json")
            except OSError:
                (self._history / new).rename(self._history / path.stem)
                raise
            # The file's own name is the one that counts, so the name inside it can wait for the next edit.
            with suppress(WarmError):
                write_atomically(renamed, fileformat.dumps(self.tidy(replace(template, name=new), trim=False)))

    def remains_of(self, name: str) -> tuple[str, list[Path]]:
        """A deleted template's name as stored, and its folders of revisions and of deleted copies."""
        if self.has(name):
            raise WarmError(f"{name} is not deleted. `warm-tui templates delete` comes first.")
        if (path := self._find(name, self._deleted())) is None:
            raise WarmError(f"There is no deleted template named '{one_line(name, 70)}'.")
        return path.parent.name, [self._history / path.parent.name, path.parent]

    def delete(self, name: str) -> str:
        """Move the file as it is, broken or not, to the trash."""
        with locked(self.home), writing(self._trash):
            path = self.path(name)
            make_folder(self._trash / path.stem)
            path.rename(self._trash / path.stem / f"{time.time_ns()}.json")
        return path.stem

    def _deleted(self) -> dict[str, Path]:
        """The latest copy of each, in the order of their deletion."""
        latest = [copies[-1] for folder in _children(self._trash) if (copies := _children(folder))]
        return {path.parent.name: path for path in sorted(latest, key=lambda path: path.name)}

    def deleted(self) -> list[str]:
        return list(self._deleted())

    def restore(self, name: str) -> str:
        with locked(self.home), writing(self.folder):
            if (path := self._find(name, self._deleted())) is None:
                known = f"Deleted: {', '.join(self.deleted())}." if self.deleted() else "None has been deleted."
                raise WarmError(f"There is no deleted template named '{one_line(name, 70)}'. {known}")
            if self.has(name):
                raise WarmError(f"Another template is now named {name}. Rename it, then restore this one.")
            make_folder(self.folder)
            path.rename(self.folder / f"{path.parent.name}.json")
        return path.parent.name
