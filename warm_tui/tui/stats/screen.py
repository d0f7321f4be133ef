"""Stats: whether it helps, provisions as they happen, replays and trials, and insights from the history."""

from collections.abc import Iterable
from functools import partial

from textual.widget import Widget

from warm_tui.core.errors import WarmError
from warm_tui.evidence import insights, stats
from warm_tui.hermes.files import write_new
from warm_tui.templates import collection
from warm_tui.tui.dialogs.form import Form, Text
from warm_tui.tui.keys import bindings
from warm_tui.tui.main_screen import MainScreen
from warm_tui.tui.places import ToMistakes, ToPairs, ToScreen
from warm_tui.tui.widgets.bar import Bar
from warm_tui.tui.widgets.table import Table
from warm_tui.tui.widgets.text import TextView
from warm_tui.views import insights as insight_view
from warm_tui.views import replays as replay_view
from warm_tui.views import stats as view
from warm_tui.views.data import json_text
from warm_tui.views.lines import BLANK, Line, plain

POLL_SECONDS = 1.0
NO_REPLAY = "No replay yet. In Mistakes, a replay asks your own model again at past turns, cold and warm."
# Each view, and the ids of its panes, of which the first takes the focus.
VIEWS = {
    "Does it help?": ("comparison",),
    "Provisions": ("recent", "totals", "usage"),
    "Replays and trials": ("report",),
    "Insights": ("findings",),
}
_TITLES = {
    "totals": "Provisions",
    "usage": "Templates",
    "comparison": "Warm against cold",
    "report": "Replays and trials",
    "findings": "Your history",
}


def _answer_and_tables(figures: stats.Stats, width: int) -> list[Line]:
    return [*view.answer(figures, width), *([BLANK, *view.comparisons(figures, width)] if figures.comparisons else [])]


def _replays_and_trials(figures: stats.Stats, width: int) -> list[Line]:
    replays = replay_view.results(figures.replays, width) if figures.replays else [plain(NO_REPLAY, "dim")]
    return [*replays, BLANK, *view.trials(figures, width)]


class StatsScreen(MainScreen):
    SECTION = "stats"
    BINDINGS = bindings("move", "app", SECTION)

    figures: stats.Stats | None = None
    _shown = 0
    _signature: object = None
    _insights_of: object = None

    def panes(self) -> Iterable[Widget]:
        self._views = Bar(id="views")
        self.texts = {name: TextView([plain("Counting…", "dim")], id=name, classes="pane") for name in _TITLES}
        self.recent = Table(view.RECENT_COLUMNS, id="recent")
        return self._views, *self.texts.values(), self.recent

    def on_mount(self) -> None:
        for name, title in _TITLES.items():
            self.texts[name].entitle(title)
        self.recent.entitle("Recent provisions")
        self.action_view(0)
        self.set_interval(POLL_SECONDS, self._poll)

    def focus_first_pane(self) -> None:
        self.set_focus(self.query_one(f"#{list(VIEWS.values())[self._shown][0]}"))

    def arrive(self) -> None:
        super().arrive()
        self._poll()

    def _poll(self) -> None:
        """A count that is under way is left to finish, or a busy Hermes would keep any from ending."""
        if not self.is_active or self.busy:
            return
        history = self.state.history

        def count(_: object) -> stats.Stats | None:
            if (signature := (collection.signature(self.workspace), id(history.sessions))) == self._signature:
                return None
            self._signature = signature
            return stats.gather(self.browser, history.sessions)

        self.work("stats", count, self._show_stats, self._show_problem)
        if (
            list(VIEWS)[self._shown] == "Insights"
            and self._insights_of is not history.sessions
            and not history.progress
        ):
            self._insights_of = history.sessions
            self.work(
                "insights",
                lambda _: insights.gather(self.browser, history.sessions),
                lambda found: self.texts["findings"].show(partial(insight_view.findings, found), keep_place=True),
            )

    def _show_problem(self, error: WarmError) -> None:
        for name in ("totals", "usage", "comparison", "report"):
            self.texts[name].show([plain(str(error), "failed")])

    def _show_stats(self, figures: stats.Stats | None) -> None:
        if figures is None:
            return
        was = self.figures.recent_provisions[self.recent.cursor].at if self.figures and self.recent.cursor else None
        self.figures, recent = figures, figures.recent_provisions
        drawings = {
            "totals": view.totals,
            "usage": view.by_template,
            "comparison": _answer_and_tables,
            "report": _replays_and_trials,
        }
        for name, draw in drawings.items():
            self.texts[name].show(partial(draw, figures), keep_place=True)
        ways = (
            f"None yet. In Templates, {self.key('templates.run')} runs Hermes warm,"
            f" and {self.key('app.auto')} warms every session that fits."
        )
        cursor = next((i for i, record in enumerate(recent) if record.at == was), None)
        self.recent.fill(
            len(recent),
            lambda row: view.recent_cells(recent[row], self.workspace.clock()),
            cursor,
            [plain(ways, "dim")],
        )

    def action_view(self, position: int) -> None:
        self._shown = position % len(VIEWS)
        names = list(VIEWS)
        for pane in self.query(".pane"):
            pane.display = pane.id in VIEWS[names[self._shown]]
        self._views.show(
            [([(f" {name} ", "current" if i == self._shown else "dim")], f"view({i})") for i, name in enumerate(names)]
        )
        self.focus_first_pane()
        self._poll()

    def action_next_view(self) -> None:
        self.action_view(self._shown + 1)

    def action_previous_view(self) -> None:
        self.action_view(self._shown - 1)

    async def action_back(self) -> None:
        await self.go(ToScreen("sessions"))

    def _session_id(self) -> str:
        if not (self.recent.display and self.figures and self.figures.recent_provisions):
            raise WarmError("There is no provision here to act on.")
        if session_id := self.figures.recent_provisions[self.recent.cursor].session_id:
            return session_id
        raise WarmError("No Hermes session is known for this provision.")

    def copied(self) -> str:
        return self.focused.text if isinstance(self.focused, TextView) else self._session_id()

    async def action_open(self) -> None:
        await self.go(ToPairs(self.browser.session(self._session_id()).id) if self.recent.display else ToMistakes())

    async def action_export(self) -> None:
        if not (self.figures and self.figures.trials):
            raise WarmError(view.NO_TRIAL)
        trial = self.figures.trials[0]

        def write(file: str) -> None:
            text = json_text(trial) if file.lower().endswith(".json") else view.trial_markdown(trial)
            self.notify(f"Wrote {write_new(file, text)}.")

        note = plain("A name that ends in .json gives every run as JSON.", "dim")
        await self.app.push_screen(
            Form(f"Export trial {trial.id}", {"File": Text(f"trial-{trial.id}.md")}, write, [note])
        )
