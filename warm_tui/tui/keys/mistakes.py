"""The keys of Mistakes."""

from warm_tui.tui.keys.key import Key

MISTAKES_KEYS = (
    Key("teach", "space", "Teach the lesson, or send a withdrawn one again", "Teach"),
    Key("edit", "e", "Edit the rule and the sign, and teach that", "Edit the rule"),
    Key("replay", "r", "Replay: ask your model again, cold and warm", "Replay"),
    Key("open", "enter", "Open its failures", "Failures"),
    Key("set_aside", "d", "Dismiss or restore a mistake, or retire its lesson", "Dismiss"),
    Key("choose", "c", "Choose among the fixes, and teach that one", "Choose a fix"),
    Key("undo", "u", "Undo the last change", "Undo"),
    Key("filter", "slash", "Filter the mistakes", "Filter", anywhere=True),
    Key("everything", "a", "Show or hide the dismissed and one-off ones", "All", anywhere=True),
)
