"""Whether a command does the very thing that a lesson says fails."""

import re
from collections.abc import Iterable
from typing import Any

from warm_tui.core.shell import steps

_FAILS = re.compile(r"`([^`]+)` fails here")
_ADVISED = re.compile(r"(?:[Uu]se|[Rr]un|[Aa]dd) `([^`]+)`")


def ruled_out(rule: str) -> str:
    """The words that a rule says always fail, or ""."""
    found = _FAILS.match(rule)
    return found[1] if found else ""


def advised(rule: str) -> list[str]:
    return _ADVISED.findall(rule)


def command_in(tool: str, arguments: dict[str, Any] | None) -> str:
    command = (arguments or {}).get("command") if tool == "terminal" else None
    return command if isinstance(command, str) else ""


def first_called(command: str, failing: Iterable[str]) -> str:
    """The first of these, each a program and perhaps its first words, that the command calls; or ""."""
    calls = [[*step.lead[at:], *step.words] for step in steps(command) for at in range(len(step.lead))]
    return next(
        (text for text in failing if (words := text.split()) and any(c[: len(words)] == words for c in calls)), ""
    )
