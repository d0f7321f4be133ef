"""Curate: read a session, pick pairs into the tray, and save it as a template."""

import asyncio
from collections.abc import Iterable, Sequence

from textual.widget import Widget

from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.curating import picking, runs
from warm_tui.curating.suggest import Suggestion
from warm_tui.curating.tray import Picks
from warm_tui.history.outline import CALL, REQUEST
from warm_tui.history.search import Spot
from warm_tui.history.verdicts.outcome import FAILED
from warm_tui.lessons import writing
from warm_tui.templates.examples import from_pair
from warm_tui.templates.model import MAX_EXAMPLES
from warm_tui.tui.curate import dialogs
from warm_tui.tui.curate.conversation import Conversation
from warm_tui.tui.curate.pair_list import PairTable
from warm_tui.tui.curate.reader import CurateReader, Scope, Search
from warm_tui.tui.curate.tray import Priced, TrayTable
from warm_tui.tui.dialogs.confirm import Confirm
from warm_tui.tui.dialogs.pager import Pager
from warm_tui.tui.filtering import QueryScreen
from warm_tui.tui.keys import bindings
from warm_tui.tui.keys.key import Key
from warm_tui.tui.lessons.changes import new_lesson_form
from warm_tui.tui.places import Place, ToFailures, ToMistakes, ToPairs, ToScreen
from warm_tui.tui.undoing import Done
from warm_tui.tui.widgets.text import TextView
from warm_tui.views import conversation as conversation_view
from warm_tui.views import pairs as view
from warm_tui.views.lines import Line, plain


class CurateScreen(QueryScreen):
    SECTION = "curate"
    BINDINGS = bindings("move", "app", SECTION)
    FILTER_HINT = "Any words, or  is:ok  tool:terminal  result:passed"
    _session_id = ""
    # Why suggestions were picked stays in view until the cursor or the tray changes.
    _suggested_at: tuple[Scope, int, Picks] | None = None

    def panes(self) -> Iterable[Widget]:
        self.reader = CurateReader(self.host)
        self.conversation, self.calls = self.reader.conversation, self.reader.calls
        self.detail, self.tray = TextView(id="detail", classes="pane"), TrayTable(self.host, lambda: self.reader.ref)
        return self.reader, self.detail, self.tray

    @property
    def table(self) -> Conversation | PairTable:
        return self.reader.table

    @property
    def first_pane(self) -> Widget:
        return self.table

    @property
    def focus_chain(self) -> list[Widget]:
        return [pane for pane in (self.table, self.tray, self.detail) if pane.display]

    @property
    def _position(self) -> tuple[Scope, int, Picks]:
        return self.reader.scope, self.table.cursor, self.tray.picks

    def actors(self) -> Sequence[object]:
        return self.reader, self.tray

    def arrive(self) -> None:
        self.tray.reload()
        wanted = self.state.cursor_session or next((session.id for session in self.state.history.sessions), "")
        if wanted != self._session_id:
            self.open_session(wanted)
        super().arrive()

    def label(self, key: Key) -> str:
        item = self.conversation.item if self.focused is self.conversation else None
        if key.action == "next_match" and not self.conversation.matching_rows:
            return ""
        return "Pick its run" if key.action == "pick" and item and item.kind == REQUEST else super().label(key)

    # Reading

    def open_session(self, session_id: str, at: Spot | None = None, find: str = "", came_from: str = "") -> None:
        self._session_id = self.state.cursor_session = session_id
        self._open(Scope(session_id, came_from=came_from), find, at)

    def show_place(self, place: Place) -> None:
        super().show_place(place)
        if isinstance(place, ToFailures):
            self._open(Scope(title=place.title, matches=place.matches, came_from=place.came_from))
        elif isinstance(place, ToPairs):
            self.open_session(place.session_id, place.at, place.find, place.came_from)
            if place.suggest:
                self._suggest()

    def _open(self, scope: Scope, find: str = "", at: Spot | None = None) -> None:
        with self.filter.prevent(self.filter.Changed):
            self.filter.value = find
        self.reader.open(scope, Search(find, [find.strip()], self.no_match("call")), at)
        self.focus_first_pane()

    def history_changed(self) -> None:
        self.reader.reload()

    def filter_changed(self) -> None:
        self.reader.search(Search(self.filter.value, self.readings(), self.no_match("call")))

    def on_curate_reader_changed(self, message: CurateReader.Changed) -> None:
        if message.under_the_cursor and self._suggested_at != self._position:
            self._show_detail()
        self.draw_bars()

    def on_tray_table_changed(self) -> None:
        self.reader.mark_picked(self.tray.refs)
        self.draw_bars()
        if self._suggested_at != self._position and (self._suggested_at or self.focused is self.tray):
            self._show_detail()

    def on_table_moved(self) -> None:
        self._show_detail()

    def focus_changed(self) -> None:
        if self.focused in (self.table, self.tray):
            self._show_detail()

    def _show_detail(self) -> None:
        self._suggested_at = None
        on_a_pick = self.focused is self.tray and self.tray.picks
        title, note, draw = self.tray.under_the_cursor() if on_a_pick else self.reader.under_the_cursor(whole=False)
        self.detail.entitle(title, note)
        self.work("detail", lambda _: draw(), self.detail.show, lambda e: self.detail.show([plain(str(e), "unknown")]))

    def copied(self) -> str:
        if (item := self.conversation.item) and item.kind != CALL:
            return item.text
        pair = self.browser.load_one(self.reader.entry)
        command = (pair.arguments or {}).get("command")
        return command if isinstance(command, str) else pair.stored_arguments

    async def action_open(self) -> None:
        if self.focused is self.tray:
            pick = await self.tray.pick()
            self.open_session(pick.session_id, Spot.of(pick.source))
            return
        await self.reader.cursor_settled()
        if not self.table.count:
            self.widen_the_search("There is nothing here to read.")
            return
        (title, note, draw), sought = self.reader.under_the_cursor(whole=True), self.conversation.found.sought

        def show(lines: list[Line]) -> None:
            if self.is_active:
                self.app.push_screen(Pager(note or title, lines, at_a_match=bool(sought)))

        self.work("read", lambda _: [conversation_view.marked(line, sought) for line in draw()], show)
        await self.settled("read", changes=False)

    def found_nothing(self) -> bool:
        return self.table is self.calls and not self.calls.count and not self.is_working_on("list")

    async def action_everywhere(self) -> None:
        await self.reader.cursor_settled()
        scope = self.reader.scope
        if self.table is self.calls and (entry := self.calls.entry_at(self.calls.cursor)):
            self.open_session(
                entry.session_id, Spot.of(entry.ref), "" if scope.title else self.filter.value, scope.came_from
            )
        else:
            self._open(Scope("" if scope.session_id else self._session_id), self.filter.value)

    async def action_fixes(self) -> None:
        await self.go(ToMistakes())

    async def action_back(self) -> None:
        if self.table.anchor_row is not None:
            self.reader.action_range()
        elif self.reader.scope.came_from and self.focused is self.table and not self.filter.value:
            await self.go(ToScreen(self.reader.scope.came_from))
        else:
            await super().action_back()

    # Picking

    async def action_overrule(self) -> None:
        def done(_: object) -> None:
            self.wake_follower()
            self.history_changed()

        await self.reader.cursor_settled()
        await self.app.push_screen(dialogs.overrule_choice(self.browser, self.reader.entry, done))

    async def action_new(self) -> None:
        await self.reader.cursor_settled()
        pair = await asyncio.to_thread(self.browser.load_one, self.reader.entry)

        def added(done: Done) -> None:
            self.notify(f"{done.message} {self.key('app.lessons')} shows it.")

        await self.app.push_screen(new_lesson_form(self.state, added, writing.check_for(pair.tool, pair.arguments)))

    async def action_pick(self) -> None:
        if self.focused is self.tray:
            await self.tray.action_drop()
            return
        await self.reader.cursor_settled()
        if self.table.anchor_row is not None:
            self._pick_the_range()
        elif (item := self.conversation.item) and item.kind == REQUEST:
            self._pick_the_run()
        else:
            await self._pick_the_call()

    def _pick_the_range(self) -> None:
        if len(rows := self.table.marked) > MAX_EXAMPLES:
            raise WarmError(f"The tray holds at most {MAX_EXAMPLES} picks. Choose a shorter range.")
        entries, browser = [each for each in map(self.table.entry_at, rows) if each], self.browser
        self.tray.add(lambda: picking.add(self.workspace, picking.examples_of_range(browser, entries)))
        self.reader.action_range()
        self.table.move(1)

    def _pick_the_run(self) -> None:
        rows = self.conversation.run_of(self.conversation.cursor)
        if not (entries := [each for each in map(self.conversation.entry_at, rows) if each]):
            raise WarmError("No call was made for this request.")
        self.tray.add(lambda: runs.toggle(self.browser, entries))

    async def _pick_the_call(self) -> None:
        entry = self.reader.entry

        def toggle() -> None:
            self.tray.add(lambda: picking.toggle(self.browser, entry))
            self.table.move(1)

        if entry.verdict is FAILED and entry.ref not in self.tray.refs:
            question = f"{entry.place.reason}\n\nModels imitate their examples, mistakes included. Pick it anyway?"
            await self.app.push_screen(Confirm("This call failed", question, toggle))
        else:
            toggle()

    async def action_suggest(self) -> None:
        await self.reader.cursor_settled()
        self._suggest()

    def _suggest(self) -> None:
        matches, workspace = self.calls.listing.matches, self.workspace
        if session := self.reader.session:
            matches = [(session, range(session.tally.calls))]

        def suggest() -> tuple[list[Suggestion], Priced]:
            chosen = picking.suggestions(self.browser, matches, picking.tray(workspace).picks)
            examples = [from_pair(pair, workspace.thresholds.result_chars) for pair, _ in chosen]
            return chosen, Priced.of(picking.add(workspace, examples))

        self.work_in_turn(suggest, lambda found: self._suggested(*found))

    def _suggested(self, chosen: list[Suggestion], priced: Priced) -> None:
        self.tray.show_added(priced)
        self.cancel("detail")
        self._suggested_at = self._position
        self.detail.entitle(
            f"Picked {plural(len(chosen), 'suggestion')}", f"{self.key('save')} saves, {self.key('undo')} undoes"
        )
        self.detail.show(
            line
            for pair, reason in chosen
            for line in (
                [("● ", "accent"), (f"{pair.tool} ", "dim"), (view.brief(pair.subject), "strong")],
                plain(f"  {reason}", "dim"),
            )
        )
