"""Textual's command palette, offering every action of every screen."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from textual.await_complete import AwaitComplete
from textual.binding import Binding
from textual.command import CommandPalette, DiscoveryHit, Hit, Hits, Provider
from textual.content import Content
from textual.widgets import OptionList

from warm_tui.tui.keys import KEYS, SECTIONS, Keymap
from warm_tui.tui.keys.key import Key

# How much a match counts for an action of another screen.
ELSEWHERE = 0.9


class Palette(CommandPalette):
    BINDINGS = [Binding(f"page{way}", f"page('{way}')", show=False) for way in ("up", "down")]

    async def action_page(self, way: str) -> None:
        """Textual's list raises if it is paged before it has been laid out, or in a window with no room for it."""
        with suppress(LookupError):
            await self.query_one(OptionList).run_action(f"page_{way}")

    def dismiss(self, result: None = None) -> AwaitComplete:
        """Keys that arrive together can ask twice, and the second would close the screen below."""
        return super().dismiss(result) if self.app.screen is self else AwaitComplete()


def palette(section: str, keymap: Keymap, run: Callable[[str, Key], object]) -> CommandPalette:
    """`run` takes the chosen action and its section. This screen's come first."""
    here = (section, "app")
    commands = [
        (
            key.help if name in here else f"{SECTIONS[name]}: {key.help}",
            Content.styled(f"  {keymap.all(f'{name}.{key.action}')}", "dim"),
            partial(run, name, key),
            1 if name in here else ELSEWHERE,
        )
        for name in dict.fromkeys((*here, *KEYS))
        for key in KEYS[name]
        if name != "move" and key.action != "palette"
    ]

    class Actions(Provider):
        async def discover(self) -> Hits:
            for words, keys, act, _ in commands:
                yield DiscoveryHit(Content(words) + keys, act, words)

        async def search(self, query: str) -> Hits:
            matcher = self.matcher(query)
            for words, keys, act, weight in commands:
                if score := matcher.match(words):
                    yield Hit(score * weight, matcher.highlight(words) + keys, act, words)

    return Palette([Actions], placeholder="Type to find a command")
