"""One command, with its words sorted into subcommands, options and operands, however they are spelled."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from .lexer import Simple
from .programs import PROGRAMS, UNKNOWN
from .row import Operands, Program

# Where a program has no row, a longer word after one dash is one option, as `-race` is.
LONGEST_CLUSTER = 3
# No more paths than this are passed on from one command to another.
MOST_LISTED = 20

# The value of one of these is a person's text, whatever it says.
TAKE_TEXT = frozenset("-m -am -sm --message --title --body --grep --search --description --notes".split())
_DURATION = re.compile(r"\d[\d.]*[smhd]?")
# What stands before a file's name in `-d @.env` and `HEAD:.env`
_BEFORE_A_FILE = re.compile(r"^(?:\w*=?@|[\w~^-]*:(?!//))")


@dataclass(slots=True, eq=False)
class Command:
    """One program at work. What a wrapper or a runner runs is a command too, and is `run_by` that one."""

    # From the program on.
    words: list[str]
    # The first word without its folder, and its kind, such as pip for pip3.
    name: str
    program: str
    # That of its deepest subcommand.
    row: Program
    # Its place on the line, which it shares with those that run it.
    simple: Simple
    # Each variable that is set for it, as NAME=VALUE.
    settings: Sequence[str]
    run_by: "Command | None"
    # So many of the operands, from the first, are subcommands.
    subcommands: int = 0
    # Its subcommands, without one that could be left out.
    needed_subcommands: list[str] = field(default_factory=list)
    operands: list[str] = field(default_factory=list)
    # The options as they were typed, every spelling of them, also as OPTION=VALUE, and their values.
    given: list[str] = field(default_factory=list)
    options: set[str] = field(default_factory=set)
    values: list[str] = field(default_factory=list)
    # The options and subcommands that make it do nothing. It has "" if it only lists.
    idle: set[str] = field(default_factory=set)
    # The folder that it is told to work in, as by `git -C`.
    folder: str = ""
    # The files after `<` and `>`, and the text that the line itself gives it to read.
    inputs: Sequence[str] = ()
    outputs: Sequence[str] = ()
    fed: str = ""

    @property
    def title(self) -> str:
        """The program with its subcommands, such as `git push`."""
        return " ".join([self.program, *self.operands[: self.subcommands]])

    @property
    def chain(self) -> "list[Command]":
        """The commands that run it, the outermost first, and then itself."""
        return [*self.run_by.chain, self] if self.run_by else [self]

    @property
    def is_run_by_its_words(self) -> bool:
        """True if it stands among the words of a wrapper or a runner, and not on a line that a shell is given."""
        return self.run_by is not None and self.run_by.simple is self.simple

    @property
    def runs_tests(self) -> bool:
        """True of a test runner, of a subcommand or a task called test, and of a script with that in its name."""
        tasks = self.operands if self.row.takes_tasks else self.needed_subcommands[:1]
        return self.row.runs_tests or "test" in tasks or ("test" in self.name and self.name.endswith(".py"))

    @property
    def printed(self) -> str:
        """Its output, if the line itself spells that out, as for `echo` or for `cat` with a here-document."""
        if self.row.prints_operands:
            return " ".join(self.operands)
        return self.fed if self.row.passes_on else ""

    @property
    def listed(self) -> list[str]:
        """The paths that it names for `xargs` or `-exec`, which may be globs."""
        if self.program != "find":
            return self.operands[:MOST_LISTED] if self.row.prints_operands or self.program == "ls" else []
        folders = list(takewhile(lambda word: word[:1] not in "-!(", self.words[1:])) or ["."]
        words = self.words
        names = [
            name
            for at, name in enumerate(words[2:], 2)
            if words[at - 1] in ("-name", "-iname")
            if words[at - 2] not in ("!", "-not") and words[at + 1 : at + 3] != ["-prune", "-o"]
        ]
        return [f"{folder}/{name}" for folder in folders[:MOST_LISTED] for name in names[:MOST_LISTED] or ["*"]]

    @property
    def files_read(self) -> Sequence[str]:
        if self.idle or not (self.row.reads_in or self.row.reads is not Operands.NONE):
            return self.inputs
        files = self._files(self.row.reads, self.row.reads_in)
        return [*self.inputs, *(_BEFORE_A_FILE.sub("", file) for file in files)]

    @property
    def files_written(self) -> Sequence[str]:
        if not (self.outputs or self.row.may_write):
            return ()
        return [file for file in (*self.outputs, *self._written_by_itself()) if file != "/dev/null"]

    @property
    def removed_whole(self) -> set[str]:
        row = self.row
        return set(self._files(row.removes, "")) if not row.removes_with or self.has(row.removes_with) else set()

    def _written_by_itself(self) -> list[str]:
        row = self.row
        if self.idle or self.has(row.writes_nothing_with):
            return []
        if row.changes_with and not self.has(row.changes_with):
            return []
        written = self._files(row.writes, row.writes_in)
        if row.copies and written:
            *sources, target = [*self.operands[self.subcommands :], *self.values_of(row.writes_in)] or [""]
            may_be_a_folder = len(sources) > 1 or "." not in target.rpartition("/")[2].lstrip(".")
            written += [f"{target}/{each.rstrip('/').rpartition('/')[2]}" for each in sources if may_be_a_folder]
        return written

    def has(self, options: str) -> bool:
        """Return whether it has one of these options, which have spaces between them."""
        return not self.options.isdisjoint(options.split())

    def values_of(self, options: str) -> list[str]:
        """Return the values of these options, which have spaces between them."""
        leads = tuple(f"{option}=" for option in options.split())
        return sorted(each.partition("=")[2] for each in self.options if each.startswith(leads)) if leads else []

    def _files(self, which: Operands, options: str) -> list[str]:
        # `sed -i ''` is how BSD's sed is told to keep no backup.
        operands, named = list(filter(None, self.operands[self.subcommands :])), self.values_of(options)
        if which is Operands.LISTED:
            return self.listed if self.has("-delete") else []
        if which is Operands.AFTER_DASHES:
            return self.words[self.words.index("--") + 1 :] if "--" in self.options else []
        if which is Operands.BUT_FIRST and self.has("-e -f"):
            return [*operands, *named]
        return named if named and which is Operands.LAST else [*operands[which.value], *named]


class Sorter:
    """Sorts one command's words into its options and its operands."""

    def __init__(self, command: Command) -> None:
        self._command, self._words, self._at = command, command.words, 1
        # The program's row comes last, after those of its subcommands.
        self._rows = [command.row]
        self._subcommands_to_come = command.row.subcommands

    def sort(self) -> list[list[str]]:
        """Fill in the command, and return the words of each command that it runs."""
        command, words, inner, options_ended = self._command, self._words, [], False
        if command.row.stands_for:
            self._read_subcommand(command.row.stands_for)
        if command.row.options_need_no_dash and words[1:] and words[1].isalpha():
            self._at += 1
            self._read_option(f"-{words[1]}")
        while self._at < len(words):
            word, row = words[self._at], command.row
            self._at += 1
            if row.runs_after and word in row.runs_after.split() and not options_ended:
                command.given.append(word)
                command.options.add(word)
                inner.append(self._until_the_end_of_a_command())
            elif word == "--" and not options_ended:
                options_ended = True
                command.options.add(word)
                command.given += [word] if self._at == len(words) else []
            elif len(word) > 1 and word[0] == "-" and not options_ended:
                self._read_option(word)
            elif row.wraps and (_DURATION.fullmatch(word) or len(command.operands) < row.own_operands):
                command.operands.append(word)
            elif row.wraps or row.runs or (row.interprets and self._is_script(word)):
                inner.append(words[self._at - 1 :])
                break
            elif "=" in word and word.partition("=")[0] in row.spellings:  # dd of=disk.img
                option, _, value = word.partition("=")
                self._add(option, value)
            elif not self._subcommands_to_come:
                command.operands.append(word)
            elif not word.startswith("+"):  # cargo +nightly build
                self._read_subcommand(word)
        self._find_idle()
        command.values += [word for each in inner for word in each]
        return [each for each in inner if each]

    def _find_idle(self) -> None:
        command, options = self._command, self._command.options
        operands = len(command.operands) - command.subcommands
        if command.row.lists_with is not None and operands <= command.row.lists_with and not command.has("--unset"):
            command.idle.add("")
        for row in self._rows:
            if row.idle_with:
                named = {*options, *command.operands[: command.subcommands + 1]}
                command.idle |= named.intersection(row.idle_with.split())
        if not options:
            return
        if "--dry-run" in options and not command.has("--dry-run=none --dry-run=false"):
            command.idle.add("--dry-run")
        if "--help" in options or (self._rows[-1].subcommands and self._words[-1] in ("-h", "-help")):
            command.idle.add("--help")
        # With an operand it says which version is wanted, as in `gem install rake --version 13`.
        if "--version" in options and not operands:
            command.idle.add("--version")

    def _is_script(self, word: str) -> bool:
        is_inline = self._command.has("-c") or self._command.values_of("-e")
        return ("." in word or "/" in word) and not is_inline and not self._command.operands

    def _until_the_end_of_a_command(self) -> list[str]:
        words = list(takewhile(lambda word: word not in (";", "+"), self._words[self._at :]))
        self._at += len(words) + 1
        return [each for word in words for each in (word == "{}" and self._command.listed) or [word]]

    def _read_subcommand(self, word: str) -> None:
        command = self._command
        word = command.row.usual_subcommands.get(word, word)
        if command.subcommands and (short := self._rows[-1].usual_subcommands.get(f"{command.operands[-1]}:{word}")):
            # `docker image push` is `docker push`.
            command.operands, command.needed_subcommands, command.subcommands, word = [], [], 0, short
        command.operands.append(word)
        command.subcommands += 1
        is_optional = word == command.row.optional_subcommand
        command.needed_subcommands += [] if is_optional else [word]
        self._subcommands_to_come -= 1
        if row := PROGRAMS.get(command.title):
            command.row, self._subcommands_to_come = row, row.subcommands
            self._rows.insert(0, row)
        elif is_optional:
            self._subcommands_to_come = int(word == "run")

    def _row_with(self, option: str) -> Program:
        for row in self._rows:
            if option in row.spellings:
                return row
        return UNKNOWN

    def _read_option(self, word: str) -> None:
        program = self._rows[-1]
        if program.one_dash_words and word.startswith("--") and word not in ("--help", "--version", "--dry-run"):
            word = word[1:]
        option, has_value, value = word.partition("=")
        is_cluster = len(option) > 2 and word[1] != "-" and not program.one_dash_words and word not in program.spellings
        if not is_cluster or (program is UNKNOWN and not (word[1:].isalpha() and len(word) <= LONGEST_CLUSTER + 1)):
            self._add(option, value if has_value else None)
            return
        for at, letter in enumerate(word[1:], 2):
            option, rest = f"-{letter}", word[at:]
            row = self._row_with(option)
            takes_the_rest = option in row.options_with_value or option in row.options_with_joined_value
            if takes_the_rest or not (rest[:1].isalpha() or f"-{rest[:1]}" in program.spellings):
                self._add(option, rest or None)
                return
            self._add(option, None, is_last=False)

    def _add(self, option: str, value: str | None, is_last: bool = True) -> None:
        """With no `value` of its own, the next word may be its value."""
        command, row = self._command, self._row_with(option)
        following = self._words[self._at] if is_last and self._at < len(self._words) else None
        if value is None and option in row.options_with_value:
            value, self._at = following, self._at + 1
        value = value and (value.removeprefix("./") or value)
        spellings = row.spellings.get(option, (option,))
        if meant := command.row.meanings.get(option if value is None else f"{spellings[0]}={value}"):
            for each in meant:
                self._add(each, None, is_last=False)
            return
        command.options.update(spellings)
        command.given.append(option if value is None else f"{option}={value}")
        if value is not None:
            command.options.update([f"{spelling}={value}" for spelling in spellings])
            command.values += [] if option in TAKE_TEXT else [value]
            if spellings[0] in self._rows[0].folder_options.split():
                command.folder = value if value[:1] in "/~$" or not command.folder else f"{command.folder}/{value}"
        elif following and following[0] != "-" and row is UNKNOWN:
            command.options.add(f"{option}={following}")
