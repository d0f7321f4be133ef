"""Try checks on many sessions, and remember the results, so that only a new check or a changed session is judged."""

from collections.abc import Sequence

from msgspec import Struct

from warm_tui.core.checks.judge import Placed
from warm_tui.history.browser import Browser
from warm_tui.history.caches import CacheFile, code_checksum
from warm_tui.history.cancelling import IsCancelled
from warm_tui.history.index.entries import Session
from warm_tui.history.past_calls import families
from warm_tui.lessons import trying
from warm_tui.lessons.trying import Tried


class Judged(Struct, array_like=True, gc=False):
    """The positions of a session's calls that broke a check, that kept it, and that could not be judged."""

    broken: list[int] = []
    kept: list[int] = []
    unjudged: list[int] = []


# By the id of each session in which the check came up
BySession = dict[str, Judged]


class _Remembered(Struct):
    """`sessions` has how far each was read, and how many of its calls had failed, which an overrule changes."""

    sessions: dict[str, tuple[int, int, int]] = {}
    checks: dict[str, BySession] = {}


def judge(
    browser: Browser, placed: Sequence[Placed], sessions: Sequence[Session], cancelled: IsCancelled
) -> list[BySession]:
    """Return how each check does in these sessions."""
    if not placed:
        return []
    workspace, version = browser.workspace, code_checksum("core", "hermes", "history", "lessons")
    file = CacheFile(workspace.cache, workspace.home, "audit-calls", _Remembered, f"{version} {workspace.database!a}")
    known, stamps = file.read() or _Remembered(), {each.id: (*each.message_ids, each.tally.failed) for each in sessions}
    # A step that one session of a conversation takes counts for the others.
    changed = [each for each in sessions if known.sessions.get(each.id) != stamps[each.id]]
    stale = {each.id for family in families(changed, sessions) for each in family}
    found: dict[str, BySession] = {}
    old = [each for each in dict.fromkeys(placed) if ascii(each) in known.checks]
    new = [each for each in dict.fromkeys(placed) if ascii(each) not in known.checks]
    for checks, among in ((old, [each for each in sessions if each.id in stale]), (new, sessions)):
        for each, tried in zip(checks, trying.try_checks(browser, checks, among, cancelled), strict=True):
            earlier = known.checks.get(ascii(each), {}).items()
            still_true = {name: own for name, own in earlier if name in stamps and name not in stale}
            found[ascii(each)] = still_true | _by_session(tried)
    if new or stale:
        file.write(_Remembered(stamps, found))
    return [found[ascii(each)] for each in placed]


def _by_session(tried: Tried) -> BySession:
    found: BySession = {}
    for session, positions in tried.calls:
        found.setdefault(session.id, Judged()).broken.extend(positions)
    for session, positions in tried.kept:
        found.setdefault(session.id, Judged()).kept.extend(positions)
    for session, positions in tried.unjudged_calls:
        found.setdefault(session.id, Judged()).unjudged.extend(positions)
    return found
