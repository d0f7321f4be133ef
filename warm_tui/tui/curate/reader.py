"""The widget in which Curate reads one conversation, or a list of calls from many."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from textual.containers import Vertical
from textual.message import Message

from warm_tui.core.cancelling import IsCancelled
from warm_tui.core.errors import WarmError
from warm_tui.history import outline, query, repeats, search
from warm_tui.history.index.entries import PairEntry, Session, SessionPairs
from warm_tui.history.outline import CALL, REPLY, REQUEST, Item
from warm_tui.history.search import Match, Spot
from warm_tui.tui.curate.conversation import Conversation, Found
from warm_tui.tui.curate.pair_list import Listing, PairTable
from warm_tui.tui.host import Host
from warm_tui.tui.widgets.table import Table
from warm_tui.views import pairs as view
from warm_tui.views import sessions as session_view
from warm_tui.views.lines import Line


@dataclass(frozen=True)
class Scope:
    """One session; or with a `title`, the pairs of one mistake; or else all sessions."""

    session_id: str = ""
    title: str = ""
    matches: Sequence[Match] = ()
    came_from: str = ""


class Search(NamedTuple):
    """What was typed, the queries to try for it in turn, and what to say if none finds a call."""

    text: str = ""
    readings: Sequence[str] = ("",)
    no_match: str = ""


class CurateReader(Vertical):
    """It carries out the keys that move through a conversation."""

    @dataclass
    class Changed(Message):
        """What is shown has changed and, if `under_the_cursor`, so has the row that the cursor is on."""

        under_the_cursor: bool = True

    def __init__(self, host: Host) -> None:
        state = host.state
        self.conversation, self.calls = Conversation(), PairTable(state.browser.pairs, state.workspace.clock)
        super().__init__(self.conversation, self.calls, id="reader", classes="group")
        self.calls.display = False
        self.scope, self._search = Scope(), Search()
        self.session: Session | None = None
        self._state, self._browser, self._jobs, self._key = state, state.browser, host.jobs, host.key
        # Where to put the cursor once the assistant's words are read
        self._awaited: Spot | None = None

    @property
    def table(self) -> Conversation | PairTable:
        return self.conversation if self.conversation.display else self.calls

    @property
    def entry(self) -> PairEntry:
        """The call under the cursor."""
        if (entry := self.table.entry_at(self.table.cursor)) is None:
            raise WarmError("That acts on a call, and the cursor is not on one.")
        return entry

    @property
    def ref(self) -> str:
        """That of the call under the cursor, or "" on any other row."""
        return entry.ref if (entry := self.table.entry_at(self.table.cursor)) else ""

    def open(self, scope: Scope, search: Search, at: Spot | None = None) -> None:
        self.scope, self._search, self.session, self._awaited = scope, search, None, None
        self.conversation.display, self.calls.display = bool(scope.session_id), not scope.session_id
        self._jobs.cancel("list")
        self._jobs.cancel("find")
        self.conversation.show(None, [], False)
        self.calls.show(Listing(nothing="Searching…"), False)
        self.reload()
        if at and (pairs := self.conversation.pairs) is not None:
            row = outline.row_of(self.conversation.items, pairs, at)
            self._awaited = at if row is None else None
            self.conversation.go_to_top_of_view(row or 0)
        self._entitle()
        self.post_message(self.Changed())

    def reload(self) -> None:
        if not self.scope.session_id:
            self._list_calls(keep=True)
            return
        try:
            if (session := self._browser.session(self.scope.session_id)) != self.session:
                self._read(session, self._browser.pairs(session.id))
        except WarmError as error:
            self.session = None
            self.conversation.show(None, [], False, str(error))

    def search(self, search: Search) -> None:
        self._search = search
        if self.scope.session_id:
            self._find(jump=True)
        else:
            self._list_calls(keep=not self._search.text)

    def _read(self, session: Session, pairs: SessionPairs) -> None:
        """The requests and calls come at once from the index, and the assistant's words later from the database."""
        nothing = f"Nothing was said here. {self._key('app.sessions')} lists the sessions."
        if self.session is None:
            self.conversation.show(pairs, outline.from_index(pairs), False, nothing)
        self.session = session

        def show(items: list[Item]) -> None:
            was = self.conversation.item
            self.conversation.show(pairs, items, True, nothing)
            if self._awaited:
                self.conversation.go_to_top_of_view(outline.row_of(items, pairs, self._awaited) or 0)
            self._awaited = None
            self._entitle()
            if not was or was.kind != CALL:
                self.post_message(self.Changed())

        self._jobs.work(
            "list", lambda cancelled: outline.read(self._browser.conversation(session), pairs, cancelled), show
        )
        self._find(jump=False)

    def _find(self, jump: bool) -> None:
        session, readings = self.session, self._search.readings
        if session is None or not readings[0]:
            self._jobs.cancel("find")
            self._show_found(Found(), False)
            return

        def find(text: str, cancelled: IsCancelled) -> Found:
            sought, pairs = query.sought_in(text), self._browser.pairs(session.id)
            snippets = outline.holding(self._browser.conversation(session), pairs, sought, cancelled) if sought else {}
            if rest := query.without_words(text):
                keys = [
                    (CALL, at) for _, found in search.matches(self._browser, rest, [session], cancelled) for at in found
                ]
                snippets = {key: snippets.get(key, "") for key in keys if key in snippets or not sought}
            return Found(sought, snippets)

        def first_that_finds(cancelled: IsCancelled) -> Found:
            return next((found for text in readings if (found := find(text, cancelled)).snippets), Found())

        def failed(error: WarmError) -> None:
            self._show_found(Found(), False)
            self.conversation.entitle(f"/{self._search.text}", str(error))

        self._jobs.work("find", first_that_finds, lambda found: self._show_found(found, jump), failed)

    def _show_found(self, found: Found, jump: bool) -> None:
        self.conversation.show_found(found)
        if jump:
            self.conversation.jump(set(self.conversation.matching_rows).__contains__, from_here=True)
        self._entitle()
        self.post_message(self.Changed(under_the_cursor=False))

    def _list_calls(self, keep: bool) -> None:
        scope, readings, sessions = self.scope, self._search.readings, self._state.history.sessions
        nothing = f"There are no tool calls here. {self._key('app.sessions')} lists the sessions."
        nothing = self._search.no_match if readings[0] else nothing
        own = {session.id: set(positions) for session, positions in scope.matches}

        def find(cancelled: IsCancelled) -> Listing:
            for text in readings:
                matches = search.matches(
                    self._browser, text, [session for session, _ in scope.matches] or sessions, cancelled
                )
                if own:
                    matches = [(session, [at for at in found if at in own[session.id]]) for session, found in matches]
                if calls := repeats.one_by_one(matches) if own else repeats.grouped(self._browser, matches, cancelled):
                    matches = [match for match in matches if match[1]]
                    return Listing(calls, matches, "", session_view.shared_starts([session for session, _ in matches]))
            return Listing(nothing=nothing)

        def show(listing: Listing) -> None:
            was = self.calls.entry_at(self.calls.cursor)
            self.calls.show(listing, keep)
            self._entitle()
            if not keep or was != self.calls.entry_at(self.calls.cursor):
                self.post_message(self.Changed())

        self._jobs.work("list", find, show, lambda error: show(Listing(nothing=str(error))))

    def _entitle(self) -> None:
        table, text, matching = self.table, self._search.text.strip(), self.conversation.matching_rows
        place = f"{table.cursor + 1:,} of {table.count:,}" if table.count else ""
        if table.anchor_row is not None:
            place = f"range of {len(table.marked):,}: {self._key('pick')} picks it"
        elif text and table is self.conversation and not self._jobs.is_working_on("find"):
            passed = sum(row <= table.cursor for row in matching)
            place = f"match {passed:,} of {len(matching):,}" if matching else "no match in this conversation"
        title = session_view.title(self.session) if self.session else self.scope.title or "All sessions"
        table.entitle(title, f"/{text} · {place}" if text else place)

    def on_table_moved(self, message: Table.Moved) -> None:
        message.stop()
        self._awaited = None if self.conversation.cursor else self._awaited
        self._entitle()
        self.post_message(self.Changed())

    def under_the_cursor(self, whole: bool) -> tuple[str, str, Callable[[], list[Line]]]:
        """Return the title of the row under the cursor, a note, and what draws it."""
        if entry := self.table.entry_at(self.table.cursor):
            return f"Call {entry.number}", entry.ref, lambda: view.pair(self._browser.load_one(entry), whole)
        if item := self.conversation.item:
            title = "Reply" if item.kind == REPLY else f"Request {item.number + 1}"
            return title, "", lambda: view.words(item.text, item.kind == REPLY, whole)
        return "Call", "", list

    async def cursor_settled(self) -> None:
        """For a key that acts where a search is about to put the cursor."""
        if (
            self._awaited
            or self._jobs.is_working_on("find")
            or (self.table is self.calls and self._jobs.is_working_on("list"))
        ):
            await self._jobs.settled("find", "list", changes=False)

    def mark_picked(self, refs: frozenset[str]) -> None:
        self.conversation.picked = self.calls.picked = refs
        self.table.redraw()

    async def _jump(self, wanted: Callable[[int], bool], step: int, none: str) -> None:
        """Go to the next row of the conversation that is wanted. `none` says that there is no such row."""
        await self.cursor_settled()
        self.screen.set_focus(self.table)
        if self.table is self.calls:
            raise WarmError(f"That moves in one conversation. {self._key('everywhere')} opens this call's.")
        if not self.conversation.jump(wanted, step):
            raise WarmError(none)

    async def action_next_request(self, step: int = 1) -> None:
        await self._jump(lambda row: self.conversation.items[row].kind == REQUEST, step, "Nobody typed anything here.")

    async def action_previous_request(self) -> None:
        await self.action_next_request(-1)

    async def action_next_failure(self) -> None:
        await self._jump(self.conversation.has_failed, 1, "No call failed in this conversation.")

    async def action_next_match(self, step: int = 1) -> None:
        none = "Nothing here matches." if self._search.text else f"{self._key('filter')} says what to find."
        await self._jump(lambda row: self.conversation.items[row].key in self.conversation.found.snippets, step, none)

    async def action_previous_match(self) -> None:
        await self.action_next_match(-1)

    def action_range(self) -> None:
        self.screen.set_focus(self.table)
        if not self.table.count:
            raise WarmError("There is no call here to start a range on.")
        self.table.anchor_row = self.table.cursor if self.table.anchor_row is None else None
        self.table.refresh()
        self._entitle()
