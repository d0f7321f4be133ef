"""Check each thing that warming depends on, then prove that a seed arrives."""

import os
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from warm_tui.core import assignments, problems, wire
from warm_tui.core.errors import WarmError
from warm_tui.core.selection import Wanted
from warm_tui.hermes import config, launch, standin
from warm_tui.hermes.history import open_history
from warm_tui.hermes.text import one_line, plural
from warm_tui.templates import collection
from warm_tui.templates.model import Example, Template
from warm_tui.templates.rendering import seed_of
from warm_tui.warming import install, provisions
from warm_tui.workspace import Workspace

DELIVERY_SECONDS = 180
RECENT_SECONDS = 7 * 86400
OK, WARNING, FAILED = "ok", "warning", "failed"

_PROBE = Template(
    "probe",
    (Example("terminal", {"command": "echo warm"}, '{"output": "warm", "exit_code": 0}', "Print a word."),),
)


class Check(NamedTuple):
    """For one that is not ok, `detail` ends on the remedy."""

    name: str
    state: str
    detail: str


class _Doubt(WarmError):
    """Warming still works."""


def examine(workspace: Workspace) -> Iterator[Check]:
    workspace.refuse_in_demo("be examined")
    steps: dict[str, Callable[[Workspace], str]] = {
        "home": _home,
        "database": _database,
        "hermes": _hermes,
        "plugin": _plugin,
        "prefill": _prefill,
        "ledger": _ledger,
        "templates": _templates,
        "delivery": _delivery,
    }
    for name, step in steps.items():
        try:
            yield Check(name, OK, step(workspace))
        except WarmError as error:
            yield Check(name, WARNING if isinstance(error, _Doubt) else FAILED, str(error))


def _home(workspace: Workspace) -> str:
    if not workspace.home.is_dir():
        raise WarmError(f"{workspace.home} does not exist. Run Hermes once, or give --home or --profile.")
    if not os.access(workspace.home, os.W_OK):
        raise WarmError(f"{workspace.home} cannot be written. Check its permissions.")
    return str(workspace.home)


def _database(workspace: Workspace) -> str:
    if not workspace.database.exists():
        raise _Doubt(f"{workspace.database} does not exist yet. Have a conversation with Hermes, or give --db.")
    with open_history(workspace.database) as history:
        return f"{workspace.database}, {plural(len(history.sessions()), 'session')}"


def _version(workspace: Workspace) -> str:
    version = launch.version(launch.find_hermes(), workspace.home)
    install.require_middleware(version)
    return ".".join(map(str, version or ()))


def _hermes(workspace: Workspace) -> str:
    if not (version := _version(workspace)):
        raise _Doubt(f"{launch.find_hermes()} does not tell its version. Check that `hermes --version` runs.")
    return f"{version} at {launch.find_hermes()}"


def _plugin(workspace: Workspace) -> str:
    if not (status := install.status(workspace.home)).ready:
        raise WarmError(f"It is {status}. Run `warm-tui plugin install`.")
    return str(status)


def _prefill(workspace: Workspace) -> str:
    if places := config.prefill_settings(workspace.home):
        raise _Doubt(f"A prefill would be sent beside the seed. Remove {' and '.join(places)}.")
    return "no competing setting"


def _ledger(workspace: Workspace) -> str:
    mode = provisions.mode(workspace)
    if recent := [p for p in problems.read(workspace.home) if p.at > workspace.clock() - RECENT_SECONDS]:
        raise _Doubt(f"The plugin met {plural(len(recent), 'problem')} this week. The last: {recent[0].reason}")
    return str(mode)


def _templates(workspace: Workspace) -> str:
    found, broken = collection.store(workspace).load_all()
    if broken:
        raise _Doubt(broken[0].problem)
    return plural(len(found), "template")


def _delivery(workspace: Workspace) -> str:
    hermes, version = launch.find_hermes(), _version(workspace)
    requests: list[list[Any]] = []

    def answer(path: str, body: dict[str, Any]) -> tuple[int, Any]:
        requests.append(body.get("messages", []))
        return (
            (200, standin.chat_completion(body, {"content": "Hello."})) if path.endswith("/completions") else (404, {})
        )

    with (
        tempfile.TemporaryDirectory(prefix="warm-doctor-", ignore_cleanup_errors=True) as folder,
        standin.serve(answer) as url,
    ):
        probe = replace(workspace, home=Path(folder) / ".hermes")
        variables = standin.make_quiet_home(probe.home, url, version)
        collection.save(probe, _PROBE)
        install.copy_and_enable(probe)
        variables[assignments.TICKET_VARIABLE] = ticket = assignments.new_ticket()
        provisions.record(probe, provisions.choose(probe, Wanted(_PROBE.name)), "run", ticket=ticket)
        words = [str(hermes), "chat", "-Q", "-q", "hello", "-t", "terminal"]
        finished = launch.run_unattended(words, variables, Path(folder), DELIVERY_SECONDS)
        noted = problems.read(probe.home)
    seed = wire.render(seed_of(_PROBE, workspace.thresholds))
    if any(messages[1 : 1 + len(seed)] == seed and messages[0]["role"] == "system" for messages in requests):
        return f"Hermes sent all {len(seed)} messages of a test seed to a stand-in model, after its own system prompt"
    if not any(requests):
        last = one_line(finished.output.strip().rpartition("\n")[2]) or "no output"
        raise WarmError(f"Hermes sent no request ({last}). Check that `hermes chat` runs.")
    raise WarmError(
        f"The test seed did not arrive whole. {noted[0].reason if noted else 'Upgrade warm-tui and Hermes.'}"
    )
