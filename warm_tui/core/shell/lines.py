"""The one reading of a shell line: the commands that it runs, in order, with those that they run in their turn."""

import re
from functools import lru_cache

from .commands import Command, Sorter
from .expansion import MOST_WORDS, expand, value_of
from .lexer import Simple, simples_in
from .programs import PROGRAMS, UNKNOWN, program_name

# Wrappers, runners and shells within one another are followed this far.
LONGEST_CHAIN = 8
REMEMBERED_LINE_CHARS = 2000

_KEYWORDS = frozenset("do then else elif if while until ! {".split())
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
# A package manager means its own subcommand by these, and not the program.
_OWN_SUBCOMMANDS = frozenset(("ls", "env", "link", "unlink", "patch", "node"))


def commands_in(line: str) -> list[Command]:
    """Return all that the line runs. Callers share the list and its commands, and so never change them."""
    return _remembered(line) if len(line) <= REMEMBERED_LINE_CHARS else _Reading().of_line(line)


def commands_as_typed(line: str) -> list[Command]:
    """Return the commands with their words untouched, which is quicker. Only wrappers and shells are looked into."""
    return _Reading(as_typed=True).of_line(line)


def run_by_name(command: Command) -> list[Command]:
    """Return what the command runs if its subcommand is a package's program. It may as well be a script's name."""
    if not (command.row.runs_by_name and command.needed_subcommands):
        return []
    name = command.needed_subcommands[0]
    if name not in command.words[1:] or name in command.row.usual_subcommands or name in _OWN_SUBCOMMANDS:
        return []
    reading = _Reading()
    reading.add(command.words[command.words.index(name, 1) :], command.simple, command)
    return reading.found


@lru_cache(maxsize=2048)
def _remembered(line: str) -> list[Command]:
    return _Reading().of_line(line)


class _Reading:
    def __init__(self, as_typed: bool = False) -> None:
        self.found: list[Command] = []
        self._as_typed = as_typed
        self._variables: dict[str, list[str]] = {}
        self._exported: list[str] = []

    def of_line(self, line: str, shell: Command | None = None) -> list[Command]:
        for simple in simples_in(line):
            if shell:
                outer = shell.simple
                subshells = (*outer.subshells, id(shell), *simple.subshells)
                substituted = simple.substituted or outer.substituted
                simple = Simple(simple.joint or outer.joint, simple.words, substituted, subshells, simple.documents)
            start = 2 if simple.words[0] == "function" else 0
            while start < len(simple.words) and simple.words[start] in _KEYWORDS:
                start += 1
            if self._as_typed:
                self.add(simple.words[start:], simple, shell)
            else:
                self._add_expanded(simple.words[start:], simple, shell)
        return self.found

    def _add_expanded(self, typed: list[str], simple: Simple, shell: Command | None) -> None:
        words, inputs, outputs, texts = expand(typed, self._variables)
        feeding = self.found[-1] if simple.joint == "|" and self.found else None
        if feeding and words[:1] == ["xargs"]:
            words += feeding.listed
        fed = "\n".join([*simple.documents, *texts]) or (feeding.printed if feeding else "")
        first = len(self.found)
        self.add(words, simple, shell, fed)
        for command in self.found[first:] if inputs or outputs else ():
            command.inputs, command.outputs = [*command.inputs, *inputs], [*command.outputs, *outputs]
        self._keep_variables(self.found[first])

    def _keep_variables(self, command: Command) -> None:
        if command.name == "for" and command.words[2:3] == ["in"]:
            self._variables[command.words[1]] = command.words[3:][:MOST_WORDS]
        elif command.name in ("", "export"):
            settings = [each for each in command.operands or command.settings if "=" in each]
            self._variables.update({name: [value] for name, _, value in (each.partition("=") for each in settings)})
            self._exported = [*self._exported, *settings][-MOST_WORDS:] if command.name else self._exported

    def add(self, words: list[str], simple: Simple, run_by: Command | None, fed: str = "") -> None:
        """Add the command with these words, and after it those that it runs."""
        start = 0
        while start < len(words) and "=" in words[start] and _ASSIGNMENT.match(words[start]):
            start += 1
        settings, words = [*(run_by.settings if run_by else self._exported), *words[:start]], words[start:] or [""]
        name = words[0].rpartition("/")[2]
        name = name.partition("@")[0] if run_by and run_by.row.runs else name  # npx jest@29
        row = PROGRAMS.get(program := program_name(name), UNKNOWN)
        self.found.append(command := Command(words, name, row.same_as or program, row, simple, settings, run_by))
        if self._as_typed and not (row.wraps or row.is_a_shell or row.runs_line_in):
            return
        command.fed = fed
        inner = Sorter(command).sort()
        if command.idle or (run_by and len(command.chain) >= LONGEST_CHAIN):
            return
        for inner_words in inner if row.wraps or not self._as_typed else ():
            self.add(inner_words, simple, command, fed)
        if not inner and (row.is_a_shell or command.row.runs_line_in) and (line := _line_run_by(command)):
            self.of_line(value_of(line) if self._as_typed else line, command)


def _line_run_by(command: Command) -> str:
    if not command.row.is_a_shell:
        return "".join(command.values_of(command.row.runs_line_in))
    if command.has("-c"):
        return "".join(command.operands[:1])
    return "" if command.operands else command.fed
