"""Check each thing that warming depends on, then prove that a seed arrives."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from warm_tui.core import problems
from warm_tui.core.display import one_line, plural
from warm_tui.core.errors import WarmError
from warm_tui.core.ownership import make_folder
from warm_tui.core.seeds import wire
from warm_tui.core.sessions import launches
from warm_tui.core.sessions.selection import Wanted
from warm_tui.hermes import config, launch, standin
from warm_tui.hermes.files import writing
from warm_tui.hermes.history import open_history
from warm_tui.hermes.homes import platform_home, profile_of, root_of
from warm_tui.settings import fault_log_path
from warm_tui.templates import collection, stops, summaries
from warm_tui.templates.model import Example, Status, Template
from warm_tui.warming import install, provisions, stops_off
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
        "stops": _stops,
        "home": _home,
        "database": _database,
        "hermes": _hermes,
        "plugin": _plugin,
        "prefill": _prefill,
        "ledger": _ledger,
        "templates": _templates,
        "log": _log,
        "delivery": _delivery,
    }
    for name, step in steps.items():
        try:
            yield Check(name, OK, step(workspace))
        except WarmError as error:
            yield Check(name, WARNING if isinstance(error, _Doubt) else FAILED, str(error))


def _stops(workspace: Workspace) -> str:
    if off := stops_off.every(workspace):
        by_choice = off[0].why == stops_off.AUTO_IS_OFF
        raise (_Doubt if by_choice else WarmError)(" ".join(stops_off.sentences(off)))
    own = stops.every(workspace)
    said = f"{len(own)} in force in the profile {profile_of(workspace.home)}"
    if others := stops_off.profiles_without(workspace, [stop.lesson for stop in own]):
        raise _Doubt(f"{said}, but not all in {' or '.join(others)}. {stops_off.FOR_ALL_PROFILES}")
    return said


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
        if skipped := history.unreadable_sessions:
            raise _Doubt(f"{workspace.database} has {plural(skipped, 'session')} that cannot be read. Export it again.")
        return f"{workspace.database}, {plural(len(history.sessions()), 'session')}"


def _version(workspace: Workspace) -> str:
    version = launch.version(launch.find_hermes(), workspace.home)
    install.require_middleware(version)
    return ".".join(map(str, version or ()))


def _hermes(workspace: Workspace) -> str:
    if not (version := _version(workspace)):
        return f"{launch.find_hermes()} does not tell its version, so it is judged by the delivery check"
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
    found, broken = summaries.of_all(workspace)
    if broken:
        raise _Doubt(broken[0].problem)
    for name in (summary.name for summary in found if summary.status is Status.ACTIVE):
        for finding in collection.findings(workspace, collection.store(workspace).load(name)):
            if finding.serious or finding.kind == "schema":
                raise _Doubt(f"{name}, {finding}. `warm-tui templates check` lists all such findings.")
    return plural(len(found), "template")


def _log(workspace: Workspace) -> str:
    path = fault_log_path()
    if path.exists() and path.stat().st_mtime > workspace.clock() - RECENT_SECONDS:
        raise _Doubt(f"The app met a fault this week. The details are in {path}.")
    return f"no fault this week; any is written to {path}"


@contextmanager
def _throwaway_profile(workspace: Workspace) -> Iterator[Path]:
    """Under the real root. In a new one, Hermes would install its dependencies again and repoint its launcher."""
    roots = (root_of(workspace.home), platform_home())
    profiles = next((root for root in roots if (root / "hermes-agent").is_dir()), roots[0]) / "profiles"
    had_profiles = profiles.exists()
    with writing(profiles):
        make_folder(profiles)
        home = Path(tempfile.mkdtemp(prefix="warm-doctor-", dir=profiles))
    try:
        yield home
    finally:
        shutil.rmtree(home, ignore_errors=True)
        if not had_profiles:
            with suppress(OSError):
                profiles.rmdir()


def _delivery(workspace: Workspace) -> str:
    hermes, version = launch.find_hermes(), _version(workspace)
    _home(workspace)
    requests: list[list[Any]] = []

    def answer(path: str, body: dict[str, Any]) -> tuple[int, Any]:
        requests.append(body.get("messages", []))
        return (
            (200, standin.chat_completion(body, {"content": "Hello."})) if path.endswith("/completions") else (404, {})
        )

    with (
        tempfile.TemporaryDirectory(prefix="warm-doctor-", ignore_cleanup_errors=True) as folder,
        _throwaway_profile(workspace) as home,
        standin.serve(answer) as url,
    ):
        probe = replace(workspace, home=home, cache=Path(folder))
        # Hermes finds its own files through these.
        variables = standin.make_quiet_home(home, url, version) | {
            name: os.environ[name] for name in (*standin.HOME_VARIABLES, "HERMES_DATA_DIR_SUFFIX") if name in os.environ
        }
        collection.save(probe, _PROBE)
        install.copy_and_enable(probe)
        launched = launches.new(folder, "hello")
        variables[launches.TICKET_VARIABLE] = ticket = launched.ticket
        provisions.record(probe, provisions.choose(probe, Wanted(_PROBE.name)), "run", ticket=ticket)
        words = [str(hermes), "chat", "-Q", "-q", "hello", "-t", "terminal"]
        with launches.under_way(home, launched):
            finished = launch.run_unattended(words, variables, Path(folder), DELIVERY_SECONDS)
        noted = problems.read(probe.home)
    seed = wire.render(collection.seed_of(workspace, _PROBE))
    if any(messages[1 : 1 + len(seed)] == seed and messages[0]["role"] == "system" for messages in requests):
        return f"Hermes sent all {len(seed)} messages of a test seed to a stand-in model, after its own system prompt"
    if not any(requests):
        last = one_line(finished.output.strip().rpartition("\n")[2]) or "no output"
        raise WarmError(f"Hermes sent no request ({last}). Check that `hermes chat` runs.")
    raise WarmError(
        f"The test seed did not arrive whole. {noted[0].reason if noted else 'Upgrade warm-tui and Hermes.'}"
    )
