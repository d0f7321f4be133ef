"""Enough of shell syntax to tell which programs a command runs. Nothing here runs anything."""

import re
from typing import NamedTuple

MAX_COMMAND_CHARS = 20_000

_SYNTAX = re.compile(r"""[|&;\n'"\\()`#<]""")
_TOKEN = re.compile(
    r"""(?P<heredoc><<-?[ \t]?['"]?(?P<label>[A-Za-z_]\w*+)['"]?)|(?P<comment>(?<!\S)\#[^\n]*+)"""
    r"""|(?P<joint>&&|\|\||\|&?|[;\n()]|&(?!>))"""
    r"""|(?P<word>(?:[<>]&|&>|\$\([^()]{0,200}+\)|[^\s|&;()'"\\]|\\.|'[^']*+'?|"(?:[^"\\]|\\.)*+"?)++)""",
    re.DOTALL,
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_VERSIONED = re.compile(r"(python|pypy|pip|gcc|g\+\+|clang|ruby|php|node|lua)[-\d.]+")
_WRAPPERS = frozenset(
    "sudo doas env time timeout nice nohup exec xargs stdbuf setsid do then else if while until ! {".split()
)
_OPTIONS_WITH_VALUE = frozenset(("-u", "-g", "-k", "-s", "-I"))
_SHELLS = frozenset(("bash", "sh", "zsh", "su"))
# Steps that only prepare or report, and so say nothing of what a command is for.
SETUP = frozenset(
    "cd pushd popd export set unset source . echo printf true : sleep clear for done fi esac } exit".split()
)


class Step(NamedTuple):
    """One simple command. `joint` is what comes before it: "", "&&", "||", "|", ";" or "&".

    `lead` is how the program was called: its name as typed, after any settings and wrappers.
    """

    joint: str
    program: str
    words: list[str]
    lead: tuple[str, ...] = ()


def is_simple(command: str) -> bool:
    """One program and its words."""
    return not _SYNTAX.search(command)


def steps(command: str, *, depth: int = 0) -> list[Step]:
    command = command[:MAX_COMMAND_CHARS]
    if is_simple(command):
        return _step("", command.split(), depth)
    found: list[Step] = []
    joint, position, label = "", 0, ""
    words: list[str] = []
    while token := _TOKEN.search(command, position):
        position, text = token.end(), token[0]
        if token["heredoc"]:
            label = token["label"]
        elif token["word"] and text != "\\\n":
            words.append(text)
        elif token["joint"]:
            if text == "\n" and label:
                end = re.compile(rf"^[ \t]*+{label}[ \t]*$", re.MULTILINE).search(command, position)
                position, label = end.end() if end else len(command), ""
            if words or text not in "\n()":
                found += _step(joint, words, depth)
                joint, words = {"\n": ";", "(": ";", ")": ";", "|&": "|"}.get(text, text), []
    return found + _step(joint, words, depth)


def _step(joint: str, words: list[str], depth: int) -> list[Step]:
    start = 0
    while start < len(words):
        word = words[start]
        if word in _WRAPPERS or ("=" in word and _ASSIGNMENT.match(word)):
            start += 1
        elif start and (word[0] == "-" or word[0].isdigit()):
            start += 2 if word in _OPTIONS_WITH_VALUE else 1
        else:
            break
    if start >= len(words):
        return [Step(joint, "env", [])] if words[-1:] == ["env"] else []
    program, rest = program_name(words[start]), words[start + 1 :]
    if program in _SHELLS and depth < 2:
        for place, word in enumerate(rest[:-1]):
            if word in ("-c", "-lc", "-ec") and (inner := steps(unquoted(rest[place + 1]), depth=depth + 1)):
                lead = (*words[: start + place + 2], *inner[0].lead)
                return [inner[0]._replace(joint=joint, lead=lead), *inner[1:]]
    return [Step(joint, program, rest, tuple(words[: start + 1]))]


def unquoted(word: str) -> str:
    return word[1:].removesuffix(word[0]) if word[:1] in ("'", '"') else word


def program_name(word: str) -> str:
    """`/usr/bin/python3.11` and `python.exe` are both `python`."""
    if word.isalpha():
        return word
    name = word.strip("'\"").replace("\\", "/").rpartition("/")[2].removesuffix(".exe")
    versioned = _VERSIONED.fullmatch(name)
    return versioned[1] if versioned else name
