"""One session's requests, with the calls that served them and the assistant's words."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from warm_tui.history.index.entries import PairEntry, SessionPairs
from warm_tui.history.outline import CALL, REPLY, REQUEST, Item
from warm_tui.history.verdicts.outcome import FAILED
from warm_tui.tui.widgets.tall_rows import TallRows
from warm_tui.views import conversation as view
from warm_tui.views.lines import Line, plain


class Found(NamedTuple):
    """What a search of the conversation matched: each item's key, with a snippet if the search has words."""

    sought: Sequence[str] = ()
    snippets: Mapping[tuple[str, int], str] = {}


class Conversation(TallRows):
    def __init__(self) -> None:
        super().__init__(id="conversation")
        self.pairs: SessionPairs | None = None
        self.items: list[Item] = []
        self.picked: frozenset[str] = frozenset()
        self.found = Found()
        self.matching_rows: list[int] = []

    def show(self, pairs: SessionPairs | None, items: list[Item], keep: bool, nothing: str = "") -> None:
        """With `keep`, the cursor and the start of a range stay on their items."""
        cursor, anchor = (self._same_row(row, pairs, items) if keep else None for row in (self.cursor, self.anchor_row))
        self.pairs, self.items, self.anchor_row = pairs, items, anchor
        self.fill(len(items), lambda _: (), cursor if keep else 0, [plain(nothing, "dim")])
        self.show_found(self.found if keep else Found())

    def _same_row(self, row: int | None, pairs: SessionPairs | None, items: Sequence[Item]) -> int | None:
        if row is None or pairs is None or row >= self.count:
            return None
        key = self.items[row].key
        if entry := self.entry_at(row):  # Calls are numbered anew when Hermes undoes a turn.
            where = (entry.place.message_id, entry.place.slot)
            key = next(((CALL, at) for at, p in enumerate(pairs.places) if (p.message_id, p.slot) == where), key)
        return next((at for at, item in enumerate(items) if item.number == key[1] and item.kind == key[0]), None)

    def show_found(self, found: Found) -> None:
        self.found, keys = found, found.snippets
        self.matching_rows = [row for row, item in enumerate(self.items) if item.key in keys] if keys else []
        self.redraw()

    @property
    def item(self) -> Item | None:
        return self.items[self.cursor] if self.items else None

    def entry_at(self, row: int) -> PairEntry | None:
        is_call = row < len(self.items) and self.items[row].kind == CALL
        return self.pairs[self.items[row].number] if self.pairs and is_call else None

    def run_of(self, row: int) -> range:
        """The rows after a request's, as far as the next request."""
        end = next((at for at in range(row + 1, self.count) if self.items[at].kind == REQUEST), self.count)
        return range(row + 1, end)

    def has_failed(self, row: int) -> bool:
        item = self.items[row]
        return bool(self.pairs and item.kind == CALL and self.pairs.verdicts[item.number] is FAILED)

    def jump(self, wanted: Callable[[int], bool], step: int = 1, from_here: bool = False) -> bool:
        """To the next row that is wanted, going round from the end. Returns whether there is one."""
        rows = ((self.cursor + step * distance) % self.count for distance in range(not from_here, self.count + 1))
        if (row := next(filter(wanted, rows), None) if self.count else None) is not None:
            self.go_to_top_of_view(row)
        return row is not None

    def draw_row(self, row: int, width: int) -> Sequence[Line]:
        item = self.items[row]
        if entry := self.entry_at(row):
            lines = [*view.said(item, width), view.call(item, entry, entry.ref in self.picked, width)]
        elif item.kind == REPLY:
            lines = view.reply(item, width, max(1, min(view.REPLY_LINES, self.size.height // 2))) or [[]]
        else:
            verdicts = self.pairs.verdicts if self.pairs else []
            run = (self.items[at] for at in self.run_of(row))
            lines = view.request(item, [verdicts[each.number] for each in run if each.kind == CALL], width)
        snippet = self.found.snippets.get(item.key)
        return view.with_match(lines, self.found.sought, snippet, width) if snippet else lines
