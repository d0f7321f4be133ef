"""Sessions: the list, and a preview that follows the cursor."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from textual.widget import Widget

from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.hermes.history import NoHistoryError
from warm_tui.hermes.homes import profiles
from warm_tui.history import query, search
from warm_tui.history.index.entries import Session
from warm_tui.history.search import SORTS, Hit, sort_sessions
from warm_tui.tui.faults import Fault
from warm_tui.tui.filtering import QueryScreen
from warm_tui.tui.keys import bindings
from warm_tui.tui.keys.key import Key
from warm_tui.tui.places import ToMistakes, ToPairs
from warm_tui.tui.state import Reopen
from warm_tui.tui.widgets.table import Table
from warm_tui.tui.widgets.text import TextView
from warm_tui.views import sessions as view
from warm_tui.views.conversation import marked
from warm_tui.views.lines import BLANK, Line, plain

PREVIEW_ITEMS = 60
PATIENCE_SECONDS = 0.1


class _Found(NamedTuple):
    """What a query found, by session id, and the words in it."""

    text: str = ""
    hits: dict[str, Hit] = {}
    sought: Sequence[str] = ()


class SessionsScreen(QueryScreen):
    SECTION = "sessions"
    BINDINGS = bindings("move", "app", SECTION)
    FILTER_HINT = 'pytest  text:"any words"  is:successful  tool:patch  since:7d  score:>0.8'

    def panes(self) -> Iterable[Widget]:
        self.rows: list[Session] = []
        self.table, self.preview = Table(view.COLUMNS, id="sessions"), TextView(id="preview", classes="pane")
        self._previewed: Session | None = None
        self._problem = ""
        self._shared_starts: dict[str, int] = {}
        self._found = _Found()
        return self.table, self.preview

    @property
    def current(self) -> Session:
        if not self.rows:
            raise WarmError("There is no session here to act on.")
        return self.rows[self.table.cursor]

    def history_changed(self) -> None:
        history = self.state.history
        if (
            history.problem
            and not isinstance(history.problem, Fault)
            and history.sessions
            and str(history.problem) != self._problem
        ):
            self.complain(history.problem)
        self._problem = str(history.problem)
        self._shared_starts = view.shared_starts(history.sessions)
        self.set_class(not history.sessions, "-empty")
        self._list(keep=True)

    def filter_changed(self) -> None:
        self._list(keep=not self.filter.value)

    def _list(self, keep: bool) -> None:
        memory, readings = self.state.memory, self.readings()
        memory.sort = memory.sort if memory.sort in SORTS else "when"
        ordered = sort_sessions(self.state.history.sessions, memory.sort, memory.reverse)
        if readings == [""]:
            self.cancel("filter")
            self._fill(ordered, _Found(), keep)
            return

        def find(cancelled: Callable[[], bool]) -> _Found:
            for text in readings:
                if hits := list(search.hits(self.browser, text, ordered, cancelled)):
                    return _Found(text, {hit.session.id: hit for hit in hits}, query.sought_in(text))
            return _Found()

        self.work(
            "filter",
            find,
            lambda found: self._fill([hit.session for hit in found.hits.values()], found, keep),
            lambda error: self._fill([], _Found(), keep, error),
        )

    def _fill(self, rows: list[Session], found: _Found, keep: bool, error: WarmError | None = None) -> None:
        was, memory = self.state.cursor_session, self.state.memory
        if self.rows and self._previewed and self._previewed.id == was:
            was = self.current.id  # The cursor may be a move ahead of the preview.
        cursor = next((i for i, session in enumerate(rows) if session.id == was), None) if keep else 0
        arrow = "↓" if SORTS[memory.sort][1] != memory.reverse else "↑"
        self._previewed = self._previewed if found.text == self._found.text else None
        self.rows, self._found = rows, found
        self.table.columns = [
            c._replace(title=c.title + arrow) if c.title and c.key == memory.sort else c
            for c in (view.MATCH_COLUMNS if found.sought else view.COLUMNS)
        ]
        self.table.fill(len(rows), self._cells, cursor, self._nothing(error))
        self.on_table_moved()

    def found_nothing(self) -> bool:
        return not self.rows and not self.is_working_on("filter")

    def _hit(self, session: Session) -> Hit:
        """Plain words are located only for the rows that are shown."""
        if not self._found.sought:
            return Hit(session)
        hit = self._found.hits[session.id] = search.located(
            self.browser, self._found.hits[session.id], self._found.text
        )
        return hit

    def _cells(self, row: int) -> list[Line]:
        session, sought = self.rows[row], self._found.sought
        arm, shared = self.state.history.arms.get(session.id, ""), self._shared_starts.get(session.title, 0)
        cells = view.cells(session, self.workspace.clock(), arm, shared, self.table.width_of("Title"))
        return [*cells, marked(plain(self._hit(session).snippet), sought)] if sought else cells

    def keep_up(self) -> None:
        super().keep_up()
        self._entitle()
        self.table.refresh()

    def _entitle(self) -> None:
        text, news = self.filter.value.strip(), self.state.history.new_mistakes
        place = f"{self.table.cursor + 1:,} of {len(self.rows):,}" if self.rows else ""
        pointer = (
            f"{plural(news, 'mistake keeps', 'mistakes keep')} coming back: press {self.key('app.mistakes')} · "
            if news
            else ""
        )
        self.table.entitle(f"Sessions  /{text}" if text else "Sessions", pointer + place)

    def _nothing(self, error: WarmError | None) -> list[Line]:
        history = self.state.history
        if error:
            return [plain(str(error), "unknown")]
        if history.sessions:
            return [plain(self.no_match("session"))]
        if history.progress:
            return [plain("Reading the history…", "dim")]
        lines = [
            plain(str(history.problem or "Hermes has stored no session yet. One appears here as soon as it does."))
        ]
        if isinstance(history.problem, NoHistoryError):
            others = [name for name, home in profiles(self.workspace.home).items() if (home / "state.db").exists()]
            lines = [
                plain("No Hermes database was found.", "strong"),
                BLANK,
                plain("Tried", "dim"),
                plain(f"  {self.workspace.database}"),
                BLANK,
            ]
            lines.append(plain("Give --home, --profile or --db to look elsewhere, or start Hermes once.", "dim"))
            if others:
                lines.append(
                    plain(
                        f"These profiles have one, and {self.key('app.profile')} opens them: {', '.join(others)}.",
                        "dim",
                    )
                )
        return [
            BLANK,
            *lines,
            BLANK,
            [("Press ", ""), (self.key("demo"), "accent"), (" to try the demo, with sample data.", "")],
            [("Press ", ""), (self.key("app.lessons"), "accent"), (" to write a rule, which needs no history.", "")],
        ]

    def on_table_moved(self) -> None:
        self._entitle()
        if not self.rows:
            self._previewed = None
            self.cancel("preview")
            self.preview.entitle("Preview")
            self.preview.show([])
        elif (session := self.current) != self._previewed:
            again, self._previewed, self.state.cursor_session = (
                self.state.cursor_session == session.id,
                session,
                session.id,
            )
            self.attempt_step(lambda: self._show(session, again))

    def _show(self, session: Session, again: bool) -> None:
        """The summary comes from the index, and does not wait long for the conversation from the database."""
        pairs, thresholds = self.browser.pairs(session.id), self.workspace.thresholds

        drawn, arm = again, self.state.history.arms.get(session.id, "")

        def draw(items: list[Any], problem: str = "") -> None:
            nonlocal drawn
            self.preview.entitle(view.title(session), session.id)
            more = problem or (f"  … {self.key('open')} reads the rest" if len(items) == PREVIEW_ITEMS else "")
            self.preview.show(
                partial(
                    view.preview,
                    lambda width: view.summary(session, pairs, thresholds, width, arm),
                    lambda width: [*view.conversation(items, pairs, width, view.PREVIEWED_CHARS), plain(more, "dim")],
                ),
                keep_place=drawn,
            )
            drawn = True

        def draw_the_summary_alone() -> None:
            if self._previewed is session and self.is_working_on("preview"):
                draw([])

        if not again:
            self.set_timer(PATIENCE_SECONDS, draw_the_summary_alone)
        self.work(
            "preview",
            lambda _: list(islice(self.browser.conversation(session), PREVIEW_ITEMS)),
            draw,
            lambda e: draw([], str(e)),
        )

    def label(self, key: Key) -> str:
        return super().label(key) if self.state.history.sessions else "Demo" if key.action == "demo" else ""

    def copied(self) -> str:
        return self.current.id

    async def action_open(self) -> None:
        await self.settled("filter")
        if self.rows:
            await self.go(ToPairs(self.current.id, self._hit(self.current).spot, query.only_words(self._found.text)))
        else:
            self.widen_the_search("There is no session here to act on.")

    async def action_suggest(self) -> None:
        await self.settled("filter")
        await self.go(ToPairs(self.current.id, suggest=True))

    async def action_fixes(self) -> None:
        await self.settled("filter")
        await self.go(ToMistakes(self.rows if self.filter.value else None))

    async def action_read(self) -> None:
        await self.settled("filter")
        await self.go(ToPairs(self.current.id))

    async def action_resume(self) -> None:
        from warm_tui.warming import running

        await self.settled("filter")
        words = running.command_to_resume(self.workspace, self.current.id)
        if code := self.outside(lambda: running.resume(self.workspace, words)):
            self.notify(f"Hermes exited with {code}.", severity="warning")
        self.wake_follower()

    def _sort_by(self, key: str) -> None:
        memory = self.state.memory
        memory.sort, memory.reverse = key, key == memory.sort and not memory.reverse
        self._list(keep=False)

    def on_table_sorted(self, message: Table.Sorted) -> None:
        self._sort_by(message.key)

    async def action_sort(self) -> None:
        from warm_tui.tui.dialogs.choice import Choice

        keys = list(SORTS)
        options = [plain(key.replace("_", " ").capitalize()) for key in keys]
        await self.app.push_screen(
            Choice("Sort by", options, lambda i: self._sort_by(keys[i]), keys.index(self.state.memory.sort))
        )

    def action_reverse(self) -> None:
        self._sort_by(self.state.memory.sort)

    def action_demo(self) -> None:
        if self.state.history.sessions:
            raise WarmError("The demo opens from here only when there are no sessions. `warm-tui --demo` always does.")
        self.app.exit(Reopen(demo=True))
