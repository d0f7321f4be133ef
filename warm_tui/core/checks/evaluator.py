"""The one evaluator. It judges a past call, a live one and one that the operator tries, so that they cannot differ."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any

from .calls import FOLDER_PROGRAMS, Call, Place
from .check import Check, Kind
from .commands import CommandJudge
from .failures import Ending, hides_its_status
from .files import FileJudge
from .judge import Finding, Judge, Placed
from .order import OrderJudge, Progress

_WORD = re.compile("[a-z]+")
_JUDGES = {Kind.COMMAND: CommandJudge, Kind.FILE: FileJudge, Kind.ORDER: OrderJudge}

# By the check's place in the list that was given.
Findings = dict[int, Finding]


@lru_cache(maxsize=1024)
def judge_of(placed: Placed) -> Judge | None:
    return _JUDGES[placed.check.kind](placed) if placed.check.kind else None


def breaks(call: Call, check: Check, as_typed: bool = False) -> bool:
    """Return whether a call breaks a check on its own, wherever it is made. No call alone breaks a check of order."""
    judge = judge_of(Placed(check, (), as_typed))
    finding = judge.judge(call) if judge and check.kind is not Kind.ORDER else None
    return bool(finding and finding.broken)


class Checks:
    """Some checks, arranged so that a call meets only those that may concern it."""

    def __init__(self, checks: Iterable[Placed]) -> None:
        self.judges = {number: judge for number, placed in enumerate(checks) if (judge := judge_of(placed))}
        self.of_order = {number: judge for number, judge in self.judges.items() if isinstance(judge, OrderJudge)}
        self.of_ends = {number: judge for number, judge in self.of_order.items() if judge.check.before_finishing}
        self._by_tool: dict[str, set[int]] = {}
        self._by_name: dict[str, set[int]] = {}
        self._by_word_in_path: dict[str, set[int]] = {}
        for number, judge in self.judges.items():
            for words in judge.words:
                self._by_tool.setdefault(words.tool, set()).add(number)
                for name in words.names:
                    self._by_name.setdefault(name, set()).add(number)
            for plain in (plain for globs in judge.globs for plain in globs.plain_words):
                self._by_word_in_path.setdefault(max(plain, key=len, default=""), set()).add(number)
        self._adding = {number for number, judge in self.judges.items() if judge.check.adding}

    def need_all_of(self, call: Call) -> bool:
        """Return whether a call to another tool than the shell is judged by more than its paths."""
        is_named = call.tool.casefold() in self._by_tool
        return not call.runs and (is_named or bool(self._adding and self._adding.intersection(self.concerning(call))))

    def concerning(self, call: Call) -> list[int]:
        """Return the numbers of the checks that may apply to the call, which keeps the answer."""
        if self in call.concerns:
            return call.concerns[self]
        found = set(self._by_tool.get(call.tool.casefold(), ()))
        for name in call.runs_by_name if call.runs else ():
            found.update(self._by_name.get(name, ()))
        if self._by_word_in_path and (call.reads or call.edits):
            paths = " ".join([*call.reads, *(edit.path for edit in call.edits)]).lower()
            for word in self._by_word_in_path.keys() & {"", *_WORD.findall(paths)}:
                found |= self._by_word_in_path[word]
        return call.concerns.setdefault(self, sorted(found))


class Conversation:
    """How a session stands with some checks: where its shell is, and which required calls are due.

    Its continuations and subagents share it. Each `caller` has a shell of its own, which starts in `start`.
    """

    def __init__(self, checks: Checks, start: str, branch_in: Callable[[str], str] | None = None) -> None:
        self.checks, self._start, self._branch_in = checks, Place.at(start), branch_in
        self.progress: dict[OrderJudge, Progress] = {}
        self._places: dict[str, Place] = {}

    def read(self, tool: str, arguments: Mapping[str, Any] | None, caller: str = "") -> Call:
        return Call(tool, arguments, self.place_of(caller), self._branch_in)

    def place_of(self, caller: str) -> Place:
        return self._places.get(caller, self._start)

    def judge(self, call: Call) -> Findings:
        """Return what each check that applies to the call makes of it."""
        found = {}
        for number in self.checks.concerning(call):
            judge = self.checks.judges[number]
            if isinstance(judge, OrderJudge):
                finding = judge.judge(call, self.progress.get(judge))
            elif judge in call.findings:
                finding = call.findings[judge]
            else:
                finding = call.findings[judge] = judge.judge(call)
            if finding:
                found[number] = finding
        return found

    def record(self, call: Call, ending: Callable[[], Ending], caller: str = "") -> None:
        """Take in a call that has ended. How it ended is asked only if that matters."""
        of_order = self.checks.of_order
        judges = [of_order[number] for number in self.checks.concerning(call) if number in of_order] if of_order else []
        if not (judges or call.place_after is not call.place) or (ended := ending()) is Ending.NEVER_RAN:
            return
        failed = hides_its_status(call.line) if ended is Ending.SHOWS_FAILURE else ended is not Ending.WORKED
        if call.place_after is not call.place:
            ends_on_cd = call.runs[-1].command.program in FOLDER_PROGRAMS
            could_not_go = ended is Ending.FOUND_NO_FOLDER or (ended is Ending.FAILED and ends_on_cd)
            place = call.place_after._replace(branch="") if failed else call.place_after
            self._places[caller] = call.place if could_not_go else place
        for judge in judges:
            self.progress[judge] = judge.after(call, self.progress.get(judge) or judge.at_start(), failed)

    def judge_end(self) -> Findings:
        """Return what the checks of --before-finishing make of a turn that ends now."""
        here = self.place_of("")
        found = {
            number: judge.judge_end(self.progress.get(judge) or judge.at_start(), here)
            for number, judge in self.checks.of_ends.items()
        }
        return {number: finding for number, finding in found.items() if finding}

    def start_turn(self) -> None:
        self.progress = {
            judge: own._replace(came_up=False) if own.came_up else own for judge, own in self.progress.items()
        }
