"""A view of a line's commands for judging its result: the programs whose status and output are its own, as typed."""

import re
from functools import lru_cache
from typing import NamedTuple

from .lines import commands_as_typed
from .programs import PROGRAMS, QUOTING_SUBCOMMANDS, UNKNOWN, program_name
from .row import Program

# What a line is for shows within this many characters.
MAX_COMMAND_CHARS = 20_000
SETUP = frozenset(name for name, row in PROGRAMS.items() if row.sets_up)

_SYSTEM_FOLDER = re.compile(r"(?:/usr(?:/local)?|/opt/(?:homebrew|local)|\S*/\.(?:cargo|local)|/nix/\S+)?/s?bin")


class Step(NamedTuple):
    """One simple command. `joint` is what comes before it: "", "&&", "||", "|", ";" or "&".

    `program` is the kind of program, with no path or version. `lead` is how it was called: any settings and
    wrappers, and then its name as typed.
    """

    joint: str
    program: str
    words: list[str]
    lead: tuple[str, ...] = ()

    @property
    def row(self) -> Program:
        """What is known of its program. A project's own script, such as bin/test, only shares a name with one."""
        row, folder = PROGRAMS.get(self.program, UNKNOWN), self.lead[-1].rpartition("/")[0]
        return UNKNOWN if folder and row.only_looks and not _SYSTEM_FOLDER.fullmatch(folder) else row

    @property
    def only_shows(self) -> bool:
        """True if its output is somebody else's text, in which an error is only a quotation."""
        return self.program in SETUP or self.row.quotes or not QUOTING_SUBCOMMANDS.isdisjoint(self.words[:3])


def command_in(tool: str, arguments: object) -> str:
    """Return the shell line of a call, or "" if it has none."""
    command = arguments.get("command") if tool == "terminal" and isinstance(arguments, dict) else None
    return command if isinstance(command, str) else ""


def steps(command: str) -> list[Step]:
    """Return those whose status and output are the line's own. Callers share the list, and so never change it."""
    return _own_steps(command[:MAX_COMMAND_CHARS])


@lru_cache(maxsize=512)
def _own_steps(command: str) -> list[Step]:
    return every_step(command, substituted_too=False)


def every_step(line: str, substituted_too: bool = True) -> list[Step]:
    """Return all that the line runs, however long it is. A wrapper or a shell is part of its command's lead."""
    found: list[Step] = []
    inner: list[Step] = []
    shells: list[str] = []
    commands = commands_as_typed(line)
    for command, following in zip(commands, [*commands[1:], None], strict=False):
        joint, typed, substituted = command.simple[:3]
        lead = typed[: len(typed) - len(command.words) + 1]
        if following and following.run_by is command:
            shells += [] if following.is_run_by_its_words else typed[:-1]
            continue
        own = [Step(joint, program_name(command.words[0]), command.words[1:], (*shells, *lead))] if command.name else []
        shells = []
        if substituted:
            inner += own
            continue
        # `name=$(program)` ends as its program does.
        if inner and (substituted_too or not own):
            found += [inner[0]._replace(joint=joint), *inner[1:]]
        found += own
        inner = []
    return found


def unquoted(word: str) -> str:
    """Return the word without its quotes, for showing. Backslashes stay, since they may be a Windows path's."""
    return word[1:].removesuffix(word[0]) if word[:1] in ("'", '"') else word
