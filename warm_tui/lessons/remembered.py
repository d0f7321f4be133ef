"""Remember how checks did on the whole history, so that only a new check or a changed session is judged."""

from collections.abc import Sequence

from msgspec import Struct

from warm_tui.core.cancelling import IsCancelled, never
from warm_tui.core.checks.judge import Placed
from warm_tui.history.browser import Browser
from warm_tui.history.caches import CacheFile, code_checksum
from warm_tui.history.index.entries import Session
from warm_tui.history.past_calls import families
from warm_tui.lessons import trying
from warm_tui.lessons.trying import BySession

# Beside those that are asked for, so that showing one lesson does not forget the rest.
OTHERS_KEPT = 250


class _Remembered(Struct):
    """`sessions` has how far each was read, and how many of its calls had failed, which an overrule changes."""

    sessions: dict[str, tuple[int, int, int]] = {}
    checks: list[tuple[Placed, BySession]] = []


def judge(
    browser: Browser, name: str, placed: Sequence[Placed], sessions: Sequence[Session], cancelled: IsCancelled = never
) -> list[BySession]:
    """Return how each check does in these sessions. They are much the same each time that this `name` is given."""
    if not placed:
        return []
    workspace, version = browser.workspace, code_checksum("core", "hermes", "history", "lessons")
    file = CacheFile(workspace.cache, workspace.home, f"{name}-calls", _Remembered, f"{version} {workspace.database!a}")
    known, stamps = file.read() or _Remembered(), {each.id: (*each.message_ids, each.tally.failed) for each in sessions}
    # A step that one session of a conversation takes counts for the others.
    changed = [each for each in sessions if known.sessions.get(each.id) != stamps[each.id]]
    stale = {each.id for family in families(changed, sessions) for each in family}
    earlier = dict(known.checks)
    wanted = list(dict.fromkeys([*placed, *list(earlier)[:OTHERS_KEPT]]))
    old, new = [each for each in wanted if each in earlier], [each for each in wanted if each not in earlier]
    found: dict[Placed, BySession] = {}
    for checks, among in ((old, [each for each in sessions if each.id in stale]), (new, sessions)):
        for each, judged in zip(checks, trying.judge(browser, checks, among, cancelled), strict=True):
            still_true = {key: own for key, own in earlier.get(each, {}).items() if key in stamps and key not in stale}
            found[each] = still_true | judged
    if new or stale:
        file.write(_Remembered(stamps, [(each, found[each]) for each in wanted]))
    return [found[each] for each in placed]
