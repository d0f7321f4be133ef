"""Results that recur without being errors: refusals in plain words, empty searches, floods and needless calls."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from warm_tui.core.cancelling import Cancelled, IsCancelled
from warm_tui.core.checks.calls import SHELL
from warm_tui.core.checks.signs import plain_text
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.tools import canonical, tool_info
from warm_tui.hermes.transcript import Exchange
from warm_tui.history.browser import Browser
from warm_tui.history.effects import only_looks, shape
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
FLOOD, REPEAT, RERUN, ONE_BY_ONE = "a flood", "a repeat", "a rerun", "one by one"
# So many like calls in a row may be polling, paging, or one call's work done piece by piece.
IN_A_ROW = 5
# Each kind of waste gets so many extracts of its own, which other results cannot crowd out.
WASTE_GROUPS = 2

_EMPTY = re.compile(r'\W*(?:(?i:null|none)\W*)?|.*"(?:total_)?count": ?0\b.*|\{"\w+": ?\[\]\}', re.DOTALL)
_SAYS_NO = re.compile(
    r"(?i)\b(?:no|not|n't|cannot|unable|invalid|unknown|must|missing|denied|already|nothing|truncated"
    r"|too (?:many|large))\b"
)
_SAYS_NO_WEIGHT = 4
_HEADINGS = {
    "": "that gave nothing",
    FLOOD: "that gave a flood of output, or more than was shown",
    REPEAT: "that only repeated an earlier call, with the same result and nothing changed between",
    RERUN: "that ran the command before once more, to filter its output in another way",
    ONE_BY_ONE: f"that each began a row of {IN_A_ROW} or more like calls",
}
_WASTE = (FLOOD, REPEAT, RERUN, ONE_BY_ONE)
_ON_FILES = re.compile(r"(?i)read|write|patch|edit|grep|glob|search_files")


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
        kinds = [shape(tool, {"command": subject}) for tool, subject in zip(pairs.tools, pairs.subjects, strict=False)]
        exchanges = [item for item in conversation if isinstance(item, Exchange)][: len(kinds)]
        for at, opening in (*_openings(exchanges, pairs), *_needless(exchanges, pairs), *_rows(kinds, pairs)):
            groups[kinds[at], opening].append(Occurrence(session, Failure(at, canonical(pairs.tools[at]), NO_CAUSE)))
            retried[kinds[at], opening] += kinds[at] in kinds[at + 1 : at + 3]
    broad = ("", FLOOD, ONE_BY_ONE)
    found = {key: Mistake(" ".join(key), "", own, is_habit=key[1] not in broad) for key, own in groups.items()}

    def weight(key: tuple[str, str]) -> float:
        group, says_no = found[key], key[1] in _HEADINGS or _SAYS_NO.search(key[1])
        return math.sqrt(group.sessions) * (0.2 + retried[key] / group.failures) * (_SAYS_NO_WEIGHT if says_no else 1)

    ranked = sorted((key for key, group in found.items() if group.recurs), key=weight, reverse=True)
    wasteful = {key for kind in _WASTE for key in [each for each in ranked if each[1] == kind][:WASTE_GROUPS]}
    others = [key for key in ranked if key not in wasteful and key[1] != ONE_BY_ONE][:most]
    best = [key for key in ranked if key in wasteful or key in others]
    return [of_group(found[key], _HEADINGS.get(key[1], "with like results, and no error"), EPISODES) for key in best]


def _needless(exchanges: Sequence[Exchange], pairs: SessionPairs) -> Iterator[tuple[int, str]]:
    """Yield each call that was made before, with nothing typed or changed since, and which kind of waste that is."""
    made: set[tuple[str, str, bytes | None]] = set()
    for at, exchange in enumerate(exchanges):
        tool, subject, call = exchange.tool, pairs.subjects[at], (exchange.tool, exchange.arguments, exchange.result)
        if at and pairs.places[at].turn != pairs.places[at - 1].turn:
            made.clear()
        if tool_info(tool).bookkeeping or pairs.verdicts[at] is not OK:
            continue
        if call in made:
            yield at, REPEAT
        elif not only_looks(tool, subject):
            before = pairs.subjects[at - 1] if at and made and tool == SHELL else subject
            if before != subject and before.partition("|")[0].strip() == subject.partition("|")[0].strip():
                yield at, RERUN
            made.clear()
        made.add(call)


def _rows(kinds: Sequence[str], pairs: SessionPairs) -> Iterator[tuple[int, str]]:
    """Yield the first call of each long row of one kind. To read or to edit several files in a row is ordinary work."""
    for (kind, _), row in groupby(range(len(kinds)), key=lambda at: (kinds[at], pairs.places[at].turn)):
        positions = list(row)
        is_on_files = _ON_FILES.search(kind) and len({pairs.subjects[at] for at in positions}) > 1
        if len(positions) >= IN_A_ROW and not is_on_files and not tool_info(kind).bookkeeping:
            yield positions[0], ONE_BY_ONE


def _openings(exchanges: Sequence[Exchange], pairs: SessionPairs) -> Iterator[tuple[int, str]]:
    """For each call that worked and whose result is short or a flood, how that opens. An empty one gives no words."""
    for at, (exchange, verdict) in enumerate(zip(exchanges, pairs.verdicts, strict=False)):
        size = len(result := exchange.result or b"")
        if verdict is not OK or tool_info(exchange.tool).bookkeeping:
            continue
        if size > FLOOD_BYTES or result.startswith(b"<persisted-output>") or b'"truncated": true' in result:
            yield at, FLOOD
        elif size < SHORT_BYTES:
            stored = readable_text(exchange.result)
            text = " ".join(plain_text(stored).split())
            # A command that prints nothing has mostly just done its work, unless it was to find something.
            if _EMPTY.fullmatch(stored) or ", but " in pairs.places[at].reason:
                yield at, ""
            elif opening := without_words_of(without_particulars(text), [pairs.subjects[at]])[:OPENING_CHARS]:
                yield from [(at, opening)] if any(map(str.isalpha, opening)) else []
