"""What a call does: whether it only looks, only checks, or changes something that later calls may depend on."""

import re
from functools import lru_cache
from typing import Any

from warm_tui.core.shell.commands import Command
from warm_tui.core.shell.lines import commands_in
from warm_tui.core.shell.programs import LOOKING_SUBCOMMANDS
from warm_tui.core.shell.steps import MAX_COMMAND_CHARS, SETUP, command_in
from warm_tui.hermes.tools import canonical, tool_info

# Words in the name of a tool that looks, such as read_file, Grep or mcp_linear_get_issue
_LOOKING_TOOL_WORDS = frozenset("read grep glob search find list ls get view snapshot fetch extract ask".split())
_TOOL_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# pytest -q, mise run test:ci, go vet
_CHECKING = re.compile(r"\b(?:\w*test|tests|tox|mocha|rspec|\w*lint|vet|mypy|typecheck|check)\b")
# print(os.listdir("src"))
_LISTS_FILES = re.compile(r"\bprint\((?:os\.(?:listdir|getcwd)|glob\.glob|sys\.(?:path|version))\b")
# A merge or a rebase that stopped half way has failed, and still leaves the files changed.
_LEFT_HALF_DONE = re.compile(rb"CONFLICT \(|Automatic merge failed|[Cc]ould not apply [0-9a-f]{6}")


def _at_work(line: str) -> list[Command]:
    """Return the line's commands, less those that only start another. A script counts as its interpreter."""
    found = [each for each in commands_in(line[:MAX_COMMAND_CHARS]) if each.name and not _is_script(each)]
    starters = [each.run_by for each in found]
    return [each for each in found if each not in starters or each.row.changes_with]


def _is_script(command: Command) -> bool:
    starter = command.run_by
    return bool(starter and starter.row.interprets and command.is_run_by_its_words and not starter.has("-m"))


def _name(command: Command) -> str:
    """Return a command's program and subcommands, after its runner's: `git push`, `make test`, `uv run pytest`."""
    named = command.operands[: 1 if command.row.takes_tasks else command.subcommands]
    runner = [_name(command.run_by)] if command.run_by and command.run_by.row.runs else []
    return " ".join([*runner, command.program, *named])


def _looks(command: Command) -> bool:
    row = command.row
    # What `find -exec` runs is a command of its own, and is judged as one.
    changing = command.options.intersection(row.changes_with.split()).difference(row.runs_after.split())
    if changing or command.files_written:
        return False
    if command.program in SETUP or row.only_looks or command.idle:
        return True
    return not row.changes and not LOOKING_SUBCOMMANDS.isdisjoint(command.operands[: max(1, command.subcommands)])


@lru_cache(maxsize=8192)
def work_in(tool: str, subject: str) -> tuple[str, ...]:
    """Return the names of what a call does besides looking, such as `mise run lint` and `git commit`, or its tool's."""
    if tool == "terminal":
        return tuple(dict.fromkeys(_name(command) for command in _at_work(subject) if not _looks(command)))
    words = {word.lower() for word in _TOOL_WORD.findall(canonical(tool))}
    lists = tool == "execute_code" and _LISTS_FILES.search(subject)
    return () if lists or words & _LOOKING_TOOL_WORDS or tool_info(tool).bookkeeping else (tool,)


def only_looks(tool: str, subject: str) -> bool:
    return not work_in(tool, subject)


def shape(tool: str, arguments: dict[str, Any] | None) -> str:
    """Return what kind of call this is: the tool, or for a command what it runs first, such as `git log`."""
    found = _at_work(command_in(tool, arguments))
    found.sort(key=lambda command: (command.program in SETUP, command.simple.substituted))
    return _name(found[0]) if found else canonical(tool)


def change_made(tool: str, subject: str, failed: bool = False, result: bytes = b"") -> str:
    """Return the name of what a call changed things with, or "" if it left them as they were."""
    if failed and not _LEFT_HALF_DONE.search(result):
        return ""
    changing = [name for name in work_in(tool, subject) if not _CHECKING.search(name)]
    return changing[-1] if changing else ""
