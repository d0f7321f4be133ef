"""Gather each file of instructions: its text today, and each text of it that sessions were sent."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec

from warm_tui.core.cancelling import IsCancelled, never
from warm_tui.core.errors import WarmError
from warm_tui.core.folders import absolute, is_inside, is_same, outside_worktree
from warm_tui.hermes import context_files
from warm_tui.hermes.context_files import read_text
from warm_tui.hermes.prompts import MEMORY_FILE, SOUL_FILE, USER_FILE, Kind, Sent
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import Session
from warm_tui.history.told import Told
from warm_tui.instructions.record import Source
from warm_tui.instructions.wording import Passage, Wording

_CURSOR_RULES = re.compile(r"[/\\]?\.cursor[/\\]rules$")


class Reader(NamedTuple):
    """A session that had a text after the row `since`, and surely after `surely_since`. 0 is its start."""

    session: Session
    since: int = 0
    surely_since: int = 0


@dataclass
class Version:
    """A text of a file as Hermes sent it, and the sessions that got it, newest first."""

    sent: Sent
    wording: Wording
    readers: list[Reader] = field(default_factory=list)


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


class Sources(NamedTuple):
    """`sessions` are the operator's real work. Each has its folder, even where only its prompt gives that."""

    files: list[File]
    sessions: list[Session]


def sessions_in(folder: str, sessions: Iterable[Session]) -> Iterator[Session]:
    """Return those that started in or under a folder, or in a worktree of it."""
    inside = cache(lambda start: bool(start and folder) and is_inside(start, folder))
    return (each for each in sessions if inside(each.info.cwd) or inside(outside_worktree(each.info.cwd)))


def short_name(path: str) -> str:
    """Return a file's name after that of its folder, such as shop/AGENTS.md."""
    return os.path.join(os.path.basename(os.path.dirname(path)), os.path.basename(path))


def home_sources(home: Path) -> list[Source]:
    kinds = {SOUL_FILE: Kind.SOUL, MEMORY_FILE: Kind.MEMORY, USER_FILE: Kind.MEMORY}
    return [Source(str(home / name), kind) for name, kind in kinds.items()]


def source_at(path: str) -> Source:
    """Return the source for a project's file, which applies in the folder that holds it."""
    return Source(path, folder=_CURSOR_RULES.sub("", os.path.dirname(path)))


def given_source(home: Path, name: str, folder: str) -> Source:
    """Return the source for a file that the operator names. One with no text to audit is refused."""
    path = absolute(name)
    _text_of(path)
    own = next((each for each in home_sources(home) if is_same(each.path, path)), None)
    return own or Source(path, folder=folder or source_at(path).folder, given=True)


def _text_of(path: str) -> str:
    if not Wording(text := read_text(path)).passages:
        raise WarmError(f"{path} is empty, so it holds no instruction.")
    return text


def gather(
    browser: Browser,
    known: Sequence[Source],
    cancelled: IsCancelled = never,
    folder: str = "",
    with_prompts: bool = True,
) -> Sources:
    """Return the files that sessions were sent, those now in their folders or in `folder`, and the `known`."""
    home, told = browser.workspace.home, browser.told(cancelled) if with_prompts else Told()
    wordings = cache(lambda number: Wording(told.texts[number].own_words))
    files = {source.path: File(source, is_loaded=True) for source in home_sources(home)}
    files |= {source.path: File(source) for source in known if source.path not in files}
    given = [source.path for source in known if source.given]
    versions: dict[tuple[str, str], Version] = {}

    @cache
    def file_at(path: str) -> File:
        path = next((each for each in given if is_same(each, path)), path)
        return files.setdefault(path, File(source_at(path)))

    @cache
    def version_of(number: int, folder: str) -> Version:
        sent = told.texts[number]
        file = file_at(_place_of(sent.name, folder) if sent.kind is Kind.PROJECT else str(home / sent.name))
        if (key := (file.source.path, sent.text)) not in versions:
            versions[key] = Version(sent, wordings(number))
            file.versions.append(versions[key])
        return versions[key]

    sessions = []
    for session in browser.without_trials(browser.sessions()):
        if (own := told.sessions.get(session.id)) and own.folder != session.info.cwd:
            session = msgspec.structs.replace(session, info=msgspec.structs.replace(session.info, cwd=own.folder))
        sessions.append(session)
        for number, since in own.texts if own else ():
            reader = Reader(session, since, since or (own.compacted_at if own else 0))
            version_of(number, session.info.cwd).readers.append(reader)
    for found in on_disk([folder, *(each.info.cwd for each in sessions), *(each.folder for each in known)]):
        for path in found.loaded:
            file_at(str(path)).is_loaded = True
        for path in found.hidden:
            file_at(str(path)).hidden_by = str(found.loaded[-1])
    for file in files.values():
        _read_today(browser, file)
    return Sources(list(files.values()), sessions)


def not_asked(file: File, asked: Collection[str]) -> list[Passage]:
    """Return the newest text whole if any of it is new, and then the passages that only earlier texts have."""
    source = file.source
    today = [file.today] if file.today and (file.is_loaded or source.given or file.versions) else []
    texts = [*today, *(each.wording for each in file.versions if not each.sent.is_guess)]
    chosen: list[Passage] = []
    seen_lines = {""}
    for text in texts:
        new = [
            each for each in text.passages if each.key not in asked and not seen_lines.issuperset(each.text.split("\n"))
        ]
        # A file's sections explain one another, while the memory's entries stand alone.
        chosen += text.passages if new and text is texts[0] and source.kind is not Kind.MEMORY else new
        seen_lines.update(line for each in text.passages for line in each.text.split("\n"))
    return list({each.key: each for each in chosen}.values())


def _place_of(name: str, folder: str) -> str:
    """A parent's .hermes.md is sent under its bare name, so only the disk can tell where it is."""
    if name in (".hermes.md", "HERMES.md"):
        for found in on_disk([folder]):
            if found.loaded and found.loaded[0].name == name:
                return str(found.loaded[0])
    return outside_worktree(os.path.normpath(os.path.join(folder, name))) if folder else os.path.basename(name)


def on_disk(folders: Iterable[str]) -> Iterator[context_files.ProjectFiles]:
    """Return the instruction files of each of these folders that is on this machine."""
    for folder in sorted(set(map(outside_worktree, set(folders)))):
        if os.path.isabs(folder) and os.path.isdir(folder):
            yield context_files.project_files(Path(folder))


def _read_today(browser: Browser, file: File) -> None:
    if os.path.isabs(path := file.source.path) and (file.source.given or os.path.lexists(path)):
        try:
            file.today = Wording(browser.without_purged((_text_of if file.source.given else read_text)(path)))
        except WarmError as error:
            file.unreadable = str(error)
