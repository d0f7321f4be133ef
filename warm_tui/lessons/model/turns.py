"""What the user typed after a call, with the likeliest corrections first."""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from warm_tui.core.vocabulary import content_words
from warm_tui.hermes.records import SUBAGENT
from warm_tui.history.browser import Browser
from warm_tui.history.cancelling import Cancelled, IsCancelled
from warm_tui.history.index.entries import Session
from warm_tui.history.likeness import likeness
from warm_tui.history.objections import is_an_objection
from warm_tui.history.verdicts.outcome import OK
from warm_tui.lessons.model.extracts import Extract
from warm_tui.lessons.recurring import Said

# Of the newest. About a tenth of so many fit into a request.
TURNS_READ = 2500
COMPARED_CHARS, LONG_CHARS = 300, 600
SAME_WORDS_SHOWN = 4
# A word that is typed in more than this share of the sessions says nothing of a turn's subject.
COMMON = 0.5
# A call that has this share of the words of the one before does that again.
REDONE = 0.4

_INSISTS = re.compile(r"(?i)\b(?:always|again|forgot|remember|should|must|first|before|make sure|instead|please use)\b")


class Turn(NamedTuple):
    """`doubt` is how much about the calls on either side suggests a correction."""

    extract: Extract
    session_id: str
    words: frozenset[str]
    doubt: float


def ranked(browser: Browser, sessions: Sequence[Session], cancelled: IsCancelled) -> list[Turn]:
    """A habit needs two sessions, so words that other sessions' turns share count too, in any language."""
    turns: list[Turn] = []
    for session in sessions:
        if cancelled():
            raise Cancelled
        if len(turns) >= TURNS_READ:
            break
        # What a scheduled job or a subagent is told, nobody typed.
        if session.tally.calls and session.info.source not in ("cron", SUBAGENT) and session.info.lineage != SUBAGENT:
            turns += _turns_of(browser, session)
    typed_in = Counter(word for word, _ in {(word, turn.session_id) for turn in turns for word in turn.words})
    common = max(4, COMMON * len({turn.session_id for turn in turns}))

    def promise(turn: Turn) -> float:
        shared = sum(1 < typed_in[word] <= common for word in turn.words)
        return turn.doubt + (2 * shared / len(turn.words) if turn.words else -2)

    shown: Counter[frozenset[str]] = Counter()
    best = []
    for turn in sorted(turns, key=promise, reverse=True):
        shown[turn.words] += 1
        best += [turn] if shown[turn.words] <= SAME_WORDS_SHOWN else []
    return best


def _turns_of(browser: Browser, session: Session) -> Iterator[Turn]:
    pairs = browser.pairs(session.id)
    last_call = {place.turn: at for at, place in enumerate(pairs.places)}
    for number, text in enumerate(pairs.requests, 1):
        # The user may have answered a question before getting to the point.
        before = last_call.get(number - 1, last_call.get(number - 2))
        if before is None:
            continue
        made, then = pairs.subjects[before], "".join(pairs.subjects[before + 1 : before + 2])
        words = frozenset(content_words(text[:COMPARED_CHARS]))
        names_what_changed = bool(words & (content_words(made).keys() ^ content_words(then).keys()))
        doubt = (
            2 * is_an_objection(text)
            + 1.5 * names_what_changed
            + bool(_INSISTS.search(text[:COMPARED_CHARS]))
            + (pairs.packed.verdicts[before] != OK[0])
            + (bool(then) and likeness(made, then) > REDONE)
            - (number - 1 not in last_call)
            - 3 * (len(text) > LONG_CHARS)
        )
        extract = Extract(f"{zlib.crc32(text.encode()):08x} {session.id}", said=Said(session, number))
        yield Turn(extract, session.id, words, doubt)


def to_ask(turns: Sequence[Turn], asked: Collection[str]) -> set[str]:
    """The keys of those not asked about yet and, since it takes two, of any in another session that is much alike."""
    new = [turn for turn in turns if turn.extract.key not in asked]

    def is_echoed(old: Turn) -> bool:
        others = (turn.words for turn in new if turn.session_id != old.session_id)
        return any(3 * len(old.words & words) >= min(len(old.words), len(words)) > 0 for words in others)

    return {turn.extract.key for turn in turns if turn.extract.key not in asked or is_echoed(turn)}
