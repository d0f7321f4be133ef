"""Whether a later call does the work of a failed one that was not a shell command, and what it changed."""

import json
from typing import Any, Protocol

from warm_tui.core.aliases import WRAPPER_TOOL
from warm_tui.hermes.tools import tool_info
from warm_tui.history.failures import changes
from warm_tui.history.failures.changes import Change, file_name, names_alike
from warm_tui.history.failures.commands import REWRITTEN_LIKENESS, SAME
from warm_tui.history.failures.particulars import GAP
from warm_tui.history.failures.records import Cause
from warm_tui.history.likeness import COMPARED_CHARS, kept_share, likeness
from warm_tui.history.verdicts.outcome import Verdict

SHOWN_VALUE_CHARS = 60
CLOSE_LIKENESS = 0.7
# The arguments that name the thing that a call is about.
NAMING = ("path", "file_path", "name", "id", "url", "urls", "pattern", "query", "goal", "title", "key", "old_text")
ABOUT_A_FILE = ("read_file", "patch", "write_file")
MISROUTED = "not a deferrable tool"
_CONTENT = frozenset(("old_string", "new_string", "old_text", "content", "code", "patch"))


class Call(Protocol):
    """A call whose arguments are read only when they are asked for. `tool` is its canonical name."""

    tool: str
    subject: str
    verdict: Verdict
    command: str

    @property
    def arguments(self) -> dict[str, Any]: ...


def changed_arguments(failed: Call, later: Call, ignored: tuple[str, ...] = ()) -> Change:
    before, after = failed.arguments, later.arguments
    names = [name for name in {**before, **after} if name not in ignored and before.get(name) != after.get(name)]
    if not names:
        return SAME
    old, new = ({name: _shown(name, side[name]) for name in names if name in side} for side in (before, after))
    if rewritten := [name for name in names if name in old and name in new and GAP in (old[name], new[name])]:
        return Change(changes.REWRITTEN, new=(" and ".join(rewritten),))
    return Change(changes.ARGUMENTS, _settings(old), _settings(new))


def _shown(name: str, value: Any) -> str:
    text = _text(value)
    return GAP if name in _CONTENT or len(text) > SHOWN_VALUE_CHARS or "\n" in text else text


def _settings(values: dict[str, str]) -> tuple[str, ...]:
    return tuple(f"{name}={value}" for name, value in values.items())


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _values(call: Call) -> str:
    return " ".join(_text(value)[:COMPARED_CHARS] for value in call.arguments.values())


def compare(failed: Call, later: Call, cause: Cause, error: str) -> Change | None:
    """None if the later call is other work."""
    if failed.tool != later.tool:
        return Change(changes.TOOL, (failed.tool,), (later.tool,)) if _by_another_tool(failed, later, error) else None
    if failed.tool in ABOUT_A_FILE and not _same_file(failed.subject, later.subject, failed.tool, error):
        return None  # Most later calls end here, with no need to read their arguments.
    if failed.arguments == later.arguments or (MISROUTED in error and failed.command == later.command != ""):
        # A call that came through Hermes's bridge is read as the call inside it, so only the error tells.
        return Change(changes.TOOL, (WRAPPER_TOOL,), (later.tool,)) if MISROUTED in error else SAME
    same_thing = _same_thing(failed.arguments, later.arguments, failed.tool, cause, error)
    return changed_arguments(failed, later) if same_thing else None


def _same_file(old: str, new: str, tool: str, error: str) -> bool:
    """True if both paths end in one name or, unless the file is edited, in like names or one that the error offered."""
    if file_name(old) == file_name(new) or "\n" in old:
        return True
    return tool == "read_file" and (names_alike(old, new) or (len(new) > 3 and new in error.replace(old, "")))


def _same_thing(before: dict[str, Any], after: dict[str, Any], tool: str, cause: Cause, error: str) -> bool:
    if tool == "execute_code":
        return likeness(str(before.get("code")), str(after.get("code"))) >= REWRITTEN_LIKENESS
    if "offset is past" in cause.line or (before.get("action") != after.get("action") and "action" not in error):
        return False
    if "new_string" in before and "new_string" in after:
        same_file = file_name(before.get("path")) == file_name(after.get("path"))
        return same_file and likeness(str(before["new_string"]), str(after["new_string"])) >= REWRITTEN_LIKENESS
    named = [name for name in NAMING if before.get(name) and after.get(name)]
    differing = [name for name in named if before[name] != after[name]]
    if not named:
        blamed = any(name in error for name in {**before, **after} if before.get(name) != after.get(name))
        return blamed or likeness(_text(before), _text(after)) >= REWRITTEN_LIKENESS
    if differing in (["path"], ["file_path"]) and not tool_info(tool).untrusted:
        return len(named) > 1 or _same_file(_text(before[differing[0]]), _text(after[differing[0]]), "read_file", error)
    return not differing


def may_stand_in(tool: str, failed: Call, error: str) -> bool:
    """True if another tool could do the failed call's work: in place of a made-up one, or a script for a command."""
    return _is_made_up(failed, error) or MISROUTED in error or {failed.tool, tool} == {"execute_code", "terminal"}


def _is_made_up(failed: Call, error: str) -> bool:
    return "does not exist" in error and failed.tool in error


def _by_another_tool(failed: Call, later: Call, error: str) -> bool:
    if _is_made_up(failed, error):
        # The real tool need not have the made-up one's options, but it is asked about the same thing.
        return bool(failed.subject) and kept_share(failed.subject, _values(later)) >= 0.9
    code, command = (failed, later.command) if later.command else (later, failed.command)
    enough = code.tool == "execute_code" and len(command.split()) > 3 and "install" not in command
    return enough and kept_share(command, str(code.arguments.get("code"))) >= CLOSE_LIKENESS
