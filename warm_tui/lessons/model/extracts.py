"""Choose what a model is shown: groups of failures, results that recur, and what the user typed after a call."""

import math
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from warm_tui.core.display import plural
from warm_tui.history.failures import records
from warm_tui.history.index.entries import Session
from warm_tui.lessons.listing import NEW, ListedMistake
from warm_tui.lessons.recurring import Mistake, Occurrence, Said

GROUPS, ONE_OFFS = 22, 25
EPISODES = 4
# A group of this many sessions may hold several habits, so it shows half as many episodes again.
LARGE_GROUP = 20
SESSIONS_SAMPLED = 40
# Of a larger group, an answer is held against the newest calls only.
CALLS_TRIED = 400


@dataclass(frozen=True)
class Extract:
    """A group of like calls, of which `episodes` are shown, or one thing that the user typed.

    It is asked about once for each `key`. `source` is the counted mistake that its calls belong to. A group
    that `is_broad` may hold several habits, and calls that are none. With `is_declined` it is one call that the user
    declined, giving a reason.
    """

    key: str
    heading: str = ""
    calls: Sequence[Occurrence] = ()
    episodes: Sequence[Occurrence] = ()
    source: Mistake | None = None
    said: Said | None = None
    is_broad: bool = False
    is_declined: bool = False

    @property
    def sessions(self) -> list[Session]:
        """Those of its newest calls, or the one in which it was typed."""
        return [self.said.session] if self.said else [each.session for each in self.calls[:CALLS_TRIED]]


def of_group(group: Mistake, what: str, episodes: int = EPISODES, source: Mistake | None = None) -> Extract:
    """Its key changes each time that its sessions have doubled."""
    doubled_at = group.made_in[-(2 ** (group.sessions.bit_length() - 1))]
    key = f"{zlib.crc32(group.key.encode()):08x} {doubled_at.id}"
    where = ", all in one project, while others differ" if group.folders else ""
    heading = f"{plural(group.failures, 'call')} {what}, in {plural(group.sessions, 'session')}{where}"
    episodes += math.ceil(episodes / 2) if group.sessions >= LARGE_GROUP else 0
    return Extract(key, heading, group.occurrences, _unlike(group, episodes), source, is_broad=not group.is_habit)


def _unlike(group: Mistake, count: int) -> list[Occurrence]:
    """From sessions that are far apart, so that they are not all of one task. Half were put right, if any were."""
    sample = group.sample(SESSIONS_SAMPLED)
    fixed = _spread([each for each in sample if each.failure.fix], (count + 1) // 2)
    return fixed + _spread([each for each in sample if each not in fixed], count - len(fixed))


def _spread(found: list[Occurrence], count: int) -> list[Occurrence]:
    count = min(count, len(found))
    return [found[step * len(found) // count] for step in range(count)]


def of_failures(listed: Sequence[ListedMistake], again: bool) -> tuple[list[Extract], list[Extract]]:
    """Those that recur, habits or not, and then single ones, of which several may turn out to be one habit.

    One that a draft stands for is left out, or with `again` only if that draft is taught.
    """
    settled = {own.mistake.id for each in listed if each.taught or not again for own in each.replaces}
    counted = [each for each in listed if not each.written and each.why_hidden != "over"]
    groups = [(part, each) for each in counted for part in _by_program(each.mistake)]
    groups.sort(key=lambda group: (_weight(group[0]), group[0].made_in[0].info.started_at, group[0].key), reverse=True)
    recurring = [(part, each) for part, each in groups if part.recurs][:GROUPS]
    once = [(part, each) for part, each in groups if part.is_habit and not part.recurs][:ONE_OFFS]

    def undecided(chosen: list[tuple[Mistake, ListedMistake]], what: str) -> list[Extract]:
        own = ((part, each) for part, each in chosen if each.state == NEW and each.mistake.id not in settled)
        return [of_group(part, what, source=each.mistake) for part, each in own]

    return undecided(recurring, "that failed alike"), undecided(once, "that failed")


def _weight(group: Mistake) -> int:
    return group.sessions * (2 if group.is_habit else 1)


def _by_program(mistake: Mistake) -> Iterator[Mistake]:
    """Wrong guesses and declined calls are each counted as one mistake, which may hide several habits."""
    if mistake.is_habit or mistake.cause.kind not in (records.PATH, records.DECLINED):
        yield mistake
        return
    parts: defaultdict[str, list[Occurrence]] = defaultdict(list)
    for each in mistake.occurrences:
        parts[each.failure.cause.program].append(each)
    yield from (replace(mistake, key=f"{mistake.key} {name}", occurrences=own) for name, own in parts.items())
