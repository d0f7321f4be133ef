"""Every key, once. The bindings, the footer, the help, the command palette and docs/keys.md all come from here."""

from collections.abc import Mapping

from textual.binding import Binding, BindingType

from warm_tui.core.errors import WarmError
from warm_tui.history.query import closest
from warm_tui.tui.keys.curate import CURATE_KEYS
from warm_tui.tui.keys.key import Key
from warm_tui.tui.keys.mistakes import MISTAKES_KEYS
from warm_tui.tui.keys.sessions import SESSIONS_KEYS
from warm_tui.tui.keys.stats import STATS_KEYS
from warm_tui.tui.keys.templates import TEMPLATES_KEYS

SECTIONS = {
    "move": "Moving",
    "app": "Everywhere",
    "sessions": "Sessions",
    "curate": "Curate",
    "templates": "Templates",
    "stats": "Stats",
    "mistakes": "Mistakes",
}

KEYS = {
    "move": (
        Key("down", "j,down", "Down"),
        Key("up", "k,up", "Up"),
        Key("page_down", "pagedown,ctrl+d", "A page down"),
        Key("page_up", "pageup,ctrl+u", "A page up"),
        Key("top", "g,home", "To the top"),
        Key("bottom", "G,end", "To the bottom"),
        Key("next_pane", "tab", "To the next pane"),
        Key("previous_pane", "shift+tab", "To the previous pane"),
    ),
    "app": (
        Key("sessions", "1", "Go to Sessions"),
        Key("curate", "2", "Go to Curate"),
        Key("templates", "3", "Go to Templates"),
        Key("stats", "4", "Go to Stats"),
        Key("mistakes", "5", "Go to Mistakes", gives_way=True),
        Key("back", "escape", "Go back, or clear the filter"),
        Key("copy", "y", "Copy the selected text, or what is under the cursor"),
        Key("auto", "m", "Switch auto on or off, set the holdout, and preview"),
        Key("profile", "P", "Open another Hermes profile"),
        Key("theme", "T", "Choose a theme"),
        Key("help", "question_mark", "Show the keys"),
        Key("palette", "ctrl+p", "Open the command palette"),
        Key("quit", "q", "Quit"),
    ),
    "sessions": SESSIONS_KEYS,
    "curate": CURATE_KEYS,
    "templates": TEMPLATES_KEYS,
    "stats": STATS_KEYS,
    "mistakes": MISTAKES_KEYS,
}

# An action whose key the config file has taken is left to the palette.
NO_KEY = "unbound"
_SIGNS = {
    "question_mark": "?",
    "slash": "/",
    "asterisk": "*",
    "escape": "esc",
    "pagedown": "pgdn",
    "pageup": "pgup",
    "down": "↓",
    "up": "↑",
    "left": "←",
    "right": "→",
}


def bindings(*sections: str) -> list[BindingType]:
    """They have priority, so that keys typed ahead act in the order typed."""
    return [
        Binding(key.keys, key.action, key.help, show=False, priority=True, id=f"{section}.{key.action}")
        for section in sections
        for key in KEYS[section]
    ]


class Keymap:
    """The keys as the config file has changed them."""

    def __init__(self, changed: Mapping[str, str]) -> None:
        self.changed = dict(changed)
        known = [f"{section}.{key.action}" for section, keys in KEYS.items() for key in keys]
        for name, keys in changed.items():
            if name not in known:
                near = closest(name, known)
                raise WarmError(
                    f"The config file sets an unknown key, {name}. "
                    + (f"Did you mean {near}?" if near else "See docs/keys.md.")
                )
            if not all(part.strip() for part in keys.split(",")):
                raise WarmError(f'The config file gives {name} no key. Write it like "{name}" = "ctrl+s".')
        yielding = {f"{section}.{key.action}" for section, keys in KEYS.items() for key in keys if key.gives_way}
        yielding -= changed.keys()
        for screen in KEYS.keys() - {"move", "app"}:
            taken: dict[str, str] = {}
            for name in sorted(
                (n for n in known if n.partition(".")[0] in (screen, "move", "app")), key=yielding.__contains__
            ):
                for pressed in self._pressed(name):
                    if pressed != NO_KEY and taken.setdefault(pressed, name) != name:
                        if name not in yielding:
                            raise WarmError(
                                f"The config file gives {pressed} to both {taken[pressed]} and {name}. Change one."
                            )
                        self.changed[name] = NO_KEY

    def _pressed(self, name: str) -> list[str]:
        section, _, action = name.partition(".")
        keys = self.changed.get(name) or next(key.keys for key in KEYS[section] if key.action == action)
        return [_SIGNS.get(key.strip(), key.strip()) for key in keys.split(",")]

    def first(self, name: str) -> str:
        return self._pressed(name)[0]

    def all(self, name: str) -> str:
        return " ".join(self._pressed(name))
