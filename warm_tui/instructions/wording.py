"""Split a text into passages, and find a quote in it whatever its spaces and Markdown marks."""

import hashlib
import re
import unicodedata
from bisect import bisect_right
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple

from warm_tui.core.display import encodable
from warm_tui.templates.cleaning.invisible import visible

# A list's number, a fence's language, a link's target, and a bullet
_MARKS = re.compile(r"^\s*\d{1,3}[.)](?!\S)|```\w*|\]\([^)\s]*\)|(?<!\S)[-+•](?!\S)")
_TOKEN = re.compile(r"[A-Za-z0-9]+|[^\s*_`#>|\\\[\]]")
_PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")
# What cleaning may have put in a value's place
_STAND_IN = re.compile(r"\$\{?[A-Z][A-Z0-9_]*\}?|<private>|\w+@example\.com|~")
_FENCE = re.compile(r"\s*(?:```[^`]*$|~~~|-----(?:BEGIN|END) )")
_DECORATION = re.compile(r"^(?:#{1,6}|[-+*>]|\d{1,3}[.)]) +|(`[^`]*`)|(?<!/)\*\*(?!/)")
_HEADING = re.compile(r"#{1,6} ")
_END_OF_SENTENCE = re.compile(r"[.!?] ")
# "not" in "Do not use npm", or "unless" in "Never push unless asked"
_QUALIFIER = re.compile(r"(?i)\b(?:no|not|never|don|avoid|unless|except|if|when|without|until|only)\b")
ENTRY_MARK = "§"
# The texts of one file share most of their lines.
LINES_REMEMBERED = 20_000
# Hermes writes its own identity into SOUL.md, which is no rule of the operator's.
_OWN_IDENTITY = re.compile(r"You are Hermes Agent, .*Nous Research.*(?:investigations|not by default)\.")


class Passage(NamedTuple):
    """A section from its heading to the next, or an entry of the memory. `key` is the same while its text is."""

    text: str
    key: str


@lru_cache(maxsize=LINES_REMEMBERED)
def _words_in(line: str) -> str:
    tokens = _TOKEN.findall(_MARKS.sub(" ", unicodedata.normalize("NFC", visible(line)).translate(_PLAIN_QUOTES)))
    return "".join(f"{token} " for token in tokens)


def words_of(text: str) -> str:
    """Return the words and punctuation alone, each followed by a space."""
    return "".join(map(_words_in, text.split("\n")))


@lru_cache(maxsize=LINES_REMEMBERED)
def _pattern(quote: str, exactly: bool) -> re.Pattern[str]:
    parts = filter(None, map(words_of, [quote] if exactly else _STAND_IN.split(quote)))
    return re.compile(".{0,300}?".join(re.escape(f" {words[:-1]}") + "(?= )" for words in parts) or "(?!)")


def as_a_rule(quote: str) -> str:
    """Return a quote on one line. Its headings, bullets and bold go, and each line of a code block gets backticks."""
    parts, fenced = [], False
    for line in filter(None, map(str.strip, quote.split("\n"))):
        if _FENCE.match(line):
            fenced = not fenced
        else:
            parts.append(f"`{line.partition(' # ')[0].strip()}`" if fenced else _DECORATION.sub(r"\1", line))
    return " ".join(" ".join(parts).split())


def key_of(quote: str) -> str:
    return _digest(words_of(quote))


def _digest(text: str) -> str:
    return hashlib.sha256(encodable(text).encode()).hexdigest()[:16]


class Wording:
    """A text that quotes are looked for in. Its lines count from 1."""

    def __init__(self, text: str) -> None:
        self.text, self.lines = text, text.split("\n")

    @cached_property
    def _words(self) -> str:
        return " " + "".join(map(_words_in, self.lines))

    @cached_property
    def _line_ends(self) -> list[int]:
        return list(accumulate(len(_words_in(line)) for line in self.lines))

    def line_of(self, quote: str, exactly: bool = False) -> int:
        """Return the line where the quote starts, or 0. Unless `exactly`, what cleaning put in stands for any value."""
        before, as_it_is, after = self.text.partition(quote or "\0")
        # Most quotes stand in the text as they are, which spares taking it apart.
        if words_of(as_it_is) and not (before[-1:].isalnum() or after[:1].isalnum()):
            return before.count("\n") + 1
        found = _pattern(quote, exactly).search(self._words)
        return bisect_right(self._line_ends, found.start()) + 1 if found else 0

    def qualifiers_of(self, quote: str) -> set[str] | None:
        """Return the words in the rest of the quote's sentence that may change its sense, or None if it is not here."""
        if not (line := self.line_of(quote)):
            return None
        lines = "".join(map(_words_in, self.lines[line - 1 : line + quote.count("\n")]))
        before, words, after = lines.partition(words_of(quote))
        if not words:  # The text has other line ends, or a value that cleaning took out.
            return set()
        rest = "" if _END_OF_SENTENCE.match(words[-2:]) else _END_OF_SENTENCE.split(after)[0]
        return set(_QUALIFIER.findall(f"{_END_OF_SENTENCE.split(before)[-1]}{rest}".lower()))

    @cached_property
    def passages(self) -> list[Passage]:
        starts, fenced = [0], False
        for at, line in enumerate(self.lines):
            fenced = line != ENTRY_MARK and fenced != bool(_FENCE.match(line))
            if line == ENTRY_MARK or (_HEADING.match(line) and not fenced):
                starts.append(at)
        found = []
        for start, end in zip(starts, [*starts[1:], len(self.lines)], strict=True):
            own = [line for line in self.lines[start:end] if line != ENTRY_MARK and not _OWN_IDENTITY.fullmatch(line)]
            if any(map(_words_in, own)):
                text = "\n".join(own).strip()
                found.append(Passage(text, _digest(" ".join(text.split()))))
        return found
