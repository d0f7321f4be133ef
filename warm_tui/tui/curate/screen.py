"""Curate: pick pairs into the tray, and save it as a template."""

import asyncio
from collections.abc import Callable, Iterable, Sequence

from textual.widget import Widget

from warm_tui.core.errors import WarmError
from warm_tui.hermes.text import plural
from warm_tui.history.verdicts.outcome import FAILED
from warm_tui.templates import collection, editing
from warm_tui.templates.examples import from_pair
from warm_tui.templates.model import MAX_EXAMPLES, Example, Template
from warm_tui.templates.picking import mining, picking
from warm_tui.templates.picking.suggest import DEFAULT_COUNT, Suggestion
from warm_tui.templates.picking.tray import Picks, Tray
from warm_tui.templates.rendering import tokens_of
from warm_tui.tui.curate.pair_list import PairListScreen, Scope
from warm_tui.tui.dialogs.choice import Choice
from warm_tui.tui.dialogs.confirm import Confirm
from warm_tui.tui.dialogs.examples import intent_form, trim_form
from warm_tui.tui.dialogs.form import Form
from warm_tui.tui.keys import bindings
from warm_tui.tui.widgets.table import Table
from warm_tui.tui.widgets.text import TextView
from warm_tui.views import pairs as pair_view
from warm_tui.views import templates as view
from warm_tui.views.lines import BLANK, Line, plain

# Suggestions over all sessions come from the best-scoring this many.
SESSIONS_CONSIDERED = 50


class CurateScreen(PairListScreen):
    SECTION = "curate"
    BINDINGS = bindings("move", "app", SECTION)
    FILTER_HINT = "pytest  is:ok  tool:terminal  result:passed"

    def panes(self) -> Iterable[Widget]:
        self.picks: Picks = ()
        self.table, self.tray = (
            Table(pair_view.COLUMNS, id="pairs"),
            Table(view.EXAMPLE_COLUMNS, id="tray", header=False),
        )
        self.detail = TextView(id="detail", classes="pane")
        return self.table, self.detail, self.tray

    @property
    def focus_chain(self) -> list[Widget]:
        return [pane for pane in (self.table, self.tray, self.detail) if pane.display]

    def arrive(self) -> None:
        self._hold(Tray())
        self.attempt(lambda: self._hold(picking.tray(self.workspace)))
        wanted = self.state.cursor_session or next((session.id for session in self.state.history.sessions), "")
        if wanted != self._session_id:
            self.open_session(wanted)
        self.scope = self.scope or Scope()
        super().arrive()

    def _hold(self, tray: Tray, cursor: int | None = None) -> None:
        self.picks = picks = tray.picks
        self.picked = frozenset(pick.source for pick in picks)
        self.state.tray_status = picking.status(picks)
        ways = {"pick": "picks the pair under the cursor", "suggest": "suggests a set"}
        hints = [[(f"{self.key(action):<6}", "accent"), (way, "dim")] for action, way in ways.items()]
        self.tray.fill(
            len(picks), lambda row: view.example_cells(row + 1, picks[row], tokens_of(picks[row])), cursor, hints
        )
        cost = view.cost(len(picks), picking.tokens(picks), self.workspace.thresholds.seed_budget)
        title = " · ".join(filter(None, ("Tray", str(len(picks)), cost[2][0].strip())))
        self.tray.entitle(title if picks else "Tray", cost[1][0] if picks else "")
        self.tray.set_class(cost[2][1] == "failed", "-over")
        self.table.refresh()
        self.draw_bars()
        if self.focused is self.tray:
            self.show_detail()

    def _change(self, how: Callable[[Picks], Sequence[Example]], cursor: int | None = None) -> None:
        self._hold(picking.change(self.workspace, how), cursor)

    def focus_changed(self) -> None:
        if self.focused in (self.table, self.tray):
            self.show_detail()

    def show_detail(self) -> None:
        if self.focused is not self.tray or not self.picks:
            super().show_detail()
            return
        self.cancel("detail")
        self.detail.entitle(f"Pick {self.tray.cursor + 1}, as it will be sent", self.picks[self.tray.cursor].source)
        self.detail.show(pair_view.example(self.picks[self.tray.cursor]))

    def _require_picks(self) -> Picks:
        if not self.picks:
            raise WarmError(
                f"The tray is empty. {self.key('pick')} picks a pair, and {self.key('suggest')} suggests a set."
            )
        return self.picks

    @property
    def pick(self) -> Example:
        """The pick under the cursor of either list, or else the tray's own."""
        self._require_picks()
        entry = None if self.focused is self.tray else self._entry_at(self.table.cursor)
        return next((pick for pick in self.picks if entry and pick.source == entry.ref), self.picks[self.tray.cursor])

    def _add(self, examples: Sequence[Example]) -> None:
        self._hold(picking.add(self.workspace, examples), MAX_EXAMPLES)
        if replaced := [note for example in examples for note in example.replaced]:
            self.notify("Replaced " + "; ".join(dict.fromkeys(replaced)) + ".")

    def _add_and_advance(self, example: Example) -> None:
        self._add([example])
        self.table.move(1)

    async def action_pick(self) -> None:
        if self.focused is self.tray:
            self.action_drop()
            return
        entry, rows = self.entry, self.table.marked
        if self.table.anchor_row is not None:
            if len(rows) > MAX_EXAMPLES:
                raise WarmError(f"The tray holds at most {MAX_EXAMPLES} picks. Choose a shorter range.")
            self._add(picking.examples_of_range(self.browser, [e for e in map(self._entry_at, rows) if e]))
            self.action_range()
        elif entry.ref in self.picked:
            self._change(lambda picks: [pick for pick in picks if pick.source != entry.ref])
        else:
            example = from_pair(self.browser.load_one(entry), self.workspace.thresholds.result_chars)
            if entry.verdict is FAILED:
                question = f"{entry.place.reason}\n\nModels imitate their examples, mistakes included. Pick it anyway?"
                await self.app.push_screen(
                    Confirm("This call failed", question, lambda: self._add_and_advance(example))
                )
                return
            self._add([example])
        self.table.move(1)

    async def action_suggest(self) -> None:
        if (room := DEFAULT_COUNT - len(self.picks)) <= 0:
            raise WarmError(f"The tray has {len(self.picks)} picks, and 3 to 5 do best. Unpick some to make room.")
        listing, thresholds, held = self.listing, self.workspace.thresholds, self.picks

        def suggest() -> list[Suggestion]:
            if listing.fixes:
                return mining.choose(self.browser.load(fix.worked for _, fix in listing.fixes), thresholds, room, held)
            matches = {session.id: (session, positions) for session, positions in listing.matches if positions}
            sessions = [session for session, _ in matches.values()]
            best = mining.best_first(sessions)[:SESSIONS_CONSIDERED] if len(sessions) > 1 else sessions
            return mining.choose(mining.candidates(self.browser, [matches[s.id] for s in best]), thresholds, room, held)

        # Awaited, so that a key typed ahead acts on the suggestions.
        if not (chosen := await self.waiting_for(asyncio.to_thread(suggest))):
            raise WarmError("No unpicked pair here is ok, informative, harmless and within the budget.")
        self._add([from_pair(pair, thresholds.result_chars) for pair, _ in chosen])
        lines: list[Line] = []
        for pair, reason in chosen:
            lines += [
                [("● ", "accent"), (f"{pair.tool} ", "dim"), (pair.subject.partition("\n")[0], "strong")],
                plain(f"  {reason}", "dim"),
                BLANK,
            ]
        self.cancel("detail")
        self.detail.entitle(
            f"Picked {plural(len(chosen), 'suggestion')}", f"{self.key('save')} saves, {self.key('undo')} undoes"
        )
        self.detail.show(lines)

    def action_open(self) -> None:
        if self.focused is self.tray:
            self.open_session((pick := self.pick).session_id, pick.source)
        else:
            self.read_in_full()

    async def action_back(self) -> None:
        if self.table.anchor_row is not None:
            self.action_range()
        else:
            self.cancel("list")
            await super().action_back()

    def action_drop(self) -> None:
        if self.focused is not self.tray and self.picks and self.entry.ref not in self.picked:
            raise WarmError(f"This pair is not picked. {self.key('move.next_pane')} goes to the tray.")
        dropped = self.pick
        self._change(lambda picks: [pick for pick in picks if pick != dropped])

    def action_clear(self) -> None:
        held = self._require_picks()
        self._change(lambda picks: [pick for pick in picks if pick not in held])
        self.notify(f"Emptied the tray. {self.key('undo')} undoes that.")

    def _shift(self, step: int) -> None:
        at = self.picks.index(self.pick)
        self._change(lambda picks: picking.swapped(picks, at, at + step), at + step)

    def action_later(self) -> None:
        self._shift(1)

    def action_earlier(self) -> None:
        self._shift(-1)

    def action_undo(self) -> None:
        self._hold(picking.undo(self.workspace))

    def action_redo(self) -> None:
        self._hold(picking.undo(self.workspace, redo=True))

    def _replacing(self, old: Example) -> Callable[[Example], None]:
        return lambda new: self._change(lambda picks: [new if pick == old else pick for pick in picks])

    async def action_intent(self) -> None:
        await self.app.push_screen(
            intent_form(self.pick, self.workspace.thresholds.result_chars, self._replacing(self.pick))
        )

    async def action_trim(self) -> None:
        await self.app.push_screen(trim_form(self.pick, self._replacing(self.pick)))

    def action_editor(self) -> None:
        pick = self.pick
        self._replacing(pick)(self.outside(lambda: editing.edit_example(self.workspace, pick)))

    def _saved(self, template: Template) -> None:
        self._hold(picking.tray(self.workspace))
        self.notify(
            f"Saved {template.name}, with {plural(len(template.examples), 'example')}."
            f" {self.key('app.templates')} shows it."
        )
        self.state.cursor_template = template.name

    async def action_save(self) -> None:
        first, picks = self.pick, self.picks
        found = collection.findings(self.workspace, Template("tray", picks))
        notes = [
            view.cost(len(picks), picking.tokens(picks), self.workspace.thresholds.seed_budget),
            *view.findings(found),
            *view.replacements(picks),
        ]
        title = self.listing.title if first.session_id == self._session_id else first.intent
        name = collection.store(self.workspace).free_name(mining.default_name(title))
        fields = {
            "Name": (name, ""),
            "Description": ("", "What it is for; auto matches tasks against this"),
            "Tags": ("", "a, b"),
        }

        def save(*values: str) -> None:
            self._saved(picking.save_as(self.browser, picks, *values))

        await self.app.push_screen(Form(f"Save {plural(len(picks), 'example')} as a template", fields, save, notes))

    async def action_add(self) -> None:
        picks, names = self._require_picks(), list(collection.store(self.workspace).files())
        if not names:
            raise WarmError(f"There is no template to add to yet. {self.key('save')} saves a new one.")

        def add(position: int) -> None:
            self._saved(picking.add_to(self.browser, picks, names[position]))

        await self.app.push_screen(Choice(f"Add {plural(len(picks), 'pick')} to", [plain(name) for name in names], add))
