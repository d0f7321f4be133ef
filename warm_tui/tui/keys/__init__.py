"""Every key, once. The bindings, the footer, the help, the command palette and docs/keys.md all come from here."""

from collections.abc import Mapping

from textual.binding import Binding, BindingType

from warm_tui.core.errors import WarmError
from warm_tui.history.query import closest
from warm_tui.settings import config_path
from warm_tui.tui.keys.curate import CURATE_KEYS
from warm_tui.tui.keys.key import Key
from warm_tui.tui.keys.lessons import LESSONS_KEYS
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
    "lessons": "Lessons",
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
        Key("mistakes", "5", "Go to Mistakes"),
        Key("lessons", "6", "Go to Lessons"),
        Key("back", "escape", "Go back, or clear the filter"),
        Key("copy", "y", "Copy the selected text, or what is under the cursor"),
        Key("auto", "m", "Switch auto on or off, and choose how many sessions stay cold"),
        Key("profile", "P", "Open another Hermes profile"),
        Key("theme", "T", "Choose a theme"),
        Key("help", "question_mark", "Explain the keys, words and marks"),
        Key("palette", "ctrl+p", "Find any action of any screen"),
        Key("quit", "q", "Quit"),
    ),
    "sessions": SESSIONS_KEYS,
    "curate": CURATE_KEYS,
    "templates": TEMPLATES_KEYS,
    "stats": STATS_KEYS,
    "mistakes": MISTAKES_KEYS,
    "lessons": LESSONS_KEYS,
}

# An action whose key the config file has taken is left to the palette.
NO_KEY = "unbound"
_SIGNS = {
    "question_mark": "?",
    "slash": "/",
    "asterisk": "*",
    "left_square_bracket": "[",
    "right_square_bracket": "]",
    "less_than_sign": "<",
    "greater_than_sign": ">",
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


def _textual_name(key: str) -> str:
    """A key may be written as the help shows it."""
    return next((name for name, sign in _SIGNS.items() if sign == key), key)


def _share_a_screen(one: str, other: str) -> bool:
    sections = {name.partition(".")[0] for name in (one, other)}
    return len(sections - {"move", "app"}) < 2


class Keymap:
    """The keys as the config file has changed them. An action loses a default key that the file gives to another."""

    def __init__(self, configured: Mapping[str, str]) -> None:
        defaults = {f"{section}.{key.action}": key.keys.split(",") for section, keys in KEYS.items() for key in keys}
        chosen: dict[str, list[str]] = {}
        for name, written in configured.items():
            if name not in defaults:
                near = closest(name, list(defaults))
                raise WarmError(
                    f"The config file sets an unknown key, {name}. "
                    + (f"Did you mean {near}? Correct" if near else "See docs/keys.md, and correct")
                    + f" or remove that line of {config_path()}."
                )
            pressed = [_textual_name(key.strip()) for key in written.split(",")]
            if not all(pressed):
                raise WarmError(f'The config file gives {name} no key. Write it like "{name}" = "ctrl+s".')
            for other, theirs in chosen.items():
                if _share_a_screen(name, other) and (both := sorted(set(pressed) & set(theirs))):
                    sign = _SIGNS.get(both[0], both[0])
                    raise WarmError(f"The config file gives {sign} to both {other} and {name}. Change one.")
            chosen[name] = pressed

        def left_to(name: str) -> list[str]:
            taken = {key for other, theirs in chosen.items() if _share_a_screen(name, other) for key in theirs}
            return [key for key in defaults[name] if key not in taken] or [NO_KEY]

        self._keys = {name: chosen.get(name) or left_to(name) for name in defaults}
        self.changed = {name: ",".join(keys) for name, keys in self._keys.items() if keys != defaults[name]}

    def _pressed(self, name: str) -> list[str]:
        return [_SIGNS.get(key, key) for key in self._keys[name]]

    def pressed_in(self, *sections: str) -> set[str | None]:
        return {key for name, keys in self._keys.items() if name.partition(".")[0] in sections for key in keys}

    def first(self, name: str) -> str:
        return self._pressed(name)[0]

    def all(self, name: str) -> str:
        return " ".join(self._pressed(name))
