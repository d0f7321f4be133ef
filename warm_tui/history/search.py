"""Find the sessions and pairs that match a query, and sort them."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, tee
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from warm_tui.core.cancelling import Cancelled, IsCancelled, never
from warm_tui.hermes.history import open_history
from warm_tui.hermes.tools import canonical
from warm_tui.history import words
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import PairEntry, Session, SessionPairs
from warm_tui.history.query import Query, parse

if TYPE_CHECKING:
    from warm_tui.history.text_search import Passage

RESULTS_AT_ONCE = 16

# A session, and the positions of its pairs that match.
Match = tuple[Session, Sequence[int]]
_Found = tuple[Session, Sequence[int], "Passage | None"]


class Spot(NamedTuple):
    """A place in a conversation: a row, with a `slot` one of its calls, or else a request by its number from 0."""

    message_id: int = 0
    slot: int | None = None
    request: int = 0

    @classmethod
    def of(cls, ref: str) -> "Spot":
        numbers = [int(part) for part in ref.rsplit(":", 2)[1:] if part.isdecimal() and len(part) < 20]
        return cls(*numbers) if len(numbers) == 2 else cls()


class Hit(NamedTuple):
    """A session that matches, with the text that made it match if the query has words."""

    session: Session
    snippet: str = ""
    spot: Spot | None = None


# Each key, and whether the largest comes first.
SORTS: dict[str, tuple[Callable[[Session], Any], bool]] = {
    "when": (lambda s: s.info.started_at, True),
    "score": (lambda s: s.score, True),
    "category": (lambda s: s.category, False),
    "type": (lambda s: s.task_type, False),
    "calls": (lambda s: s.tally.calls, True),
    "failed": (lambda s: s.tally.failed, True),
    "unknown": (lambda s: s.tally.unknown, True),
    "error_rate": (lambda s: s.tally.error_rate, True),
    "messages": (lambda s: s.tally.messages, True),
    "cost": (lambda s: s.info.cost, True),
    "folder": (lambda s: s.info.cwd.casefold() or None, False),
    "source": (lambda s: s.info.source.casefold(), False),
    "title": (lambda s: s.title.casefold() or None, False),
    "id": (lambda s: s.id, False),
}


def sort_sessions(sessions: Sequence[Session], name: str, reverse: bool = False) -> list[Session]:
    """Sessions with no value come last either way."""
    key, descending = SORTS[name]
    valued = sorted((s for s in sessions if key(s) is not None), key=key, reverse=descending != reverse)
    return valued + [s for s in sessions if key(s) is None]


def matches(
    browser: Browser, text: str, sessions: Sequence[Session], cancelled: IsCancelled = never, whole: bool = False
) -> list[Match]:
    """Return the sessions that match, each with its pairs that do.

    With `whole`, `text:` and a negated term are about the session, and otherwise they choose among its calls.
    """
    found = _search(browser, _parsed(browser, text), sessions, cancelled, whole)
    return [(session, positions) for session, positions, _ in found]


def hits(browser: Browser, text: str, sessions: Sequence[Session], cancelled: IsCancelled = never) -> Iterator[Hit]:
    """Yield the sessions that match. One that plain words found has its snippet only after `located`."""
    query = _parsed(browser, text)
    for session, _, passage in _search(browser, query, sessions, cancelled, whole=True):
        if passage:
            yield Hit(session, words.snippet(query.texts, passage.text), Spot(passage.message_id, passage.slot))
        else:
            yield Hit(session)


def located(browser: Browser, hit: Hit, text: str) -> Hit:
    """Return the hit with the first request, or else call, that holds the most of the query's plain words."""
    if hit.spot or not (sought := parse(text, 0).words):
        return hit
    session, pairs = hit.session, browser.pairs(hit.session.id)
    requests = pairs.requests
    texts = [*requests, *pairs.subjects[: len(pairs)], session.info.title]
    phrase = [" ".join(sought)] if len(sought) > 1 else []
    counts = [len(words.held([*sought, *phrase], text)) for text in texts]
    at = counts.index(max(counts))
    spot = Spot(request=at) if at < len(requests) else Spot()
    if 0 <= (position := at - len(requests)) < len(pairs):
        spot = Spot(pairs.places[position].message_id, pairs.places[position].slot)
    return Hit(session, words.snippet(sought, texts[at]), spot)


def _parsed(browser: Browser, text: str) -> Query:
    return parse(text, browser.workspace.clock(), browser.workspace.thresholds, browser.arms)


def _search(
    browser: Browser, query: Query, sessions: Sequence[Session], cancelled: IsCancelled, whole: bool
) -> Iterator[_Found]:
    def matching(part: Query) -> Iterator[_Found]:
        return _with_texts(browser, part, _in_the_index(browser, part, sessions, cancelled), cancelled, whole)

    left_out = [{s.id: set(at) for s, at, _ in matching(part)} for part in query.excluded]
    for session, found, passage in matching(query):
        if not (excluded := [each[session.id] for each in left_out if session.id in each]):
            yield session, found, passage
        elif not whole and (rest := [at for at in found if not any(at in each for each in excluded)]):
            yield session, rest, passage


def _with_texts(
    browser: Browser, query: Query, candidates: Iterator[Match], cancelled: IsCancelled, whole: bool
) -> Iterator[_Found]:
    if not query.texts:
        yield from ((session, found, None) for session, found in candidates)
        return
    from warm_tui.history.text_search import searching

    with searching(browser.workspace.database, query.texts) as text:

        def holding(among: Iterable[Match]) -> Iterator[_Found]:
            for session, found in among:
                if cancelled():
                    raise Cancelled
                if passage := text.best_passage(session):
                    held = found if whole else text.positions(session, browser.pairs(session.id))
                    yield session, found if whole else [at for at in found if at in held], passage

        candidates, again = tee(candidates)
        any_found = False
        for each in holding(candidates):
            any_found = True
            yield each
        # Only reading everything shows that a text is nowhere.
        if not any_found and text.may_have_missed:
            text.do_without_tables()
            yield from holding(again)


def _in_the_index(
    browser: Browser, query: Query, sessions: Sequence[Session], cancelled: IsCancelled
) -> Iterator[Match]:
    """Yield the sessions that match all but `text:`. Terms about calls must all hold for one call."""
    for test in query.session_tests:
        sessions = [session for session in sessions if test(session)]
    needs_a_pair = bool(query.tools or query.verdicts or query.results)
    if not (needs_a_pair or query.words):
        yield from ((session, range(session.tally.calls)) for session in sessions)
        return
    for session, pairs in browser.scan(sessions):
        if cancelled():
            raise Cancelled
        found = _with_words(query.words, session, pairs)
        if found is None:
            continue
        for verdicts in query.verdicts:
            found = [i for i in found if pairs.verdicts[i] in verdicts]
        for choices in query.tools:
            wanted = {name for name in set(pairs.tools) if _is_tool(name, tuple(choices))}
            found = [i for i in found if pairs.tools[i] in wanted]
        if query.results and found:
            found = _with_results(
                browser.workspace.database, browser.pairs(session.id), found, query.results, cancelled
            )
        if found or not needs_a_pair:
            yield session, found


def _with_words(sought: list[str], session: Session, pairs: SessionPairs) -> Sequence[int] | None:
    """A word picks the calls that hold it, or all of them if only the title or a request does. None: no match."""
    found: Sequence[int] = range(len(pairs))
    for word in sought:
        starts = words.pattern(word).search
        if holding := {at for at, subject in pairs.subjects_with(word) if starts(subject)}:
            found = [at for at in found if at in holding]
        elif not any(starts(text.casefold()) for text in (session.info.title or session.title, *pairs.requests)):
            return None
    return found


@lru_cache(maxsize=4096)
def _is_tool(name: str, choices: tuple[str, ...]) -> bool:
    """A whole name, or a family such as `browser` or `web`."""
    name = name.casefold()
    return any(
        canonical(choice) == canonical(name) or name.startswith(choice[:-1] if choice[-1] == "*" else choice + "_")
        for choice in choices
    )


def _with_results(
    path: Path, pairs: SessionPairs, found: Sequence[int], texts: list[str], cancelled: IsCancelled
) -> list[int]:
    from warm_tui.hermes.envelope import searchable_text

    kept = []
    found = [i for i in found if i < len(pairs)]
    with open_history(path) as history:
        for start in range(0, len(found), RESULTS_AT_ONCE):
            if cancelled():
                raise Cancelled
            wanted = {pairs.places[i].result_id: i for i in found[start : start + RESULTS_AT_ONCE]}
            for row in history.fetch(pairs.session_id, list(wanted)).values():
                result = searchable_text(row[2] or b"").casefold()
                if all(text in result for text in texts):
                    kept.append(wanted[row[0]])
    return sorted(kept)


class PairList(Sequence[PairEntry | None]):
    """The matching pairs of many sessions, read as they are shown. One that has since vanished is None."""

    def __init__(self, pairs_of: Callable[[str], SessionPairs], matches: Sequence[Match]) -> None:
        self.matches = [match for match in matches if match[1]]
        self._starts = [0, *accumulate(len(positions) for _, positions in self.matches)]
        self._pairs_of = lru_cache(maxsize=64)(pairs_of)

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: int) -> PairEntry | None:  # type: ignore[override]
        if not 0 <= index < len(self):
            raise IndexError(index)
        which = bisect_right(self._starts, index) - 1
        session, positions = self.matches[which]
        pairs, position = self._pairs_of(session.id), positions[index - self._starts[which]]
        return pairs[position] if position < len(pairs) else None
