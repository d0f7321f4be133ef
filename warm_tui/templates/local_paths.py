"""Take this machine's folders out of what is shared."""

import os
import re
from collections.abc import Mapping
from typing import Any

from warm_tui.templates.cleaning.cleaner import HOME

_HOMES = ("~", "$HOME", "${HOME}")


def without_folders(value: Any, stand_ins: Mapping[str, str]) -> Any:
    """Return the same JSON value with each folder's stand-in in its place, however the folder is written."""
    spelled = {spelling: stand_in for folder, stand_in in stand_ins.items() for spelling in _spellings(folder)}
    if not spelled:
        return value
    any_of = "|".join(map(re.escape, sorted(spelled, key=len, reverse=True)))
    # After a backslash, a letter is a line break in JSON text, and no part of a path.
    pattern = re.compile(rf"(?:(?<![\w.~$}}-])|(?<=\\[nt]))(?:{any_of})(?![\w-]|\.\w)")

    def replaced(item: Any) -> Any:
        if isinstance(item, dict):
            return {replaced(key): replaced(each) for key, each in item.items()}
        if isinstance(item, (list, tuple)):
            return list(map(replaced, item))
        return pattern.sub(lambda found: spelled[found[0]], item) if isinstance(item, str) else item

    return replaced(value)


def _spellings(folder: str) -> set[str]:
    folder, home = os.path.expanduser(folder), os.path.expanduser("~")
    found = {os.path.normpath(folder), os.path.realpath(folder)} - {os.sep, home} if os.path.isabs(folder) else set()
    return found | {short + path[len(home) :] for path in found if path.startswith(home + os.sep) for short in _HOMES}


def name_of(folder: str) -> str:
    """Return what a folder is called to someone who has it elsewhere."""
    folder = os.path.normpath(os.path.expanduser(folder))
    return "~" if folder == os.path.expanduser("~") else os.path.basename(folder) or folder


def homes_in(text: str) -> list[str]:
    """Return the home folders that a text names. This account's own may be anywhere."""
    own = os.path.expanduser("~")
    is_named = own != os.sep and re.search(rf"(?<![\w.-]){re.escape(own)}(?![\w-])", text)
    return [own] * bool(is_named) + HOME.findall(text.replace(":/", " /"))
