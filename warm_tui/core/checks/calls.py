"""Read a tool call into what it does: the commands that it runs, the files that it reads and changes, and where."""

import json
import os
import re
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property, partial
from typing import Any, NamedTuple

from ..aliases import canonical
from ..shell.commands import Command
from ..shell.lines import commands_in, run_by_name
from ..shell.steps import command_in
from .branches import SOME_BRANCH, switched_to_by

SHELL = "terminal"
# Stands for the folder of a session that does not say where it started.
SOMEWHERE = "/\N{HORIZONTAL ELLIPSIS}"
LONGEST_PATH = 4096
READING_TOOLS, EDITING_TOOLS = ("read_file", "search_files"), ("write_file", "patch")
FOLDER_PROGRAMS = ("cd", "pushd", "popd")

# *** Update File: src/a.py, +++ b/src/a.py
_PATCHED_FILE = re.compile(r"^(?:\*\*\* *(?:Update|Add|Delete|Move) +(?:File|to): *|\+\+\+ b/)(.*\S)", re.MULTILINE)
_HOME = re.compile(r"^(?:~|\$HOME|\$\{HOME\})(?=/|$)")
# s/old/new/
_SUBSTITUTION = re.compile(r"s([/|#,@])(?P<old>.*?)(?<!\\)\1(?P<new>.*?)(?<!\\)\1")
# 3a text, /def main/i text
_INSERTION = re.compile(r"(?:[\d$]|/) ?[aic]\b(.*)", re.DOTALL)


class Place(NamedTuple):
    """Where a session's shell stands, and where it stood `before`. `branch` is the one that it switched to, or ""."""

    start: str = SOMEWHERE
    folder: str = SOMEWHERE
    branch: str = ""
    before: str = ""

    @classmethod
    def at(cls, start: str) -> "Place":
        return cls(start or SOMEWHERE, start or SOMEWHERE)


class Run(NamedTuple):
    """A command, with the folder that it works in and the branch that it is on, or "" if that cannot be told."""

    command: Command
    folder: str
    branch: Callable[[], str]


class Edit(NamedTuple):
    """A change to a file. `old` and `new` are as much of its text, before and after, as the call shows."""

    path: str
    old: str = ""
    new: str = ""
    # The place of the run that makes it, or -1 for a file tool.
    at: int = -1
    # The path is deleted or moved away, with all that is in it.
    removes: bool = False


class Match(NamedTuple):
    """The place of a run that does what a check's words say, or -1 for a call to the tool that they name.

    `answer` is None where that turns on a branch that is not known.
    """

    at: int
    answer: bool | None


def resolved(path: str, folder: str) -> str:
    """Return the whole path of one that is written in that folder."""
    if path[:1] in ("~", "$"):
        path = _HOME.sub(lambda _: os.path.expanduser("~"), path)
    return os.path.normpath(os.path.join(folder, path))


def without_text(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Return as much of a file tool's arguments as says which files it changes."""
    headings = "\n".join(found[0] for found in _PATCHED_FILE.finditer(str(arguments.get("patch"))))
    return {name: arguments.get(name) for name in ("path", "file_path", "mode")} | {"patch": headings}


class Call:
    """One call, read once for all the checks that are tried on it.

    `branch_in` gives a folder's branch, which only a live call can know.
    """

    def __init__(
        self,
        tool: str,
        arguments: Mapping[str, Any] | None,
        place: Place | None = None,
        branch_in: Callable[[str], str] | None = None,
    ) -> None:
        self.tool = canonical(tool)
        self.arguments = dict(arguments) if isinstance(arguments, Mapping) else {}
        self.place = self.place_after = place or Place()
        self._branch_in = branch_in
        self.line = command_in(self.tool, self.arguments)
        self.runs = self._read_line() if self.line else []
        # The places of its runs, by their programs and by those with their first operands. "" has them all.
        self.runs_by_name: dict[str, list[int]] = {"": list(range(len(self.runs)))}
        # What has been found in it, for the next check that asks, or the next time that the same call is made.
        self.matches: dict[Hashable, list[Match]] = {}
        self.concerns: dict[Hashable, list[int]] = {}
        self.findings: dict[Hashable, Any] = {}
        self._named: dict[frozenset[str], list[int]] = {}
        for at, (command, _, _) in enumerate(self.runs):
            for name in {command.program, " ".join([command.program, *command.operands[:1]])} - {""}:
                self.runs_by_name.setdefault(name, []).append(at)

    @property
    def folder(self) -> str:
        """Where a call to another tool than the shell acts: at its file, if it has one."""
        return resolved(self._text("path") or self._text("file_path") or self._text("workdir"), self.place.folder)

    @cached_property
    def reads(self) -> list[str]:
        if self.tool in READING_TOOLS:
            return [] if self._text("target") == "files" else [resolved(self._text("file_glob"), self.folder)]
        return [resolved(path, run.folder) for run in self.runs for path in run.command.files_read]

    @cached_property
    def edits(self) -> list[Edit]:
        if self.tool == "patch" and (patch := self._text("patch")) and self._text("mode") != "replace":
            return _edits_in(patch, self.place.folder)
        if self.tool in EDITING_TOOLS:
            return [Edit(self.folder, self._text("old_string"), self._text("new_string") or self._text("content"))]
        return [edit for at, run in enumerate(self.runs) for edit in self._edits_by(run, at)]

    def _edits_by(self, run: Run, at: int) -> list[Edit]:
        command = run.command
        patched = _edits_in(command.fed, run.folder, at) if command.row.applies_patches and not command.idle else []
        if not (paths := command.files_written):
            return patched
        # What a block such as `{ echo a; } > file` prints is somewhere on the line.
        old, new = "", self.line if command.program in ("}", "done", "") else command.printed
        if command.row.substitutes:
            old, new = _changes_by(" ".join(command.words))
        removed = command.removed_whole
        return [*patched, *(Edit(resolved(path, run.folder), old, new, at, path in removed) for path in paths)]

    @cached_property
    def settings(self) -> list[str]:
        """The arguments beside a command, each as `name=value`."""
        return [
            f"{name}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)}"
            for name, value in self.arguments.items()
            if name != "command" or not self.line
        ]

    def runs_named(self, names: frozenset[str]) -> list[int]:
        """Return the places of the runs that have one of these names."""
        if (found := self._named.get(names)) is None:
            found = self._named[names] = sorted({at for name in names for at in self.runs_by_name.get(name, ())})
        return found

    def _text(self, name: str) -> str:
        return value if isinstance(value := self.arguments.get(name), str) else ""

    def _read_line(self) -> list[Run]:
        """It also finds where the shell stands afterwards. A subshell's `cd` ends with the subshell."""
        stays, before, workdir = self.place.folder, self.place.before, self._text("workdir")
        folders: dict[tuple[int, ...], str] = {(): self._moved(stays, workdir) if workdir else stays}
        pushed: list[str] = []
        # By folder. A live call asks the repository, and so needs to know only what its own line does.
        switched = {stays: self.place.branch} if self.place.branch and not self._branch_in else {}
        runs = []
        for command in (each for own in commands_in(self.line) for each in (own, *run_by_name(own))):
            subshells = command.simple.subshells
            around = (subshells[:depth] for depth in range(len(subshells), -1, -1))
            folder = next(folders[shell] for shell in around if shell in folders) if subshells else folders[()]
            for each in command.chain if command.run_by else (command,):
                folder = self._moved(folder, each.folder) if each.folder else folder
            runs.append(Run(command, folder, partial(self._branch, folder, _switched_at(folder, switched))))
            if command.program in FOLDER_PROGRAMS:
                pushed += [folder] if command.program == "pushd" else []
                if command.program == "popd" or command.operands == ["-"]:
                    target = pushed.pop() if pushed and command.program == "popd" else before or self.place.start
                else:
                    target = self._moved(folder, next(iter(command.operands), "~"))
                before, folders[subshells] = folder, target
                stays = stays if subshells else target
            elif command.subcommands and (branch := switched_to_by(command)):
                switched[folder] = branch
        branch = _switched_at(stays, switched)
        has_changed = stays != self.place.folder or branch not in ("", self.place.branch)
        if has_changed and self.arguments.get("background") is not True:
            self.place_after = Place(self.place.start, stays, branch, before)
        return runs

    def _moved(self, folder: str, to: str) -> str:
        """Where that cannot be told, it is where the session started."""
        path = _HOME.sub("~", to)
        return self.place.start if "$" in path or "`" in path or len(folder) > LONGEST_PATH else resolved(path, folder)

    def _branch(self, folder: str, switched_to: str) -> str:
        if not switched_to and self._branch_in:
            return self._branch_in(folder)
        return "" if switched_to == SOME_BRANCH else switched_to


def _switched_at(folder: str, switched: Mapping[str, str]) -> str:
    """Return the branch that was switched to in that folder, or in the nearest one above it."""
    while switched and folder and folder not in switched:
        folder = folder.rpartition("/")[0]
    return switched.get(folder, "")


def _edits_in(patch: str, folder: str, at: int = -1) -> list[Edit]:
    _, *parts = _PATCHED_FILE.split(patch)
    return [
        Edit(resolved(path.strip(), folder), _lines_after("-", hunks), _lines_after("+", hunks), at)
        for paths, hunks in zip(parts[::2], parts[1::2], strict=True)
        for path in paths.split("->")
    ]


def _lines_after(sign: str, hunks: str) -> str:
    return "\n".join(line[1:] for line in hunks.splitlines() if line.startswith(sign))


def _changes_by(script: str) -> tuple[str, str]:
    """Return the text that a script of sed's takes out, and the text that it puts in."""
    changes = list(_SUBSTITUTION.finditer(script))
    old = [change["old"] for change in changes]
    new = [change["new"] for change in changes] or _INSERTION.findall(script)
    return "\n".join(old).replace("\\", ""), "\n".join(new).replace("\\", "")
