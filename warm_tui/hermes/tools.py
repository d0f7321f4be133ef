"""What we know of each Hermes tool. A new tool is a new row."""

from functools import lru_cache
from typing import Any, NamedTuple

from warm_tui.core.aliases import canonical as canonical

SUBJECT_CHARS = 200
_SUBJECT_KEYS = (
    *("command", "query", "pattern", "path", "file_path", "url", "urls"),
    *("goal", "action", "name", "prompt", "question"),
)


class Tool(NamedTuple):
    """`subject` names the arguments that say what a call is about, and `output` the field with its result's text.

    `verb` starts a plain description of a call. `code` is the argument to highlight, and `language` its language,
    where the path does not tell.
    """

    subject: tuple[str, ...] = _SUBJECT_KEYS
    verb: str = ""
    output: str = ""
    code: str = ""
    language: str = ""
    bookkeeping: bool = False
    untrusted: bool = False


TOOLS = {
    "terminal": Tool(("command",), "Run", "output", "command", "bash"),
    "execute_code": Tool(("code",), "Run Python:", "output", "code", "python"),
    "process": Tool(("action", "session_id"), "Manage a background process:", "output"),
    "read_file": Tool(("path",), "Read", "content"),
    "write_file": Tool(("path",), "Write", code="content"),
    "patch": Tool(("path", "patch"), "Edit", "diff"),
    "search_files": Tool(("pattern", "path", "file_glob"), "Search the files for"),
    "session_search": Tool(("query",), "Search past sessions for"),
    "web_search": Tool(("query",), "Search the web for", untrusted=True),
    "x_search": Tool(("query",), "Search X for", untrusted=True),
    "web_extract": Tool(("urls", "url"), "Fetch", untrusted=True),
    "browser_navigate": Tool(("url",), "Open", "snapshot", untrusted=True),
    "delegate_task": Tool(("goal",), "Delegate:"),
    "skill_view": Tool(("name", "file_path"), "Read the skill", "content"),
    "cronjob": Tool(("action", "name", "schedule"), "Manage scheduled jobs:"),
    "clarify": Tool(("question",), bookkeeping=True),
    "memory": Tool(("action", "content", "old_text"), bookkeeping=True),
    "fact_store": Tool(bookkeeping=True),
    "fact_feedback": Tool(bookkeeping=True),
    "todo": Tool(bookkeeping=True),
    "skill_manage": Tool(("action", "name"), bookkeeping=True),
    "warm_session": Tool(bookkeeping=True),
}
_UNKNOWN, _UNTRUSTED = Tool(), Tool(untrusted=True)


@lru_cache(maxsize=1024)
def tool_info(name: str) -> Tool:
    return TOOLS.get(canonical(name)) or (_UNTRUSTED if name.startswith(("browser_", "mcp_")) else _UNKNOWN)


def subject(name: str, arguments: dict[str, Any] | None, stored: str = "") -> str:
    """A call's command, path or query: its first 200 characters."""
    if not arguments:
        return "" if arguments is not None else stored[:SUBJECT_CHARS]
    keys = tool_info(name).subject
    if len(keys) == 1 and type(text := arguments.get(keys[0])) is str and text:
        return text[:SUBJECT_CHARS]
    text = ""
    for key in keys:
        if value := arguments.get(key):
            if type(value) is not str:
                value = " ".join(item for item in value if type(item) is str) if type(value) is list else ""
            text = f"{text} {value}" if text else value
    if not text:
        text = " ".join(str(value)[:SUBJECT_CHARS] for value in arguments.values() if type(value) in (str, int))
    return text[:SUBJECT_CHARS]
