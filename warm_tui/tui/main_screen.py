"""What the main screens share: the bars, the keys that work everywhere, and the filter."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Container
from textual.widget import Widget

from warm_tui.core.display import encodable, one_line, plural
from warm_tui.core.errors import WarmError
from warm_tui.history.index.entries import Session
from warm_tui.tui.host import Host
from warm_tui.tui.keys import KEYS
from warm_tui.tui.keys.key import Key
from warm_tui.tui.places import Place, ToAction, ToScreen
from warm_tui.tui.scrolling import Scrolling
from warm_tui.tui.state import AppState, Reopen
from warm_tui.tui.widgets.bar import Bar, Item
from warm_tui.tui.widgets.field import Field
from warm_tui.tui.working import Working
from warm_tui.views.lines import Line, bar, width_of

SCREENS = ("sessions", "curate", "templates", "stats", "mistakes", "lessons")
SPINNER, SPIN_SECONDS = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏", 0.12


class MainScreen(Scrolling, Working):
    SECTION: ClassVar[str]
    FILTER_HINT: ClassVar[str] = ""

    def __init__(self, state: AppState, go: Callable[[Place], Awaitable[None]], wake: Callable[[], None]) -> None:
        super().__init__()
        self.state, self.go, self.wake_follower = state, go, wake
        self.workspace, self.browser = state.workspace, state.browser
        self.host = Host(state, self, self.key, go)
        self.filter = Field(placeholder=self.FILTER_HINT, id="filter")
        self._tabs, self._keys = Bar(id="tabs"), Bar(id="keys")
        self._seen: list[Session] | None = None
        self._spins = 0

    # What a screen provides

    def panes(self) -> Iterable[Widget]:
        raise NotImplementedError

    def actors(self) -> Sequence[object]:
        """Return the parts whose `action_` methods now carry out this screen's keys, before its own do."""
        return ()

    def history_changed(self) -> None:
        """The sessions are not those that this screen last saw."""

    def filter_changed(self) -> None:
        """The filter's text has changed."""

    def focus_changed(self) -> None:
        """Another pane has the focus."""

    def copied(self) -> str:
        raise WarmError("There is nothing to copy here.")

    def compose(self) -> ComposeResult:
        yield self._tabs
        yield Container(*self.panes(), id="body")
        yield self._keys

    def on_mount(self) -> None:
        self.focus_first_pane()
        self.set_interval(SPIN_SECONDS, self._spin)

    @property
    def first_pane(self) -> Widget:
        return self.query(".pane").first()

    def focus_first_pane(self) -> None:
        self.set_focus(self.first_pane)

    def arrive(self) -> None:
        self.keep_up()

    def show_place(self, place: Place) -> None:
        """Show the part of this screen that the operator was sent to."""
        if isinstance(place, ToAction) and place.key.anywhere:
            self.run_later(place.key.action)
        elif isinstance(place, ToAction):
            self.notify(f"Choose a row, and press {self.key(place.key.action)}: {place.key.help}.")

    def keep_up(self) -> None:
        if self._seen is not self.state.history.sessions or self.state.history.problem:
            self._seen = self.state.history.sessions
            self.history_changed()
        self.draw_bars()

    def key(self, action: str) -> str:
        """The key of an action of this screen, or of `section.action`, for use in a sentence."""
        return self.state.keymap.first(action if "." in action else f"{self.SECTION}.{action}")

    def label(self, key: Key) -> str:
        """What the footer calls a key now, or "" to leave it out."""
        return key.label if not key.panes or (self.focused and self.focused.id in key.panes.split()) else ""

    def filter_hints(self) -> list[tuple[str, str, str]]:
        """The footer's keys, labels and actions while the filter is typed."""
        return [("enter", "Keep the filter", "keep_filter")]

    def draw_bars(self) -> None:
        tabs, statuses = self._tab_items(), self._statuses()
        self._tabs.show(tabs, [*statuses, self._spinner()])
        shown = [(self.key(key.action), label, key.action) for key in KEYS[self.SECTION] if (label := self.label(key))]
        last = (self.key("app.help"), "Help", "help")
        if self.focused is self.filter:
            shown, last = self.filter_hints(), (self.key("app.back"), "Clear", "back")
        items = [([(f" {key}", "accent"), (f" {label} ", "")], action) for key, label, action in (*shown, last)]
        # What must be seen goes below when the tabs leave it no room.
        above = sum(width_of(line) for line, _ in tabs) + width_of(statuses[-1]) <= self.app.size.width
        status = [] if above else self._statuses(spinner=False)[-1]
        status += [(f" {self.state.tray_status} ", "dim")] if self.state.tray_status else []
        self._keys.show(items, [status] if status else [], kept=1)

    def on_resize(self) -> None:
        self.draw_bars()

    def _tab_items(self) -> list[Item]:
        """Return the tabs in the fullest form that fits."""
        new, broken = self.state.history.new_mistakes or 0, self.state.history.broken_lessons
        in_words = {"mistakes": f" ({new:,} new)" * bool(new), "lessons": f" ({broken:,} broken)" * bool(broken)}
        in_short = {"mistakes": f" ({new:,})" * bool(new), "lessons": f" ({broken:,}✗)" * bool(broken)}
        here = SCREENS.index(self.SECTION)
        for counts, roomy in ((in_words, True), (in_short, True), (in_short, False)):
            items: list[Item] = []
            for at, name in enumerate(SCREENS):
                label = f"{self.key(f'app.{name}')} {name.title()}{counts.get(name, '')}"
                padded = " " * (roomy or at <= here) + label + " " * (roomy or at >= here)
                items.append(([(padded, "current" if at == here else "dim")], name))
            if sum(width_of(line) for line, _ in items) - 1 <= self.app.size.width:
                break
        return items

    def _spinner(self) -> Line:
        return [(f"{SPINNER[self._spins % len(SPINNER)]} ", "accent")] if self._spins > 1 else []

    def _statuses(self, spinner: bool = True) -> list[Line]:
        """Return the status from its fullest form to its shortest, which has only what must be seen."""
        history = self.state.history
        badge: Line = [(" SAMPLE DATA ", "badge"), (" ", "")] if self.workspace.demo else []
        busy = self._spinner() if spinner else []
        count = (f"{plural(len(history.sessions), 'session')} ", "dim")
        if history.problem and history.sessions:
            count = ("✗ history unreadable ", "failed")
        elif history.progress and history.progress.total:
            share = history.progress.done / history.progress.total
            count = (f"indexing {bar(share, 8, '·')} {share:.0%} ", "accent")
        skipped = history.unreadable + sum(session.undecodable for session in history.sessions)
        warning: Line = [(f"! {skipped:,} unreadable ", "unknown")] if skipped else []
        profile: Line = [] if badge else [(f"{one_line(self.workspace.label, 30)} · ", "dim")]
        start = [*busy, *badge, *warning]
        return [[*start, *profile, count], [*start, count], start if count[1] == "dim" else [*start, count]]

    def _spin(self) -> None:
        if self.busy or self._spins:
            self._spins = self._spins + 1 if self.busy else 0
            self.draw_bars()

    def method_for(self, action: str) -> Callable[[], object] | None:
        """Return what carries out a key in the screen's place, if anything does."""
        if self.focused is self.filter:
            return None
        if action in SCREENS:
            return partial(self.go, ToScreen(action))
        methods = (getattr(actor, f"action_{action}", None) for actor in self.actors())
        return next(filter(None, methods), None) if any(key.action == action for key in KEYS[self.SECTION]) else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.focused is not self.filter or action in ("back", "keep_filter", "next_pane", "previous_pane")

    def on_descendant_focus(self) -> None:
        if self.filter.is_mounted:
            self.filter.display = self.focused is self.filter
        self.focus_changed()
        self.draw_bars()

    def on_bar_clicked(self, message: Bar.Clicked) -> None:
        self.run_later(message.action)

    def on_table_opened(self) -> None:
        self.run_later("open")

    def on_input_changed(self) -> None:
        self.attempt_step(self.filter_changed)
        self.draw_bars()

    def on_input_submitted(self) -> None:
        self.attempt_step(self.action_keep_filter)

    def action_keep_filter(self) -> None:
        self.focus_first_pane()

    async def action_filter(self) -> None:
        # Mounted on first use, which keeps its styles off the way to the first paint.
        if not self.filter.is_mounted:
            await self.mount(self.filter, before=self._keys)
        self.filter.display = True
        self.set_focus(self.filter)

    def clear_filter(self) -> bool:
        """Returns whether there was one."""
        had = bool(self.filter.value) or self.focused is self.filter
        if had:
            self.filter.value = ""
            self.focus_first_pane()
        return had

    async def action_back(self) -> None:
        if self.clear_filter():
            return
        if self.focused is not self.first_pane:
            self.focus_first_pane()
        elif self.SECTION != "sessions":
            await self.go(ToScreen("sessions"))

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(text := encodable(self.get_selected_text() or self.copied()))
        self.notify(f"Copied {one_line(text, 60)}")

    async def action_help(self) -> None:
        from warm_tui.tui.help import help_pager

        await self.app.push_screen(help_pager(self.SECTION, self.state.keymap))

    async def action_auto(self) -> None:
        from warm_tui.tui.dialogs.general import auto_choice

        await self.app.push_screen(auto_choice(self.browser, self.state.history.sessions, self.notify))

    async def action_profile(self) -> None:
        from warm_tui.tui.dialogs.general import profile_choice

        await self.app.push_screen(profile_choice(self.workspace, lambda name: self.app.exit(Reopen(profile=name))))

    async def action_theme(self) -> None:
        from warm_tui.tui.dialogs.choice import Choice

        names = sorted(self.app.available_themes, key=lambda name: (not name.startswith("warm-"), name))
        options = [[(name, ""), ("" if self.app.available_themes[name].dark else "  light", "dim")] for name in names]
        await self.app.push_screen(
            Choice("Theme", options, lambda i: setattr(self.app, "theme", names[i]), names.index(self.app.theme))
        )

    async def action_palette(self) -> None:
        from warm_tui.tui.palette import palette

        await self.app.push_screen(palette(self.SECTION, self.state.keymap, self._take_action))

    def _take_action(self, section: str, key: Key) -> None:
        if section in (self.SECTION, "app"):
            self.run_later(key.action)
        else:
            self.app.call_later(self.go, ToAction(section, key))

    def action_quit(self) -> None:
        self.app.exit()
