"""The dialogs that open from every screen: auto, and the profiles."""

import math
from collections.abc import Callable, Sequence

from warm_tui.core.display import cold_share, plural
from warm_tui.core.errors import WarmError
from warm_tui.evidence.lessons import usual_wait
from warm_tui.evidence.measures import roughly
from warm_tui.hermes import homes
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import Session
from warm_tui.tui.dialogs.choice import Choice
from warm_tui.tui.widgets.text import Drawing
from warm_tui.views.lines import heading, plain
from warm_tui.views.templates import previews
from warm_tui.warming import install, provisions
from warm_tui.workspace import Workspace

HOLDOUTS = (0.2, 0.5, 0.1, 0.0)
PACE_DAYS = 30
THE_WAIT = "The wait is how long a strong lesson takes to show that it helps."
OPTION_WIDTH = 30


def auto_choice(browser: Browser, sessions: Sequence[Session], done: Callable[[str], object]) -> Choice:
    """Each holdout with what it costs in waiting, above what the recent sessions would have got."""
    workspace = browser.workspace
    mode = provisions.mode(workspace)
    holdouts = list(dict.fromkeys((mode.holdout, *HOLDOUTS)))
    a_day = sum(session.info.started_at > workspace.clock() - PACE_DAYS * 86400 for session in sessions) / PACE_DAYS

    def choose(position: int) -> str:
        now = provisions.set_auto(workspace, position > 0, holdouts[position - 1] if position else None)
        ready = workspace.demo or not now.auto or install.keep_current(workspace).ready
        return f"Now {now}." + ("" if ready else " It needs the plugin: run `warm-tui plugin install`.")

    def preview() -> Drawing:
        found = provisions.preview(workspace, provisions.recent_openings(browser, sessions))
        return lambda width: [
            plain(THE_WAIT, "dim"),
            *heading("What the recent sessions would have got"),
            *previews(found, width),
        ]

    options = [[("Off".ljust(OPTION_WIDTH), ""), ("  only `warm-tui run` is warm", "dim")]]
    for share in holdouts:
        note = "  so nothing shows what helps"
        if share:
            wait = roughly(usual_wait(share))
            days = f", ~{plural(math.ceil(wait / a_day), 'day')}" if wait <= a_day * 365 else ""
            note = f"  a wait of ~{wait} sessions{days}"
        options.append([(f"On: {cold_share(share)}".ljust(OPTION_WIDTH), ""), (note, "dim")])
    return Choice(
        "Auto: give each new session its lessons and templates",
        options,
        choose,
        int(mode.auto),
        below=preview,
        then=done,
    )


def profile_choice(workspace: Workspace, choose: Callable[[str], object]) -> Choice:
    names = list(homes.profiles(workspace.home))
    if len(names) < 2:
        raise WarmError("This Hermes home has no other profile.")
    current = homes.profile_of(workspace.home)
    return Choice(
        "Open a profile",
        [plain(name) for name in names],
        lambda i: choose(names[i]),
        names.index(current) if current in names else 0,
    )
