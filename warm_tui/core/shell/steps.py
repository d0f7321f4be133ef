"""Which programs a shell line runs, and with which words."""

import re
from functools import lru_cache
from typing import NamedTuple

from .lexer import lex
from .programs import PROGRAMS, QUOTING_SUBCOMMANDS, UNKNOWN, Program

# What a line is for shows within this many characters.
MAX_COMMAND_CHARS = 20_000
DEEPEST_SHELL = 3

_SYNTAX = re.compile(r"""[|&;\n'"\\()`#<]""")
ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_VERSIONED = re.compile(r"(python|pypy|pip|gcc|g\+\+|clang|ruby|php|node|lua)[-\d.]+")
_QUOTED = re.compile(r"""\$?'([^']*+)'?|"((?:[^"\\]|\\.)*+)"?|\\(.)""", re.DOTALL)
_ESCAPED_IN_DOUBLE_QUOTES = re.compile(r'\\([$`"\\\n])')
KEYWORDS = frozenset("do then else elif if while until ! {".split())
# `command -v` runs nothing, and is a step of its own.
_WRAPPERS = {name: row for name, row in PROGRAMS.items() if row.wraps and name != "command"}
_SHELLS = frozenset(name for name, row in PROGRAMS.items() if row.runs_line_in)
_SYSTEM_FOLDER = re.compile(r"(?:/usr(?:/local)?|/opt/(?:homebrew|local)|\S*/\.(?:cargo|local)|/nix/\S+)?/s?bin")
_RUNS_A_LINE = re.compile(r"-[a-z]{0,4}c")

# Steps that only prepare or report, and so say nothing of what a command is for.
SETUP = frozenset(
    "cd pushd popd export set unset source . echo printf true : sleep clear read exit"
    " for done fi case esac break continue }".split()
)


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


def is_simple(command: str) -> bool:
    """One program and its words."""
    return not _SYNTAX.search(command)


def command_in(tool: str, arguments: object) -> str:
    """The shell line of a call, or "" if it has none."""
    command = arguments.get("command") if tool == "terminal" and isinstance(arguments, dict) else None
    return command if isinstance(command, str) else ""


def steps(command: str) -> list[Step]:
    """Those whose status and output are the line's own. Callers share the list, and so never change it."""
    return _own_steps(command[:MAX_COMMAND_CHARS])


@lru_cache(maxsize=512)
def _own_steps(command: str) -> list[Step]:
    return _steps(command, False, 0)


def every_step(command: str) -> list[Step]:
    """All that the line runs, however long it is, substitutions too."""
    return _steps(command, True, 0)


def _steps(command: str, substituted_too: bool, depth: int) -> list[Step]:
    if is_simple(command):
        return _step("", command.split(), substituted_too, depth)
    found: list[Step] = []
    inner: list[Step] = []
    for joint, words, substituted, _ in lex(command).commands:
        own = _step(joint, words, substituted_too, depth)
        if substituted:
            inner += own
            continue
        # `name=$(program)` ends as its program does.
        if inner and (substituted_too or not own):
            found += [inner[0]._replace(joint=joint), *inner[1:]]
        found += own
        inner = []
    return found


def _leads_on(word: str) -> bool:
    return word in _WRAPPERS or ("=" in word and ASSIGNMENT.match(word) is not None)


def _step(joint: str, words: list[str], substituted_too: bool, depth: int) -> list[Step]:
    start, wrapper = 0, UNKNOWN
    while start < len(words):
        word = words[start]
        if _leads_on(word) or word in KEYWORDS:
            start, wrapper = start + 1, _WRAPPERS.get(word, wrapper)
        elif start and (word[0] == "-" or word[0].isdigit()):
            start += 2 if word in wrapper.options_with_value else 1
        else:
            break
    if start >= len(words):
        return [Step(joint, words[-1], [], tuple(words))] if words and words[-1] in _WRAPPERS else []
    program, rest = program_name(words[start]), words[start + 1 :]
    for place, word in enumerate(rest[:-1]) if program in _SHELLS and depth < DEEPEST_SHELL else ():
        if _RUNS_A_LINE.fullmatch(word) and (inner := _steps(value_of(rest[place + 1]), substituted_too, depth + 1)):
            lead = (*words[: start + place + 2], *inner[0].lead)
            return [inner[0]._replace(joint=joint, lead=lead), *inner[1:]]
    return [Step(joint, program, rest, tuple(words[: start + 1]))]


def value_of(word: str) -> str:
    """As the program gets it, free of quotes and escapes. Variables stay as they are."""
    return _QUOTED.sub(lambda part: part[1] or part[3] or _ESCAPED_IN_DOUBLE_QUOTES.sub(r"\1", part[2] or ""), word)


def unquoted(word: str) -> str:
    """For showing. Backslashes stay, since they may be a Windows path's."""
    return word[1:].removesuffix(word[0]) if word[:1] in ("'", '"') else word


def program_name(word: str) -> str:
    """`/usr/bin/python3.11` and `python.exe` are both of the kind `python`."""
    if word.isalpha():
        return word
    name = word.strip("'\"").replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
    versioned = _VERSIONED.fullmatch(name)
    return versioned[1] if versioned else name
