"""The other names that Hermes's tools go by."""

# A tool's other names -> the name that it had first.
ALIASES = {
    "todo_list": "todo",
    "process_manage": "process",
    "cronjob_manage": "cronjob",
    "gui_tour": "tour",
    "show_tip": "tip",
    "code_execution": "execute_code",
    "web_fetch": "web_extract",
}


def canonical(name: str) -> str:
    """A renamed tool counts as its old self."""
    return ALIASES.get(name, name)
