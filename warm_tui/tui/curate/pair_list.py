"""The pairs of one session, of a search over all, or of one mistake."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from warm_tui.core.errors import WarmError
from warm_tui.history.index.entries import PairEntry, Session
from warm_tui.history.search import Match, PairList
from warm_tui.tui.widgets.table import Table
from warm_tui.views import pairs as view
from warm_tui.views.lines import Line, age, plain
from warm_tui.views.sessions import telling_titles, title


@dataclass(frozen=True)
class Listing:
    """`nothing` is shown if it is empty. With `across`, each row says which session it is from."""

    title: str = "Pairs"
    entries: PairList | None = None
    nothing: str = ""
    across: bool = False

    @property
    def matches(self) -> Sequence[Match]:
        return self.entries.matches if self.entries else ()


class PairTable(Table):
    def __init__(self, clock: Callable[[], float]) -> None:
        super().__init__(view.COLUMNS, id="pairs")
        self.listing = Listing()
        self.picked: frozenset[str] = frozenset()
        self._clock = clock
        self._sessions: dict[str, Session] = {}
        self._session_titles: dict[str, str] = {}

    def entry_at(self, row: int) -> PairEntry | None:
        entries = self.listing.entries
        return entries[row] if entries and row < len(entries) else None

    @property
    def entry(self) -> PairEntry:
        if (entry := self.entry_at(self.cursor)) is None:
            raise WarmError("There is no pair here to act on.")
        return entry

    def show(self, listing: Listing, keep: bool) -> None:
        """With `keep`, the cursor stays on its pair."""
        was = self.entry_at(self.cursor)
        cursor = listing.entries.position_of(was.session_id, was.ref) if keep and was and listing.entries else None
        self.listing, self.anchor_row = listing, self.anchor_row if keep else None
        self._sessions = {session.id: session for session, _ in listing.matches} if listing.across else {}
        self._session_titles = telling_titles(list(self._sessions.values()), kept=0)
        self.columns = view.COLUMNS_ACROSS_SESSIONS if listing.across else view.COLUMNS
        self.fill(len(listing.entries or ()), self._row, cursor if keep else 0, [plain(listing.nothing, "dim")])

    def _row(self, row: int) -> list[Line]:
        if (entry := self.entry_at(row)) is None:
            return [plain("(removed by Hermes)" if column.title == "Call" else "", "dim") for column in self.columns]
        cells = view.cells(entry, entry.ref in self.picked)
        if session := self._sessions.get(entry.session_id):
            named = self._session_titles.get(session.title) or title(session)
            cells += [plain(age(session.info.started_at, self._clock()), "dim"), plain(named, "dim")]
        return cells
