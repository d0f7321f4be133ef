"""The calls of a search over all sessions, or of one mistake."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from warm_tui.history.index.entries import PairEntry, SessionPairs
from warm_tui.history.repeats import Repeated
from warm_tui.history.search import Match
from warm_tui.tui.widgets.table import Table
from warm_tui.views import pairs as view
from warm_tui.views.lines import Line, age, plain, shared_start, telling
from warm_tui.views.sessions import title

# A call shows where it differs from the rows this near it.
NEIGHBOURS = 15


class Listing(NamedTuple):
    """`nothing` is shown if it is empty."""

    calls: Sequence[Repeated] = ()
    matches: Sequence[Match] = ()
    nothing: str = ""
    shared_starts: Mapping[str, int] = {}


class PairTable(Table):
    def __init__(self, pairs_of: Callable[[str], SessionPairs], clock: Callable[[], float]) -> None:
        super().__init__(view.COLUMNS_ACROSS_SESSIONS, id="pairs")
        self.listing = Listing()
        self.picked: frozenset[str] = frozenset()
        self._clock = clock
        self._pairs_of = lru_cache(maxsize=128)(pairs_of)
        self._call_at = lru_cache(maxsize=256)(self._brief)

    def entry_at(self, row: int) -> PairEntry | None:
        """One that has since vanished is None."""
        if not 0 <= row < len(self.listing.calls):
            return None
        session, position, _ = self.listing.calls[row]
        pairs = self._pairs_of(session.id)
        return pairs[position] if position < len(pairs) else None

    def show(self, listing: Listing, keep: bool) -> None:
        """With `keep`, the cursor stays on its call."""
        was, cursor = self.listing.calls[self.cursor] if keep and self.count else None, None
        if was:
            same = (
                r for r, c in enumerate(listing.calls) if c.position == was.position and c.session.id == was.session.id
            )
            cursor = next(same, None)
        self.listing, self.anchor_row = listing, self.anchor_row if keep else None
        self._pairs_of.cache_clear()
        self._call_at.cache_clear()
        self.fill(len(listing.calls), self._row, cursor if keep else 0, [plain(listing.nothing, "dim")])

    def redraw(self) -> None:
        self.refresh()

    def _brief(self, row: int) -> str:
        return view.brief(entry.subject) if (entry := self.entry_at(row)) else ""

    def _row(self, row: int) -> list[Line]:
        if (entry := self.entry_at(row)) is None:
            return [plain("(removed by Hermes)" if column.title == "Call" else "", "dim") for column in self.columns]
        session, _, times = self.listing.calls[row]
        marks, tool, ((call, role),), _ = view.cells(entry, entry.ref in self.picked)
        others = {self._call_at(near) for near in range(row - NEIGHBOURS, row + NEIGHBOURS + 1)} - {call}
        shared = max((shared_start(call, other) for other in others), default=0)
        shared_title = self.listing.shared_starts.get(session.title, 0)
        return [
            marks,
            plain(f"{times:,}×" if times > 1 else "", "number"),
            tool,
            plain(telling(call, shared, self.width_of("Call")), role),
            plain(age(session.info.started_at, self._clock()), "dim"),
            plain(telling(title(session), shared_title, self.width_of("Session")), "dim"),
        ]
