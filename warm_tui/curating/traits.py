"""What a call is good for, as far as its tool and its subject tell."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from warm_tui.core.shell.commands import Command
from warm_tui.core.shell.lines import commands_in
from warm_tui.core.vocabulary import content_words
from warm_tui.hermes.tools import canonical
from warm_tui.history.effects import shape
from warm_tui.history.failures.changes import file_name
from warm_tui.history.failures.commands import parse
from warm_tui.templates.model import Example, name_from

WORDS_IN_A_NAME = 3
# The plain words for what a tool does. The first names it.
_DOES = {
    "read_file": "read", "write_file": "write create", "patch": "edit fix change patch", "search_files": "search find",
    "execute_code": "python script compute", "web_search": "web search research", "web_extract": "web fetch docs",
    "delegate_task": "delegate", "session_search": "recall",
}  # fmt: skip
_WINDOWS_PATH = re.compile(r"\b[A-Za-z]:[\\/]|(?<![\w/])/[a-z]/\w|\.exe\b")
_UNIX_PATH = re.compile(r"(?<![\w:/.])/[a-z]{2,}\b")
# A project's own script, environment or settings, which a model cannot guess.
_PARTICULAR = re.compile(r"(?:^|&& )(?:\./|[A-Z_]{3,}=|source |sudo |docker compose |\S+/bin/)")


@lru_cache(maxsize=4096)
def purposes(tool: str, subject: str) -> frozenset[str]:
    """The stems of the words that an operator would use for this kind of call."""
    if tool != "terminal":
        return frozenset(content_words(_DOES.get(canonical(tool), tool.replace("_", " "))))
    called = " ".join(f"{run.program} {run.verb}" for run in parse(subject).runs if not run.filters)
    return frozenset(content_words(called + " test" * any(command.runs_tests for command in commands_in(subject))))


def is_particular(tool: str, subject: str) -> bool:
    """Return whether a model could not guess the call: it uses a project's own script, task, runner or tests."""
    return tool == "terminal" and (bool(_PARTICULAR.search(subject)) or any(map(_is_own, commands_in(subject))))


def _is_own(command: Command) -> bool:
    runs_a_script = command.row.optional_subcommand == "run" and command.operands[:1] == ["run"]
    return runs_a_script or command.row.takes_tasks or command.row.runs or command.runs_tests


def system_of(text: str) -> str:
    """Whose paths it has, if any."""
    return "windows" if _WINDOWS_PATH.search(text) else "unix" if _UNIX_PATH.search(text) else ""


@lru_cache(maxsize=4096)
def kind_as_typed(tool: str, subject: str) -> str:
    """`python` and `python3` are two kinds here, since one may fail where the other works."""
    runs = [run for run in parse(subject).runs if not run.filters] if tool == "terminal" else []
    return f"{file_name(runs[-1].lead[-1])} {runs[-1].verb}" if runs else canonical(tool)


def name_for_picks(picks: Sequence[Example]) -> str:
    """From the words that were typed for the first, if any were."""
    typed = list(content_words(picks[0].intent).values()) if picks[0].intent_as_typed else []
    return name_from(" ".join(typed[: WORDS_IN_A_NAME + 1]), "") or name_for(picks)


def name_for(examples: Iterable[Example]) -> str:
    """From what they do, such as read-edit-pytest."""
    kinds = (shape(example.tool, example.arguments) for example in examples)
    counted = Counter(_DOES.get(kind, kind).split()[0].replace("_", "-") for kind in kinds if kind.strip())
    commonest = {word for word, _ in counted.most_common(WORDS_IN_A_NAME)}
    return name_from(" ".join(word for word in counted if word in commonest))
