"""Split a shell line into its simple commands, and tell its plain text from its syntax. Nothing here runs anything."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# What surrounds a stretch of text. In a literal one, such as a comment or a quoted here-document, nothing expands.
BARE, SINGLE, DOUBLE, LITERAL, HEREDOC = "bare", "single", "double", "literal", "heredoc"
# Substitutions within substitutions are followed this far, and are plain words below that.
DEEPEST = 12

_PIECE = re.compile(
    r"""(?P<gap>(?:[^\S\n]|\\\n)++)|(?P<comment>(?<![^\s;&|(])\#[^\n]*+)"""
    r"""|(?P<bare>(?:[^\s'"\\;|&()<>`{}$]|\$(?![({']))++)"""
    r"""|(?P<heredoc><<(?!<)-?[ \t]*+(?P<quote>['"\\])?(?P<label>(?(quote)\w|[A-Za-z_])[\w.-]*+)['"]?)"""
    r"""|(?P<joint>&&|\|\||\|&?|[;\n()]|&(?!>))|(?P<substitution>\$\(|`)|(?P<double>")"""
    r"""|'(?P<single>[^']*+)'?|\$'(?P<escaped>(?:[^'\\]|\\.)*+)'?"""
    r"""|(?P<syntax>\$\{[^}]*+\}?|<<<|[<>]&|&>|>\||\\.|.)""",
    re.DOTALL,
)
# Whole words with no syntax in them, each with the space after it. Most of a line is such, and is taken in one step.
_PLAIN_WORDS = re.compile(r"""[ \t]*+(?:[^\s'"\\;|&()<>`{}$#]++(?:[ \t]++|(?=[;|\n])|\Z))*+""")
# What the shell acts on between double quotes, and in a here-document.
_ACTED_ON = re.compile(r"""\\.|\$\{[^}]*+\}?|\$\(|[`"]""", re.DOTALL)
_SYNTAX = re.compile(r"""[|&;\n'"\\()`#<]""")
_QUOTING = {"bare": BARE, "single": SINGLE, "escaped": LITERAL, "comment": LITERAL}
_SAME_JOINT = {"\n": ";", "(": ";", ")": ";", "|&": "|"}


class Stretch(NamedTuple):
    """Plain text, with no shell syntax in it."""

    start: int
    end: int
    quoting: str


class Simple(NamedTuple):
    """One command's words as typed. `joint` is what comes before it: "", "&&", "||", "|", ";" or "&".

    A `substituted` one stands in `$(…)` or backticks. `subshells` has the place at which each one around it opens.
    `documents` has the text of its here-documents.
    """

    joint: str
    words: list[str]
    substituted: bool
    subshells: tuple[int, ...] = ()
    documents: Sequence[str] = ()


def is_simple(line: str) -> bool:
    """Return whether it is only one program and its words."""
    return not _SYNTAX.search(line)


def simples_in(line: str) -> list[Simple]:
    """Split any text into its commands, in linear time. An open quote or bracket runs to the end."""
    if is_simple(line):
        return [Simple("", words, False)] if (words := line.split()) else []
    return _Lexer(line, wants_stretches=False).commands


def stretches_in(line: str) -> list[Stretch]:
    return _Lexer(line, wants_stretches=True).stretches


class _Lexer:
    def __init__(self, line: str, wants_stretches: bool) -> None:
        self._line, self._wants_stretches = line, wants_stretches
        self.commands: list[Simple] = []
        self.stretches: list[Stretch] = []
        self._subshells: tuple[int, ...] = ()
        self._read_commands(0, len(line))

    def _read_commands(self, at: int, end: int, closer: str = "", depth: int = 0) -> int:
        """Returns the place after the `closer`."""
        line, joint, brackets = self._line, "", 0
        words: list[str] = []
        word_start: int | None = None
        documents: list[str] = []
        # A here-document's text comes after the end of the line, and is then added to its command's documents.
        heredocs: list[tuple[re.Match[str], list[str]]] = []
        word_end, outside = end, self._subshells
        self._subshells = own = (*outside, at) if depth else outside
        while True:
            if word_start is None and not self._wants_stretches and (plain := _PLAIN_WORDS.match(line, at, end)):
                words += plain[0].split()
                at = plain.end()
            if not (piece := _PIECE.match(line, at, end)):
                break
            kind, text, at = piece.lastgroup or "", piece[0], piece.end()
            if text == closer and not brackets:
                word_end = piece.start()
                break
            if kind in _QUOTING:
                self.stretches.append(Stretch(*piece.span(kind), _QUOTING[kind]))
            elif kind == "double":
                at = self._read_expanded(at, end, DOUBLE, depth)
            elif kind == "substitution":
                at = self._read_substitution(text, at, end, depth)
            if kind not in ("gap", "joint", "comment", "heredoc"):
                word_start = piece.start() if word_start is None else word_start
                continue
            if word_start is not None:
                words.append(line[word_start : piece.start()])
                word_start = None
            if kind == "heredoc":
                heredocs.append((piece, documents))
            elif kind == "joint":
                brackets = max(0, brackets + (text == "(") - (text == ")"))
                while text == "\n" and heredocs:
                    at = self._read_heredoc(*heredocs.pop(0), at, end, depth)
                if words or text not in "\n()":
                    self.commands += [Simple(joint, words, depth > 0, self._subshells, documents)] if words else []
                    joint, words, documents = _SAME_JOINT.get(text, text), [], []
                if text in "()" and brackets < DEEPEST:
                    self._subshells = (*self._subshells, at) if text == "(" else self._subshells[: len(own) + brackets]
        words += [] if word_start is None else [line[word_start:word_end]]
        self.commands += [Simple(joint, words, depth > 0, self._subshells, documents)] if words else []
        self._subshells = outside
        return at

    def _read_substitution(self, opener: str, at: int, end: int, depth: int) -> int:
        return self._read_commands(at, end, ")" if opener == "$(" else "`", depth + 1) if depth < DEEPEST else at

    def _read_expanded(self, at: int, end: int, quoting: str, depth: int) -> int:
        """Text in which variables and substitutions work. Returns the place after it."""
        start = at
        while acted := _ACTED_ON.search(self._line, at, end):
            at = acted.end()
            if acted[0] == '"' and quoting == HEREDOC:
                continue
            self.stretches.append(Stretch(start, acted.start(), quoting))
            if acted[0] == '"':
                return at
            start = at = self._read_substitution(acted[0], at, end, depth) if acted[0] in ("$(", "`") else at
        self.stretches.append(Stretch(start, end, quoting))
        return end

    def _read_heredoc(self, opening: re.Match[str], documents: list[str], at: int, end: int, depth: int) -> int:
        last_line = re.compile(rf"^[ \t]*+{re.escape(opening['label'])}[ \t\r]*+$", re.MULTILINE)
        closing = last_line.search(self._line, at, end)
        body_end = max(at, closing.start() - 1) if closing else end
        documents.append(self._line[at:body_end])
        if opening["quote"]:
            self.stretches.append(Stretch(at, body_end, LITERAL))
        else:
            self._read_expanded(at, body_end, HEREDOC, depth)
        return closing.end() if closing else end
