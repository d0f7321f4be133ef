"""Where a mistake belongs, and whether it is over: both show in the calls that worked in other sessions."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

from warm_tui.core.checks.cues import SHELL, Call, Cue, words_of
from warm_tui.history import projects
from warm_tui.history.browser import Browser
from warm_tui.history.failures import records
from warm_tui.history.index.entries import SEPARATOR, Session
from warm_tui.history.verdicts.outcome import OK
from warm_tui.lessons.draft import Draft
from warm_tui.lessons.recurring import Mistake
from warm_tui.templates.cleaning.cleaner import HOME

SESSIONS_SEARCHED = 300
# A mistake is over once its call has worked in this many later sessions.
WORKING_SESSIONS = 2
# A mistake that is made in more projects than this belongs to none of them.
MOST_FOLDERS = 3

_NO_PROJECT = re.compile(r"(?:[A-Za-z]:)?[/\\]?|/tmp(?:/.*)?|/var/folders/.*|.*[/\\]\.hermes")


@lru_cache(maxsize=4096)
def project_of(folder: str) -> str:
    """A home or a temporary folder is no project, and gives ""."""
    folder = projects.project_of(folder)
    return "" if _NO_PROJECT.fullmatch(folder) or HOME.fullmatch(folder) else folder


def _is_under(project: str, folders: Iterable[str]) -> bool:
    return any(project == folder or project.startswith((f"{folder}/", f"{folder}\\")) for folder in folders)


def failing_call(mistake: Mistake) -> Cue:
    """The words that fail every time that they are used, if there are such."""
    cause = mistake.cause
    if mistake.tool == SHELL and cause.kind in (records.PROGRAM, records.BROKEN):
        return Cue(words=cause.culprit)
    if mistake.tool == SHELL and cause.kind in (records.OPTION, records.WORD):
        return Cue(words=f"{cause.program} {cause.culprit}")
    return Cue()


class RecentWork:
    """The commands that worked in the newest sessions."""

    def __init__(self, browser: Browser, sessions: Sequence[Session]) -> None:
        self._browser, self._sessions = browser, sessions

    @cached_property
    def _rows(self) -> list[tuple[Session, Any]]:
        real = sorted(self._browser.without_trials(self._sessions), key=lambda session: -session.info.started_at)
        return self._browser.columns(real[:SESSIONS_SEARCHED], "verdicts", "tools", "subjects")

    def _where_it_works(self, cue: Cue, use: str, rows: Iterable[tuple[Session, Any]]) -> Iterator[Session]:
        longest = max(words_of(cue.words), key=len, default="") if cue.tool == SHELL else ""
        for session, columns in rows if longest else ():
            if longest in columns[2]:
                calls = zip(columns[0], columns[1].split(SEPARATOR), columns[2].split(SEPARATOR), strict=False)
                lines = {line for verdict, tool, line in calls if longest in line and (verdict, tool) == (OK[0], SHELL)}
                if any(Call(SHELL, {"command": line}).bears(cue, use) for line in lines):
                    yield session

    def folders_of(self, mistake: Mistake, remedy: Draft | None) -> tuple[str, ...]:
        """Those that its lesson is for, or none for everywhere."""
        made_in = set(map(project_of, {session.info.cwd for session in mistake.made_in}))
        if mistake.folders or "" in made_in or (mistake.tool not in (SHELL, "") and not mistake.said):
            return mistake.folders
        folders = tuple(sorted(project for project in made_in if not _is_under(project, made_in - {project})))
        if len(folders) > MOST_FOLDERS:
            return ()
        cue, use = (remedy.cue, remedy.use) if remedy else (failing_call(mistake), "")
        outside = {cwd for cwd in {row[0].info.cwd for row in self._rows} if not _is_under(project_of(cwd), folders)}
        elsewhere = [row for row in self._rows if row[0].info.cwd in outside]
        if failing_call(mistake) and any(self._where_it_works(cue, use, elsewhere)):
            return folders
        # With nothing to show that it holds elsewhere, what was learnt in one project stays there.
        used_elsewhere = any(self._where_it_works(Cue(words=use), "", elsewhere))
        return folders if elsewhere and len(folders) == 1 and not used_elsewhere else ()

    def is_over(self, mistake: Mistake, folders: Sequence[str]) -> bool:
        """Whether the call that always failed has worked since, as when a missing program was installed."""
        last = mistake.made_in[0].info.started_at
        later = (row for row in self._rows if row[0].info.started_at > last)
        here = (row for row in later if not folders or _is_under(project_of(row[0].info.cwd), folders))
        return sum(1 for _ in self._where_it_works(failing_call(mistake), "", here)) >= WORKING_SESSIONS
