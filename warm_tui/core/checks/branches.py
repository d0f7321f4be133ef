"""Git's branches: the one that is checked out, the one that a command switches to, and those that a push lands on."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from ..shell.commands import Command

BRANCH_COMMANDS = ("git checkout", "git switch", "gh pr checkout")
# SOME_BRANCH stands for one that a command switches to without naming it.
THIS_BRANCH, EVERY_BRANCH, SOME_BRANCH = "HEAD", "*", "?"

# src/a.py, but not release-1.2
_FILE_NAME = re.compile(r"\.[A-Za-z]\w*$|[./*]$")
_OPTIONS_IN_A_REFSPEC = {"+": ("-f", "--force"), ":": ("-d", "--delete")}
_ON_A_BRANCH, _ELSEWHERE = "ref: refs/heads/", "gitdir: "


class Push(NamedTuple):
    """Where a push lands. `options` are those that its refspecs stand for, as `+topic` does for `--force`."""

    remote: str
    branches: list[str]
    options: set[str]


def branch_in(folder: str) -> str:
    """Return the branch that is checked out at that folder, or "" if there is none. It starts no subprocess."""
    try:
        for above in (Path(folder), *Path(folder).parents):
            if (git := above / ".git").is_file():  # A worktree or a submodule
                git = above / os.fsdecode(git.read_bytes()).removeprefix(_ELSEWHERE).strip()
            if git.is_dir():
                head = os.fsdecode((git / "HEAD").read_bytes()).strip()
                return head.removeprefix(_ON_A_BRANCH) if head.startswith(_ON_A_BRANCH) else ""
    except (OSError, ValueError):
        return ""
    return ""


def switched_to_by(command: Command) -> str:
    """Return the branch that the command checks out, or ""."""
    if command.title not in BRANCH_COMMANDS or "--" in command.options or command.idle:
        return ""
    if made := command.values_of("-b -B --create --force-create --orphan"):
        return made[0]
    names = command.operands[command.subcommands :]
    if command.program == "gh" or command.has("--detach") or names == ["-"] or "$" in "".join(names):
        return SOME_BRANCH
    # `git checkout` also takes files.
    if len(names) != 1 or (command.title == "git checkout" and _FILE_NAME.search(names[0])):
        return ""
    return names[0].partition("/")[2] if command.has("--track") else names[0]


def push_by(command: Command) -> Push:
    remote, *refspecs = command.operands[1:] or ["origin"]
    branches = list(map(branch_of, refspecs)) or ([] if command.has("--tags") else [THIS_BRANCH])
    options = {option for each in command.operands for option in _OPTIONS_IN_A_REFSPEC.get(each[:1], ())}
    return Push(remote, [EVERY_BRANCH] if command.has("--all --mirror") else branches, options)


def may_push_unnamed(command: Command) -> bool:
    """Return whether it is a push that may land on a remote or a branch that it does not name."""
    if command.program != "git" or command.title != "git push":
        return False
    return len(command.operands) < 3 or not {THIS_BRANCH, EVERY_BRANCH}.isdisjoint(push_by(command).branches)


def branch_of(refspec: str) -> str:
    """Return the branch that a refspec lands on. A variable most often holds the current one."""
    branch = refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/").removeprefix("heads/")
    return THIS_BRANCH if branch == "@" or branch[:1] in ("$", "`") else branch
