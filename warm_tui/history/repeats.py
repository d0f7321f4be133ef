"""The calls of many sessions, with those that are the same counted as one."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from warm_tui.history.browser import Browser
from warm_tui.history.cancelling import Cancelled, IsCancelled
from warm_tui.history.index.entries import SEPARATOR, Session
from warm_tui.history.search import Match


class Repeated(NamedTuple):
    """A call by its session and position, and how many `times` the same was made."""

    session: Session
    position: int
    times: int = 1


def one_by_one(matches: Sequence[Match]) -> list[Repeated]:
    return [Repeated(session, position) for session, positions in matches for position in positions]


def grouped(browser: Browser, matches: Sequence[Match], cancelled: IsCancelled) -> list[Repeated]:
    """The first of each tool, subject and verdict, the most repeated first."""
    wanted = {session.id: positions for session, positions in matches if positions}
    firsts: dict[tuple[str, str, str], tuple[Session, int]] = {}
    times: Counter[tuple[str, str, str]] = Counter()
    sessions = [session for session, positions in matches if positions]
    for session, (verdicts, tools, subjects) in browser.columns(sessions, "verdicts", "tools", "subjects"):
        if cancelled():
            raise Cancelled
        calls = list(zip(verdicts, tools.split(SEPARATOR), subjects.split(SEPARATOR), strict=False))
        for position in (position for position in wanted[session.id] if position < len(calls)):
            times[call := calls[position]] += 1
            firsts.setdefault(call, (session, position))
    return [Repeated(*firsts[call], count) for call, count in times.most_common()]
