"""How much two calls resemble each other."""

import re
from typing import Any

from warm_tui.core.shell.steps import SETUP, steps
from warm_tui.hermes.tools import canonical

ALIKE = 0.75

_WORD = re.compile(r"\w+")
_WITH_SUBCOMMANDS = frozenset("git npm pnpm yarn cargo go docker kubectl systemctl uv pip gh apt apt-get make".split())


def words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def overlap(one: str, other: str) -> float:
    """The share of their words that two texts have in common."""
    mine, theirs = words(one), words(other)
    return shared(mine, theirs) if mine or theirs else float(one == other)


def shared(mine: set[str], theirs: set[str]) -> float:
    return len(mine & theirs) / len(mine | theirs) if mine or theirs else 1.0


def are_alike(one: str, other: str) -> bool:
    return overlap(one, other) >= ALIKE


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
