"""Gather each file of instructions: its text today, and each text of it that sessions were sent."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from warm_tui.core.cancelling import IsCancelled, never
from warm_tui.core.errors import WarmError
from warm_tui.core.folders import is_inside, is_same, outside_worktree
from warm_tui.hermes import context_files, installed
from warm_tui.hermes.files import stamp_of
from warm_tui.hermes.prompts import MEMORY_FILE, SOUL_FILE, USER_FILE, Kind, Sent
from warm_tui.history.browser import Browser
from warm_tui.history.caches import code_checksum
from warm_tui.history.index.entries import Session
from warm_tui.history.told import Told
from warm_tui.instructions import record
from warm_tui.instructions.record import Record, Source
from warm_tui.instructions.wording import Passage, Wording

T = TypeVar("T")

_CURSOR_RULES = re.compile(r"[/\\]?\.cursor[/\\]rules$")
_IN_THE_HOME = {SOUL_FILE: Kind.SOUL, MEMORY_FILE: Kind.MEMORY, USER_FILE: Kind.MEMORY}


class Reader(NamedTuple):
    """A session that had a text after the row `since`, and surely after `surely_since`. 0 is its start."""

    session: Session
    since: int = 0
    surely_since: int = 0


class Version(NamedTuple):
    """A text of a file as Hermes sent it, and the sessions that got it, newest first."""

    sent: Sent
    wording: Wording
    readers: list[Reader]


@dataclass
class File:
    """`versions` are newest first. With no text `today`, `unreadable` says why, if the file was looked for.

    One that `is_loaded` would reach a new session. `hidden_by` is the file that Hermes loads in its place.
    """

    source: Source
    versions: list[Version] = field(default_factory=list)
    today: Wording | None = None
    unreadable: str = ""
    is_loaded: bool = False
    hidden_by: str = ""

    @property
    def wordings(self) -> list[Wording]:
        """Return all its texts, newest first."""
        return [*([self.today] if self.today else []), *(each.wording for each in self.versions)]

    def applies_in(self, folder: str) -> bool:
        """Return whether it is for everywhere, for this folder, or for one inside it."""
        own = self.source.folder
        if not folder or self.source.kind is not Kind.PROJECT:
            return True
        return bool(own) and (is_inside(outside_worktree(folder), own) or is_inside(own, folder))

    def not_asked(self, asked: Collection[str]) -> list[Passage]:
        """Return the newest text whole if any of it is new, and then the passages that only earlier texts have."""
        today = [self.today] if self.today and (self.is_loaded or self.source.given or self.versions) else []
        texts = [*today, *(each.wording for each in self.versions if not each.sent.is_guess)]
        chosen: dict[str, Passage] = {}
        for at, text in enumerate(texts):
            if new := [each for each in text.passages if each.key not in asked]:
                in_newer_texts = {""}.union(*(each.lines for each in texts[:at]))
                # A file's sections explain one another, while the memory's entries stand alone.
                new = text.passages if at == 0 and self.source.kind is not Kind.MEMORY else new
                chosen |= {each.key: each for each in new if not in_newer_texts.issuperset(each.text.split("\n"))}
        return list(chosen.values())


class Sources(NamedTuple):
    """`sessions` are the operator's real work. Each has its folder, even where only its prompt gives that."""

    files: list[File]
    sessions: list[Session]
    stored: Record


def sessions_in(folder: str, sessions: Iterable[Session]) -> Iterator[Session]:
    """Return those that started in or under a folder, or in a worktree of it."""
    inside = cache(lambda start: bool(start and folder) and is_inside(start, folder))
    return (each for each in sessions if inside(each.info.cwd) or inside(outside_worktree(each.info.cwd)))


def short_name(path: str) -> str:
    """Return a file's name after that of its folder, such as shop/AGENTS.md."""
    return os.path.join(os.path.basename(os.path.dirname(path)), os.path.basename(path))


def source_at(home: Path, path: str) -> Source:
    """Return the source for one of the home's files, or else for a project's, which applies in its folder."""
    own = (Source(str(home / name), kind) for name, kind in _IN_THE_HOME.items() if is_same(str(home / name), path))
    return next(own, Source(path, folder=_CURSOR_RULES.sub("", os.path.dirname(path))))


def text_of(path: str) -> str:
    """Return the text of a file that the operator named. One with nothing to audit is refused."""
    if not Wording(text := context_files.read_text(path)).passages:
        raise WarmError(f"{path} is empty, so it holds no instruction.")
    return text


def gather(
    browser: Browser,
    cancelled: IsCancelled = never,
    folder: str = "",
    named: Sequence[Source] = (),
    with_prompts: bool = True,
) -> Sources:
    """Return the files that sessions were sent, those now in their folders or in `folder`, and the named ones."""
    home, told = browser.workspace.home, browser.told(cancelled) if with_prompts else Told()
    (stored := record.load(home)).add_files(named)
    wordings = cache(lambda number: Wording(told.texts[number].own_words))
    in_the_home = [Source(str(home / name), kind) for name, kind in _IN_THE_HOME.items()]
    files = {real_path(source.path): File(source) for source in (*in_the_home, *stored.files)}
    versions: dict[tuple[str, str], Version] = {}

    @cache
    def file_at(path: str) -> File:
        return files.setdefault(real_path(path), File(source_at(home, path)))

    @cache
    def version_of(number: int, folder: str) -> Version:
        sent = told.texts[number]
        file = file_at(_place_of(sent.name, folder) if sent.kind is Kind.PROJECT else str(home / sent.name))
        if (key := (file.source.path, sent.text)) not in versions:
            versions[key] = Version(sent, wordings(number), [])
            file.versions.append(versions[key])
        return versions[key]

    sessions = []
    for session in browser.without_trials(browser.sessions()):
        if own := told.sessions.get(session.id):
            if own.folder != session.info.cwd:
                session = replace(session, info=replace(session.info, cwd=own.folder))
            for number, since in own.texts:
                version_of(number, own.folder).readers.append(Reader(session, since, since or own.compacted_at))
        sessions.append(session)
    on_disk = _on_disk([folder, *_folders(sessions, stored)])
    for path in (*(each.path for each in in_the_home), *(path for path, hidden_by in on_disk if not hidden_by)):
        file_at(path).is_loaded = True
    for path, hidden_by in on_disk:
        file_at(path).hidden_by = "" if file_at(path).is_loaded else hidden_by
    for file in files.values():
        if os.path.isabs(path := file.source.path) and (file.source.given or os.path.lexists(path)):
            try:
                text = text_of(path) if file.source.given else context_files.read_text(path)
                file.today = Wording(browser.without_purged(text))
            except WarmError as error:
                file.unreadable = str(error)
    return Sources(list(files.values()), sessions, stored)


def cached(
    browser: Browser,
    name: str,
    make: Callable[[Sources], T],
    kind: type[T],
    gathering: Callable[[], Sources],
    folder: str = "",
) -> T:
    """Return what `make` gives, which is kept until the history, a file or the audit's record changes."""
    home, gathered = browser.workspace.home, cache(gathering)

    def find_places() -> tuple[list[str], list[str]]:
        files, sessions, stored = gathered()
        return _folders(sessions, stored), [each.source.path for each in files]

    code = code_checksum("auditing", "instructions", "lessons"), installed.find()
    key = ascii((code, record.stamp(home), len(browser.trial_sessions()), folder))
    folders, paths = browser.cached(f"{name}-places", key, find_places, tuple[list[str], list[str]])
    on_disk = _on_disk([folder, *folders])
    stamps = [stamp_of(path) for path in (*paths, *dict(on_disk), str(home / "config.yaml"))]
    return browser.cached(name, ascii((key, on_disk, stamps)), lambda: make(gathered()), kind)


def real_path(path: str) -> str:
    """Return the path without links to folders. A file that is linked into two folders is a source in each."""
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name) if os.path.isdir(folder) else path


def _folders(sessions: Sequence[Session], stored: Record) -> list[str]:
    return sorted({*(each.info.cwd for each in sessions), *(each.folder for each in stored.files)})


def _place_of(name: str, folder: str) -> str:
    """A parent's .hermes.md is sent under its bare name, so only the disk can tell where it is."""
    for path, hidden_by in _on_disk([folder]) if name in (".hermes.md", "HERMES.md") else ():
        if not hidden_by and os.path.basename(path) == name:
            return path
    return outside_worktree(os.path.normpath(os.path.join(folder, name))) if folder else os.path.basename(name)


def _on_disk(folders: Iterable[str]) -> list[context_files.ProjectFile]:
    """Return the instruction files of each of these folders that is on this machine."""
    here = (each for each in sorted(set(map(outside_worktree, folders))) if os.path.isabs(each) and os.path.isdir(each))
    hermes = installed.find()
    return [file for folder in here for file in context_files.project_files(Path(folder), hermes.chains_agents_files)]
