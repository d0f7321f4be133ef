"""The keys of Sessions."""

from warm_tui.tui.keys.key import Key

SESSIONS_KEYS = (
    Key("open", "enter", "Curate this session, from where the search matched", "Curate"),
    Key("filter", "slash", "Filter the sessions", "Filter", anywhere=True),
    Key("sort", "o", "Sort by a column", "Sort", anywhere=True),
    Key("reverse", "O", "Reverse the order", anywhere=True),
    Key("suggest", "a", "Suggest examples from this session", "Suggest"),
    Key("fixes", "f", "Show the mistakes of the listed sessions", "Mistakes", anywhere=True),
    Key("read", "v", "Read the conversation from its start"),
    Key("resume", "r", "Resume this session in Hermes", "Resume"),
    Key("demo", "d", "Open the demo, when there are no sessions", anywhere=True),
)
