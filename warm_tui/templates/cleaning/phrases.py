"""Secrets that are made of words: a wallet's recovery phrase, or a passphrase."""

import re
from collections.abc import Iterator
from itertools import takewhile

PHRASE_LENGTHS = (12, 15, 18, 21, 24, 25)

_WORD = r"[a-z]{3,9}+(?![\w-])"
# Between two words: spaces, line ends, commas, quotes, a table's bars or the next word's number.
_GAP = r"""(?:[\s,"'|]|\\n|\d{1,2}[.):]?(?=\s)){1,30}+"""
LABEL_HINTS = ("mnemonic", "seed", "phrase", "words")
_LABELLED = [
    # Your recovery phrase (write it down): 1. orbit 2. velvet …
    re.compile(
        r"(?i:mnemonic|\bseed\b|(?:seed|recovery|backup|secret|wallet)[ _-]?(?:phrase|words|seed))"
        rf"(?:[^:=]{{0,200}}?[:=\n]|\w{{0,12}}(?: is)?)[\[(`*]{{0,3}}(?:{_GAP})?(?:\[{_GAP})?"
        rf"(?P<words>{_WORD}(?:{_GAP}{_WORD}){{11,24}})"
    ),
    # passphrase: correct horse battery staple
    re.compile(
        rf"(?i:pass ?phrase)(?: is:?|\*{{0,2}} ?[:=]\*{{0,2}}) *(?P<words>{_WORD}(?: {_WORD}){{3,11}})\r?$", re.M
    ),
]
_ALONE = re.compile(rf"""(?:^|["'|]|\\n)(?P<words>{_WORD}(?: {_WORD}){{11,24}})(?=\r?$|["']|\\n)""", re.MULTILINE)
# A sentence or a command has one of these, and the lists that phrases are drawn from have none.
_PROSE = frozenset(
    "the and for with was are not from has been its but your which should would could were these than".split()
    + "install sudo apt src".split()
)


def labelled_phrases(text: str) -> Iterator[tuple[int, int]]:
    for pattern, fewest in zip(_LABELLED, (PHRASE_LENGTHS[0], 4), strict=True):
        for match in pattern.finditer(text):
            words = re.finditer("[a-z]+", match["words"].replace("\\n", "  "))
            if len(phrase := list(takewhile(lambda word: word[0] not in _PROSE, words))) >= fewest:
                yield match.start("words"), match.start("words") + phrase[-1].end()


def bare_phrases(text: str) -> Iterator[str]:
    """A line, or a text in quotes, that has the form of a recovery phrase though nothing says that it is one."""
    for match in _ALONE.finditer(text):
        words = match["words"].split()
        if len(words) in PHRASE_LENGTHS and _PROSE.isdisjoint(words) and words != sorted(words):
            yield match["words"]
