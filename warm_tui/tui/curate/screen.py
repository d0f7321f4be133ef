"""Curate: pick pairs into the tray, and save it as a template."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial

from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.curating import picking, runs
from warm_tui.curating.suggest import Suggestion
from warm_tui.curating.tray import Picks, Tray
from warm_tui.history.outline import REQUEST
from warm_tui.history.search import Spot
from warm_tui.history.verdicts.outcome import FAILED
from warm_tui.lessons import writing
from warm_tui.templates import editing, keeping, steps
from warm_tui.templates.examples import from_pair
from warm_tui.templates.model import MAX_EXAMPLES, Example, Template
from warm_tui.tui.curate import dialogs
from warm_tui.tui.curate.reading import CurateReader
from warm_tui.tui.curate.tray import Priced
from warm_tui.tui.dialogs.confirm import Confirm
from warm_tui.tui.dialogs.examples import TrimForm, intent_form, original_choice
from warm_tui.tui.keys import bindings
from warm_tui.tui.lessons.changes import new_lesson_form
from warm_tui.tui.undoing import Done
from warm_tui.views import pairs as view
from warm_tui.views.lines import plain


class CurateScreen(CurateReader):
    BINDINGS = bindings("move", "app", CurateReader.SECTION)

    @property
    def picks(self) -> Picks:
        return self.tray.priced.picks

    def arrive(self) -> None:
        self._hold(self.tray.priced)
        self._change_tray(lambda: picking.tray(self.workspace))
        super().arrive()

    async def action_open(self) -> None:
        if self.focused is self.tray:
            pick = await self._pick()
            self.open_session(pick.session_id, Spot.of(pick.source))
        else:
            await super().action_open()

    async def action_overrule(self) -> None:
        def done(_: object) -> None:
            self.wake_follower()
            self.history_changed()

        await self.app.push_screen(dialogs.overrule_choice(self.browser, self.entry, done))

    async def action_new(self) -> None:
        await self.cursor_settled()
        pair = await asyncio.to_thread(self.browser.load_one, self.entry)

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
        await self.cursor_settled()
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
        entry = self.entry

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
        if self._session:
            matches = [(self._session, range(self._session.tally.calls))]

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
            )
        )

    def _change_picks(self, how: Callable[[Picks], Sequence[Example]], cursor: int | None = None) -> None:
        self._change_tray(lambda: picking.change(self.workspace, how), cursor)

    async def action_drop(self) -> None:
        dropped = await self._pick()
        if self.focused is not self.tray and self.entry.ref != dropped.source:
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
