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
    "hermes_search_files": "search_files",
    "hermes_web_search": "web_search",
    "chat_history_lookup": "session_search",
}
# The names that came with the bridge that takes a list of calls.
NEWER_NAMES = {"todo": "todo_list", "process": "process_manage", "cronjob": "cronjob_manage"}
ARGUMENT_ALIASES = {"notify_on_complete": "notify", "file_path": "path"}
# Hermes's bridge to the tools that it does not list.
WRAPPER_TOOL = "tool_call"


def canonical(name: str) -> str:
    """A renamed tool counts as its old self."""
    return ALIASES.get(name, name)
