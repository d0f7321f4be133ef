"""Group a history's failed calls into mistakes."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from warm_tui.core.cancelling import IsCancelled, never
from warm_tui.core.display import one_line
from warm_tui.history.browser import Browser
from warm_tui.history.failures import records
from warm_tui.history.failures.particulars import is_of_the_moment
from warm_tui.history.failures.records import NAME_CHARS
from warm_tui.history.index.entries import Session
from warm_tui.history.projects import project_of
from warm_tui.lessons import votes
from warm_tui.lessons.recurring import Mistake, Occurrence

NO_HABITS = (records.WORK, records.PATH, records.BLIP, records.DECLINED)

_BARE = re.compile(r"\W*|exit\W*\d*")

Groups = dict[str, list[Occurrence]]


def find(browser: Browser, sessions: Sequence[Session], cancelled: IsCancelled = never) -> list[Mistake]:
    """Habits first, by the sessions that repeat them, and the more recent among equals."""
    groups: Groups = defaultdict(list)
    newest_first = sorted(browser.without_trials(sessions), key=lambda session: -session.info.started_at)
    for session, failures in browser.failures(newest_first, cancelled):
        for failure in failures:
            groups[failure.cause.key].append(Occurrence(session, failure))
    mistakes = [*_loosely_alike(groups), *(each for key, found in groups.items() for each in _by_culprit(key, found))]
    return sorted(
        (each for mistake in mistakes for each in _by_project(mistake)),
        key=lambda m: (not (m.is_habit and m.recurs), -m.sessions, -m.made_in[0].info.started_at, m.key),
    )


def _recurs(found: list[Occurrence]) -> bool:
    return found[0].session is not found[-1].session


def _loosely_alike(groups: Groups) -> list[Mistake]:
    """Takes out the groups whose errors differ only in the words of their own calls, such as the name of a host.

    Where two such errors each recur, the word is part of the cause, and they stay apart.
    """
    keys: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
    for key, found in groups.items():
        if loose := next((each.failure for each in found if each.failure.loose_gist), None):
            keys[loose.cause.program, loose.loose_gist].append(key)
    mistakes = []
    for (program, gist), alike in keys.items():
        once = [key for key in alike if not _recurs(groups[key])]
        if len(joined := alike if len(alike) - len(once) < 2 else once) > 1:
            found = [each for key in joined for each in groups.pop(key)]
            found.sort(key=lambda each: (-each.session.info.started_at, each.session.info.id, each.failure.position))
            mistakes.append(Mistake(f"{program} {gist}", one_line(f"{program}: {gist}", NAME_CHARS), found))
    return mistakes


def _by_culprit(key: str, found: list[Occurrence]) -> Iterator[Mistake]:
    """A wrong path or an unknown name is a slip, until several sessions get the very same one wrong."""
    cause = found[0].failure.cause
    by_culprit: Groups = defaultdict(list)
    for each in found if cause.kind in (records.PATH, records.WORK) else ():
        by_culprit[each.failure.cause.culprit].append(each)
    shared = {name: own for name, own in by_culprit.items() if name and _recurs(own) and not is_of_the_moment(name)}
    for culprit, own in shared.items():
        name = f"{culprit} does not exist" if cause.kind == records.PATH else f"{cause.name} ({culprit})"
        yield Mistake(f"{key} {culprit}", one_line(name, NAME_CHARS), own)
    if rest := [each for each in found if each.failure.cause.culprit not in shared] if shared else found:
        mistake = Mistake(key, cause.name, rest, cause.kind not in NO_HABITS)
        # A time-out or a bare exit code says nothing of its cause, so it is a habit only if one change puts it right.
        is_mute = cause.line == "timed out" or bool(_BARE.fullmatch(cause.name.removeprefix(f"{cause.program}: ")))
        yield replace(mistake, is_habit=bool(votes.count(mistake))) if is_mute else mistake


def _by_project(mistake: Mistake) -> list[Mistake]:
    """One error that two projects put right in different ways is two mistakes."""
    if not (mistake.is_habit and mistake.recurs and any(each.failure.fix for each in mistake.occurrences)):
        return [mistake]
    by_project: Groups = defaultdict(list)
    for each in mistake.occurrences:
        by_project[project_of(each.session.info.cwd)].append(each)
    agreeing: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
    for project, own in by_project.items() if len(by_project) > 1 else ():
        if project and _recurs(own) and (change := votes.count(replace(mistake, occurrences=own))):
            agreeing[change.new].append(project)
    if len(agreeing) < 2:
        return [mistake]
    parts = []
    for folders in map(sorted, agreeing.values()):
        own = [each for each in mistake.occurrences if project_of(each.session.info.cwd) in folders]
        parts.append(replace(mistake, key=f"{mistake.key} in {folders[0]}", occurrences=own, folders=tuple(folders)))
    settled = {folder for part in parts for folder in part.folders}
    rest = [each for each in mistake.occurrences if project_of(each.session.info.cwd) not in settled]
    return [*parts, *([replace(mistake, occurrences=rest)] if rest else [])]
