"""The keys of Lessons."""

from warm_tui.tui.keys.key import Key

LESSONS_KEYS = (
    Key("enforce", "space", "Send a withdrawn lesson again", "Enforce"),
    Key("new", "n", "Write a rule of your own", "New", anywhere=True),
    Key("edit", "e", "Edit the rule, its check and where it applies", "Edit"),
    Key("open", "enter", "Open the calls that broke it, in their sessions", "Its calls"),
    Key("filter", "slash", "Filter the lessons", "Filter", anywhere=True),
    Key("remove", "d", "Remove the lesson", "Remove"),
    Key("undo", "u", "Undo the last change", "Undo"),
    Key("replay", "r", "Replay: ask your model again, with the lesson and without", "Replay"),
    Key("switch_on", "S", "Switch on what is off: the plugin, and auto", anywhere=True),
)
