"""The keys of Mistakes."""

from warm_tui.tui.keys.key import Key

MISTAKES_KEYS = (
    Key("teach", "space", "Teach the draft, or send a withdrawn lesson again", "Teach"),
    Key("edit", "e", "Edit a lesson, or edit a draft and teach that", "Edit"),
    Key("new", "n", "Write a lesson of your own", "New", anywhere=True),
    Key("ask", "A", "Ask your model to draft lessons from the history", "Ask your model", anywhere=True),
    Key("replay", "r", "Replay: ask your model again, cold and warm", "Replay"),
    Key("open", "enter", "Open a draft's failures, or the calls that a lesson held or matches", "Failures"),
    Key("set_aside", "d", "Dismiss or restore a draft, or remove a lesson", "Dismiss"),
    Key("choose", "c", "Choose between your model's rule and a counted one", "Other rules"),
    Key("undo", "u", "Undo the last change", "Undo"),
    Key("filter", "slash", "Filter the drafts and the lessons", "Filter", anywhere=True),
    Key("everything", "a", "Show or hide the dismissed and one-off drafts", "All", anywhere=True),
    Key("switch_on", "S", "Switch on what is off: the plugin, and auto", anywhere=True),
)
