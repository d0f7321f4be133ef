"""Takes the operator to a place. A screen is imported and made on its first use, which keeps start-up short."""

from functools import cached_property
from typing import TYPE_CHECKING, TypeVar, assert_never

from textual.app import App

from warm_tui.tui.main_screen import MainScreen
from warm_tui.tui.places import Place, ToAction, ToFailures, ToMistakes, ToPairs, ToScreen
from warm_tui.tui.state import AppState, Reopen

if TYPE_CHECKING:
    from collections.abc import Callable

    from warm_tui.tui.curate.screen import CurateScreen
    from warm_tui.tui.lessons.screen import LessonsScreen
    from warm_tui.tui.mistakes.screen import MistakesScreen
    from warm_tui.tui.sessions.screen import SessionsScreen
    from warm_tui.tui.stats.screen import StatsScreen
    from warm_tui.tui.templates.screen import TemplatesScreen

AnyScreen = TypeVar("AnyScreen", bound=MainScreen)


class Routes:
    def __init__(self, app: App[Reopen], state: AppState, wake_follower: "Callable[[], None]") -> None:
        self._app, self._state, self._wake_follower = app, state, wake_follower
        self.opened: dict[str, MainScreen] = {}

    async def go(self, place: Place) -> None:
        match place:
            case ToScreen(name):
                await self._show(getattr(self, name))
            case ToAction(name, key):
                screen = await self._show(getattr(self, name))
                if key.anywhere:
                    screen.run_later(key.action)
                else:
                    screen.notify(f"Choose a row, and press {screen.key(key.action)}: {key.help}.")
            case ToPairs(session_id, at, find, suggest, came_from):
                # Curate opens this session as it arrives, and so is spared opening another first.
                self._state.cursor_session = session_id
                (await self._show(self.curate)).open_session(session_id, at, find, came_from)
                if suggest:
                    await self._app.run_action("suggest", self.curate)
            case ToFailures():
                (await self._show(self.curate)).open_failures(place)
            case ToMistakes(sessions):
                (await self._show(self.mistakes)).open_mistakes(sessions)
            case _:
                assert_never(place)

    async def _show(self, screen: AnyScreen) -> AnyScreen:
        await self._app.switch_mode(screen.SECTION)
        self._state.memory.screen = screen.SECTION
        screen.arrive()
        return screen

    def _make(self, kind: type[AnyScreen]) -> AnyScreen:
        screen = self.opened[kind.SECTION] = kind(self._state, self.go, self._wake_follower)
        self._app.add_mode(kind.SECTION, lambda: screen)
        return screen

    @cached_property
    def sessions(self) -> "SessionsScreen":
        from warm_tui.tui.sessions.screen import SessionsScreen

        return self._make(SessionsScreen)

    @cached_property
    def curate(self) -> "CurateScreen":
        from warm_tui.tui.curate.screen import CurateScreen

        return self._make(CurateScreen)

    @cached_property
    def templates(self) -> "TemplatesScreen":
        from warm_tui.tui.templates.screen import TemplatesScreen

        return self._make(TemplatesScreen)

    @cached_property
    def stats(self) -> "StatsScreen":
        from warm_tui.tui.stats.screen import StatsScreen

        return self._make(StatsScreen)

    @cached_property
    def mistakes(self) -> "MistakesScreen":
        from warm_tui.tui.mistakes.screen import MistakesScreen

        return self._make(MistakesScreen)

    @cached_property
    def lessons(self) -> "LessonsScreen":
        from warm_tui.tui.lessons.screen import LessonsScreen

        return self._make(LessonsScreen)
