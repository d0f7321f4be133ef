"""Globs, read as in .gitignore: a name counts at any depth, a path from the folder, and a folder with all in it."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import takewhile

from .calls import resolved

# **/, /**, **, *, ?, [a-z], {js,ts}, \*
_SPECIAL = re.compile(r"(\*\*/|/\*\*$|\*\*?|\?|\[[!^]?\]?[^\]]*\]|\{[^{}]*,[^{}]*\}|\\.)")
_MEANINGS = {"**/": "(?:.*/)?", "/**": "", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Globs:
    """Some globs, of which one is enough. With `overlapping`, a call's own glob matches if it takes one of them in."""

    def __init__(self, globs: Sequence[str], overlapping: bool = True) -> None:
        self._overlapping = overlapping
        self._always_named = list(map(_always_named, globs))
        self._stems = [stem for glob in globs if overlapping and (stem := _stem(glob))]
        self._globs = [resolved(glob, "") if glob[0] in "~$" else glob for glob in globs]
        self._from_folder = _any_of([glob for glob in self._globs if "/" in glob.rstrip("/")], "")
        self.whole_paths = _any_of([glob for glob in self._globs if os.path.isabs(glob)], "/")
        self._at_any_depth = _any_of([glob for glob in self._globs if "/" not in glob.rstrip("/")], "(?:.*/)?")

    @property
    def plain_words(self) -> list[list[str]]:
        """For each glob, the whole words that every matching path holds, in lower case."""
        marked = (
            _SPECIAL.sub(lambda wild: "/" if "/" in wild[0] else "*", glob.lower()) for glob in self._always_named
        )
        return [[word for word in re.findall("[a-z*]+", glob) if "*" not in word] for glob in marked]

    def match(self, path: str, inside: str | None, with_contents: bool = False) -> bool:
        """Return whether the path matches or, `with_contents`, is a folder above what a glob names.

        `inside` is the part of the whole `path` below the lesson's folder, or None if it lies outside.
        """
        if self._at_any_depth.fullmatch(path if inside is None else inside) or self.whole_paths.fullmatch(path):
            return True
        if inside is not None and self._from_folder.fullmatch(inside):
            return True
        if inside and (with_contents or "*" in inside) and self._reaches_a_stem(inside.split("/"), with_contents):
            return True
        # The call may have a glob of its own, as `cat .env*` does.
        name = path.rpartition("/")[2]
        return (
            self._overlapping
            and "*" in name
            and name[0] != "*"
            and any(fnmatchcase(glob, name) for glob in self._globs)
        )

    def _reaches_a_stem(self, names: list[str], with_contents: bool) -> bool:
        """Return whether a call's path takes in a glob's files, as `rm -r db` and `rm db/*/*` do for db/old/."""
        return any(
            (with_contents and len(names) <= len(stem))
            or (len(names) >= len(stem) and self._from_folder.fullmatch("/".join([*stem, *names[len(stem) :]])))
            for stem in self._stems
            if names[0] == stem[0] and all(map(fnmatchcase, stem, names))
        )


def _stem(glob: str) -> list[str]:
    """Return the plain names with which a path from the folder starts: db and old, for db/old/*.sql."""
    if "/" not in glob.rstrip("/") or glob[0] in "~$":
        return []
    return list(takewhile(lambda name: not _SPECIAL.search(name), glob.removeprefix("./").strip("/").split("/")))


def _always_named(glob: str) -> str:
    """Return the part of a glob that no matching call leaves out. A call may spell the home folder in any way."""
    return glob.partition("/")[2] if glob[0] in "~$" else next(iter(_stem(glob)), glob)


def _any_of(globs: Sequence[str], lead: str) -> re.Pattern[str]:
    each = "|".join(_expression(glob.removeprefix("./").strip("/")) for glob in globs)
    return re.compile(f"{lead}(?:{each})(?:/.*)?" if globs else "(?!)", re.DOTALL)


@lru_cache(maxsize=1024)
def _expression(glob: str) -> str:
    parts = _SPECIAL.split(re.sub(r"\*{3,}", "**", glob))
    return "".join(_meaning(part) if at % 2 else re.escape(part) for at, part in enumerate(parts))


def _meaning(special: str) -> str:
    if special[0] == "{":
        return f"(?:{'|'.join(map(_expression, special[1:-1].split(',')))})"
    if special[0] == "[":
        characters = special[1:-1].lstrip("!^")
        ranges = [f"{re.escape(a)}-{re.escape(b)}" for a, b in re.findall("(.)-(.)", characters) if a <= b]
        singles = re.escape(re.sub(".-.", "", characters))
        return f"[{'^' * (special[1] in '!^')}{''.join(ranges)}{singles}\0]"
    return _MEANINGS.get(special, re.escape(special[1:]))
