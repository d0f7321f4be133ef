"""Textual's command palette, offering every action of a screen."""

from collections.abc import Callable
from functools import partial

from textual.await_complete import AwaitComplete
from textual.command import CommandPalette, DiscoveryHit, Hit, Hits, Provider
from textual.content import Content

from warm_tui.tui.keys import KEYS, Keymap


class Palette(CommandPalette):
    def dismiss(self, result: None = None) -> AwaitComplete:
        """Keys that arrive together can ask twice, and the second would close the screen below."""
        return super().dismiss(result) if self.app.screen is self else AwaitComplete()


def palette(section: str, keymap: Keymap, run: Callable[[str], object]) -> CommandPalette:
    """`run` takes the name of the chosen action."""
    commands = [
        (key.help, Content.styled(f"  {keymap.all(f'{name}.{key.action}')}", "dim"), partial(run, key.action))
        for name in (section, "app")
        for key in KEYS[name]
        if key.action != "palette"
    ]

    class Actions(Provider):
        async def discover(self) -> Hits:
            for words, keys, act in commands:
                yield DiscoveryHit(Content(words) + keys, act, words)

        async def search(self, query: str) -> Hits:
            matcher = self.matcher(query)
            for words, keys, act in commands:
                if score := matcher.match(words):
                    yield Hit(score, matcher.highlight(words) + keys, act, words)

    return Palette([Actions], placeholder="Type to find a command")
