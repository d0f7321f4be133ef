"""The keys of Lessons."""

from warm_tui.tui.keys.key import Key

LESSONS_KEYS = (
    Key(
        "enforce",
        "space",
        "Enforce an instruction or a ready-made rule, make a stop or a hold, or send again",
        "Enforce",
    ),
    Key("new", "n", "Write a rule of your own", "New", anywhere=True),
    Key("edit", "e", "Edit the rule and its check, or correct an instruction's check", "Edit"),
    Key("audit", "A", "Audit: ask your model for the rules in your own files, and count them", "Audit", anywhere=True),
    Key("try", "t", "Try a command: would it be held or stopped?", "Try", anywhere=True),
    Key("open", "enter", "Open the session at the latest call that broke it", "Open"),
    Key("filter", "slash", "Filter by any word of a row, or by: broken", "Filter", anywhere=True),
    Key("where", "w", "Change where it applies", "Where"),
    Key("presets", "p", "Show or hide the ready-made rules", "Ready-made", anywhere=True),
    Key("calls", "c", "List all the calls that broke it", "All calls"),
    Key("sort", "o", "Sort the lessons", "Sort", anywhere=True),
    Key("reverse", "O", "Reverse the order", anywhere=True),
    Key("remove", "d", "Remove the lesson, or dismiss the instruction", "Remove"),
    Key("undo", "u", "Undo the last change", "Undo"),
    Key("replay", "r", "Replay: ask your model again, with the lesson and without", "Replay"),
    Key("switch_on", "S", "Switch on what is off: the plugin, and auto", anywhere=True),
)
