"""What the three kinds of check have in common: where one applies, and what it finds in a call."""

import os
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from ..folders import outside_worktree, part_inside
from .calls import Call, Match, Run, resolved
from .check import Check
from .globs import Globs
from .words import Answer, Words, read_words


class Placed(NamedTuple):
    """A check with the folders that it is for, or none for everywhere. With `as_typed` it knows one spelling."""

    check: Check
    folders: tuple[str, ...] = ()
    as_typed: bool = False


class Finding(NamedTuple):
    """What a check makes of a call that it applies to. `broken` is None if that turns on a branch that is not known.

    `next_step` says what an order check waits for. `episode` grows each time that its step falls due again.
    """

    broken: Answer
    next_step: str = ""
    episode: int = 0


class Judge:
    """A check, made ready to judge calls."""

    def __init__(self, placed: Placed) -> None:
        self.placed = placed
        self.check, self.folders, self.as_typed = placed
        # The words and globs that a call must match to be of any concern to it.
        self.words: list[Words] = []
        self.globs: list[Globs] = []

    def judge(self, call: Call) -> Finding | None:
        """Return None if the check does not apply to the call."""
        raise NotImplementedError

    def _words(self, text: str, as_typed: bool = False, is_required: bool = False) -> Words:
        self.words.append(words := read_words(text, as_typed, is_required))
        return words

    def _globs(self, globs: tuple[str, ...]) -> Globs:
        self.globs.append(made := Globs(globs))
        return made

    def _base(self, path: str, call: Call) -> str:
        """Return the folder from which the check's paths start for something done at this path, or "" outside it."""
        return self._folder_above(path) if self.folders else call.place.start

    def _folder_above(self, path: str) -> str:
        return _first_above(path, self.folders)

    def _base_of_run(self, run: Run, call: Call) -> str:
        """A command acts in its folder, and also at the files that it changes."""
        if base := self._base(run.folder, call):
            return base
        return next(
            filter(None, (self._base(resolved(path, run.folder), call) for path in run.command.files_written)), ""
        )

    def _covers(self, globs: Globs, path: str, call: Call, with_contents: bool = False) -> bool:
        """A file in a worktree is also known by its path in the main checkout.

        A glob that is a whole path may lie outside the check's folders, and then counts for a shell inside them.
        """
        if globs.whole_paths.fullmatch(path) and self._base(call.place.folder, call):
            return True
        bases = ((each, self._base(each, call)) for each in {path, outside_worktree(path)})
        return any(base and globs.match(each, _below(each, base), with_contents) for each, base in bases)

    def _matches(self, words: Words, call: Call) -> Sequence[Match]:
        """Many checks wait for the same call, so the call keeps what was found in it."""
        if (found := call.matches.get(key := (words, self.folders))) is None:
            named = words.in_arguments(call) and self._base(call.folder, call)
            found = call.matches[key] = [Match(-1, True)] if named else []
            for at in call.runs_named(words.names):
                base = self._base_of_run(call.runs[at], call)
                if base and (answer := words.matches(call, at, base)) is not False:
                    found.append(Match(at, answer))
        return found


@lru_cache(maxsize=4096)
def _first_above(path: str, folders: tuple[str, ...]) -> str:
    return next((os.path.expanduser(each) for each in folders if _below(path, each) is not None), "")


def _below(path: str, folder: str) -> str | None:
    """Return `part_inside`, asking the disk only once for all the files of a folder."""
    if path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("", "/"):
        return path[len(folder) + 1 :]
    parent, name = os.path.split(path)
    if (above := _remembered(parent, folder)) is not None:
        return f"{above}/{name}".lstrip("/")
    return None if "." in name and not folder.endswith(name) else _remembered(path, folder)


_remembered = lru_cache(maxsize=8192)(part_inside)
