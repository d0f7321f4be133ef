"""The calls of many sessions, with those that are the same counted as one."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from warm_tui.core.cancelling import IsCancelled
from warm_tui.hermes.tools import SUBJECT_CHARS
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import Session
from warm_tui.history.search import Match
from warm_tui.history.verdicts.outcome import Verdict

# The index cuts a command short, at a place that moves with the length of its numbers.
COMPARED_CHARS = SUBJECT_CHARS - 20
# A number that stands alone in a command, as in `gh pr view 325` and pulls/325/files
_NUMBER = re.compile(r"(?<![\w.])\d+(?![\w.])")
# A call's verdict, tool and subject
_Alike = tuple[Verdict, str, str]


class Repeated(NamedTuple):
    """A call by its session and position, and how many `times` the same was made."""

    session: Session
    position: int
    times: int = 1


def one_by_one(matches: Sequence[Match]) -> list[Repeated]:
    return [Repeated(session, position) for session, positions in matches for position in positions]


def grouped(browser: Browser, matches: Sequence[Match], cancelled: IsCancelled) -> list[Repeated]:
    """The first of each tool, subject and verdict, the most repeated first. A command's numbers do not count."""
    wanted = {session.id: positions for session, positions in matches if positions}
    firsts: dict[_Alike, tuple[Session, int]] = {}
    times: Counter[_Alike] = Counter()
    sessions = [session for session, positions in matches if positions]
    for session, pairs in browser.scan(sessions, cancelled):
        for position in (position for position in wanted[session.id] if position < len(pairs)):
            times[call := (pairs.verdicts[position], pairs.tools[position], pairs.subjects[position])] += 1
            firsts.setdefault(call, (session, position))
    groups: dict[_Alike, Repeated] = {}
    for call, count in times.items():
        verdict, tool, subject = call
        key = (verdict, tool, _NUMBER.sub("0", subject)[:COMPARED_CHARS]) if tool == "terminal" else call
        group = groups.get(key) or Repeated(*firsts[call], 0)
        groups[key] = Repeated(group.session, group.position, group.times + count)
    return sorted(groups.values(), key=lambda group: -group.times)
