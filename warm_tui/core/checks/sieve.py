"""Tell at a glance which of many calls cannot concern any check, since reading a shell line is slow.

It goes by clues: words that a call must hold, however it is spelled. They are the names of programs and subcommands
and the plain parts of globs, and never an option, which has other spellings.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..aliases import canonical
from ..shell.programs import PROGRAMS, UNKNOWN
from .branches import BRANCH_COMMANDS
from .calls import EDITING_TOOLS, FOLDER_PROGRAMS, SHELL
from .evaluator import Checks
from .judge import Judge
from .words import Words

BETWEEN_CALLS = "\x1f"

Clue = frozenset[bytes]

_LETTERS_ONLY = bytes(
    ord("\n") if chr(byte) == BETWEEN_CALLS else bytes([byte]).lower()[0] if bytes([byte]).isalpha() else ord(" ")
    for byte in range(256)
)


def _letters(text: str) -> bytes:
    """Return the text in lower case, with a line for each call and spaces for all that is no letter.

    A redirection to a file becomes a word.
    """
    return text.encode(errors="replace").replace(b">", b" redirected ").translate(_LETTERS_ONLY)


def _clue(*texts: str) -> Clue:
    return frozenset(_letters(" ".join(text for text in texts if "*" not in text)).split())


_MOVES = _clue(*FOLDER_PROGRAMS, *(command.split()[-1] for command in BRANCH_COMMANDS))
_WRITING = _clue(">", *(name.split()[-1] for name, row in PROGRAMS.items() if row.may_write))


def _may_edit(tool: str, words: set[bytes]) -> bool:
    return not _WRITING.isdisjoint(words) if tool == SHELL else canonical(tool) in EDITING_TOOLS


def _clues_of(words: Words) -> Iterator[Clue]:
    """Yield a clue for each name that the program may be called by."""
    for stage in words.stages:
        stage = stage.chain[0] if words.as_typed else stage
        row = PROGRAMS.get(stage.program, UNKNOWN)
        if not stage.program:
            rest = [setting.partition("=")[0] for setting in stage.settings]
        elif row.subcommands and not stage.subcommands:
            rest = [value.partition("=")[0] for value in stage.values]
        else:
            rest = [name for name in stage.needed_subcommands[:1] if name not in row.usual_subcommands]
        others = (name for name, other in PROGRAMS.items() if stage.program and other.same_as == stage.program)
        yield from (_clue(name, *rest) for name in (stage.program, *others))


class _Wanted(NamedTuple):
    """What some words and globs look for. The files in `edited` matter only when they are changed."""

    commands: set[Clue]
    paths: set[Clue]
    edited: set[Clue]
    tools: set[str]

    @classmethod
    def by(cls, words: Iterable[Words], judges: Iterable[Judge] = ()) -> "_Wanted":
        words = list(words)
        wanted = cls({clue for each in words for clue in _clues_of(each)}, set(), set(), {each.tool for each in words})
        for judge in judges:
            only_edits = judge.check.after_editing or (judge.check.adding and not judge.check.reading)
            clues = (_clue(*plain) for globs in judge.globs for plain in globs.plain_words)
            (wanted.edited if only_edits else wanted.paths).update(clues)
        return wanted


class Sieve:
    def __init__(self, checks: Checks) -> None:
        # The steps and edits of a check of order matter only in a conversation that makes the call that must wait.
        waiting: dict[Words | None, list[Judge]] = {None: []}
        for number, judge in checks.judges.items():
            waiting.setdefault(checks.of_order[number].before if number in checks.of_order else None, []).append(judge)
        self._groups = [
            (before and _Wanted.by([before]), _Wanted.by((words for each in own for words in each.words), own))
            for before, own in waiting.items()
        ]

    def positions(self, family: Sequence[tuple[str, Sequence[str]]], start: str) -> list[list[int]]:
        """Return the calls to read in each session of a conversation that started in that folder.

        A session is given as its calls' commands and paths, with BETWEEN_CALLS between them, and as their tools.
        """
        texts = [_letters(text) for text, _ in family]
        folders = set(_letters(start).split())
        present = folders.union(*(text.split() for text in texts))
        tools = {canonical(tool).casefold() for _, own in family for tool in set(own)}
        commands, paths, edited, named = set[Clue](), set[Clue](), set[Clue](), set[str]()
        for before, wanted in self._groups:
            if not before or any(map(present.issuperset, before.commands)) or not before.tools.isdisjoint(tools):
                commands.update(filter(present.issuperset, wanted.commands))
                paths.update(filter(present.issuperset, wanted.paths))
                edited.update(filter(present.issuperset, wanted.edited))
                named |= wanted.tools & tools
        if not (commands or paths or edited or named):
            return [[] for _ in family]
        calls = [[set(line.split()) for line in text.split(b"\n")] for text in texts]
        if not _MOVES.isdisjoint(present):
            commands.update(frozenset((move,)) for move in _MOVES)
            folders = folders.union(*(words for own in calls for words in own if not _MOVES.isdisjoint(words)))
        # A part of a path may stand in the folder from which the call names the rest.
        paths, edited = ({clue - folders for clue in clues} for clues in (paths, edited))
        return [
            [
                at
                for at, (tool, words) in enumerate(zip(own_tools, own, strict=False))
                if (tool == SHELL and any(map(words.issuperset, commands)))
                or (paths and any(map(words.issuperset, paths)))
                or (edited and _may_edit(tool, words) and any(map(words.issuperset, edited)))
                or (named and canonical(tool).casefold() in named)
            ]
            for (_, own_tools), own in zip(family, calls, strict=True)
        ]
