"""Read a tool call into what it does: the commands that it runs, the files that it reads and changes, and where."""

import json
import os
import re
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from ..aliases import canonical
from ..shell.commands import Command, commands_in, run_by_name
from ..shell.steps import command_in

SHELL = "terminal"
# Stands for the folder of a session that does not say where it started.
SOMEWHERE = "/\N{HORIZONTAL ELLIPSIS}"
LONGEST_PATH = 4096
READING_TOOLS, EDITING_TOOLS = ("read_file", "search_files"), ("write_file", "patch")
FOLDER_PROGRAMS = ("cd", "pushd", "popd")
BRANCH_COMMANDS = ("git checkout", "git switch")

# *** Update File: src/a.py
_PATCHED_FILE = re.compile(r"^\*\*\* ?(?:Update|Add|Delete|Move) (?:File|to): *(.+?)\s*$", re.MULTILINE)
_HOME = re.compile(r"^(?:~|\$HOME|\$\{HOME\})(?=/|$)")
# s/old/new/
_SUBSTITUTION = re.compile(r"s([/|#,@])(?P<old>.*?)(?<!\\)\1(?P<new>.*?)(?<!\\)\1")


class Place(NamedTuple):
    """Where a session's shell stands. `branch` is the one that it has switched to there, or ""."""

    start: str = SOMEWHERE
    folder: str = SOMEWHERE
    branch: str = ""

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
            return [self.folder] if self._text("target") != "files" else []
        return [resolved(path, run.folder) for run in self.runs for path in run.command.files_read]

    @cached_property
    def edits(self) -> list[Edit]:
        if self.tool == "patch" and (patch := self._text("patch")) and self._text("mode") != "replace":
            _, *parts = _PATCHED_FILE.split(patch)
            return [
                Edit(resolved(path, self.place.folder), _lines_after("-", hunks), _lines_after("+", hunks))
                for paths, hunks in zip(parts[::2], parts[1::2], strict=True)
                for path in paths.split(" -> ")
            ]
        if self.tool in EDITING_TOOLS:
            return [Edit(self.folder, self._text("old_string"), self._text("new_string") or self._text("content"))]
        return [edit for at, run in enumerate(self.runs) for edit in self._edits_by(run, at)]

    def _edits_by(self, run: Run, at: int) -> list[Edit]:
        if not (paths := run.command.files_written):
            return []
        old = new = ""
        if run.command.program in ("sed", "perl"):
            script = " ".join(run.command.words)
            changes = list(_SUBSTITUTION.finditer(script))
            old, new = ("\n".join(change[side] for change in changes) for side in ("old", "new"))
            old, new = old.replace("\\", ""), new.replace("\\", "") if changes else script
        elif run.command.program in ("cat", "echo", "printf", "tee"):
            new = self.line
        return [Edit(resolved(path, run.folder), old, new, at) for path in paths]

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
        workdir = self._text("workdir")
        before = self.place.folder
        folders: dict[tuple[int, ...], str] = {(): self._moved(before, workdir) if workdir else before}
        switched: dict[str, str] = {}
        runs = []
        for command in (each for own in commands_in(self.line) for each in (own, *run_by_name(own))):
            subshells = command.simple.subshells
            around = (subshells[:depth] for depth in range(len(subshells), -1, -1))
            folder = next(folders[shell] for shell in around if shell in folders)
            for each in command.chain if command.run_by else (command,):
                folder = self._moved(folder, each.folder) if each.folder else folder
            runs.append(Run(command, folder, self._branch_at(folder, switched.get(folder, ""))))
            if command.program in FOLDER_PROGRAMS:
                goes_back = command.program == "popd" or command.operands == ["-"]
                target = before if goes_back else self._moved(folder, next(iter(command.operands), "~"))
                before, folders[subshells] = folder, target
                if not subshells and self.arguments.get("background") is not True:
                    self.place_after = Place(self.place.start, target)
            elif command.program == "git" and (branch := _branch_switched_to(command)):
                switched[folder] = branch
                if folder == self.place_after.folder:
                    self.place_after = self.place_after._replace(branch=branch)
        if self.place_after.folder == self.place.folder and not self.place_after.branch:
            self.place_after = self.place
        return runs

    def _moved(self, folder: str, to: str) -> str:
        """Where that cannot be told, it is where the session started."""
        path = _HOME.sub("~", to)
        return self.place.start if "$" in path or "`" in path or len(folder) > LONGEST_PATH else resolved(path, folder)

    def _branch_at(self, folder: str, switched_to: str) -> Callable[[], str]:
        def branch() -> str:
            if self._branch_in:
                return switched_to or self._branch_in(folder)
            return switched_to or (self.place.branch if folder == self.place.folder else "")

        return branch


def _branch_switched_to(command: Command) -> str:
    if command.title not in BRANCH_COMMANDS or "--" in command.words or command.idle:
        return ""
    if made := next(filter(None, map(command.value_of, ("-b", "-B", "--create", "--force-create"))), ""):
        return made
    # `git checkout` also takes files.
    names = command.operands[1:]
    is_branch = len(names) == 1 and (command.title == "git switch" or not re.search(r"[.*]|/$", names[0]))
    return names[0] if is_branch else ""


def _lines_after(sign: str, hunks: str) -> str:
    return "\n".join(line[1:] for line in hunks.splitlines() if line.startswith(sign))
