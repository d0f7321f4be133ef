"""The keys of Curate."""

from warm_tui.tui.keys.key import Key

CURATE_KEYS = (
    Key("pick", "space", "Pick or unpick, then advance", "Pick", "pairs"),
    Key("suggest", "a", "Suggest a varied set within the budget", "Suggest", "pairs"),
    Key("save", "s", "Save the tray as a template", "Save", anywhere=True),
    Key("filter", "slash", "Filter the pairs", "Filter", "pairs", anywhere=True),
    Key("open", "enter", "Read the full text", "Full text", "pairs"),
    Key("everywhere", "asterisk", "Switch between this session and all sessions", "All", "pairs", anywhere=True),
    Key("fixes", "f", "Show the mistakes, and what put them right", "Mistakes", "pairs", anywhere=True),
    Key("range", "v", "Start a range, which the next pick takes whole", "Range", "pairs"),
    Key("overrule", "x", "Overrule the verdict", "Overrule", "pairs"),
    Key("intent", "e", "Edit a pick's intent", "Intent", "tray"),
    Key("trim", "t", "Trim a pick's result", "Trim", "tray"),
    Key("join", "C", "Make a pick a step of the one above, or undo that", "Chain", "tray"),
    Key("original", "o", "Keep a value that cleaning replaced", "Original", "tray"),
    Key("drop", "d", "Unpick", "Unpick", "tray"),
    Key("later", "J", "Move a pick down", "Down", "tray"),
    Key("earlier", "K", "Move a pick up", "Up", "tray"),
    Key("undo", "u", "Undo a change to the tray", "Undo"),
    Key("redo", "U,ctrl+r", "Redo it"),
    Key("editor", "E", "Edit a pick in $EDITOR", "Editor", "tray"),
    Key("add", "A", "Add the picks to an existing template", "Add to…", "tray", anywhere=True),
    Key("clear", "D", "Empty the tray"),
)
