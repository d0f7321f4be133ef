"""What the user typed after a call, or in declining one, with the likeliest corrections first."""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from warm_tui.core.cancelling import Cancelled, IsCancelled
from warm_tui.core.vocabulary import content_words
from warm_tui.hermes.records import SUBAGENT
from warm_tui.history.browser import Browser
from warm_tui.history.effects import only_looks
from warm_tui.history.failures import records
from warm_tui.history.index.entries import Session, SessionPairs
from warm_tui.history.likeness import likeness
from warm_tui.history.objections import is_an_objection
from warm_tui.history.pairs import Pair
from warm_tui.history.verdicts.outcome import OK
from warm_tui.lessons.listing import ListedMistake
from warm_tui.lessons.model.extracts import Extract
from warm_tui.lessons.recurring import Said

# Of the newest. About a tenth of so many fit into a request.
TURNS_READ = 2500
DECLINES_READ = 200
# A longer message is a plan or a pasted log. Up to the last length, it may still hold a correction.
COMPARED_CHARS, LONG_CHARS, SEARCHED_CHARS = 300, 600, 3000
SAME_WORDS_SHOWN = 4
# A word that is typed in more than this share of the sessions says nothing of a turn's subject.
COMMON = 0.5
# A call that has this share of the words of the one before does that again.
REDONE = 0.4
DECLINE_DOUBT = 3
# How many of the calls on either side of a message it may be about.
CALLS_COMPARED = 12

_INSISTS = re.compile(r"(?i)\b(?:always|again|forgot|remember|should|must|first|before|make sure|instead|please use)\b")

# Words with which a way of working is asked for, wherever in a session or a long message they stand.
_STANDING = re.compile(
    r"(?i)\b(?:always|never|as usual|remember|(?:don'?t|do not) forget|forgot|every time|from now on|I (?:said|told))\b"
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\s*⏎\s*|\n+")
# How Hermes and other agents pass on what the user typed in declining a call.
_REASON = re.compile(r'(?:Reason given by the user|the user said):\W*(.{1,600}?)(?:"\.|\Z)', re.DOTALL)


class Turn(NamedTuple):
    """`doubt` is how much about the calls on either side suggests a correction."""

    extract: Extract
    session_id: str
    words: frozenset[str]
    doubt: float


def ranked(
    browser: Browser, sessions: Sequence[Session], listed: Sequence[ListedMistake], cancelled: IsCancelled
) -> list[Turn]:
    """A habit needs two sessions, so words that other sessions' turns share count too, in any language."""
    turns = list(_declines(browser, listed))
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


def reason_in(pair: Pair) -> str:
    """Return what the user typed in declining a call, or in answering the agent's question."""
    fields = pair.envelope.fields or {}
    found = _REASON.search(str(fields.get("error") or pair.envelope.text))
    return found[1] if found else str(fields.get("user_response") or "")


def _declines(browser: Browser, listed: Sequence[ListedMistake]) -> Iterator[Turn]:
    """A group of declined calls shows only a few, and each reason may be a habit of its own."""
    counted = (each.mistake for each in listed if not each.written and each.mistake.cause.kind == records.DECLINED)
    calls = [call for mistake in counted for call in mistake.occurrences][:DECLINES_READ]
    entries = [browser.pairs(each.session.id)[each.failure.position] for each in calls]
    reasons = {pair.ref: reason_in(pair) for pair in browser.load(entries)}
    for call, entry in zip(calls, entries, strict=True):
        if reason := reasons.get(entry.ref):
            key = f"{zlib.crc32(reason.encode()):08x} {call.session.id}"
            extract = Extract(key, "a call that the user declined", [call], [call], is_declined=True)
            yield Turn(extract, call.session.id, frozenset(content_words(reason[:COMPARED_CHARS])), DECLINE_DOUBT)


def pointed_part(text: str) -> str:
    """Return the sentences of a message that ask for a way of working."""
    sentences = _SENTENCE_END.split(text) if len(text) <= SEARCHED_CHARS and _STANDING.search(text) else ()
    return " ".join(sentence for sentence in sentences if _STANDING.search(sentence))


def _turns_of(browser: Browser, session: Session) -> Iterator[Turn]:
    pairs = browser.pairs(session.id)
    last_call = {place.turn: at for at, place in enumerate(pairs.places)}
    for number, whole in enumerate(pairs.requests, 1):
        # The user may have answered a question before getting to the point.
        before, pointed = last_call.get(number - 1, last_call.get(number - 2)), pointed_part(whole)
        text = pointed if pointed and len(whole) > COMPARED_CHARS else whole
        if (before is None and not pointed) or whole.startswith("[Request interrupted"):
            continue
        words = frozenset(content_words(text[:COMPARED_CHARS]))
        doubt = 2.0 * is_an_objection(text) + bool(pointed or _INSISTS.search(text[:COMPARED_CHARS]))
        doubt -= (number - 1 not in last_call) + (3 * (len(text) > LONG_CHARS) or len(whole) > LONG_CHARS)
        if before is not None:
            made, then = pairs.subjects[before], "".join(pairs.subjects[before + 1 : before + 2])
            names_what_changed = bool(words & (content_words(made).keys() ^ content_words(then).keys()))
            is_redone = bool(then) and likeness(made, then) > REDONE
            doubt += 1.5 * names_what_changed + (pairs.verdicts[before] is not OK) + is_redone
        extract = Extract(f"{zlib.crc32(whole.encode()):08x} {session.id}", said=Said(session, number))
        yield Turn(extract, session.id, words, doubt)


def meant_among(pairs: SessionPairs, positions: Sequence[int], typed: str) -> list[int]:
    """Return the first of these calls, and the one that the user's words are likeliest to be about, in order.

    That has the most of their words. After an objection it may else be the first that did more than look.
    """
    words, objects = content_words(typed[:COMPARED_CHARS]).keys(), is_an_objection(typed)

    def fit(at: int) -> tuple[int, bool]:
        tool, subject = pairs.tools[at], pairs.subjects[at]
        works = not only_looks(tool, subject)
        return len(words & content_words(f"{tool} {subject}").keys()) * (1 + works), works and objects

    return sorted({*positions[:1], max(positions[:CALLS_COMPARED], key=fit)}) if positions else []


def to_ask(turns: Sequence[Turn], asked: Collection[str]) -> set[str]:
    """The keys of those not asked about yet and, since it takes two, of any in another session that is much alike."""
    new = [turn for turn in turns if turn.extract.key not in asked]

    def is_echoed(old: Turn) -> bool:
        others = (turn.words for turn in new if turn.session_id != old.session_id)
        return any(3 * len(old.words & words) >= min(len(old.words), len(words)) > 0 for words in others)

    return {turn.extract.key for turn in turns if turn.extract.key not in asked or is_echoed(turn)}
