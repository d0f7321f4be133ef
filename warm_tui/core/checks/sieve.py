"""Tell at a glance which of many calls cannot concern any check, since reading a shell line is slow."""

import re
from collections.abc import Iterable, Sequence

from ..aliases import canonical
from ..shell.programs import PROGRAMS, UNKNOWN
from .calls import BRANCH_COMMANDS, FOLDER_PROGRAMS
from .evaluator import Checks

BETWEEN_CALLS = "\x1f"

_LETTERS_ONLY = bytes(
    byte if chr(byte) == BETWEEN_CALLS else ord(chr(byte).lower()) if bytes([byte]).isalpha() else ord(" ")
    for byte in range(256)
)


def _letters(text: str) -> bytes:
    """Return the text's words in lower case, each between spaces."""
    return f" {text} ".replace(BETWEEN_CALLS, f" {BETWEEN_CALLS} ").encode(errors="replace").translate(_LETTERS_ONLY)


def _needles(name: str) -> list[bytes]:
    """Return words of which a line that runs this program, or this subcommand, has one, however it is spelled."""
    program, _, subcommand = name.partition(" ")
    if subcommand and subcommand not in PROGRAMS.get(program, UNKNOWN).usual_subcommands:
        spellings = [subcommand]
    else:
        spellings = [program, *(other for other, row in PROGRAMS.items() if program and row.same_as == program)]
    longest = (max(_letters(each).split(), key=len, default=b"") for each in spellings)
    return [b" %b " % word if word else b"" for word in longest]


class Sieve:
    """It looks only for the names of programs and for the letters of globs, never for an option or an operand."""

    def __init__(self, checks: Checks) -> None:
        self._tools = {words.tool for judge in checks.judges.values() for words in judge.words}
        self._of_commands = {needle for name in checks.by_name for needle in _needles(name)}
        self._of_paths = {fragment.encode() for fragment in checks.by_fragment}
        self._moves = [needle for name in (*FOLDER_PROGRAMS, *BRANCH_COMMANDS) for needle in _needles(name)]
        self._wanted = [*self._of_commands, *self._of_paths]

    def narrow_to(self, texts: Iterable[str]) -> None:
        """Look from now on only for what these texts hold. It saves much time where there are many checks."""
        words = b" %b " % b" ".join(set(_letters(" ".join(texts)).split()))
        self._wanted = [needle for needle in (*self._of_commands, *self._of_paths) if needle in words]

    def positions(self, text: str, tools: Sequence[str], start: str) -> list[int]:
        """Return the calls to read. `text` has each call's command or paths, with BETWEEN_CALLS between them."""
        named = {tool for tool in set(tools) if canonical(tool).casefold() in self._tools}
        letters, folder = _letters(text) if self._wanted or named else b"", _letters(start)
        present = [needle for needle in self._wanted if needle in letters]
        of_paths = self._of_paths.intersection(present)
        if any(fragment in folder for fragment in self._of_paths):
            return list(range(len(tools)))
        if not (present or named):
            return []
        found: list[int] = []
        calls = letters.split(BETWEEN_CALLS.encode())
        wanted = re.compile(b"|".join(map(re.escape, [*present, *self._moves]))).search
        for at, (tool, call) in enumerate(zip(tools, calls, strict=False)):
            if tool in named or wanted(call):
                # After a move into a folder that a glob names, any path may lie in it.
                if any(each in call for each in of_paths) and any(each in call for each in self._moves):
                    return [*found, *range(at, len(tools))]
                found.append(at)
        return found
