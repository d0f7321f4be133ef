"""Results that recur without being errors: refusals in plain words, empty searches, floods of output, and loops."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from warm_tui.core.checks.signs import plain_text
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.tools import canonical, tool_info
from warm_tui.hermes.transcript import Exchange, Transcript
from warm_tui.history.browser import Browser
from warm_tui.history.cancelling import Cancelled, IsCancelled
from warm_tui.history.effects import shape
from warm_tui.history.failures.particulars import without_particulars, without_words_of
from warm_tui.history.failures.records import Failure
from warm_tui.history.index.entries import Session, SessionPairs
from warm_tui.history.verdicts.outcome import OK
from warm_tui.lessons.model.extracts import Extract, of_group
from warm_tui.lessons.recurring import NO_CAUSE, Mistake, Occurrence

EPISODES = 3
# The index keeps no results, so they are read from the newest sessions, up to this many calls.
CALLS_READ = 10_000
SHORT_BYTES, FLOOD_BYTES = 400, 20_000
OPENING_CHARS = 60
FLOOD, REPEAT = "a flood", "a repeat"

_EMPTY = re.compile(r'\W*(?:(?i:null|none)\W*)?|.*"(?:total_)?count": ?0\b.*|\{"\w+": ?\[\]\}', re.DOTALL)
_SAYS_NO = re.compile(
    r"(?i)\b(?:no|not|n't|cannot|unable|invalid|unknown|must|missing|denied|already|nothing|truncated"
    r"|too (?:many|large))\b"
)
_SAYS_NO_WEIGHT = 4
_HEADINGS = {
    "": "that gave nothing",
    FLOOD: "that gave a flood of output",
    REPEAT: "that only repeated the call before, with the same result",
}


def recurring(browser: Browser, sessions: Sequence[Session], most: int, cancelled: IsCancelled) -> list[Extract]:
    """First those of many sessions that say no, and after which a like call is often made again."""
    groups: defaultdict[tuple[str, str], list[Occurrence]] = defaultdict(list)
    retried: Counter[tuple[str, str]] = Counter()
    room = CALLS_READ
    for session, conversation in browser.conversations(sessions):
        if cancelled():
            raise Cancelled
        if room <= 0:
            break
        room -= session.tally.calls
        pairs = browser.pairs(session.id)
        for at, opening in _openings(conversation, pairs):
            kind = _kind(pairs, at)
            groups[kind, opening].append(Occurrence(session, Failure(at, canonical(pairs.tools[at]), NO_CAUSE)))
            retried[kind, opening] += any(
                _kind(pairs, later) == kind for later in range(at + 1, min(at + 3, len(pairs)))
            )
    found = {key: Mistake(" ".join(key), "", own, is_habit=key[1] not in ("", FLOOD)) for key, own in groups.items()}

    def weight(key: tuple[str, str]) -> float:
        group, says_no = found[key], key[1] in _HEADINGS or _SAYS_NO.search(key[1])
        return math.sqrt(group.sessions) * (0.2 + retried[key] / group.failures) * (_SAYS_NO_WEIGHT if says_no else 1)

    best = sorted((key for key, group in found.items() if group.recurs), key=weight, reverse=True)[:most]
    return [of_group(found[key], _HEADINGS.get(key[1], "with like results, and no error"), EPISODES) for key in best]


def _kind(pairs: SessionPairs, at: int) -> str:
    return shape(pairs.tools[at], {"command": pairs.subjects[at]})


def _openings(conversation: Transcript, pairs: SessionPairs) -> Iterator[tuple[int, str]]:
    """For each call that worked and whose result is short or a flood, how that opens. An empty one gives "".

    One that is the call before over again, with nothing typed between, gives REPEAT as well.
    """
    previous = None
    exchanges = (item for item in conversation if isinstance(item, Exchange))
    for at, (exchange, verdict) in enumerate(zip(exchanges, pairs.packed.verdicts, strict=False)):
        size = len(exchange.result or b"")
        if verdict != OK[0] or tool_info(exchange.tool).bookkeeping:
            previous = None
            continue
        made = exchange.tool, exchange.arguments, exchange.result, pairs.places[at].turn
        if made == previous:
            yield at, REPEAT
        previous = made
        if size > FLOOD_BYTES or (exchange.result or b"").startswith(b"<persisted-output>"):
            yield at, FLOOD
        elif size < SHORT_BYTES:
            stored = readable_text(exchange.result)
            text = " ".join(plain_text(stored).split())
            # A command that prints nothing has mostly just done its work, unless it was to find something.
            if _EMPTY.fullmatch(stored) or ", but " in pairs.places[at].reason:
                yield at, ""
            elif opening := without_words_of(without_particulars(text), [pairs.subjects[at]])[:OPENING_CHARS]:
                yield from [(at, opening)] if any(map(str.isalpha, opening)) else []
