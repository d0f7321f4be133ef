"""A conversation as a list to walk through: each request, each call under it, and each reply."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from warm_tui.core.cancelling import Cancelled, IsCancelled
from warm_tui.hermes.calls import parse_arguments
from warm_tui.hermes.envelope import searchable_text
from warm_tui.hermes.transcript import Exchange, Reply, Request
from warm_tui.history import words
from warm_tui.history.index.entries import SessionPairs
from warm_tui.history.pairs import assistant_words
from warm_tui.history.search import Spot

REQUEST, CALL, REPLY = "request", "call", "reply"

Stored = Request | Reply | Exchange


class Item(NamedTuple):
    """`number` counts the requests or the calls from 0, and for a reply is its row's id.

    A call's `text` is what the assistant said before it. `lines_changed` are those that an edit put in and took out.
    """

    kind: str
    number: int
    text: str = ""
    message_id: int = 0
    lines_changed: tuple[int, int] | None = None

    @property
    def key(self) -> tuple[str, int]:
        return self.kind, self.number


def from_index(pairs: SessionPairs) -> list[Item]:
    """Without the assistant's words, which only the database has."""
    calls_in: list[list[Item]] = [[] for _ in range(len(pairs.requests) + 1)]
    ids = {}
    for position, place in enumerate(pairs.places):
        calls_in[min(place.turn, len(pairs.requests))].append(Item(CALL, position, "", place.message_id))
        ids[place.turn] = place.request_id
    items = calls_in[0]
    for number, text in enumerate(pairs.requests):
        items += [Item(REQUEST, number, text, ids.get(number + 1, 0)), *calls_in[number + 1]]
    return items


def _walk(conversation: Iterable[Stored], pairs: SessionPairs, cancelled: IsCancelled) -> Iterator[tuple[Item, Stored]]:
    """A call that the index does not have yet is passed over."""
    positions = {(place.message_id, place.slot): position for position, place in enumerate(pairs.places)}
    requests = 0
    for stored in conversation:
        if cancelled():
            raise Cancelled
        if isinstance(stored, Request):
            yield Item(REQUEST, requests, stored.text, stored.message_id), stored
            requests += 1
        elif isinstance(stored, Reply):
            if text := assistant_words(stored.content):
                yield Item(REPLY, stored.message_id, text, stored.message_id), stored
        elif (position := positions.get((stored.message_id, stored.slot))) is not None:
            said = "" if stored.slot else assistant_words(stored.said)
            yield Item(CALL, position, said, stored.message_id, _lines_changed(stored.arguments)), stored


def _lines_changed(stored: str) -> tuple[int, int] | None:
    arguments = (parse_arguments(stored) if '"new_string"' in stored else None) or {}
    old, new = (set(str(arguments.get(name) or "").splitlines()) for name in ("old_string", "new_string"))
    return (len(new - old), len(old - new)) if old != new else None


def read(conversation: Iterable[Stored], pairs: SessionPairs, cancelled: IsCancelled) -> list[Item]:
    return [item for item, _ in _walk(conversation, pairs, cancelled)]


def holding(
    conversation: Iterable[Stored], pairs: SessionPairs, sought: Sequence[str], cancelled: IsCancelled
) -> Mapping[tuple[str, int], str]:
    """By their keys, the items that hold the most of the words, each with a snippet. Arguments and results count."""
    found: dict[tuple[str, int], str] = {}
    most = 1
    for item, stored in _walk(conversation, pairs, cancelled):
        texts = [item.text]
        if isinstance(stored, Exchange):
            texts = [searchable_text(stored.arguments.encode()), item.text, searchable_text(stored.result or b"")]
        held = [words.held(sought, text) for text in texts]
        if (count := len({word for each in held for word in each})) >= most:
            found, most = found if count == most else {}, count
            found[item.key] = words.snippet(sought, texts[held.index(max(held, key=len))])
    return found


def row_of(items: Sequence[Item], pairs: SessionPairs, spot: Spot) -> int | None:
    def is_there(item: Item) -> bool:
        if not spot.message_id:
            return item.key == (REQUEST, spot.request)
        if item.kind != CALL:
            return item.message_id == spot.message_id
        place = pairs.places[item.number]
        return place.result_id == spot.message_id or (place.message_id, place.slot) == (spot.message_id, spot.slot or 0)

    return next((row for row, item in enumerate(items) if is_there(item)), None)
