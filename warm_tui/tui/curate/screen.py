"""Curate: pick pairs into the tray, and save it as a template."""

import asyncio
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from textual.widget import Widget

from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.curating import picking
from warm_tui.curating.suggest import Suggestion
from warm_tui.curating.tray import Picks, Tray
from warm_tui.history.cancelling import IsCancelled, never
from warm_tui.history.pairs import Pair
from warm_tui.history.search import Match, PairList
from warm_tui.history.verdicts.outcome import FAILED
from warm_tui.templates import editing, keeping, steps
from warm_tui.templates.examples import from_pair
from warm_tui.templates.model import MAX_EXAMPLES, Example, Template
from warm_tui.tui.curate import dialogs
from warm_tui.tui.curate.pair_list import Listing, PairTable
from warm_tui.tui.curate.tray import Priced, TrayTable
from warm_tui.tui.dialogs.confirm import Confirm
from warm_tui.tui.dialogs.examples import intent_form, original_choice, trim_form
from warm_tui.tui.dialogs.pager import Pager
from warm_tui.tui.keys import bindings
from warm_tui.tui.main_screen import MainScreen
from warm_tui.tui.places import ToMistakes, ToScreen
from warm_tui.tui.widgets.text import TextView
from warm_tui.views import pairs as view
from warm_tui.views import sessions as session_view
from warm_tui.views.lines import BLANK, Line, plain


@dataclass(frozen=True)
class Scope:
    """One session; or with a `title`, the pairs of one mistake; or else all sessions."""

    session_id: str = ""
    title: str = ""
    matches: Sequence[Match] = ()


class CurateScreen(MainScreen):
    SECTION = "curate"
    BINDINGS = bindings("move", "app", SECTION)
    FILTER_HINT = "pytest  is:ok  tool:terminal  result:passed"
    scope = Scope()
    _session_id = ""

    def panes(self) -> Iterable[Widget]:
        self.table, self.tray = PairTable(self.workspace.clock), TrayTable()
        self.detail = TextView(id="detail", classes="pane")
        return self.table, self.detail, self.tray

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

    # The pairs

    def open_session(self, session_id: str, ref: str = "") -> None:
        self._session_id = self.state.cursor_session = session_id
        self._open(Scope(session_id))
        if ref and (entries := self.table.listing.entries):
            self.table.go_to(entries.position_of(session_id, ref) or 0)

    def open_failures(self, title: str, matches: Sequence[Match]) -> None:
        self._open(Scope(title=title, matches=matches))

    def _open(self, scope: Scope, keep_filter: bool = False) -> None:
        self.scope = scope
        if not keep_filter:
            with self.filter.prevent(self.filter.Changed):
                self.filter.value = ""
        self.focus_first_pane()
        self._fill(Listing(nothing="Searching…"), keep=False)
        self._list(keep=False)

    def history_changed(self) -> None:
        self._list(keep=True)

    def filter_changed(self) -> None:
        self._list(keep=not self.filter.value)

    def _list(self, keep: bool) -> None:
        scope, query, sessions = self.scope, self.filter.value.strip(), self.state.history.sessions
        nothing = f"There are no tool calls here. {self.key('app.sessions')} lists the sessions."
        nothing = f"No pair matches. {self.key('app.back')} clears the filter." if query else nothing

        def find(cancelled: IsCancelled) -> Listing:
            within = (
                [self.browser.session(scope.session_id)]
                if scope.session_id
                else [s for s, _ in scope.matches] or sessions
            )
            matches = self.browser.search(query, within, cancelled)
            if own := {session.id: set(positions) for session, positions in scope.matches}:
                matches = [(session, [at for at in found if at in own[session.id]]) for session, found in matches]
            title = session_view.title(within[0]) if scope.session_id else scope.title or "All sessions"
            return Listing(title, PairList(self.browser.pairs, matches), nothing, across=not scope.session_id)

        def failed(error: WarmError) -> None:
            self._fill(Listing(nothing=str(error)), keep)

        if scope.session_id and not query:
            self.cancel("list")
            try:
                self._fill(find(never), keep)
            except WarmError as error:
                failed(error)
        else:
            self.work("list", find, lambda listing: self._fill(listing, keep), failed)

    def _fill(self, listing: Listing, keep: bool) -> None:
        was = self.table.entry_at(self.table.cursor)
        self.table.show(listing, keep)
        self._entitle()
        if not keep or was != self.table.entry_at(self.table.cursor):
            self._show_detail()

    def _entitle(self) -> None:
        table, query = self.table, self.filter.value.strip()
        place = f"{table.cursor + 1:,} of {table.count:,}" if table.count else ""
        if table.anchor_row is not None:
            place = f"range of {len(table.marked):,}: {self.key('pick')} picks it"
        table.entitle(f"{table.listing.title}  /{query}" if query else table.listing.title, place)

    def on_table_moved(self) -> None:
        self._entitle()
        self._show_detail()

    def focus_changed(self) -> None:
        if self.focused in (self.table, self.tray):
            self._show_detail()

    def _show_detail(self) -> None:
        if self.focused is self.tray and self.picks:
            pick = self.picks[self.tray.cursor]
            self.detail.entitle(f"Pick {self.tray.cursor + 1}, as it will be sent", pick.source)
            self.work("detail", lambda _: view.example(pick), self.detail.show)
        elif entry := self.table.entry_at(self.table.cursor):
            self.detail.entitle(f"Pair {entry.number}", entry.ref)
            self.work(
                "detail",
                lambda _: view.pair(self.browser.load_one(entry)),
                self.detail.show,
                lambda error: self.detail.show([plain(str(error), "unknown")]),
            )
        else:
            self.cancel("detail")
            self.detail.entitle("Pair")
            self.detail.show([])

    def copied(self) -> str:
        pair = self.browser.load_one(self.table.entry)
        command = (pair.arguments or {}).get("command")
        return command if isinstance(command, str) else pair.stored_arguments

    async def action_open(self) -> None:
        if self.focused is self.tray:
            pick = await self._pick()
            self.open_session(pick.session_id, pick.source)
            return
        entry = self.table.entry

        def read(_: object) -> tuple[Pair, list[Line]]:
            return (pair := self.browser.load_one(entry)), view.pair(pair, whole=True)

        self.work("read", read, lambda found: self.is_active and self.app.push_screen(Pager(found[0].ref, found[1])))

    def action_everywhere(self) -> None:
        if not self.scope.session_id and (entry := self.table.entry_at(self.table.cursor)):
            self.open_session(entry.session_id, entry.ref)
        else:
            self._open(Scope("" if self.scope.session_id else self._session_id), keep_filter=True)

    async def action_fixes(self) -> None:
        await self.go(ToMistakes())

    def action_range(self) -> None:
        if not self.table.count:
            raise WarmError("There is no pair here to start a range on.")
        self.focus_first_pane()
        self.table.anchor_row = self.table.cursor if self.table.anchor_row is None else None
        self.table.refresh()
        self._entitle()

    async def action_overrule(self) -> None:
        def done(_: object) -> None:
            self.wake_follower()
            self._list(keep=True)

        await self.app.push_screen(dialogs.overrule_choice(self.browser, self.table.entry, done))

    async def action_back(self) -> None:
        if self.table.anchor_row is not None:
            self.action_range()
        elif self.scope.title and self.focused is self.table and not self.filter.value:
            await self.go(ToScreen("mistakes"))
        else:
            self.cancel("list")
            await super().action_back()

    # The tray

    def _hold(self, priced: Priced, cursor: int | None = None) -> None:
        ways = {"pick": "picks the pair under the cursor", "suggest": "suggests a set"}
        hints = [[(f"{self.key(action):<6}", "accent"), (way, "dim")] for action, way in ways.items()]
        self.tray.show(priced, self.workspace.thresholds.seed_budget, hints, cursor)
        self.table.picked = frozenset(pick.source for pick in priced.picks)
        self.state.tray_status = picking.status(priced.picks, priced.total)
        self.table.refresh()
        self.draw_bars()
        if self.focused is self.tray:
            self._show_detail()

    def _change_tray(self, change: Callable[[], Tray], cursor: int | None = None) -> None:
        self.work_in_turn(lambda: Priced.of(change()), partial(self._hold, cursor=cursor))

    def _added(self, priced: Priced) -> None:
        new = [pick for pick in priced.picks if pick.source not in self.table.picked]
        self._hold(priced, MAX_EXAMPLES if new else None)
        if replaced := dict.fromkeys(note for example in new for note in example.replaced):
            self.notify(f"Replaced {'; '.join(replaced)}. {self.key('original')} keeps an original.")

    async def _all_picks(self) -> Picks:
        await self.settled()
        if not self.picks:
            raise WarmError(
                f"The tray is empty. {self.key('pick')} picks a pair, and {self.key('suggest')} suggests a set."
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
        entry, rows, browser = self.table.entry, self.table.marked, self.browser

        def toggle() -> None:
            self.work_in_turn(lambda: Priced.of(picking.toggle(browser, entry)), self._added)
            self.table.move(1)

        if self.table.anchor_row is not None:
            if len(rows) > MAX_EXAMPLES:
                raise WarmError(f"The tray holds at most {MAX_EXAMPLES} picks. Choose a shorter range.")
            entries = [each for each in map(self.table.entry_at, rows) if each]
            self.work_in_turn(
                lambda: Priced.of(picking.add(self.workspace, picking.examples_of_range(browser, entries))), self._added
            )
            self.action_range()
            self.table.move(1)
        elif entry.verdict is FAILED and entry.ref not in self.table.picked:
            question = f"{entry.place.reason}\n\nModels imitate their examples, mistakes included. Pick it anyway?"
            await self.app.push_screen(Confirm("This call failed", question, toggle))
        else:
            toggle()

    def action_suggest(self) -> None:
        matches, workspace = self.table.listing.matches, self.workspace

        def suggest() -> tuple[list[Suggestion], Priced]:
            chosen = picking.suggestions(self.browser, matches, picking.tray(workspace).picks)
            examples = [from_pair(pair, workspace.thresholds.result_chars) for pair, _ in chosen]
            return chosen, Priced.of(picking.add(workspace, examples))

        self.work_in_turn(suggest, lambda found: self._suggested(*found))

    def _suggested(self, chosen: list[Suggestion], priced: Priced) -> None:
        self._added(priced)
        self.cancel("detail")
        self.detail.entitle(
            f"Picked {plural(len(chosen), 'suggestion')}", f"{self.key('save')} saves, {self.key('undo')} undoes"
        )
        self.detail.show(
            line
            for pair, reason in chosen
            for line in (
                [("● ", "accent"), (f"{pair.tool} ", "dim"), (view.brief(pair.subject), "strong")],
                plain(f"  {reason}", "dim"),
                BLANK,
            )
        )

    def _change_picks(self, how: Callable[[Picks], Sequence[Example]], cursor: int | None = None) -> None:
        self._change_tray(lambda: picking.change(self.workspace, how), cursor)

    async def action_drop(self) -> None:
        dropped = await self._pick()
        if self.focused is not self.tray and self.table.entry.ref != dropped.source:
            raise WarmError(f"This pair is not picked. {self.key('move.next_pane')} goes to the tray.")
        self._change_picks(lambda picks: [pick for pick in picks if pick != dropped])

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
        await self.app.push_screen(trim_form(pick, self._replacing(pick), self._hold))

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
        await self.app.push_screen(dialogs.save_form(self.browser, picks, notes, self._saved))

    async def action_add(self) -> None:
        await self.app.push_screen(
            dialogs.add_choice(self.browser, await self._all_picks(), self.key("save"), self._saved)
        )
