"""What a project does again and again, which is what a model that is new to it would have to find out."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from warm_tui.history.browser import Browser
from warm_tui.history.effects import work_in
from warm_tui.history.index.entries import Session
from warm_tui.history.projects import without_worktree
from warm_tui.history.verdicts.outcome import OK

SESSIONS_SURVEYED, CALLS_SURVEYED = 300, 20_000
# Every model knows these, so that they recur says nothing of the project.
_KNOWN_TO_ALL = frozenset("git mkdir cp mv rm touch chmod cat echo printf tee sed python node bash sh curl".split())


def own_commands(tool: str, subject: str) -> list[str]:
    names = work_in(tool, subject) if tool == "terminal" else ()
    return [name for name in names if name.partition(" ")[0] not in _KNOWN_TO_ALL]


def of_projects(browser: Browser, sessions: Sequence[Session]) -> Counter[str]:
    """For each command, how many sessions in the same projects as these ran it well."""
    projects = {without_worktree(session.info.cwd) for session in sessions}
    near = [session for session in browser.sessions() if without_worktree(session.info.cwd) in projects]
    surveyed = browser.without_trials(near[:SESSIONS_SURVEYED])
    counted: Counter[str] = Counter()
    for _, pairs in browser.scan(surveyed):
        worked = dict.fromkeys(call.subject for call in pairs.calls() if call.tool == "terminal" and call.verdict is OK)
        share = islice(worked, CALLS_SURVEYED // len(surveyed))
        counted.update({name for command in share for name in own_commands("terminal", command)})
    return counted
