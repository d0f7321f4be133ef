"""The folders that an operator may mean a lesson for."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.history.index.entries import Session
from warm_tui.history.projects import without_worktree
from warm_tui.tui.dialogs.base import Then
from warm_tui.tui.dialogs.choice import Choice
from warm_tui.views import folders as view
from warm_tui.views.lines import Line

FOLDERS_OFFERED = 30
SCOPE_HINT = "For the scope folders: ~/shop, ~/blog"


def projects_of(sessions: Sequence[Session]) -> dict[str, int]:
    """Return the folders that sessions started in, with how many did, the most used first."""
    found: Counter[str] = Counter()
    for start, count in Counter(each.info.cwd for each in sessions).items():
        if os.path.isabs(start):
            found[without_worktree(start)] += count
    return dict(found.most_common())


def folders_in(text: str, projects: Sequence[str]) -> list[str]:
    """Return the folders that were typed. A name alone stands for the one folder of the history that has it."""
    if os.path.isdir(whole := os.path.expanduser(text.strip())) and os.path.isabs(whole):
        return [whole]
    found = []
    for name in filter(None, map(str.strip, re.split(f"[,;{os.pathsep}]", text))):
        if name.casefold() == view.EVERYWHERE:
            return []
        named = sorted(
            {str(each) for path in map(Path, projects) for each in (path, *path.parents) if each.name == name}
        )
        if len(named) > 1:
            raise WarmError(f"Several folders are called {name}. Write one of them: {view.in_full(named[:3])}")
        found.append(named[0] if named else os.path.abspath(os.path.expanduser(name)))
    return found


def as_edited(text: str, before: Sequence[str]) -> list[str]:
    """Return the folders of a field that was filled with `before`."""
    return list(before) if text.strip() == view.listed(before) else folders_in(text, ())


def where_choice(
    sessions: Sequence[Session], now: Sequence[str], choose: Callable[[Sequence[str]], object], then: Then
) -> Choice:
    """Return the dialog that offers everywhere, the folders of `now`, and those of the history or else this one."""
    counts = projects_of(sessions) or {os.getcwd(): 0}
    offered = list(dict.fromkeys([(), tuple(now), *((each,) for each in list(counts)[:FOLDERS_OFFERED])]))

    def option(folders: tuple[str, ...]) -> Line:
        count = counts.get(folders[0], 0) if len(folders) == 1 else 0
        return [
            ("● " if folders == tuple(now) else "  ", "accent"),
            (view.in_full(folders), ""),
            (f"  {plural(count, 'session')}" if count else "", "dim"),
        ]

    options = list(map(option, offered))
    return Choice("Where it applies", options, lambda at: choose(offered[at]), offered.index(tuple(now)), then=then)
