"""The keys of Mistakes."""

from warm_tui.tui.keys.key import Key

MISTAKES_KEYS = (
    Key("teach", "space", "Teach the draft", "Teach"),
    Key("edit", "e", "Edit the draft, and teach that", "Edit"),
    Key("new", "n", "Write a rule of your own", "New", anywhere=True),
    Key("ask", "A", "Ask your model to draft lessons from the history", "Ask your model", anywhere=True),
    Key("where", "w", "Choose where the draft applies, and teach it there", "Where"),
    Key("replay", "r", "Replay: ask your model again, with the draft and without", "Replay"),
    Key("open", "enter", "Open its failures, or list the mistakes that are folded", "Failures"),
    Key("set_aside", "d", "Dismiss or restore the draft", "Dismiss"),
    Key("choose", "c", "Choose between your model's rule and a counted one", "Other rules"),
    Key("undo", "u", "Undo the last change", "Undo"),
    Key("filter", "slash", "Filter the drafts", "Filter", anywhere=True),
    Key("everything", "a", "Show or hide the dismissed and one-off drafts", "All", anywhere=True),
    Key("switch_on", "S", "Switch on what is off: the plugin, and auto", anywhere=True),
)
