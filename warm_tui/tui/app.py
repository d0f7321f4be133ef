"""The app: it wires the screens to the history, and catches what they raise."""

from dataclasses import replace
from functools import partial
from importlib import import_module
from typing import Any

from textual.app import App
from textual.message import Message
from textual.notifications import SeverityLevel

from warm_tui.hermes.text import printable
from warm_tui.plugin.errors import WarmError
from warm_tui.services.browser import Browser
from warm_tui.services.workspace import Workspace
from warm_tui.tui.desk import Desk, Follower, Reopen, Snapshot
from warm_tui.tui.keys import Keymap
from warm_tui.tui.memory import Memory, recall, remember
from warm_tui.tui.screens.base import SCREENS, MainScreen
from warm_tui.tui.themes import STYLES, THEMES


class DeskChanged(Message):
    def __init__(self, history: Snapshot | None = None) -> None:
        super().__init__()
        self.history = history


class WarmApp(App[Reopen]):
    TITLE = "warm-tui"
    CSS_PATH = STYLES / "app.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (110, "-wide")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (18, "-tall")]
    ENABLE_COMMAND_PALETTE = False
    ALLOW_SELECT = False

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        workspace = replace(workspace, tell=partial(self.notify, severity="warning"))
        memory = Memory() if workspace.demo else recall()
        self.desk = Desk(workspace, Browser(workspace), Keymap(workspace.settings.keys), memory)
        self.follower = Follower(self.desk.browser, lambda snapshot: self.post_message(DeskChanged(snapshot)))
        self._opened: dict[str, MainScreen] = {}
        self.animation_level = "none"
        for theme in THEMES:
            self.register_theme(theme)
        configured = workspace.settings.theme
        if configured and configured not in self.available_themes:
            raise WarmError(
                f"The config file names an unknown theme, {configured}. Use {', '.join(self.available_themes)}."
            )
        chosen = memory.theme in self.available_themes and memory.configured_theme == configured
        if (theme_name := memory.theme if chosen else configured or THEMES[0].name) == THEMES[0].name:
            # It differs from Textual's default only in colours, and the watcher would parse all the styles again.
            self.set_reactive(WarmApp.theme, theme_name)
        else:
            self.theme = theme_name

    async def on_mount(self) -> None:
        self.set_keymap(self.desk.keymap.changed)
        self.desk.history = self.follower.first()
        last = self.desk.memory.screen
        await self.go(last if last in SCREENS and self.desk.history.sessions else "sessions")
        self.call_after_refresh(self._start_following)

    def _start_following(self) -> None:
        self.follower.start()
        self.run_worker(self._catch_up, thread=True)

    def _catch_up(self) -> None:
        """Off the first paint's path: hand edits reach the ledger, and the footer learns of the tray."""
        from warm_tui.services import picking, templates

        try:
            self.desk.tray_status = picking.status(picking.tray(self.desk.workspace).picks)
            self.post_message(DeskChanged())
            templates.publish(self.desk.workspace)
        except WarmError as error:
            self.notify(str(error), severity="warning")

    def on_unmount(self) -> None:
        self.follower.stop()
        self.desk.browser.close()
        if not self.desk.workspace.demo:
            self.desk.memory.theme, self.desk.memory.configured_theme = self.theme, self.desk.workspace.settings.theme
            remember(self.desk.memory)

    async def go(self, name: str) -> Any:
        """Show a main screen, making it on first use."""
        if name not in self._opened:
            kind = getattr(import_module(f"warm_tui.tui.screens.{name}"), f"{name.title()}Screen")
            self._opened[name] = kind(self.desk, self.go, self.follower.wake)
            self.add_mode(name, lambda: self._opened[name])
        await self.switch_mode(name)
        self.desk.memory.screen = name
        self._opened[name].arrive()
        return self._opened[name]

    def on_desk_changed(self, message: DeskChanged) -> None:
        self.desk.history = message.history or self.desk.history
        if screen := self._opened.get(self.current_mode):
            screen.keep_up()

    async def run_action(self, action: Any, default_namespace: Any = None, namespaces: Any = None) -> bool:
        # A message is about the last key, and would only cover what the next one shows.
        if self._notifications:
            self.clear_notifications()
        try:
            return await super().run_action(action, default_namespace, namespaces)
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
        text = printable(message[:2000])
        super().notify(text, title=title, severity=severity, timeout=timeout or 3 + len(text) / 30, markup=False)
