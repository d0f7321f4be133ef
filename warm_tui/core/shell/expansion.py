"""Turn a command's words, as they were typed, into those that its program gets."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

# A word grows into no more words than this, and one that is longer than this stays as it is.
MOST_WORDS, LONGEST_WORD = 20, 1000

# The values that the line has given to each variable. A loop's variable has several.
Variables = Mapping[str, Sequence[str]]

_QUOTED = re.compile(r"""\$?'([^']*+)'?|"((?:[^"\\]|\\.)*+)"?|\\(.)""", re.DOTALL)
_ESCAPED_IN_DOUBLE_QUOTES = re.compile(r'\\([$`"\\\n])')
_NOT_PLAIN = re.compile(r"""[<>'"\\$`{]""")
# echo x>>log, 2>&1, <input
_REDIRECTION = re.compile(
    r"""(?P<word>(?:[^<>'"\\(`&]|\\.|'[^']*+'|"(?:[^"\\]|\\.)*+")*+)&?(?P<sign><<<|[<>]&|>[>|]?|<)(?P<file>.*)""",
    re.DOTALL,
)
# $NAME, ${NAME}
_VARIABLE = re.compile(r"(?<!\\)\$(?:(\w+)|\{(\w+)\})")
# $PWD, $(pwd)
_THIS_FOLDER = re.compile(r"""^("?)(?:\$PWD\b|\$\{PWD\}|\$\(pwd\)|`pwd`)""")
# .env{,.local}
_ALTERNATIVES = re.compile(r"""(?<![$\\])\{([^{}'",]*+,[^{}'"]*+)\}(?=[^'"]*+$)""")


class Expanded(NamedTuple):
    """A program's words, the files after `<` and after `>`, and the texts after `<<<`."""

    words: list[str]
    inputs: list[str]
    outputs: list[str]
    texts: list[str]


def expand(typed: Sequence[str], variables: Variables) -> Expanded:
    """A variable that the line has not set stays as it is."""
    found = Expanded([], [], [], [])
    rest = iter(typed)
    for word in rest:
        if not _NOT_PLAIN.search(word):
            found.words.append(word)
        elif ("<" in word or ">" in word) and (redirection := _REDIRECTION.match(word)):
            before, sign, file = redirection.groups()
            if before and not before.isdigit():
                found.words.extend(_values(before, variables))
            if (file := file or next(rest, "")) and sign[-1] != "&":
                {"<": found.inputs, "<<<": found.texts}.get(sign, found.outputs).extend(_values(file, variables))
        else:
            found.words.extend(_values(word, variables))
    return found


def value_of(word: str) -> str:
    """Return the word free of its quotes and escapes."""
    return _QUOTED.sub(lambda part: part[1] or part[3] or _ESCAPED_IN_DOUBLE_QUOTES.sub(r"\1", part[2] or ""), word)


def _values(word: str, variables: Variables) -> list[str]:
    if len(word) > LONGEST_WORD or "'" in word or not ("$" in word or "{" in word or "`" in word):
        return [value_of(word)]
    words = [word := _THIS_FOLDER.sub(r"\1.", word)]
    if braces := _ALTERNATIVES.search(word):
        words = [word.replace(braces[0], each, 1) for each in braces[1].split(",")[:MOST_WORDS]]
    words = list(map(value_of, words))
    for variable in _VARIABLE.finditer(word) if variables else ():
        if values := variables.get(variable[1] or variable[2]):
            words = [each.replace(variable[0], value[:LONGEST_WORD], 1) for each in words for value in values]
            words = [each[:LONGEST_WORD] for each in words[:MOST_WORDS]]
    return words
