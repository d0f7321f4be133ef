"""The app: it wires the screens to the history, and catches what they raise."""

import sys
from dataclasses import replace
from functools import partial
from inspect import isawaitable
from typing import Any

from textual import events
from textual.driver import Driver
from textual.message import Message
from textual.notifications import SeverityLevel
from textual.widgets import TextArea

from warm_tui.core.display import printable
from warm_tui.core.errors import WarmError
from warm_tui.core.layout import plugin_folder
from warm_tui.history.browser import Browser
from warm_tui.tui.faults import Fault, Faulted, record
from warm_tui.tui.follower import Follower
from warm_tui.tui.keys import Keymap
from warm_tui.tui.main_screen import SCREENS, MainScreen
from warm_tui.tui.memory import Memory, recall, remember
from warm_tui.tui.places import ToScreen
from warm_tui.tui.routes import Routes
from warm_tui.tui.state import AppState, Reopen, Snapshot
from warm_tui.tui.themes import IN_SIXTEEN_COLOURS, STYLES, THEMES
from warm_tui.tui.typeahead import TypeAhead
from warm_tui.tui.working import LAST_CHANGES_SECONDS
from warm_tui.workspace import Workspace

FOLLOWING = "following"


class StateChanged(Message):
    def __init__(self, history: Snapshot | None = None) -> None:
        super().__init__()
        self.history = history


class WarmApp(TypeAhead[Reopen]):
    TITLE = "warm-tui"
    CSS_PATH = STYLES / "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (18, "-low"), (36, "-tall")]
    ENABLE_COMMAND_PALETTE = False
    _has_notified = False

    def __init__(self, workspace: Workspace, *, sixteen_colours: bool = False) -> None:
        super().__init__()
        workspace = replace(workspace, tell=partial(self.notify, severity="warning"))
        memory = Memory() if workspace.demo else recall()
        self.state = AppState(workspace, Browser(workspace), Keymap(workspace.settings.keys), memory)
        self.follower = Follower(
            self.state.browser,
            lambda snapshot: self.post_message(StateChanged(snapshot)),
            lambda fault: self.post_message(Faulted(fault, retrying=True)),
            partial(self.give_way, started_at=0.0),
        )
        self.routes = Routes(self, self.state, self.follower.wake)
        self.faults: list[Fault] = []
        self.moving_on = self.state.keymap.pressed_in("move", "app")
        self.moving = self.state.keymap.pressed_in("move")
        self.animation_level = "none"
        for theme in THEMES:
            self.register_theme(theme)
        configured = workspace.settings.theme
        if configured and configured not in self.available_themes:
            raise WarmError(
                f"The config file names an unknown theme, {configured}. Use {', '.join(self.available_themes)}."
            )
        chosen = memory.theme in self.available_themes and memory.configured_theme == configured
        wanted = memory.theme if chosen else configured or THEMES[0].name
        theme_name = IN_SIXTEEN_COLOURS.get(wanted, wanted) if sixteen_colours else wanted
        self._stands_for = {theme_name: wanted}
        if theme_name == THEMES[0].name:
            # It differs from Textual's default only in colours, and the watcher would parse all the styles again.
            self.set_reactive(WarmApp.theme, theme_name)
        else:
            self.theme = theme_name

    def get_driver_class(self) -> type[Driver]:
        if sys.platform == "win32":
            return super().get_driver_class()
        from warm_tui.tui.terminal import forgiving

        return forgiving(super().get_driver_class(), self.notify)

    async def on_load(self) -> None:
        if sys.platform != "win32" and not self.is_headless:
            from warm_tui.tui.terminal import end_with_the_terminal

            end_with_the_terminal(self.leave)

    async def on_mount(self) -> None:
        self.set_keymap(self.state.keymap.changed)
        self.state.history = self.follower.first()
        last = self.state.memory.screen
        await self.routes.go(ToScreen(last if last in SCREENS and self.state.history.sessions else "sessions"))
        self.call_after_refresh(self._start_following)

    def _start_following(self) -> None:
        self.run_worker(self.follower.follow, group=FOLLOWING, thread=True)
        self.run_worker(self._catch_up, thread=True)

    def _catch_up(self) -> None:
        """Off the first paint's path: the footer learns of the tray, and Hermes of hand edits and of an upgrade."""
        import filelock  # noqa: F401  (It is slow to load, and would hold up the keys after the first pick.)

        from warm_tui.curating import picking
        from warm_tui.templates import collection

        try:
            self.state.tray_status = picking.status(picking.tray(self.state.workspace).picks)
            self.post_message(StateChanged())
            collection.publish(self.state.workspace)
            if plugin_folder(self.state.workspace.home).exists():
                from warm_tui.warming import install

                install.keep_current(self.state.workspace)
            from warm_tui.warming import stops_off

            for sentence in stops_off.sentences(stops_off.every(self.state.workspace)):
                self.notify(sentence, severity="error")
        except WarmError as error:
            self.notify(str(error), severity="warning")
        except Exception as error:
            self.post_message(Faulted(record("catching up", error), retrying=False))

    def on_unmount(self) -> None:
        for screen in self.routes.opened.values():
            screen.finish_changes(LAST_CHANGES_SECONDS)
        self.follower.stop()
        self.state.browser.close()
        if not self.state.workspace.demo:
            self.state.memory.theme, self.state.memory.configured_theme = (
                self._stands_for.get(self.theme, self.theme),
                self.state.workspace.settings.theme,
            )
            remember(self.state.memory)

    def on_state_changed(self, message: StateChanged) -> None:
        self.state.history = message.history or self.state.history
        if screen := self.routes.opened.get(self.current_mode):
            screen.keep_up()

    def on_faulted(self, message: Faulted) -> None:
        self.faults.append(message.fault)
        self.notify(f"{message.fault}{' Trying again.' if message.retrying else ''}", severity="error")

    async def on_event(self, event: events.Event) -> None:
        # A field of one line would take only the first.
        if isinstance(event, events.Paste) and self.screen_stack and not isinstance(self.focused, TextArea):
            event.text = " ".join(filter(None, event.text.splitlines()))
        await super().on_event(event)

    async def run_action(self, action: Any, default_namespace: Any = None, namespaces: Any = None) -> bool:
        # A message is about the last key, and would only cover what the next one shows.
        if self._has_notified:
            self._has_notified = False
            self.clear_notifications()
        try:
            method = default_namespace.method_for(action) if isinstance(default_namespace, MainScreen) else None
            if method is None:
                return await super().run_action(action, default_namespace, namespaces)
            if isawaitable(result := method()):
                await result
        except WarmError as error:
            self.notify(str(error), severity="warning")
        return True

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        """Any message may quote a session, so none is read as markup."""
        text, self._has_notified = printable(message[:2000]), True
        super().notify(text, title=title, severity=severity, timeout=timeout or 3 + len(text) / 30, markup=False)
