"""The dialogs that open from every screen: help, auto, and the profiles."""

from collections.abc import Callable

from warm_tui.core.errors import WarmError
from warm_tui.hermes import homes
from warm_tui.tui.dialogs.choice import Choice
from warm_tui.tui.dialogs.pager import Pager
from warm_tui.tui.keys import KEYS, SECTIONS, Keymap
from warm_tui.views.lines import heading, plain
from warm_tui.warming import install, provisions
from warm_tui.workspace import Workspace

HOLDOUTS = (0.2, 0.5, 0.1, 0.0)

_QUERY_HELP = (
    ("words", "in titles, requests, commands, paths and queries"),
    ("is:", "ok, failed, unknown, successful, proficient"),
    ("tool:", "tool:terminal, and likewise category: type: source: model: cwd:"),
    ("since:", "since:7d or since:2026-01-31"),
    ("score:", "score:>0.8"),
    ("result:", 'result:"permission denied" scans the results'),
)


def help_pager(section: str, keymap: Keymap) -> Pager:
    groups = {
        SECTIONS[name]: [(keymap.all(f"{name}.{key.action}"), key.help) for key in KEYS[name]]
        for name in (section, "app", "move")
    }
    if section in ("sessions", "curate"):
        groups["Filters"] = list(_QUERY_HELP)
    lines = []
    for title, rows in groups.items():
        lines += [*heading(title), *([(f"{keys:>12}  ", "strong"), (text, "")] for keys, text in rows)]
    return Pager("Keys", lines[1:])


def auto_choice(workspace: Workspace, done: Callable[[str], object]) -> Choice:
    mode = provisions.mode(workspace)
    holdouts = list(dict.fromkeys((mode.holdout, *HOLDOUTS)))

    def choose(position: int) -> None:
        now = provisions.set_auto(workspace, position > 0, holdouts[position - 1] if position else None)
        ready = workspace.demo or not now.auto or install.status(workspace.home).ready
        done(f"Now {now}." + ("" if ready else " It needs the plugin: run `warm-tui plugin install`."))

    options = [[("Off".ljust(15), ""), ("  sessions are warm only when you run them so", "dim")]]
    for share in holdouts:
        note = "  that share stays cold, as the control group" if share else "  no control group, so no evidence"
        options.append([(f"On, holdout {share:3.0%}", ""), (note, "dim")])
    return Choice("Give each new session the template that fits", options, choose, int(mode.auto))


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
