"""How a failure is known again: by its tool, and by literal text in its result."""

import re
from dataclasses import dataclass
from typing import Any

from ..aliases import canonical
from .failures import leading_json

# A long result is searched at both of its ends, which is where programs say what went wrong.
SEARCHED_CHARS = 40_000

_WORD_CHARACTER = re.compile(r"\w", re.ASCII)


@dataclass(frozen=True)
class Sign:
    tool: str = ""
    text: str = ""

    def __bool__(self) -> bool:
        return bool(self.tool and self.text)

    def is_in(self, tool: str, result_text: str) -> bool:
        """`result_text` comes from `plain_text`."""
        if not self.text or canonical(tool) != canonical(self.tool) or self.text not in result_text:
            return False
        # It must not be part of a longer word: `python: command not found` is not said of ipython.
        before, after = (bool(_WORD_CHARACTER.match(edge)) for edge in (self.text[0], self.text[-1]))
        return bool(re.search(r"(?<!\w)" * before + re.escape(self.text) + r"(?!\w)" * after, result_text, re.ASCII))


def plain_text(result: str) -> str:
    """A result as a person reads it: the values of its JSON, free of escapes, or else the text itself."""
    texts = []
    waiting: list[Any] = [result]
    for value in waiting:
        if isinstance(value, (dict, list)):
            waiting += value.values() if isinstance(value, dict) else value
        elif isinstance(value, str):
            if (decoded := _object_in(value)) is None:
                texts.append(value)
            else:
                waiting += decoded
    text = "\n".join(texts)
    half = SEARCHED_CHARS // 2
    return text if len(text) <= SEARCHED_CHARS else f"{text[:half]}\n{text[-half:]}"


def _object_in(text: str) -> list[Any] | None:
    """The JSON object that a text is or wraps, and what follows it."""
    text = text[text.find("\n\n{") + 2 :] if text.startswith("<") else text
    if not text.startswith("{"):
        return None
    try:
        value, end = leading_json(text)
    except (ValueError, RecursionError):
        return None
    rest = text[end:].strip()
    # Lines of JSON are one text.
    return None if rest.startswith("{") else [value, rest] if rest else [value]
