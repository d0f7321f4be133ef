"""How much two calls resemble each other."""

import re
from collections import Counter
from functools import lru_cache
from typing import Any

from warm_tui.core.shell.steps import SETUP, steps
from warm_tui.hermes.tools import canonical

ALIKE = 0.85
COMPARED_CHARS = 4000

_WORD = re.compile(r"\w+")
_WITH_SUBCOMMANDS = frozenset("git npm pnpm yarn cargo go docker kubectl systemctl uv pip gh apt apt-get make".split())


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


def shape(tool: str, arguments: dict[str, Any] | None) -> str:
    """What kind of call this is: the tool, or for a command what it runs, such as `git log`."""
    command = (arguments or {}).get("command") if tool == "terminal" else None
    chain = steps(command) if isinstance(command, str) else []
    step = next((step for step in chain if step.program not in SETUP), chain[0] if chain else None)
    if step is None:
        return canonical(tool)
    if step.words[:1] == ["-m"] and len(step.words) > 1:
        return step.words[1]
    verb = next((word for word in step.words if word.isalpha()), "") if step.program in _WITH_SUBCOMMANDS else ""
    return f"{step.program} {verb}".strip()
