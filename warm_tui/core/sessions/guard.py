"""Judge a session's calls, as they are made, by the lessons that can hold or stop one."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from ..checks.branches import branch_in
from ..checks.calls import Call
from ..checks.evaluator import Checks, Conversation, Findings
from ..checks.failures import Ending
from ..checks.judge import Placed
from .holds import Breach, can_hold
from .in_force import InForce


class EarlierCall(NamedTuple):
    """A call that the session made before this process knew it. `caller` is a subagent's id, or ""."""

    tool: str
    arguments: dict[str, object]
    ending: Callable[[], Ending]
    caller: str = ""


class Guard:
    """The checks of one session, which started in `start`, and how it stands with them."""

    def __init__(self, start: str, lessons: Sequence[InForce] = ()) -> None:
        self.start = start
        self.conversation = Conversation(Checks(()), start, branch_in)
        self._lessons: list[InForce] = []
        self._placed: list[Placed] = []
        self.follow(lessons, tuple)

    def __bool__(self) -> bool:
        return bool(self._lessons)

    def follow(self, lessons: Sequence[InForce], earlier_calls: Callable[[], Iterable[EarlierCall]]) -> None:
        """Go on with these lessons. The earlier calls are read only for a check of order that has not seen them."""
        holding = [each for each in lessons if can_hold(each.lesson)]
        placed = [each.lesson.placed(each.folders) for each in holding]
        if placed != self._placed:
            known = self.conversation.checks.of_order.values()
            if new := [each for each in placed if each.check.require and all(each != old.placed for old in known)]:
                self.conversation.progress |= self._lived_through(new, earlier_calls()).progress
            self.conversation.checks = Checks(placed)
        self._lessons, self._placed = holding, placed

    def breaches(self, call: Call) -> list[Breach]:
        return self._broken(self.conversation.judge(call))

    def breaches_at_end(self) -> list[Breach]:
        """Return those of a turn that would end now."""
        return self._broken(self.conversation.judge_end())

    def _broken(self, findings: Findings) -> list[Breach]:
        broken = ((self._lessons[number].lesson, finding) for number, finding in findings.items() if finding.broken)
        return [Breach(lesson, finding.next_step, finding.episode) for lesson, finding in broken]

    def _lived_through(self, placed: Sequence[Placed], calls: Iterable[EarlierCall]) -> Conversation:
        past = Conversation(Checks(placed), self.start)
        for each in calls:
            past.record(past.read(each.tool, each.arguments, each.caller), each.ending, each.caller)
        return past
