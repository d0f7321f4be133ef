"""Every key, once. The bindings, the footer, the help, the command palette and docs/keys.md all come from here."""

from collections.abc import Mapping
from typing import NamedTuple

from textual.binding import Binding, BindingType

from warm_tui.index.query import closest
from warm_tui.plugin.errors import WarmError


class Key(NamedTuple):
    """`action` names a screen's method. With a `label`, the key is in the footer of the `panes` named, or of all."""

    action: str
    keys: str
    help: str
    label: str = ""
    panes: str = ""


SECTIONS = {
    "move": "Moving",
    "app": "Everywhere",
    "sessions": "Sessions",
    "curate": "Curate",
    "templates": "Templates",
    "stats": "Stats",
}

# fmt: off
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
        Key("back", "escape", "Go back, or clear the filter"),
        Key("copy", "y", "Copy the id, command or seed under the cursor"),
        Key("auto", "m", "Switch auto on or off, and set the holdout"),
        Key("profile", "P", "Open another Hermes profile"),
        Key("theme", "T", "Choose a theme"),
        Key("help", "question_mark", "Show the keys"),
        Key("palette", "ctrl+p", "Open the command palette"),
        Key("quit", "q", "Quit"),
    ),
    "sessions": (
        Key("open", "enter", "Curate this session's pairs", "Curate"),
        Key("filter", "slash", "Filter the sessions", "Filter"),
        Key("sort", "o", "Sort by a column", "Sort"),
        Key("reverse", "O", "Reverse the order"),
        Key("suggest", "a", "Suggest examples from this session", "Suggest"),
        Key("fixes", "f", "Find the fixes in the listed sessions", "Fixes"),
        Key("read", "v", "Read the whole conversation", "Read"),
        Key("demo", "d", "Open the demo, when there are no sessions"),
    ),
    "curate": (
        Key("pick", "space", "Pick or unpick, then advance", "Pick", "pairs"),
        Key("suggest", "a", "Suggest a varied set within the budget", "Suggest", "pairs"),
        Key("save", "s", "Save the tray as a template", "Save"),
        Key("filter", "slash", "Filter the pairs", "Filter", "pairs"),
        Key("open", "enter", "Read the full text", "Full text", "pairs"),
        Key("everywhere", "asterisk", "Switch between this session and all sessions", "All", "pairs"),
        Key("fixes", "f", "List mistakes and the calls that put them right", "Fixes", "pairs"),
        Key("range", "v", "Start a range, which the next pick takes whole", "Range", "pairs"),
        Key("overrule", "x", "Overrule the verdict", "Overrule", "pairs"),
        Key("intent", "e", "Edit a pick's intent", "Intent", "tray"),
        Key("trim", "t", "Trim a pick's result", "Trim", "tray"),
        Key("drop", "d", "Unpick", "Unpick", "tray"),
        Key("later", "J", "Move a pick down", "Down", "tray"),
        Key("earlier", "K", "Move a pick up", "Up", "tray"),
        Key("undo", "u", "Undo a change to the tray", "Undo"),
        Key("redo", "U,ctrl+r", "Redo it"),
        Key("editor", "E", "Edit a pick in $EDITOR", "Editor", "tray"),
        Key("add", "A", "Add the picks to an existing template", "Add to…", "tray"),
        Key("clear", "D", "Empty the tray"),
    ),
    "templates": (
        Key("open", "enter", "Review example by example; on an example, jump to its source", "Review"),
        Key("run", "r", "Run Hermes with this template", "Run", "templates"),
        Key("keep", "space", "Keep this example, and go to the next", "Keep", "examples"),
        Key("edit", "e", "Edit the fields, or an example's intent", "Edit"),
        Key("delete", "d", "Delete the template, or drop an example", "Delete"),
        Key("undo", "u", "Undo the last change", "Undo"),
        Key("seed", "v", "Show the exact seed", "Seed", "templates"),
        Key("approve", "p", "Approve a draft or a request, or make active", "Approve", "templates"),
        Key("deny", "x", "Deny a draft or a request", "Deny", "templates"),
        Key("archive", "z", "Archive", "Archive", "templates"),
        Key("revisions", "h", "Show the revisions, each with a diff and a way back", "Revisions", "templates"),
        Key("trim", "t", "Trim an example's result", "Trim", "examples"),
        Key("later", "J", "Move an example down", "Down", "examples"),
        Key("earlier", "K", "Move an example up", "Up", "examples"),
        Key("editor", "E", "Edit the template or the example in $EDITOR", "Editor", "examples"),
        Key("filter", "slash", "Filter the templates"),
        Key("rename", "n", "Rename"),
        Key("duplicate", "c", "Duplicate"),
        Key("restore", "R", "Restore a deleted template"),
        Key("build", "b", "Build a template from many sessions"),
        Key("import", "i", "Import a file, or older templates"),
        Key("export", "w", "Export to a file"),
        Key("log", "L", "Show who did what and when"),
    ),
    "stats": (
        Key("next_view", "l,right", "Next view", "Next view"),
        Key("previous_view", "h,left", "Previous view", "Previous"),
        Key("open", "enter", "Open a provision's session, or a mistake's fixes", "Open", "recent mistakes"),
        Key("export", "w", "Export the latest trial as Markdown or JSON", "Export", "report"),
    ),
}
# fmt: on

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
        for screen in KEYS.keys() - {"move", "app"}:
            taken: dict[str, str] = {}
            for name in (name for name in known if name.partition(".")[0] in (screen, "move", "app")):
                for pressed in self._pressed(name):
                    if taken.setdefault(pressed, name) != name:
                        raise WarmError(
                            f"The config file gives {pressed} to both {taken[pressed]} and {name}. Change one."
                        )

    def _pressed(self, name: str) -> list[str]:
        section, _, action = name.partition(".")
        keys = self.changed.get(name) or next(key.keys for key in KEYS[section] if key.action == action)
        return [_SIGNS.get(key.strip(), key.strip()) for key in keys.split(",")]

    def first(self, name: str) -> str:
        return self._pressed(name)[0]

    def all(self, name: str) -> str:
        return " ".join(self._pressed(name))
