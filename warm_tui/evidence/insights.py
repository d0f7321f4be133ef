"""What the operator's own history says: the three premises, and error rates by tool and by model."""

import sys
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

from warm_tui.evidence.premises import Course, Finding, examine
from warm_tui.evidence.statistics import intervals
from warm_tui.evidence.statistics.intervals import Estimate, Unit
from warm_tui.hermes.tools import canonical
from warm_tui.history.browser import Browser
from warm_tui.history.classify import task_type
from warm_tui.history.index.entries import OPENING_CALLS, Session
from warm_tui.history.verdicts.outcome import FAILED, UNKNOWN

MOST_USED = 12


@dataclass(frozen=True)
class Insights:
    sessions: int
    findings: list[Finding]
    by_tool: dict[str, Estimate | None]
    by_model: dict[str, Estimate | None]


def _rates(groups: Mapping[str, list[Unit]]) -> dict[str, Estimate | None]:
    ranked = sorted(groups, key=lambda name: (-sum(calls for _, calls in groups[name]), name))
    return {name: intervals.rate(groups[name]) for name in ranked[:MOST_USED]}


def gather(browser: Browser, sessions: Sequence[Session]) -> Insights:
    sessions = [session for session in browser.without_trials(sessions) if session.score is not None]
    courses = []
    by_tool: defaultdict[str, list[Unit]] = defaultdict(list)
    by_model: defaultdict[str, list[Unit]] = defaultdict(list)
    for session, pairs in browser.scan(sessions):
        judged = [call for call in pairs.calls() if call.verdict is not UNKNOWN]
        tools, failures = [canonical(call.tool) for call in judged], [call.verdict is FAILED for call in judged]
        # A command's kind tells more of its risk than the name "terminal" does.
        kinds = [sys.intern(f"{tool} {pairs.kinds[call.position]}") for tool, call in zip(tools, judged, strict=True)]
        courses.append(Course(session.tally.messages, task_type(pairs.kinds[:OPENING_CALLS]), failures, kinds))
        by_model[session.info.model or "(not recorded)"].append(courses[-1].unit)
        failed = Counter(compress(tools, failures))
        for tool, calls in Counter(tools).items():
            by_tool[tool].append((failed[tool], calls))
    return Insights(len(courses), examine(courses), _rates(by_tool), _rates(by_model))
