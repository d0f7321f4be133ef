"""Which project a session's folder belongs to."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from warm_tui.core.folders import outside_worktree

# A relative path, the root of a disk, a temporary folder, Hermes's own, or somebody's home.
_NO_PROJECT = re.compile(
    r"(?![/\\]|[A-Za-z]:).*|(?:[A-Za-z]:)?[/\\]?|/tmp(?:/.*)?|/var/folders/.*|.*[/\\]\.hermes"
    r"|/root|(?:/mnt/[a-z]|/var|[A-Za-z]:)?[/\\](?:home|Users)(?:[/\\][^/\\]+)?"
)


def without_worktree(folder: str) -> str:
    return outside_worktree(folder).rstrip("/\\") or folder


@lru_cache(maxsize=4096)
def project_of(folder: str) -> str:
    """Return the project's folder, or "" for a home or a temporary folder."""
    folder = without_worktree(folder)
    return "" if _NO_PROJECT.fullmatch(folder) or Path(folder) == Path.home() else folder


def is_under(project: str, folders: Iterable[str]) -> bool:
    return any(project == folder or project.startswith((f"{folder}/", f"{folder}\\")) for folder in folders)


def projects_of(folders: Iterable[str]) -> tuple[str, ...]:
    """Return the projects of these folders, less any inside another. There are none if one folder is in no project."""
    found = set(map(project_of, set(folders)))
    return () if "" in found else tuple(sorted(each for each in found if not is_under(each, found - {each})))
