"""What Curate shows, and how to move through it. The keys that change the tray are in screen.py."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from textual.widget import Widget

from warm_tui.core.errors import WarmError
from warm_tui.history import outline, query, repeats
from warm_tui.history.cancelling import IsCancelled
from warm_tui.history.index.entries import PairEntry, Session, SessionPairs
from warm_tui.history.outline import CALL, REPLY, REQUEST, Item
from warm_tui.history.search import Match, Spot
from warm_tui.tui.curate.conversation import Conversation, Found
from warm_tui.tui.curate.pair_list import Listing, PairTable
from warm_tui.tui.curate.tray import TrayTable
from warm_tui.tui.dialogs.pager import Pager
from warm_tui.tui.filtering import QueryScreen
from warm_tui.tui.keys.key import Key
from warm_tui.tui.places import ToFailures, ToMistakes, ToScreen
from warm_tui.tui.widgets.text import TextView
from warm_tui.views import conversation as conversation_view
from warm_tui.views import pairs as view
from warm_tui.views import sessions as session_view
from warm_tui.views.lines import Line, plain


@dataclass(frozen=True)
class Scope:
    """One session; or with a `title`, the pairs of one mistake; or else all sessions."""

    session_id: str = ""
    title: str = ""
    matches: Sequence[Match] = ()
    came_from: str = ""


class CurateReader(QueryScreen):
    SECTION = "curate"
    FILTER_HINT = "Any words, or  is:ok  tool:terminal  result:passed"
    scope = Scope()
    _session_id = ""
    _session: Session | None = None
    # Where to put the cursor once the assistant's words are read
    _awaited: Spot | None = None

    def panes(self) -> Iterable[Widget]:
        self.conversation, self.calls = Conversation(), PairTable(self.browser.pairs, self.workspace.clock)
        self.detail, self.tray = TextView(id="detail", classes="pane"), TrayTable()
        self.calls.display = False
        return self.conversation, self.calls, self.detail, self.tray

    @property
    def table(self) -> Conversation | PairTable:
        return self.conversation if self.conversation.display else self.calls

    @property
    def first_pane(self) -> Widget:
        return self.table

    @property
    def focus_chain(self) -> list[Widget]:
        return [pane for pane in (self.table, self.tray, self.detail) if pane.display]

    @property
    def entry(self) -> PairEntry:
        """The call under the cursor."""
        if (entry := self.table.entry_at(self.table.cursor)) is None:
            raise WarmError("That acts on a call, and the cursor is not on one.")
        return entry

    def arrive(self) -> None:
        wanted = self.state.cursor_session or next((session.id for session in self.state.history.sessions), "")
        if wanted != self._session_id:
            self.open_session(wanted)
        super().arrive()

    def label(self, key: Key) -> str:
        item = self.conversation.item if self.focused is self.conversation else None
        if key.action == "next_match" and not self.conversation.matching_rows:
            return ""
        return "Pick its run" if key.action == "pick" and item and item.kind == REQUEST else super().label(key)

    # What is shown

    def open_session(self, session_id: str, at: Spot | None = None, find: str = "") -> None:
        self._session_id = self.state.cursor_session = session_id
        self._open(Scope(session_id), find)
        if at and (pairs := self.conversation.pairs) is not None:
            row = outline.row_of(self.conversation.items, pairs, at)
            self._awaited = at if row is None else None
            self.conversation.go_to_top_of_view(row or 0)

    def open_failures(self, place: ToFailures) -> None:
        self._open(Scope(title=place.title, matches=place.matches, came_from=place.came_from))

    def _open(self, scope: Scope, find: str = "") -> None:
        self.scope, self._session, self._awaited = scope, None, None
        with self.filter.prevent(self.filter.Changed):
            self.filter.value = find
        self.conversation.display, self.calls.display = bool(scope.session_id), not scope.session_id
        self.focus_first_pane()
        self.cancel("list")
        self.cancel("find")
        self.conversation.show(None, [], False)
        self.calls.show(Listing(nothing="Searching…"), False)
        self.history_changed()
        self.on_table_moved()

    def history_changed(self) -> None:
        if not self.scope.session_id:
            self._list_calls(keep=True)
            return
        try:
            if (session := self.browser.session(self.scope.session_id)) != self._session:
                self._read(session, self.browser.pairs(session.id))
        except WarmError as error:
            self._session = None
            self.conversation.show(None, [], False, str(error))

    def filter_changed(self) -> None:
        if self.scope.session_id:
            self._find(jump=True)
        else:
            self._list_calls(keep=not self.filter.value)

    def _read(self, session: Session, pairs: SessionPairs) -> None:
        """The requests and calls come at once from the index, and the assistant's words later from the database."""
        nothing = f"Nothing was said here. {self.key('app.sessions')} lists the sessions."
        if self._session is None:
            self.conversation.show(pairs, outline.from_index(pairs), False, nothing)
        self._session = session

        def show(items: list[Item]) -> None:
            was = self.conversation.item
            self.conversation.show(pairs, items, True, nothing)
            if self._awaited:
                self.conversation.go_to_top_of_view(outline.row_of(items, pairs, self._awaited) or 0)
            self._awaited = None
            self._entitle()
            if not was or was.kind != CALL:
                self._show_detail()

        self.work("list", lambda cancelled: outline.read(self.browser.conversation(session), pairs, cancelled), show)
        self._find(jump=False)

    def _find(self, jump: bool) -> None:
        session, readings = self._session, self.readings()
        if session is None or not readings[0]:
            self.cancel("find")
            self._show_found(Found(), False)
            return

        def find(text: str, cancelled: IsCancelled) -> Found:
            sought, pairs = query.sought_in(text), self.browser.pairs(session.id)
            snippets = outline.holding(self.browser.conversation(session), pairs, sought, cancelled) if sought else {}
            if rest := query.without_words(text):
                keys = [(CALL, at) for _, found in self.browser.search(rest, [session], cancelled) for at in found]
                snippets = {key: snippets.get(key, "") for key in keys if key in snippets or not sought}
            return Found(sought, snippets)

        def first_that_finds(cancelled: IsCancelled) -> Found:
            return next((found for text in readings if (found := find(text, cancelled)).snippets), Found())

        def failed(error: WarmError) -> None:
            self._show_found(Found(), False)
            self.conversation.entitle(f"/{self.filter.value}", str(error))

        self.work("find", first_that_finds, lambda found: self._show_found(found, jump), failed)

    def _show_found(self, found: Found, jump: bool) -> None:
        self.conversation.show_found(found)
        if jump:
            self.conversation.jump(set(self.conversation.matching_rows).__contains__, from_here=True)
        self._entitle()
        self.draw_bars()

    def _list_calls(self, keep: bool) -> None:
        scope, readings, sessions = self.scope, self.readings(), self.state.history.sessions
        nothing = f"There are no tool calls here. {self.key('app.sessions')} lists the sessions."
        nothing = self.no_match("call") if readings[0] else nothing
        own = {session.id: set(positions) for session, positions in scope.matches}

        def find(cancelled: IsCancelled) -> Listing:
            for text in readings:
                matches = self.browser.search(text, [session for session, _ in scope.matches] or sessions, cancelled)
                if own:
                    matches = [(session, [at for at in found if at in own[session.id]]) for session, found in matches]
                if calls := repeats.one_by_one(matches) if own else repeats.grouped(self.browser, matches, cancelled):
                    matches = [match for match in matches if match[1]]
                    return Listing(calls, matches, "", session_view.shared_starts([session for session, _ in matches]))
            return Listing(nothing=nothing)

        def show(listing: Listing) -> None:
            was = self.calls.entry_at(self.calls.cursor)
            self.calls.show(listing, keep)
            self._entitle()
            if not keep or was != self.calls.entry_at(self.calls.cursor):
                self._show_detail()

        self.work("list", find, show, lambda error: show(Listing(nothing=str(error))))

    def _entitle(self) -> None:
        table, text, matching = self.table, self.filter.value.strip(), self.conversation.matching_rows
        place = f"{table.cursor + 1:,} of {table.count:,}" if table.count else ""
        if table.anchor_row is not None:
            place = f"range of {len(table.marked):,}: {self.key('pick')} picks it"
        elif text and table is self.conversation and not self.is_working_on("find"):
            passed = sum(row <= table.cursor for row in matching)
            place = f"match {passed:,} of {len(matching):,}" if matching else "no match in this conversation"
        title = session_view.title(self._session) if self._session else self.scope.title or "All sessions"
        table.entitle(title, f"/{text} · {place}" if text else place)

    def on_table_moved(self) -> None:
        self._awaited = None if self.conversation.cursor else self._awaited
        self._entitle()
        self._show_detail()
        self.draw_bars()

    def focus_changed(self) -> None:
        if self.focused in (self.table, self.tray):
            self._show_detail()

    def _under_the_cursor(self, whole: bool) -> tuple[str, str, Callable[[], list[Line]]]:
        """Its title, a note, and what draws it."""
        if entry := self.table.entry_at(self.table.cursor):
            return f"Call {entry.number}", entry.ref, lambda: view.pair(self.browser.load_one(entry), whole)
        if item := self.conversation.item:
            title = "Reply" if item.kind == REPLY else f"Request {item.number + 1}"
            return title, "", lambda: view.words(item.text, item.kind == REPLY, whole)
        return "Call", "", list

    def _show_detail(self) -> None:
        if self.focused is self.tray and (picks := self.tray.priced.picks):
            pick, found = picks[self.tray.cursor], self.tray.findings_lines()
            self.detail.entitle(f"Pick {self.tray.cursor + 1}, as it will be sent", pick.source)
            self.work("detail", lambda _: [*found, *view.example(pick)], self.detail.show)
            return
        title, note, draw = self._under_the_cursor(whole=False)
        self.detail.entitle(title, note)
        self.work("detail", lambda _: draw(), self.detail.show, lambda e: self.detail.show([plain(str(e), "unknown")]))

    # The keys

    async def cursor_settled(self) -> None:
        """For a key that acts where a search is about to put the cursor."""
        if self._awaited or self.is_working_on("find") or (self.table is self.calls and self.is_working_on("list")):
            await self.settled("find", "list", changes=False)

    def copied(self) -> str:
        if (item := self.conversation.item) and item.kind != CALL:
            return item.text
        pair = self.browser.load_one(self.entry)
        command = (pair.arguments or {}).get("command")
        return command if isinstance(command, str) else pair.stored_arguments

    async def action_open(self) -> None:
        await self.cursor_settled()
        if not self.table.count:
            self.widen_the_search("There is nothing here to read.")
            return
        (title, note, draw), sought = self._under_the_cursor(whole=True), self.conversation.found.sought

        def show(lines: list[Line]) -> None:
            if self.is_active:
                self.app.push_screen(Pager(note or title, lines, at_a_match=bool(sought)))

        self.work("read", lambda _: [conversation_view.marked(line, sought) for line in draw()], show)

    def found_nothing(self) -> bool:
        return self.table is self.calls and not self.calls.count and not self.is_working_on("list")

    async def _jump(self, wanted: Callable[[int], bool], step: int, none: str) -> None:
        if self.table is self.calls:
            raise WarmError(f"That moves in one conversation. {self.key('everywhere')} opens this call's.")
        await self.cursor_settled()
        self.focus_first_pane()
        if not self.conversation.jump(wanted, step):
            raise WarmError(none)

    async def action_next_request(self, step: int = 1) -> None:
        await self._jump(lambda row: self.conversation.items[row].kind == REQUEST, step, "Nobody typed anything here.")

    async def action_previous_request(self) -> None:
        await self.action_next_request(-1)

    async def action_next_failure(self) -> None:
        await self._jump(self.conversation.has_failed, 1, "No call failed in this conversation.")

    async def action_next_match(self, step: int = 1) -> None:
        none = "Nothing here matches." if self.filter.value else f"{self.key('filter')} says what to find."
        await self._jump(lambda row: self.conversation.items[row].key in self.conversation.found.snippets, step, none)

    async def action_previous_match(self) -> None:
        await self.action_next_match(-1)

    async def action_everywhere(self) -> None:
        if self.table is self.calls and (entry := self.calls.entry_at(self.calls.cursor)):
            self.open_session(entry.session_id, Spot.of(entry.ref), "" if self.scope.title else self.filter.value)
        else:
            self._open(Scope("" if self.scope.session_id else self._session_id), self.filter.value)

    async def action_fixes(self) -> None:
        await self.go(ToMistakes())

    def action_range(self) -> None:
        if not self.table.count:
            raise WarmError("There is no call here to start a range on.")
        self.focus_first_pane()
        self.table.anchor_row = self.table.cursor if self.table.anchor_row is None else None
        self.table.refresh()
        self._entitle()

    async def action_back(self) -> None:
        if self.table.anchor_row is not None:
            self.action_range()
        elif self.scope.title and self.focused is self.table and not self.filter.value:
            await self.go(ToScreen(self.scope.came_from))
        else:
            await super().action_back()
