"""Carry a past session on in Hermes."""

from collections.abc import Sequence

from warm_tui.core.errors import WarmError
from warm_tui.hermes import launch
from warm_tui.history.index.entries import Session
from warm_tui.workspace import Workspace


def command(workspace: Workspace, session: Session) -> list[str]:
    workspace.refuse_in_demo("start Hermes")
    if workspace.database.resolve() != (workspace.home / "state.db").resolve():
        raise WarmError("Hermes resumes only what its own state.db holds. Start warm-tui without --db.")
    return launch.command(launch.find_hermes(), workspace.home, [f"--resume={session.id}"])


def run(workspace: Workspace, words: Sequence[str]) -> int:
    return launch.run_attached(words, launch.home_variables(workspace.home))
