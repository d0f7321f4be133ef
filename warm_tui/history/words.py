"""How a sought word matches: from its start, whatever its case."""

import re
from collections.abc import Sequence
from functools import lru_cache

from warm_tui.core.display import printable

SNIPPET_CHARS, CHARS_BEFORE = 160, 20

# Scripts that put no spaces between words: Thai and Lao, Tibetan, Myanmar, Khmer, kana, and Han
_NO_SPACES = (
    "\u0e00-\u0eff\u0f00-\u0fff\u1000-\u109f\u1780-\u17ff\u3005-\u30ff\uff66-\uff9f"
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
)
_LETTER = rf"[^\W_{_NO_SPACES}]"


@lru_cache(maxsize=256)
def pattern(word: str, flags: int = 0) -> re.Pattern[str]:
    """For a case-folded text. The word comes first in it, which makes the search much faster."""
    word = word if flags else word.casefold()
    not_inside = f"(?<!{_LETTER}{re.escape(word)})" if re.match(_LETTER, word) else ""
    return re.compile(re.escape(word) + not_inside, flags)


def held(words: Sequence[str], text: str) -> list[str]:
    folded = text.casefold()
    return [word for word in words if pattern(word).search(folded)]


def places(words: Sequence[str], text: str) -> list[tuple[int, int]]:
    """Where each match starts and ends, in order."""
    return sorted(found.span() for word in words for found in pattern(word, re.IGNORECASE).finditer(text))


def snippet(words: Sequence[str], text: str) -> str:
    """One line from just before the words: all together, if the text has them so, or else the longest."""
    folded = text.casefold()
    sought = (" ".join(words), *sorted(words, key=len, reverse=True))
    at = next((found.start() for word in sought if (found := pattern(word).search(folded))), 0)
    if len(folded) != len(text):  # Some letters fold to two.
        at -= len(text[:at].casefold()) - len(text[:at])
    start = max(0, at - CHARS_BEFORE)
    if start and (gap := re.search(r"\s", text[start:at])):
        start += gap.end()
    line = " ".join(printable(text[start : start + SNIPPET_CHARS]).split())
    return ("…" if start else "") + line + ("…" if start + SNIPPET_CHARS < len(text) else "")
