"""The keys of Stats."""

from warm_tui.tui.keys.key import Key

STATS_KEYS = (
    Key("next_view", "l,right", "Next view", "Next view", anywhere=True),
    Key("previous_view", "h,left", "Previous view", "Previous", anywhere=True),
    Key("open", "enter", "Open the session, or else the lessons", "Open", "recent verdicts"),
    Key("export", "w", "Export the latest trial as Markdown or JSON", "Export", "report", anywhere=True),
)
