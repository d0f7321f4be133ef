"""Find a text in what was said or returned. Stored keys, Hermes's own notes and undone turns do not count."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from warm_tui.core.errors import WarmError
from warm_tui.core.notes import typed_request
from warm_tui.hermes.calls import parse_calls
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.envelope import searchable_text
from warm_tui.hermes.fulltext import FullText, stored_pieces
from warm_tui.hermes.history import open_history
from warm_tui.hermes.records import UNDONE, History, Row
from warm_tui.hermes.statedb import StateDb
from warm_tui.history import words
from warm_tui.history.index.entries import Session, SessionPairs
from warm_tui.history.pairs import assistant_words

ROWS_AT_ONCE = 256


class Passage(NamedTuple):
    """A row's words, or with a `slot` the arguments of one of its calls."""

    message_id: int
    text: str
    slot: int | None = None


def passages(row: Row) -> Iterator[Passage]:
    message_id, role, content, _, calls, _, state = row
    if state == UNDONE:
        return
    if role == "tool":
        yield Passage(message_id, searchable_text(content or b""))
    elif role == "user":
        yield Passage(message_id, typed_request(readable_text(content)))
    elif role == "assistant":
        yield Passage(message_id, assistant_words(content))
        with suppress(ValueError):
            for slot, (_, _, arguments) in enumerate(parse_calls(calls) if calls else ()):
                yield Passage(message_id, searchable_text(arguments.encode()), slot)


class TextSearch:
    """It reads only the rows that Hermes's tables name, or without those all that could hold the texts."""

    def __init__(self, history: History, tables: FullText | None, texts: Sequence[str]) -> None:
        self._history, self._tables, self._texts = history, tables, texts
        self._queries = {text: tables.query_for(text) if tables else "" for text in texts}
        self._pieces = {text: [piece.encode() for piece in stored_pieces(text)] for text in texts}

    @property
    def may_have_missed(self) -> bool:
        return bool(self._tables and any(self._queries.values()) and not self._tables.is_complete)

    def do_without_tables(self) -> None:
        self._tables = None

    def best_passage(self, session: Session) -> Passage | None:
        """The first that holds all the texts, or else the first that holds the longest. None if one is nowhere."""
        firsts = []
        for text in sorted(self._texts, key=len, reverse=True):
            if (first := next(self._holding(session, [text]), None)) is None:
                return None
            firsts.append(first)
        return next(self._holding(session, self._texts), firsts[0]) if len(firsts) > 1 else firsts[0]

    def positions(self, session: Session, pairs: SessionPairs) -> set[int]:
        """The pairs that hold all the texts: in themselves, or in the request or the words beside them."""
        found = set(range(len(pairs)))
        for text in self._texts:
            hits = {(each.message_id, each.slot) for each in self._holding(session, [text])}
            found = {
                at
                for at in found
                if ((place := pairs.places[at]).message_id, place.slot) in hits
                or any(
                    (row, None) in hits for row in (place.message_id, place.result_id, place.request_id, place.reply_id)
                )
            }
        return found

    def _holding(self, session: Session, texts: Sequence[str]) -> Iterator[Passage]:
        for row in self._rows(session, texts):
            yield from (each for each in passages(row) if len(words.held(texts, each.text)) == len(texts))

    def _rows(self, session: Session, texts: Sequence[str]) -> Iterable[Row]:
        first, last = session.message_ids
        pieces = [piece for text in texts for piece in self._pieces[text]]
        rows: Iterable[Row] | None = None
        if self._tables and (queries := [query for text in texts if (query := self._queries[text])]):
            try:
                named = set.intersection(*(set(self._tables.ids(query, first, last)) for query in queries))
                rows = self._fetched(session, sorted(named.union(self._tables.too_long(session.id))))
            except WarmError:  # They are damaged, or this SQLite cannot read them.
                self.do_without_tables()
        rows = self._history.rows(session.id) if rows is None else rows
        return (row for row in rows if row[0] >= first and _has_all(row, pieces))

    def _fetched(self, session: Session, ids: list[int]) -> Iterator[Row]:
        """One at first, since that is mostly enough."""
        start, count = 0, 1
        while start < len(ids):
            yield from self._history.fetch(session.id, ids[start : start + count]).values()
            start, count = start + count, min(4 * count, ROWS_AT_ONCE)


def _has_all(row: Row, pieces: list[bytes]) -> bool:
    stored = ((row[2] or b"") + (row[4] or b"")).lower()
    return all(piece in stored for piece in pieces)


@contextmanager
def searching(path: Path, texts: Sequence[str]) -> Iterator[TextSearch]:
    """`texts` are in lower case."""
    with ExitStack() as stack:
        history = stack.enter_context(open_history(path))
        tables = stack.enter_context(closing(FullText(path))) if isinstance(history, StateDb) else None
        yield TextSearch(history, tables, texts)
