"""Start Hermes warm, or carry a past session on."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from warm_tui.core import problems
from warm_tui.core.errors import LedgerError, WarmError
from warm_tui.core.ledger import assignments
from warm_tui.core.ledger.catalog import Selection
from warm_tui.core.sessions import launches
from warm_tui.core.sessions.selection import Wanted
from warm_tui.hermes import config, launch
from warm_tui.warming import install, provisions
from warm_tui.workspace import Workspace

_QUERY_FLAGS = ("-q", "--query", "-z", "--oneshot")


class PluginMissingError(WarmError):
    """Hermes would start cold."""


class Launch(NamedTuple):
    choice: Selection
    hint: str
    command: list[str]
    query: str = ""


def require_plugin(workspace: Workspace) -> None:
    if not (status := install.keep_current(workspace)).ready:
        raise PluginMissingError(status.with_remedy)
    for place in config.prefill_settings(workspace.home):
        workspace.tell(f"Hermes also sends the prefill that is set by {place}. Remove it, so that there is one seed.")


def prepare(workspace: Workspace, want: Wanted, arguments: Sequence[str]) -> Launch:
    """With no hint of its own, the choice goes by the query among Hermes's arguments."""
    workspace.refuse_in_demo("start Hermes")
    words = [part for word in arguments for part in (word.split("=", 1) if word.startswith("--") else [word])]
    query = next((value for flag, value in pairwise(words) if flag in _QUERY_FLAGS and not value.startswith("-")), "")
    want = want._replace(hint=want.hint or provisions.wanted(hint=query).hint)
    choice = provisions.choose(workspace, want)
    command = launch.command(launch.find_hermes(), workspace.home, arguments)
    require_plugin(workspace)
    return Launch(choice, want.hint, command, query)


def run(workspace: Workspace, planned: Launch) -> int:
    """Returns Hermes's exit code, after telling of a seed that did not arrive whole."""
    launched, started = launches.new(provisions.here(), planned.query), workspace.clock()
    provisions.record(workspace, planned.choice, "run", planned.hint, ticket := launched.ticket)
    with launches.under_way(workspace.home, launched):
        code = launch.run_attached(
            planned.command, launch.home_variables(workspace.home) | {launches.TICKET_VARIABLE: ticket}
        )
    try:
        with workspace.ledger() as ledger:
            given = assignments.of_ticket(ledger, ticket)
            if given and given.session_id is None:
                assignments.remove(ledger, given.id)
    except LedgerError as error:
        workspace.tell(str(error))
        return code
    if given is None or given.session_id is None:
        noted = next((problem.reason for problem in problems.read(workspace.home) if problem.at >= started), "")
        workspace.tell(
            f"The session ran cold. {noted}" if noted else "No new session began, so no seed was handed out."
        )
    elif not given.deliveries:
        workspace.tell(
            f"The seed was not delivered: {given.fallback or given.last_error or 'no request was answered'}."
        )
    elif given.left_out:
        workspace.tell(f"Left out of the seed: {'; '.join(given.left_out.splitlines())}.")
    return code


def command_to_resume(workspace: Workspace, session_id: str) -> list[str]:
    workspace.refuse_in_demo("start Hermes")
    if workspace.database.resolve() != (workspace.home / "state.db").resolve():
        raise WarmError("Hermes resumes only what its own state.db holds. Start warm-tui without --db.")
    return launch.command(launch.find_hermes(), workspace.home, [f"--resume={session_id}"])


def resume(workspace: Workspace, words: Sequence[str]) -> int:
    return launch.run_attached(words, launch.home_variables(workspace.home))
