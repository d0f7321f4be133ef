"""The tray: the picks, what they would cost, and the keys that change and save them."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from textual.message import Message

from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.curating import picking
from warm_tui.curating.tray import Picks, Tray
from warm_tui.templates import editing, keeping, steps
from warm_tui.templates.checks import Finding, gap_findings
from warm_tui.templates.model import MAX_EXAMPLES, Example, Template
from warm_tui.templates.rendering import tokens_of
from warm_tui.tui.curate import dialogs
from warm_tui.tui.dialogs.examples import TrimForm, intent_form, original_choice
from warm_tui.tui.host import Host
from warm_tui.tui.widgets.table import Table
from warm_tui.views import pairs as pair_view
from warm_tui.views import templates as view
from warm_tui.views.lines import Line


class Priced(NamedTuple):
    """Counting tokens is slow for a large pick, so a worker does it."""

    picks: Picks = ()
    each: Sequence[int] = ()
    total: int = 0
    gaps: Sequence[Finding] = ()

    @classmethod
    def of(cls, tray: Tray) -> "Priced":
        picks = tray.picks
        return cls(picks, list(map(tokens_of, picks)), picking.tokens(picks), list(gap_findings(picks)))


class TrayTable(Table):
    """`ref_in_view` gives the call under the reader's cursor. While the reader has the focus, keys act on its pick."""

    class Changed(Message):
        """The picks are not those that were shown."""

    def __init__(self, host: Host, ref_in_view: Callable[[], str]) -> None:
        super().__init__(view.EXAMPLE_COLUMNS, id="tray", header=False)
        self._state, self._jobs, self._key, self._ref_in_view = host.state, host.jobs, host.key, ref_in_view
        self._workspace, self._browser = host.state.workspace, host.state.browser
        self._priced = Priced()

    @property
    def picks(self) -> Picks:
        return self._priced.picks

    @property
    def refs(self) -> frozenset[str]:
        return frozenset(pick.source for pick in self.picks)

    def reload(self) -> None:
        self._hold(self._priced)
        self._change_tray(lambda: picking.tray(self._workspace))

    def _hold(self, priced: Priced, cursor: int | None = None) -> None:
        self._priced, picks, budget = priced, priced.picks, self._workspace.thresholds.seed_budget
        flags = {finding.example - 1: "unknown" for finding in priced.gaps}

        def cells(row: int) -> list[Line]:
            return view.example_cells(row + 1, picks[row], priced.each[row], flags.get(row, ""))

        ways = {"pick": "picks a call, or a request's run", "suggest": "suggests a set"}
        hints = [[(f"{self._key(action):<6}", "accent"), (way, "dim")] for action, way in ways.items()]
        self.fill(len(picks), cells, cursor, hints)
        advice, too_much = view.cost_advice(picks, priced.total, budget)
        title = " · ".join(filter(None, ("Tray", str(len(picks)), advice)))
        self.entitle(title if picks else "Tray", f"~{priced.total:,} of {budget:,} tokens" if picks else "")
        self.set_class(too_much, "-over")
        self._state.tray_status = picking.status(picks, priced.total)
        self.post_message(self.Changed())

    def under_the_cursor(self) -> tuple[str, str, Callable[[], list[Line]]]:
        """Return the title of the pick under the cursor, a note, and what draws it."""
        pick, number = self.picks[self.cursor], self.cursor + 1
        gaps = [finding for finding in self._priced.gaps if finding.example == number]
        above = view.findings(gaps) if gaps else []
        return f"Pick {number}, as it will be sent", pick.source, lambda: [*above, *pair_view.example(pick)]

    def _change_tray(self, change: Callable[[], Tray], cursor: int | None = None) -> None:
        self._jobs.work_in_turn(lambda: Priced.of(change()), partial(self._hold, cursor=cursor))

    def _change_picks(self, how: Callable[[Picks], Sequence[Example]], cursor: int | None = None) -> None:
        self._change_tray(lambda: picking.change(self._workspace, how), cursor)

    def add(self, change: Callable[[], Tray]) -> None:
        self._jobs.work_in_turn(lambda: Priced.of(change()), self.show_added)

    def show_added(self, priced: Priced) -> None:
        """Show the tray, and tell the operator what they should know of its new picks."""
        new = [pick for pick in priced.picks if pick.source not in self.refs]
        self._hold(priced, MAX_EXAMPLES if new else None)
        if gaps := [gap for gap in priced.gaps if priced.picks[gap.example - 1] in new]:
            self.notify(f"Pick {gaps[0].example}: {gaps[0].message}.", severity="warning")
        if replaced := dict.fromkeys(note for example in new for note in example.replaced):
            self.notify(f"Replaced {'; '.join(replaced)}. {self._key('original')} keeps an original.")

    async def _all_picks(self) -> Picks:
        await self._jobs.settled()
        if not self.picks:
            raise WarmError(
                f"The tray is empty. {self._key('pick')} picks a call, and {self._key('suggest')} suggests a set."
            )
        return self.picks

    async def pick(self) -> Example:
        """Return the pick under the cursor of either list, or else the tray's own."""
        picks = await self._all_picks()
        ref = None if self.screen.focused is self else self._ref_in_view()
        return next((pick for pick in picks if pick.source == ref), picks[self.cursor])

    async def action_drop(self) -> None:
        dropped = await self.pick()
        if self.screen.focused is not self and self._ref_in_view() != dropped.source:
            raise WarmError(f"This call is not picked. {self._key('move.next_pane')} goes to the tray.")
        self._change_picks(lambda picks: steps.without(picks, [at for at, pick in enumerate(picks) if pick == dropped]))

    async def action_clear(self) -> None:
        held = await self._all_picks()
        self._change_picks(lambda picks: [pick for pick in picks if pick not in held])
        self.notify(f"Emptied the tray. {self._key('undo')} undoes that.")

    async def _shift(self, step: int) -> None:
        pick = await self.pick()
        at = self.picks.index(pick)
        self._change_picks(lambda picks: picking.swapped(picks, at, at + step), at + step)

    async def action_later(self) -> None:
        await self._shift(1)

    async def action_earlier(self) -> None:
        await self._shift(-1)

    async def action_join(self) -> None:
        pick = await self.pick()
        self._change_picks(lambda picks: steps.toggled(picks, picks.index(pick)) if pick in picks else picks)

    def action_undo(self) -> None:
        self._change_tray(lambda: picking.undo(self._workspace))

    def action_redo(self) -> None:
        self._change_tray(lambda: picking.undo(self._workspace, redo=True))

    def _replacing(self, old: Example) -> Callable[[Example], Priced]:
        return lambda new: Priced.of(
            picking.change(self._workspace, lambda picks: [new if p == old else p for p in picks])
        )

    async def action_intent(self) -> None:
        pick = await self.pick()
        await self.app.push_screen(intent_form(pick, self._replacing(pick), self._hold))

    async def action_trim(self) -> None:
        pick = await self.pick()
        await self.app.push_screen(TrimForm(pick, self._replacing(pick), self._hold))

    async def action_original(self) -> None:
        pick = await self.pick()
        values = await asyncio.to_thread(keeping.doubtful_values, self._browser, pick)

        def keep(value: str) -> Priced:
            return self._replacing(pick)(keeping.with_value_kept(self._browser, pick, value))

        await self.app.push_screen(original_choice(values, keep, self._hold))

    async def action_editor(self) -> None:
        pick = await self.pick()
        self._hold(self._jobs.outside(lambda: editing.edit_example(self._workspace, pick, self._replacing(pick))))

    def _saved(self, template: Template) -> None:
        self._change_tray(lambda: picking.tray(self._workspace))
        self.notify(
            f"Saved {template.name}, with {plural(len(template.examples), 'example')}. {self._key('app.templates')}"
            f" shows it."
        )
        self._state.wanted_template = template.name

    async def action_save(self) -> None:
        picks = await self._all_picks()
        notes = await asyncio.to_thread(dialogs.notes_on, self._workspace, picks)
        await self.app.push_screen(dialogs.SaveForm(self._browser, picks, notes, self._saved))

    async def action_add(self) -> None:
        await self.app.push_screen(
            dialogs.add_choice(self._browser, await self._all_picks(), self._key("save"), self._saved)
        )
