"""Read a shell line into its commands, each with its subcommands, options and operands, however it is spelled."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from .lexer import Simple, lex
from .programs import PROGRAMS, UNKNOWN, Program
from .steps import ASSIGNMENT, DEEPEST_SHELL, KEYWORDS, is_simple, program_name, value_of

# Wrappers and runners within one another are followed this far.
LONGEST_CHAIN = 8
# Where a program has no row, a longer word after one dash is one option, as `-race` is.
LONGEST_CLUSTER = 3
REMEMBERED_LINE_CHARS = 2000

_DO_NOTHING = frozenset(("--help", "--version", "--dry-run", "--dry-run=client", "--dry-run=server", "--dry-run=true"))
# The value of one of these is a person's text, whatever it says.
TAKE_TEXT = frozenset("-m -am -sm --message --title --body --grep --search --description --notes".split())
# echo x>>log, 2>&1, <input
_REDIRECTION = re.compile(
    r"""(?P<word>(?:[^<>'"\\(`]|\\.|'[^']*+'|"(?:[^"\\]|\\.)*+")*+)(?P<sign><<<|[<>]&|>>?|<)(?P<file>.*)""", re.DOTALL
)
# A package manager means its own subcommand by these, and not the program.
_OWN_SUBCOMMANDS = frozenset(("ls", "env", "link", "unlink", "patch", "node"))
_DURATION = re.compile(r"\d[\d.]*[smhd]?")


@dataclass(slots=True, eq=False)
class Command:
    """One program at work. What a wrapper or a runner runs is a command too, and is `run_by` that one.

    `words` are as typed, from the program on. `name` is the first of them without its folder, and `program` is its
    kind, such as pip for pip3. `row` is that of its deepest subcommand, and the subcommands stand first among the
    `operands`. `given` has the options as typed, `options` every spelling of them, also as `OPTION=VALUE`, and
    `values` their values. `simple` is its place on the line, which it shares with those that run it.
    """

    words: list[str]
    name: str
    program: str
    row: Program
    simple: Simple
    settings: list[str]
    run_by: "Command | None"
    subcommands: int = 0
    # Its subcommands, without one that could be left out.
    needed_subcommands: list[str] = field(default_factory=list)
    operands: list[str] = field(default_factory=list)
    given: list[str] = field(default_factory=list)
    options: set[str] = field(default_factory=set)
    values: list[str] = field(default_factory=list)
    # The options and subcommands that make it do nothing.
    idle: set[str] = field(default_factory=set)
    # The folder that it is told to work in, as by `git -C`.
    folder: str = ""
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)

    @property
    def title(self) -> str:
        """The program with its subcommands, such as `git push`."""
        return " ".join([self.program, *self.operands[: self.subcommands]])

    @property
    def chain(self) -> "list[Command]":
        """The commands that run it, the outermost first, and then itself."""
        return [*self.run_by.chain, self] if self.run_by else [self]

    @property
    def files_read(self) -> list[str]:
        return [*self.inputs, *(() if self.idle else self._files(self.row.reads.value))]

    @property
    def files_written(self) -> list[str]:
        changes = not self.row.changes_with or not self.options.isdisjoint(self.row.changes_with.split())
        written = self._files(self.row.writes.value) if changes and not self.idle else []
        if self.program in ("cp", "mv") and written:
            # The target may be a folder.
            target = self.value_of("-t") or written[-1]
            sources = self.operands if self.value_of("-t") else self.operands[:-1]
            written = [*written, *(f"{target}/{source.rstrip('/').rpartition('/')[2]}" for source in sources)]
        return [*self.outputs, *written]

    def value_of(self, option: str) -> str:
        return next((each.partition("=")[2] for each in self.options if each.startswith(f"{option}=")), "")

    def _files(self, which: slice) -> list[str]:
        # `sed -i ''` is how BSD's sed is told to keep no backup.
        operands = [operand for operand in self.operands[self.subcommands :] if operand]
        return operands if which.start == 1 and not self.options.isdisjoint(("-e", "-f")) else operands[which]


def commands_in(line: str) -> list[Command]:
    """Return all that the line runs, in order. Callers share the list and its commands, and so never change them."""
    return _remembered(line) if len(line) <= REMEMBERED_LINE_CHARS else _read_line(line)


def run_by_name(command: Command) -> list[Command]:
    """Return what the command runs if its subcommand is a package's program. It may as well be a script's name."""
    name = command.operands[0] if command.row.runs_by_name and command.subcommands == 1 else ""
    found: list[Command] = []
    if name in command.words[1:] and name not in command.row.usual_subcommands and name not in _OWN_SUBCOMMANDS:
        _read_command(command.words[command.words.index(name, 1) :], command.simple, command, found)
    return found


@lru_cache(maxsize=2048)
def _remembered(line: str) -> list[Command]:
    return _read_line(line)


def _read_line(line: str, shell: Command | None = None) -> list[Command]:
    found: list[Command] = []
    simples = [Simple("", line.split(), False)] if is_simple(line) else lex(line).commands
    for simple in simples:
        if shell:
            subshells = (*shell.simple.subshells, id(shell), *simple.subshells)
            simple = simple._replace(joint=simple.joint or shell.simple.joint, subshells=subshells)
        words, inputs, outputs = _without_redirections(simple.words)
        while words and words[0] in KEYWORDS:
            del words[0]
        first = len(found)
        _read_command(words, simple, shell, found)
        for command in found[first:]:
            command.inputs += inputs
            command.outputs += outputs
    return found


def _without_redirections(typed: list[str]) -> tuple[list[str], list[str], list[str]]:
    """Return the words as the program gets them, the files after `<` and the files after `>`."""
    words: list[str] = []
    files: dict[str, list[str]] = {"<": [], ">": []}
    rest = iter(typed)
    for word in rest:
        if ("<" in word or ">" in word) and (found := _REDIRECTION.match(word)):
            file = value_of(found["file"] or next(rest, ""))
            if file and file != "/dev/null" and found["sign"] in ("<", ">", ">>"):
                files[found["sign"][0]].append(file)
            if not (word := found["word"]) or word.isdigit() or word == "&":
                continue
        words.append(value_of(word) if "'" in word or '"' in word or "\\" in word else word)
    return words, files["<"], files[">"]


def _read_command(words: list[str], simple: Simple, run_by: Command | None, found: list[Command]) -> None:
    """Add the command to `found`, and after it those that it runs."""
    start = 0
    while start < len(words) and "=" in words[start] and ASSIGNMENT.match(words[start]):
        start += 1
    settings, words = [*(run_by.settings if run_by else ()), *words[:start]], words[start:] or [""]
    name = words[0].rpartition("/")[2]
    name = name.partition("@")[0] if run_by and run_by.row.runs else name
    row = PROGRAMS.get(program := program_name(name), UNKNOWN)
    found.append(command := Command(words, name, row.same_as or program, row, simple, settings, run_by))
    inner = _Reader(command).read()
    if command.idle or (run_by and len(command.chain) >= LONGEST_CHAIN):
        return
    for inner_words in inner:
        _read_command(inner_words, simple, command, found)
    if row.runs_line_in and sum(bool(each.row.runs_line_in) for each in command.chain) <= DEEPEST_SHELL:
        found += _read_line(line, command) if (line := command.value_of(row.runs_line_in)) else []


class _Reader:
    """Sorts one command's words into its options and its operands."""

    def __init__(self, command: Command) -> None:
        self._command, self._words, self._at = command, command.words, 1
        self._rows = [command.row]
        self._subcommands_to_come = command.row.subcommands

    def read(self) -> list[list[str]]:
        """Return the words of each command that this one runs."""
        command, words, inner, options_ended = self._command, self._words, [], False
        while self._at < len(words):
            word, row = words[self._at], command.row
            self._at += 1
            if row.runs_after and word in row.runs_after.split() and not options_ended:
                command.given.append(word)
                command.options.add(word)
                inner.append(self._until_the_end_of_a_command())
            elif word == "--" and not options_ended:
                options_ended = True
            elif len(word) > 1 and word[0] == "-" and not options_ended:
                self._read_option(word)
            elif row.wraps and _DURATION.fullmatch(word):
                command.operands.append(word)
            elif row.wraps or row.runs or (row.interprets and self._is_script(word)):
                inner.append(words[self._at - 1 :])
                break
            else:
                self._read_operand(word)
        if not command.options.isdisjoint(_DO_NOTHING):
            command.idle |= {"--dry-run"} if "--dry-run" in command.options else command.options & _DO_NOTHING
        for row in self._rows:
            if row.idle_with:
                command.idle |= {*command.options, *command.operands[: command.subcommands + 1]} & {
                    *row.idle_with.split()
                }
        if command.row.lists_alone and len(command.operands) == 1:
            command.idle.add("")
        command.values += [word for each in inner for word in each]
        return [each for each in inner if each]

    def _is_script(self, word: str) -> bool:
        inline = not self._command.options.isdisjoint(("-c", "-e"))
        return ("." in word or "/" in word) and not inline and not self._command.operands

    def _until_the_end_of_a_command(self) -> list[str]:
        start = self._at
        while self._at < len(self._words) and self._words[self._at] not in (";", "+"):
            self._at += 1
        self._at += 1
        return self._words[start : self._at - 1]

    def _read_operand(self, word: str) -> None:
        command = self._command
        if not self._subcommands_to_come:
            command.operands.append(word)
        elif not word.startswith("+"):  # cargo +nightly build
            command.operands.append(command.row.usual_subcommands.get(word, word))
            command.subcommands += 1
            if command.operands[-1] != command.row.optional_subcommand:
                command.needed_subcommands.append(command.operands[-1])
            self._subcommands_to_come -= 1
            if row := PROGRAMS.get(command.title):
                command.row, self._subcommands_to_come = row, row.subcommands
                self._rows.insert(0, row)
            elif command.operands[-1] == command.row.optional_subcommand:
                self._subcommands_to_come = 1 if command.row.optional_subcommand == "run" else 0

    def _row_with(self, option: str) -> Program:
        return next((row for row in self._rows if option in row.spellings), UNKNOWN)

    def _read_option(self, word: str) -> None:
        if self._rows[-1].one_dash_words:
            word = word.replace("--", "-", 1) if word.startswith("--") and word not in _DO_NOTHING else word
        option, has_value, value = word.partition("=")
        is_cluster = word[1] != "-" and len(option) > 2 and not self._rows[-1].one_dash_words
        if is_cluster and (self._rows[-1] is not UNKNOWN or (word[1:].isalpha() and len(word) <= LONGEST_CLUSTER + 1)):
            for at, letter in enumerate(word[1:], 2):
                option = f"-{letter}"
                if option in self._row_with(option).options_with_value or not word[at : at + 1].isalpha():
                    self._add(option, None if option == self._rows[-1].runs_line_in else word[at:] or None)
                    return
                self._add(option, None, is_last=False)
        else:
            self._add(option, value if has_value else None)

    def _add(self, option: str, value: str | None, is_last: bool = True) -> None:
        """With no `value` of its own, the next word may be its value."""
        command, row = self._command, self._row_with(option)
        if several := dict(each.split(":") for each in command.row.shorthands.split()).get(option):
            for each in several.split(","):
                self._add(each, None, is_last=False)
            return
        following = self._words[self._at] if is_last and self._at < len(self._words) else None
        if value is None and option in row.options_with_value:
            value, self._at = following, self._at + 1
        spellings = row.spellings.get(option, (option,))
        command.options.update(spellings)
        command.given.append(option if value is None else f"{option}={value}")
        if value is not None:
            command.options.update(f"{spelling}={value}" for spelling in spellings)
            command.values += [] if option in TAKE_TEXT else [value]
            if any(each.folder_option in spellings for each in self._rows[:1]):
                command.folder = value
        elif following and following[0] != "-" and row is UNKNOWN:
            command.options.add(f"{option}={following}")
