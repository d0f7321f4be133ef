"""Where a mistake belongs, and whether it is over: both show in the calls that worked in other sessions."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property

from warm_tui.core.checks.calls import SHELL
from warm_tui.core.checks.check import Check, Kind
from warm_tui.core.checks.judge import Placed
from warm_tui.history.browser import Browser
from warm_tui.history.failures import records
from warm_tui.history.index.entries import Session
from warm_tui.history.projects import is_under, project_of, projects_of
from warm_tui.history.verdicts.outcome import OK
from warm_tui.lessons import trying
from warm_tui.lessons.draft import Draft
from warm_tui.lessons.recurring import Mistake

SESSIONS_SEARCHED = 300
# A mistake is over once its call has worked in this many later sessions.
WORKING_SESSIONS = 2
# A mistake that is made in more projects than this belongs to none of them.
MOST_FOLDERS = 3

# uv run pytest, npx tsc, .venv/bin/pytest
_OF_A_PROJECT = re.compile(r"^\S+ (?:run|exec)\b|^(?:npx|bunx|make|just)\b|^[^/~\s]\S*/")


def failing_call(mistake: Mistake) -> str:
    """The words that fail every time that they are used, if there are such."""
    cause = mistake.cause
    if mistake.tool == SHELL and cause.kind in (records.PROGRAM, records.BROKEN):
        return cause.culprit
    if mistake.tool == SHELL and cause.kind in (records.OPTION, records.WORD):
        return f"{cause.program} {cause.culprit}"
    return ""


def _is_about_a_tool(mistake: Mistake, remedy: Draft | None) -> bool:
    is_about_files = remedy is not None and remedy.check.kind in (Kind.FILE, Kind.ORDER)
    return mistake.tool not in (SHELL, "") and not mistake.said and not is_about_files


def _is_about_the_machine(mistake: Mistake, check: Check) -> bool:
    """Return whether a program is missing or broken, and the remedy is nothing of a project's own."""
    is_missing = mistake.cause.kind in (records.PROGRAM, records.BROKEN) and "/" not in mistake.cause.culprit
    return is_missing and not mistake.said and not any(map(_OF_A_PROJECT.search, check.use))


def _avoiding(words: str) -> Check:
    return Check.from_data({"avoid": words})


class RecentWork:
    """The commands that worked in the newest sessions."""

    def __init__(self, browser: Browser, sessions: Sequence[Session]) -> None:
        self._browser, self._sessions = browser, sessions
        self._worked: dict[Check, set[str]] = {}

    @cached_property
    def _newest(self) -> list[Session]:
        real = sorted(self._browser.without_trials(self._sessions), key=lambda session: -session.info.started_at)
        return real[:SESSIONS_SEARCHED]

    def _where_it_works(self, check: Check, sessions: Iterable[Session]) -> list[Session]:
        """Return those in which a call that the check would avoid, as typed, has worked."""
        if check not in self._worked:
            (tried,) = trying.try_checks(self._browser, [Placed(check, as_typed=True)], self._newest)
            positions = {session.id: calls for session, calls in tried.calls}
            self._worked[check] = {
                session.id
                for session, pairs in self._browser.scan([session for session, _ in tried.calls])
                if any(call.verdict is OK and call.position in positions[session.id] for call in pairs.calls())
            }
        return [session for session in sessions if session.id in self._worked[check]]

    def folders_of(self, mistake: Mistake, remedy: Draft | None) -> tuple[str, ...]:
        """Those that its lesson is for, or none for everywhere."""
        folders = projects_of(session.info.cwd for session in mistake.made_in)
        if mistake.folders or not folders or _is_about_a_tool(mistake, remedy):
            return mistake.folders
        if len(folders) > MOST_FOLDERS:
            return ()
        check = remedy.check if remedy else _avoiding(failing_call(mistake))
        outside = {cwd for cwd in {each.info.cwd for each in self._newest} if not is_under(project_of(cwd), folders)}
        elsewhere = [each for each in self._newest if each.info.cwd in outside]
        if failing_call(mistake) and elsewhere and self._where_it_works(check, elsewhere):
            return folders
        if len(folders) > 1:
            return ()
        if not _is_about_the_machine(mistake, check):
            return folders
        # With nothing to show that it holds in the other projects, what was learnt in one stays there.
        return folders if elsewhere and not self._where_it_works(Check(check.use), elsewhere) else ()

    def is_over(self, mistake: Mistake, folders: Sequence[str]) -> bool:
        """Whether the call that always failed has worked since, as when a missing program was installed."""
        last = mistake.made_in[0].info.started_at
        later = (each for each in self._newest if each.info.started_at > last)
        here = [each for each in later if not folders or is_under(project_of(each.info.cwd), folders)]
        return bool(here) and len(self._where_it_works(_avoiding(failing_call(mistake)), here)) >= WORKING_SESSIONS
