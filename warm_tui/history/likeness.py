"""How much two texts resemble each other, by the words that they share."""

import re
from collections import Counter
from functools import lru_cache

ALIKE = 0.85
COMPARED_CHARS = 4000

_WORD = re.compile(r"\w+")


@lru_cache(maxsize=256)
def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(text[:COMPARED_CHARS]))


def kept_share(before: str, after: str) -> float:
    """Return the share of the first text's words that the second has too."""
    mine, theirs = _words(before), _words(after)
    shared = sum([min(mine[word], theirs[word]) for word in mine.keys() & theirs.keys()])
    return shared / mine.total() if mine else float(before == after)


def likeness(one: str, other: str) -> float:
    """Return the share of the longer text's words that the other has too."""
    return kept_share(one, other) if _words(one).total() >= _words(other).total() else kept_share(other, one)


def are_alike(one: str, other: str) -> bool:
    return likeness(one, other) >= ALIKE
