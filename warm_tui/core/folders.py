"""Compare paths as the file system does: through links, such as macOS's /tmp, and where it ignores letter case."""

import os
import re
import unicodedata
from collections.abc import Sequence

# The part that sets shop/.worktrees/3/api apart from shop/api
_WORKTREE = re.compile(r"[/\\](?:\.\w+[/\\]|\.)worktrees?[/\\][^/\\]+")


def absolute(path: str | os.PathLike[str]) -> str:
    """Return the whole path of one as people type it."""
    return os.path.abspath(os.path.expanduser(path))


def is_inside(path: str, folder: str) -> bool:
    """Return whether the path is the folder or lies under it. The path need not exist."""
    return part_inside(path, folder) is not None


def is_same(path: str, other: str) -> bool:
    """Return whether both name one place."""
    return part_inside(path, other) == ""


def overlap(some: Sequence[str], others: Sequence[str]) -> bool:
    """Return whether any place lies in one of each. No folder at all stands for everywhere."""
    return not (some and others) or any(is_inside(one, two) or is_inside(two, one) for one in some for two in others)


def outside_worktree(path: str) -> str:
    """Return the same place in the project's main checkout."""
    return _WORKTREE.sub("", path) if "worktree" in path else path


def part_inside(path: str, folder: str) -> str | None:
    """Return the path from the folder down, with "/" between its names: "" for the folder, None if it lies outside."""
    for resolve in (os.path.abspath, os.path.realpath):
        try:
            below, above = (resolve(os.path.expanduser(each)).rstrip(os.sep).split(os.sep) for each in (path, folder))
        except ValueError:  # No file's name holds such a character.
            return None
        start = below[: len(above)]
        if start == above or _is_another_spelling(os.sep.join(start), os.sep.join(above)):
            return "/".join(below[len(above) :])
    return None


def _is_another_spelling(first: str, second: str) -> bool:
    """Only the disk knows whether it tells `Shop` from `shop`, or the two ways of writing an accent."""
    if unicodedata.normalize("NFD", first).casefold() != unicodedata.normalize("NFD", second).casefold():
        return False
    try:
        return os.path.samefile(first, second)
    except (OSError, ValueError):
        return False
