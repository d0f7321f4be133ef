"""What it takes for new sessions to get their lessons: the plugin, and auto."""

from warm_tui.core.ledger.assignments import Mode
from warm_tui.warming import install, provisions
from warm_tui.workspace import Workspace

INSTALL, AUTO_ON = "plugin install", "auto on"


def still_to_do(workspace: Workspace) -> list[str]:
    """As commands. A plugin that is only out of date is upgraded on the way."""
    return _steps(workspace, workspace.demo or install.keep_current(workspace).ready)


def missing(workspace: Workspace) -> list[str]:
    """The same for a listing, which changes nothing."""
    return _steps(workspace, workspace.demo or install.status(workspace.home).is_loaded)


def as_commands(steps: list[str], program: str = "warm-tui") -> str:
    return " and ".join(f"`{program} {words}`" for words in steps)


def _steps(workspace: Workspace, ready: bool) -> list[str]:
    return [*([] if ready else [INSTALL]), *([] if provisions.mode(workspace).auto else [AUTO_ON])]


def switch_on(workspace: Workspace) -> Mode:
    if INSTALL in still_to_do(workspace):
        install.install(workspace)
        workspace.tell(f"Installed the plugin. {install.RESTART}")
    return provisions.set_auto(workspace, True)
