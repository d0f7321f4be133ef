"""Takes the operator to a place. A screen is imported and made on its first use, which keeps start-up short."""

from collections.abc import Callable
from importlib import import_module

from textual.app import App

from warm_tui.tui.main_screen import MainScreen
from warm_tui.tui.places import Place, ToPairs
from warm_tui.tui.state import AppState, Reopen


class Routes:
    def __init__(self, app: App[Reopen], state: AppState, wake_follower: Callable[[], None]) -> None:
        self._app, self._state, self._wake_follower = app, state, wake_follower
        self.opened: dict[str, MainScreen] = {}

    async def go(self, place: Place) -> None:
        if isinstance(place, ToPairs):
            # Curate opens this session as it arrives, and so is spared opening another first.
            self._state.cursor_session = place.session_id
        screen = self.opened.get(place.name) or self._make(place.name)
        await self._app.switch_mode(place.name)
        self._state.memory.screen = place.name
        screen.arrive()
        screen.show_place(place)

    def _make(self, name: str) -> MainScreen:
        """Make the screen of that name, such as CurateScreen of curate/screen.py."""
        kind: type[MainScreen] = getattr(import_module(f"warm_tui.tui.{name}.screen"), f"{name.title()}Screen")
        screen = self.opened[name] = kind(self._state, self.go, self._wake_follower)
        self._app.add_mode(name, lambda: screen)
        return screen
