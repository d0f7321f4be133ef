"""The keys of Curate."""

from warm_tui.tui.keys.key import Key

_LISTS = "conversation pairs"

CURATE_KEYS = (
    Key("pick", "space", "Pick or unpick a call, or a request's run of steps", "Pick", _LISTS),
    Key("suggest", "a", "Suggest a varied set within the budget", "Suggest", _LISTS),
    Key("save", "s", "Save the tray as a template", "Save", anywhere=True),
    Key("filter", "slash", "Find in the conversation, or filter all sessions' calls", "Find", _LISTS, anywhere=True),
    Key("next_match", "greater_than_sign", "To the next match", "Next", "conversation"),
    Key("previous_match", "less_than_sign", "To the previous match"),
    Key("next_request", "right_square_bracket", "To the next request", "Request", "conversation"),
    Key("previous_request", "left_square_bracket", "To the previous request"),
    Key("next_failure", "F", "To the next failed call", "Failure", "conversation"),
    Key("everywhere", "asterisk", "Switch between this session and all sessions", "All", _LISTS, anywhere=True),
    Key("open", "enter", "Read the full text", "Full text", _LISTS),
    Key("fixes", "f", "Show the mistakes, and what put them right", anywhere=True),
    Key("new", "n", "Write a lesson against the call under the cursor", "Lesson", _LISTS),
    Key("range", "v", "Start a range, which the next pick takes whole", "Range", _LISTS),
    Key("overrule", "x", "Overrule the verdict", "Overrule", _LISTS),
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
