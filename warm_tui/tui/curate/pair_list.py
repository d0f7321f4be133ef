"""The left of Curate: the pairs of one session, of a search over all, or that fix mistakes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from warm_tui.core.errors import WarmError
from warm_tui.hermes.text import one_line, plural
from warm_tui.history.index.entries import PairEntry, Session
from warm_tui.history.mistakes import recurring
from warm_tui.history.mistakes.recurring import Fix, Mistake
from warm_tui.history.pairs import Pair
from warm_tui.history.search import Match, PairList
from warm_tui.history.verdicts.outcome import Verdict
from warm_tui.tui.dialogs.choice import Choice
from warm_tui.tui.dialogs.pager import Pager
from warm_tui.tui.main_screen import MainScreen
from warm_tui.tui.widgets.table import Table
from warm_tui.tui.widgets.text import TextView
from warm_tui.views import pairs as view
from warm_tui.views import sessions as session_view
from warm_tui.views.insights import what_worked
from warm_tui.views.lines import BLANK, Line, mark, plain
from warm_tui.views.tables import Column

MISTAKES_LISTED = 100
FIX_COLUMNS = (Column("", 3), Column("Sessions", 8, right=True, needs=40), Column("Mistake"), Column("What worked"))


@dataclass(frozen=True)
class Scope:
    """One session, or with no `session_id` all of them. `fixes_in` lists fixes, of one `mistake` if it is named."""

    session_id: str = ""
    fixes_in: Sequence[Session] | None = None
    mistake: str = ""


@dataclass(frozen=True)
class Listing:
    title: str = "Pairs"
    entries: Sequence[PairEntry | None] = ()
    matches: Sequence[Match] = ()
    fixes: Sequence[tuple[Mistake, Fix]] = field(default=())
    nothing: str = ""


class PairListScreen(MainScreen):
    table: Table
    detail: TextView
    scope: Scope | None = None
    listing = Listing()
    picked: frozenset[str] = frozenset()
    _session_id = ""

    @property
    def entry(self) -> PairEntry:
        if (entry := self._entry_at(self.table.cursor)) is None:
            raise WarmError("There is no pair here to act on.")
        return entry

    def _entry_at(self, row: int) -> PairEntry | None:
        return self.listing.entries[row] if row < len(self.listing.entries) else None

    def open_session(self, session_id: str, ref: str = "") -> None:
        self._session_id = self.state.cursor_session = session_id
        self._open(Scope(session_id))
        self.table.go_to(next((i for i, entry in enumerate(self.listing.entries) if entry and entry.ref == ref), 0))

    def open_fixes(self, sessions: Sequence[Session], mistake: str = "") -> None:
        self._open(Scope(fixes_in=sessions, mistake=mistake))

    def _open(self, scope: Scope, keep_filter: bool = False) -> None:
        self.scope = scope
        if not keep_filter:
            with self.filter.prevent(self.filter.Changed):
                self.filter.value = ""
        self.focus_first_pane()
        self._fill(Listing(nothing="Searching…"), keep=False)
        self._list(keep=False)

    def history_changed(self) -> None:
        # Finding fixes is slow and a live Hermes changes them little, so that list stays as it was found.
        if not (self.scope and self.scope.fixes_in is not None):
            self._list(keep=True)

    def filter_changed(self) -> None:
        self._list(keep=not self.filter.value)

    def _list(self, keep: bool) -> None:
        scope, query, sessions = self.scope or Scope(), self.filter.value.strip(), self.state.history.sessions

        def find(cancelled: Callable[[], bool]) -> Listing:
            if scope.fixes_in is not None:
                return self._fixes(scope, query, cancelled)
            within = [self.browser.session(scope.session_id)] if scope.session_id else sessions
            matches = self.browser.search(query, within, cancelled)
            title = session_view.title(within[0]) if scope.session_id else "All sessions"
            nothing = (
                f"No pair matches. {self.key('app.back')} clears the filter."
                if query
                else (f"There are no tool calls here. {self.key('app.sessions')} lists the sessions.")
            )
            return Listing(title, PairList(self.browser.pairs, matches), matches, nothing=nothing)

        def failed(error: WarmError) -> None:
            self._fill(Listing(nothing=str(error)), keep)

        if scope.session_id and not query:
            self.cancel("list")
            try:
                self._fill(find(lambda: False), keep)
            except WarmError as error:
                failed(error)
        else:
            self.work("list", find, lambda listing: self._fill(listing, keep), failed)

    def _fixes(self, scope: Scope, query: str, cancelled: Callable[[], bool]) -> Listing:
        within = [session for session, _ in self.browser.search(query, scope.fixes_in or (), cancelled)]
        found = recurring.find(
            self.browser, within, MISTAKES_LISTED, only_fixed=True, named=scope.mistake, cancelled=cancelled
        )
        fixes = [(mistake, fix) for mistake in found for fix in mistake.fixes[: None if scope.mistake else 1]]
        nothing = "No failed call here was put right by a later one like it."
        return Listing("Fixes", [fix.worked for _, fix in fixes], fixes=fixes, nothing=nothing)

    def _fill(self, listing: Listing, keep: bool) -> None:
        was, cursor = self._entry_at(self.table.cursor), None if keep else 0
        if keep and was and isinstance(listing.entries, PairList):
            cursor = listing.entries.position_of(was.session_id, was.ref)
        self.listing = listing
        self.table.anchor_row = self.table.anchor_row if keep else None
        self.table.columns = FIX_COLUMNS if listing.fixes else view.COLUMNS
        self.table.fill(len(listing.entries), self._cells, cursor, [plain(listing.nothing, "dim")])
        self._entitle()
        if not keep or was != self._entry_at(self.table.cursor):
            self.show_detail()

    def _cells(self, row: int) -> list[Line]:
        if (entry := self._entry_at(row)) is None:
            return [[], [], plain("(removed by Hermes)", "dim"), []]
        cells = view.cells(entry, entry.ref in self.picked)
        if self.listing.fixes:
            mistake, fix = self.listing.fixes[row]
            return [cells[0], plain(f"{mistake.sessions:,}"), plain(mistake.name, "dim"), plain(what_worked(fix))]
        return cells

    def _entitle(self) -> None:
        query, count = self.filter.value.strip(), len(self.listing.entries)
        place = f"{self.table.cursor + 1:,} of {count:,}" if count else ""
        if self.table.anchor_row is not None:
            place = f"range of {len(self.table.marked):,}: {self.key('pick')} picks it"
        self.table.entitle(f"{self.listing.title}  /{query}" if query else self.listing.title, place)

    def on_table_moved(self) -> None:
        self._entitle()
        self.show_detail()

    def show_detail(self) -> None:
        entry, row = self._entry_at(self.table.cursor), self.table.cursor
        self.detail.entitle(f"Pair {entry.number}" if entry else "Pair", entry.ref if entry else "")
        if entry is None:
            self.cancel("detail")
            self.detail.show([])
            return
        above: list[Line] = []
        if self.listing.fixes:
            mistake, fix = self.listing.fixes[row]
            above = [
                [(mistake.name, "strong"), (f"  in {plural(mistake.sessions, 'session')}", "dim")],
                [("✗ ", "failed"), (one_line(fix.failed.subject), "")],
                plain(f"  {fix.failed.place.reason}", "dim"),
                BLANK,
            ]
        self.work(
            "detail",
            lambda _: above + view.pair(self.browser.load_one(entry)),
            self.detail.show,
            lambda e: self.detail.show([plain(str(e), "unknown")]),
        )

    def copied(self) -> str:
        pair = self.browser.load_one(self.entry)
        command = (pair.arguments or {}).get("command")
        return command if isinstance(command, str) else pair.stored_arguments

    def read_in_full(self) -> None:
        entry = self.entry

        def read(_: object) -> tuple[Pair, list[Line]]:
            return (pair := self.browser.load_one(entry)), view.pair(pair, whole=True)

        self.work("read", read, lambda found: self.is_active and self.app.push_screen(Pager(found[0].ref, found[1])))

    def action_everywhere(self) -> None:
        everywhere = self.scope == Scope()
        if everywhere and (entry := self._entry_at(self.table.cursor)):
            self.open_session(entry.session_id, entry.ref)
        else:
            self._open(Scope(self._session_id if everywhere else ""), keep_filter=True)

    def action_fixes(self) -> None:
        if self.scope and self.scope.fixes_in is not None:
            self._open(Scope(self._session_id))
        else:
            self.open_fixes(self.state.history.sessions)

    def action_range(self) -> None:
        if not self.listing.entries:
            raise WarmError("There is no pair here to start a range on.")
        self.focus_first_pane()
        self.table.anchor_row = self.table.cursor if self.table.anchor_row is None else None
        self.table.refresh()
        self._entitle()

    async def action_overrule(self) -> None:
        entry, verdicts = self.entry, [*Verdict, None]

        def overrule(position: int) -> None:
            self.work(f"overrule {entry.ref}", lambda _: self.browser.overrule(entry, verdicts[position]), done)

        def done(_: None) -> None:
            self.wake_follower()
            self._list(keep=True)

        options = [[mark(v), (f" {v}", "")] if v else plain("  Its own verdict again") for v in verdicts]
        await self.app.push_screen(Choice("Overrule the verdict", options, overrule, int(entry.verdict is Verdict.OK)))
