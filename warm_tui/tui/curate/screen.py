"""Curate: read a session, pick pairs into the tray, and save it as a template."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from textual.widget import Widget

from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.curating import picking, runs
from warm_tui.curating.suggest import Suggestion
from warm_tui.curating.tray import Picks, Tray
from warm_tui.history.outline import CALL, REQUEST
from warm_tui.history.search import Spot
from warm_tui.history.verdicts.outcome import FAILED
from warm_tui.lessons import writing
from warm_tui.templates import editing, keeping, steps
from warm_tui.templates.examples import from_pair
from warm_tui.templates.model import MAX_EXAMPLES, Example, Template
from warm_tui.tui.curate import dialogs
from warm_tui.tui.curate.conversation import Conversation
from warm_tui.tui.curate.pair_list import PairTable
from warm_tui.tui.curate.reader import CurateReader, Scope, Search
from warm_tui.tui.curate.tray import Priced, TrayTable
from warm_tui.tui.dialogs.confirm import Confirm
from warm_tui.tui.dialogs.examples import TrimForm, intent_form, original_choice
from warm_tui.tui.dialogs.pager import Pager
from warm_tui.tui.filtering import QueryScreen
from warm_tui.tui.keys import bindings
from warm_tui.tui.keys.key import Key
from warm_tui.tui.lessons.changes import new_lesson_form
from warm_tui.tui.places import ToFailures, ToMistakes, ToScreen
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
    # Why suggestions were picked stays in view until the cursor moves, though the conversation may load later.
    _suggested_at: tuple[Scope, int] | None = None

    def panes(self) -> Iterable[Widget]:
        self.reader = CurateReader(self.state, self, self.key)
        self.conversation, self.calls = self.reader.conversation, self.reader.calls
        self.detail, self.tray = TextView(id="detail", classes="pane"), TrayTable()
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
    def picks(self) -> Picks:
        return self.tray.priced.picks

    def arrive(self) -> None:
        self._hold(self.tray.priced)
        self._change_tray(lambda: picking.tray(self.workspace))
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

    def open_failures(self, place: ToFailures) -> None:
        self._open(Scope(title=place.title, matches=place.matches, came_from=place.came_from))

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
        if message.under_the_cursor and self._suggested_at != (self.reader.scope, self.table.cursor):
            self._show_detail()
        self.draw_bars()

    def on_table_moved(self) -> None:
        self._show_detail()

    def focus_changed(self) -> None:
        if self.focused in (self.table, self.tray):
            self._show_detail()

    def _show_detail(self) -> None:
        self._suggested_at = None
        if self.focused is self.tray and (picks := self.tray.priced.picks):
            pick, found = picks[self.tray.cursor], self.tray.findings_lines()
            self.detail.entitle(f"Pick {self.tray.cursor + 1}, as it will be sent", pick.source)
            self.work("detail", lambda _: [*found, *view.example(pick)], self.detail.show)
            return
        title, note, draw = self.reader.under_the_cursor(whole=False)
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
            pick = await self._pick()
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

    def found_nothing(self) -> bool:
        return self.table is self.calls and not self.calls.count and not self.is_working_on("list")

    async def _jump(self, wanted: Callable[[int], bool], step: int, none: str) -> None:
        await self.reader.cursor_settled()
        self.focus_first_pane()
        self.reader.jump(wanted, step, none)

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
        scope = self.reader.scope
        if self.table is self.calls and (entry := self.calls.entry_at(self.calls.cursor)):
            self.open_session(
                entry.session_id, Spot.of(entry.ref), "" if scope.title else self.filter.value, scope.came_from
            )
        else:
            self._open(Scope("" if scope.session_id else self._session_id), self.filter.value)

    async def action_fixes(self) -> None:
        await self.go(ToMistakes())

    def action_range(self) -> None:
        self.focus_first_pane()
        self.reader.toggle_range()

    async def action_back(self) -> None:
        if self.table.anchor_row is not None:
            self.action_range()
        elif self.reader.scope.came_from and self.focused is self.table and not self.filter.value:
            await self.go(ToScreen(self.reader.scope.came_from))
        else:
            await super().action_back()

    # Picking

    async def action_overrule(self) -> None:
        def done(_: object) -> None:
            self.wake_follower()
            self.history_changed()

        await self.app.push_screen(dialogs.overrule_choice(self.browser, self.reader.entry, done))

    async def action_new(self) -> None:
        await self.reader.cursor_settled()
        pair = await asyncio.to_thread(self.browser.load_one, self.reader.entry)

        def added(done: Done) -> None:
            self.notify(f"{done.message} {self.key('app.lessons')} shows it.")

        await self.app.push_screen(new_lesson_form(self.state, added, writing.check_for(pair.tool, pair.arguments)))

    def _hold(self, priced: Priced, cursor: int | None = None) -> None:
        ways = {"pick": "picks a call, or a request's run", "suggest": "suggests a set"}
        hints = [[(f"{self.key(action):<6}", "accent"), (way, "dim")] for action, way in ways.items()]
        self.tray.show(priced, self.workspace.thresholds.seed_budget, hints, cursor)
        self.conversation.picked = self.calls.picked = frozenset(pick.source for pick in priced.picks)
        self.state.tray_status = picking.status(priced.picks, priced.total)
        self.table.redraw()
        self.draw_bars()
        if self.focused is self.tray:
            self._show_detail()

    def _change_tray(self, change: Callable[[], Tray], cursor: int | None = None) -> None:
        self.work_in_turn(lambda: Priced.of(change()), partial(self._hold, cursor=cursor))

    def _added(self, priced: Priced) -> None:
        new = [pick for pick in priced.picks if pick.source not in self.table.picked]
        self._hold(priced, MAX_EXAMPLES if new else None)
        if gaps := [gap for gap in priced.gaps if priced.picks[gap.example - 1] in new]:
            self.notify(f"Pick {gaps[0].example}: {gaps[0].message}.", severity="warning")
        if replaced := dict.fromkeys(note for example in new for note in example.replaced):
            self.notify(f"Replaced {'; '.join(replaced)}. {self.key('original')} keeps an original.")

    async def _all_picks(self) -> Picks:
        await self.settled()
        if not self.picks:
            raise WarmError(
                f"The tray is empty. {self.key('pick')} picks a call, and {self.key('suggest')} suggests a set."
            )
        return self.picks

    async def _pick(self) -> Example:
        """The pick under the cursor of either list, or else the tray's own."""
        picks = await self._all_picks()
        entry = None if self.focused is self.tray else self.table.entry_at(self.table.cursor)
        return next((pick for pick in picks if entry and pick.source == entry.ref), picks[self.tray.cursor])

    async def action_pick(self) -> None:
        if self.focused is self.tray:
            await self.action_drop()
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
        self.work_in_turn(
            lambda: Priced.of(picking.add(self.workspace, picking.examples_of_range(browser, entries))), self._added
        )
        self.action_range()
        self.table.move(1)

    def _pick_the_run(self) -> None:
        rows = self.conversation.run_of(self.conversation.cursor)
        if not (entries := [each for each in map(self.conversation.entry_at, rows) if each]):
            raise WarmError("No call was made for this request.")
        self.work_in_turn(lambda: Priced.of(runs.toggle(self.browser, entries)), self._added)

    async def _pick_the_call(self) -> None:
        entry = self.reader.entry

        def toggle() -> None:
            self.work_in_turn(lambda: Priced.of(picking.toggle(self.browser, entry)), self._added)
            self.table.move(1)

        if entry.verdict is FAILED and entry.ref not in self.table.picked:
            question = f"{entry.place.reason}\n\nModels imitate their examples, mistakes included. Pick it anyway?"
            await self.app.push_screen(Confirm("This call failed", question, toggle))
        else:
            toggle()

    def action_suggest(self) -> None:
        matches, workspace = self.calls.listing.matches, self.workspace
        if session := self.reader.session:
            matches = [(session, range(session.tally.calls))]

        def suggest() -> tuple[list[Suggestion], Priced]:
            chosen = picking.suggestions(self.browser, matches, picking.tray(workspace).picks)
            examples = [from_pair(pair, workspace.thresholds.result_chars) for pair, _ in chosen]
            return chosen, Priced.of(picking.add(workspace, examples))

        self.work_in_turn(suggest, lambda found: self._suggested(*found))

    def _suggested(self, chosen: list[Suggestion], priced: Priced) -> None:
        self._added(priced)
        self.cancel("detail")
        self._suggested_at = (self.reader.scope, self.table.cursor)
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

    def _change_picks(self, how: Callable[[Picks], Sequence[Example]], cursor: int | None = None) -> None:
        self._change_tray(lambda: picking.change(self.workspace, how), cursor)

    async def action_drop(self) -> None:
        dropped = await self._pick()
        if self.focused is not self.tray and self.reader.entry.ref != dropped.source:
            raise WarmError(f"This call is not picked. {self.key('move.next_pane')} goes to the tray.")
        self._change_picks(lambda picks: steps.without(picks, [at for at, pick in enumerate(picks) if pick == dropped]))

    async def action_clear(self) -> None:
        held = await self._all_picks()
        self._change_picks(lambda picks: [pick for pick in picks if pick not in held])
        self.notify(f"Emptied the tray. {self.key('undo')} undoes that.")

    async def _shift(self, step: int) -> None:
        pick = await self._pick()
        at = self.picks.index(pick)
        self._change_picks(lambda picks: picking.swapped(picks, at, at + step), at + step)

    async def action_later(self) -> None:
        await self._shift(1)

    async def action_earlier(self) -> None:
        await self._shift(-1)

    async def action_join(self) -> None:
        pick = await self._pick()
        self._change_picks(lambda picks: steps.toggled(picks, picks.index(pick)) if pick in picks else picks)

    def action_undo(self) -> None:
        self._change_tray(lambda: picking.undo(self.workspace))

    def action_redo(self) -> None:
        self._change_tray(lambda: picking.undo(self.workspace, redo=True))

    def _replacing(self, old: Example) -> Callable[[Example], Priced]:
        return lambda new: Priced.of(
            picking.change(self.workspace, lambda picks: [new if p == old else p for p in picks])
        )

    async def action_intent(self) -> None:
        pick = await self._pick()
        await self.app.push_screen(intent_form(pick, self._replacing(pick), self._hold))

    async def action_trim(self) -> None:
        pick = await self._pick()
        await self.app.push_screen(TrimForm(pick, self._replacing(pick), self._hold))

    async def action_original(self) -> None:
        pick = await self._pick()
        values = await asyncio.to_thread(keeping.doubtful_values, self.browser, pick)

        def keep(value: str) -> Priced:
            return self._replacing(pick)(keeping.with_value_kept(self.browser, pick, value))

        await self.app.push_screen(original_choice(values, keep, self._hold))

    async def action_editor(self) -> None:
        pick = await self._pick()
        self._hold(self.outside(lambda: editing.edit_example(self.workspace, pick, self._replacing(pick))))

    def _saved(self, template: Template) -> None:
        self._change_tray(lambda: picking.tray(self.workspace))
        self.notify(
            f"Saved {template.name}, with {plural(len(template.examples), 'example')}. {self.key('app.templates')}"
            f" shows it."
        )
        self.state.cursor_template = template.name

    async def action_save(self) -> None:
        picks = await self._all_picks()
        notes = await asyncio.to_thread(dialogs.notes_on, self.workspace, picks)
        await self.app.push_screen(dialogs.SaveForm(self.browser, picks, notes, self._saved))

    async def action_add(self) -> None:
        await self.app.push_screen(
            dialogs.add_choice(self.browser, await self._all_picks(), self.key("save"), self._saved)
        )
