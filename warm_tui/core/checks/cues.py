"""How a call is known before it runs: by its tool, and by its words."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

from ..aliases import canonical
from ..shell.lexer import lex
from ..shell.steps import command_in, every_step, value_of

SHELL = "terminal"

# What varies from call to call, as in `git push -u origin <branch>`.
PLACEHOLDER = re.compile(r"<[\w -]{1,30}>|…|(?<!\S)\.\.\.(?!\S)")
# A quoted word after one of these is a person's text, whatever it says.
_TAKES_TEXT = frozenset("-m -am -sm --message --title --body --grep --search --description --notes".split())
# As in --env=NAME=value.
_MOST_SIGNS = 4
_REDIRECTION = re.compile(r"(?<=[^\d<>&])[<>].*")


@dataclass(frozen=True)
class Cue:
    """For the shell the first word is the program, exactly as typed. For another tool, no words means every call."""

    tool: str = SHELL
    words: str = ""

    def __bool__(self) -> bool:
        return bool(words_of(self.words)) or self.tool not in (SHELL, "")

    def __str__(self) -> str:
        return self.words if self.tool == SHELL else f"{self.tool} {self.words}".strip()


@lru_cache(maxsize=2048)
def words_of(text: str) -> tuple[str, ...]:
    """Of a cue or a `use`. A placeholder is no word, and neither is a word that holds one."""
    marked = PLACEHOLDER.sub("\0", _with_tilde(text))
    return tuple(value_of(word) for command in lex(marked).commands for word in command.words if "\0" not in word)


class Call:
    """One call, read once for all the cues that are tried on it."""

    def __init__(self, tool: str, arguments: Mapping[str, Any] | None) -> None:
        self._tool = canonical(tool)
        self._arguments = dict(arguments) if isinstance(arguments, Mapping) else {}
        self._line = _with_tilde(command_in(self._tool, self._arguments))

    def bears(self, cue: Cue, use: str = "") -> bool:
        """A command that has the words of the right way, `use`, never does."""
        if canonical(cue.tool or SHELL) != self._tool:
            return False
        wanted, right = words_of(cue.words), words_of(use)
        if self._tool != SHELL:
            return self._has_arguments(wanted) and not (right and self._has_arguments(right))
        if not (wanted and self._every_word.issuperset(wanted)):
            return False
        return any(
            any(words[0] == wanted[0] and _in_order(wanted[1:], words[1:]) for words in forms)
            and not (right and _in_order(right, [*forms[0], *self._settings]))
            for forms in self._commands_by_first_word.get(wanted[0], ())
        )

    def follows(self, use: str) -> bool:
        """Whether it is made in the right way. `use` may name another tool."""
        if not (right := words_of(use)):
            return False
        if self._tool != SHELL:
            return self._has_arguments(word for word in right if canonical(word) != self._tool)
        return _in_order(right, [*(word for forms in self._commands for word in forms[0]), *self._settings])

    @cached_property
    def _commands(self) -> list[list[list[str]]]:
        """For each command of the line, its words from each wrapper on. The first has them all."""
        return [list(map(_values, step.as_called())) for step in every_step(self._line)]

    @cached_property
    def _every_word(self) -> frozenset[str]:
        """With the names of options and settings, so that most cues are ruled out at a glance."""
        words = {word for forms in self._commands for form in forms for word in form}
        names = (word[: sign.start()] for word in words for sign in islice(re.finditer("=", word), _MOST_SIGNS))
        return frozenset((*words, *names))

    @cached_property
    def _commands_by_first_word(self) -> dict[str, list[list[list[str]]]]:
        found: dict[str, list[list[list[str]]]] = {}
        for forms in self._commands:
            for first in {words[0] for words in forms}:
                found.setdefault(first, []).append(forms)
        return found

    @cached_property
    def _settings(self) -> list[str]:
        """The arguments beside the command, such as background=true."""
        return [_setting(name, value) for name, value in self._arguments.items() if name != "command"]

    @cached_property
    def _text(self) -> str:
        return _with_tilde("\n".join(_setting(name, value) for name, value in self._arguments.items()))

    def _has_arguments(self, words: Iterable[str]) -> bool:
        """Arguments have no order, and a word may be one part of a path."""
        return all(word in self._text and _whole(word).search(self._text) for word in words)


def _with_tilde(text: str) -> str:
    """Cleaning writes a cue's home folder as ~, and a call may spell it in any way."""
    for spelling in ("$HOME", "${HOME}", os.path.expanduser("~")):
        if len(spelling) > 1 and spelling in text:
            text = re.sub(rf"(?<![\w./-]){re.escape(spelling)}(?![\w.-])", "~", text)
    return text


def _setting(name: str, value: Any) -> str:
    return f"{name}={value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)}"


def _values(words: list[str]) -> list[str]:
    return [_value(word, before) for before, word in zip(["", *words], words, strict=False)]


def _value(word: str, before: str) -> str:
    if "'" in word or '"' in word or "\\" in word:
        return word if before in _TAKES_TEXT else value_of(word)
    return _REDIRECTION.sub("", word) if ">" in word or "<" in word else word


def _in_order(wanted: Iterable[str], words: Iterable[str]) -> bool:
    """An option or a setting with no value of its own stands for any."""
    rest = iter(words)
    return all(any(word == each or (word.startswith(f"{each}=")) for word in rest) for each in wanted)


@lru_cache(maxsize=1024)
def _whole(word: str) -> re.Pattern[str]:
    before = r"(?<!\w)(?<!\w[.-])" if word[0] not in "/=" else ""
    after = r"(?![.-]?\w)" if word[-1] not in "/=" else ""
    return re.compile(before + re.escape(word) + after)
