"""Stats: lessons and sessions at a glance, with the measures, replays, trials and insights behind them."""

from collections.abc import Iterable, Sequence
from functools import partial

from textual.widget import Widget

from warm_tui.core.errors import WarmError
from warm_tui.evidence import insights, stats
from warm_tui.evidence.lessons import LessonRecord
from warm_tui.hermes.files import write_new
from warm_tui.templates import collection
from warm_tui.tui.dialogs.form import Form, Text
from warm_tui.tui.keys import bindings
from warm_tui.tui.main_screen import MainScreen
from warm_tui.tui.places import ToPairs, ToScreen
from warm_tui.tui.widgets.bar import Bar
from warm_tui.tui.widgets.table import Table
from warm_tui.tui.widgets.text import Caption, TextView
from warm_tui.views import insights as insight_view
from warm_tui.views import overview
from warm_tui.views import replays as replay_view
from warm_tui.views import stats as view
from warm_tui.views.data import json_text
from warm_tui.views.lines import BLANK, Line, plain

POLL_SECONDS = 1.0
NO_REPLAY = "No replay yet. In Mistakes, a replay asks your own model again at past turns, cold and warm."
# Each view, and the ids of its panes, of which the first takes the focus.
VIEWS = {
    "Overview": ("recent", "summary", "verdicts", "claim"),
    "Measures": ("comparison",),
    "Replays and trials": ("report",),
    "Insights": ("findings",),
}
_TITLES = {"comparison": "Warm against cold", "report": "Replays and trials", "findings": "Your history"}
# The table of lessons has a border and a header.
LESSONS_FRAME = 3


def _replays_and_trials(figures: stats.Stats, width: int) -> list[Line]:
    replays = replay_view.results(figures.replays, width) if figures.replays else [plain(NO_REPLAY, "dim")]
    return [*replays, BLANK, *view.trials(figures, width)]


class StatsScreen(MainScreen):
    SECTION = "stats"
    BINDINGS = bindings("move", "app", SECTION)

    figures: stats.Stats | None = None
    _records: Sequence[LessonRecord] = ()
    _shown = 0
    _signature: object = None
    _insights_of: object = None

    def panes(self) -> Iterable[Widget]:
        self._views = Bar(id="views")
        self.texts = {name: TextView([plain("Counting…", "dim")], id=name, classes="pane") for name in _TITLES}
        self.summary, self.claim = Caption(id="summary"), Caption(id="claim")
        self.lessons = Table(overview.LESSON_COLUMNS, id="verdicts")
        self.recent = Table(overview.SESSION_COLUMNS, id="recent")
        return self._views, self.summary, self.lessons, self.claim, self.recent, *self.texts.values()

    def on_mount(self) -> None:
        for name, title in _TITLES.items():
            self.texts[name].entitle(title)
        self.summary.show([plain("Counting…", "dim")])
        self.lessons.entitle("Lessons")
        self.recent.entitle("Latest sessions")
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
            # A review waits for the whole history.
            return stats.gather(self.browser, history.sessions) if history.progress else stats.current(self.browser)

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
        for text in (self.summary, self.texts["comparison"], self.texts["report"]):
            text.show([plain(str(error), "failed")])

    def _show_stats(self, figures: stats.Stats | None) -> None:
        if figures is None:
            return
        was = self.figures.recent_sessions[self.recent.cursor].at if self.figures and self.recent.cursor else None
        self.figures, recent = figures, figures.recent_sessions
        self._records = overview.in_order(figures)
        self.summary.show(overview.summary(figures))
        self.texts["comparison"].show(partial(view.measures, figures), keep_place=True)
        self.texts["report"].show(partial(_replays_and_trials, figures), keep_place=True)
        self.lessons.entitle("Lessons", overview.LESSONS_NOTE if self._records else "")
        self.lessons.styles.height = len(self._records) + LESSONS_FRAME
        self.lessons.fill(
            len(self._records),
            lambda row: overview.lesson_cells(self._records[row]),
            empty=[plain(f"None yet. Lessons ({self.key('app.lessons')}) has ready-made rules.", "dim")],
        )
        ways = (
            f"No session has been warm yet. In Templates, {self.key('templates.run')} runs Hermes warm,"
            f" and {self.key('app.auto')} warms every session that fits."
        )
        cursor = next((i for i, record in enumerate(recent) if record.at == was), None)
        self.recent.fill(
            len(recent),
            lambda row: overview.session_cells(recent[row], self.workspace.clock()),
            cursor,
            [plain(ways, "dim")],
        )
        self._show_claim()

    def _show_claim(self) -> None:
        """Of the lesson under the cursor, or of the session if its seed did not arrive whole."""
        figures, lines = self.figures, []
        # With little room, the sessions that have the focus need it more.
        if self._records and (self.focused is self.lessons or not self.has_class("-low")):
            lines = [overview.lesson_note(self._records[self.lessons.cursor])]
        if figures and figures.recent_sessions and self.focused is self.recent:
            lines = overview.session_notes(figures.recent_sessions[self.recent.cursor]) or lines
        self.claim.show(map(plain, lines))
        self.claim.set_class(not lines, "-blank")

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_claim)

    def on_table_moved(self) -> None:
        self._show_claim()

    def focus_changed(self) -> None:
        self._show_claim()

    def action_view(self, position: int) -> None:
        self._shown = position % len(VIEWS)
        names = list(VIEWS)
        for pane in self.query(".pane, Caption"):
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
        if not (self.figures and self.figures.recent_sessions):
            raise WarmError("There is no session here to act on.")
        if session_id := self.figures.recent_sessions[self.recent.cursor].session_id:
            return session_id
        raise WarmError("No Hermes session is known for this provision.")

    def copied(self) -> str:
        if self.focused is self.lessons and self._records:
            return self._records[self.lessons.cursor].rule
        return self.focused.text if isinstance(self.focused, TextView) else self._session_id()

    async def action_open(self) -> None:
        on_session = self.focused is self.recent
        await self.go(ToPairs(self.browser.session(self._session_id()).id) if on_session else ToScreen("lessons"))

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
