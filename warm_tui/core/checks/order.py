"""The check of order: it is broken by a call, or by the end of a turn, while a required call is due."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ..shell.lexer import Simple
from .calls import Call, Place, Run
from .check import alternatives
from .judge import Finding, Judge, Placed

# A required command counts for one on the same line with at most so many between them.
LONGEST_CHAIN = 100
_OPENING, _CLOSING = ("{", "if", "for", "while", "until"), ("}", "fi", "done")
_OR_EXIT = "|| exit"


class Progress(NamedTuple):
    """How a conversation stands with one check. `due` has the numbers of the required calls that are still to come."""

    due: frozenset[int] = frozenset()
    last_edited: str = ""
    edits: int = 0
    # Whether a required call has been due since the last turn ended.
    came_up: bool = False


class OrderJudge(Judge):
    """It applies to every call that must wait for the required ones, or to the end of a turn in which one was due."""

    def __init__(self, placed: Placed) -> None:
        super().__init__(placed)
        self._required = [
            [self._words(text, is_required=True) for text in alternatives(each)] for each in self.check.require
        ]
        self.before = self._words(self.check.before) if self.check.before else None
        self._edited = self._globs(self.check.after_editing)
        self._all = frozenset(range(len(self._required)))

    def at_start(self) -> Progress:
        return Progress(frozenset() if self.check.after_editing else self._all)

    def with_all_due(self) -> Progress:
        return Progress(self._all)

    def judge(self, call: Call, progress: Progress | None = None) -> Finding | None:
        """With no `progress`, the call is the first of its conversation."""
        found = None
        for match in self._matches(self.before, call)[:LONGEST_CHAIN] if self.before else ():
            reached = self._after(call, progress or self.at_start(), True, until=max(0, match.at))
            if (found := self._finding(reached, match.answer)).broken:
                break
        return found

    def judge_end(self, progress: Progress, here: Place) -> Finding | None:
        """A step that is due once a session is asked for only where the session works."""
        is_due = progress.due and (progress.edits or not self.folders or self._folder_above(here.folder))
        return self._finding(progress, True) if is_due or progress.came_up else None

    def after(self, call: Call, progress: Progress, failed: bool) -> Progress:
        """Return how it stands once the call has run."""
        return self._after(call, progress, not failed, until=None)

    def _after(self, call: Call, progress: Progress, worked: bool, until: int | None) -> Progress:
        """With `until`, return how it stands when the line reaches the run at that place."""
        last_edit = -1
        for edit in call.edits if self.check.after_editing else ():
            is_made = worked and until is None if edit.at < 0 else until is None or edit.at < until
            if is_made and self._covers(self._edited, edit.path, call, edit.removes):
                last_edit = edit.at
                progress = Progress(self._all, os.path.basename(edit.path), progress.edits + 1, came_up=True)
        done = {
            number
            for number in (progress.due if worked else ())
            for words in self._required[number]
            for match in self._matches(words, call)
            if match.answer and match.at >= last_edit and (until is None or _must_succeed(call, match.at, until))
        }
        return progress._replace(due=progress.due - done, came_up=True) if done else progress

    def _finding(self, progress: Progress, answer: bool | None) -> Finding:
        if not progress.due:
            return Finding(False)
        steps = (" or ".join(f"`{words.text}`" for words in self._required[at]) for at in sorted(progress.due))
        since = f"; {progress.last_edited} changed since" if progress.last_edited else ""
        return Finding(answer, f"run {' and '.join(steps)} first{since}", progress.edits)


def _must_succeed(call: Call, at: int, until: int) -> bool:
    """Return whether the run at `until` is reached only if the one at `at` has worked."""
    if at < 0 or not 0 < until - at <= LONGEST_CHAIN or "!" in (own := call.runs[at].command.simple).words[:2]:
        return False
    later = {id(run.command.simple): run.command.simple for run in call.runs[at + 1 : until + 1]}
    joints = [each for each in _joints_after(own, later.values()) if each != "|"]
    stops_at_a_failure = joints[:1] == [_OR_EXIT] or (joints[:1] == [";"] and _exits_on_error(call.runs[:at]))
    return stops_at_a_failure or set(joints) == {"&&"}


def _joints_after(own: Simple, later: Iterable[Simple]) -> Iterator[str]:
    """Yield what joins it to each later command or block. The `then` of its own `if` is as good as `&&`."""
    level, blocks, previous = len(own.subshells) + 1, 0, own
    for simple in (each for each in later if each is not own and not each.substituted):
        first = simple.words[0]
        in_the_same_subshell = len(simple.subshells) >= level and simple.subshells[:level] == previous.subshells[:level]
        if first in ("else", "elif"):
            yield "||"
        elif not blocks and not in_the_same_subshell:
            yield "&&" if first == "then" else _OR_EXIT if f"{simple.joint} {first}" == _OR_EXIT else simple.joint
        opens = first in _OPENING or (first == "then" and not blocks)
        blocks, previous = max(0, blocks + opens - (first in _CLOSING)), simple


def _exits_on_error(earlier: Sequence[Run]) -> bool:
    settings = [run.command for run in earlier if run.command.program == "set" or run.command.row.is_a_shell]
    return any(each.has("-e") for each in settings) and not any("+e" in each.operands for each in settings)
