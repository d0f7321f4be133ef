"""Run real Hermes cold and warm on each task, and keep every result as it comes."""

import hashlib
import random
import re
import shutil
import tempfile
import time
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from warm_tui.core.display import one_line
from warm_tui.core.errors import WarmError
from warm_tui.core.ledger import assignments, catalog
from warm_tui.core.ledger.assignments import COLD, WARM, Assignment
from warm_tui.core.ledger.database import Ledger
from warm_tui.core.ownership import make_file
from warm_tui.core.sessions import launches
from warm_tui.core.sessions.selection import Wanted
from warm_tui.evidence.measures import HURTS, Outcome, outcome_of
from warm_tui.evidence.trials import records
from warm_tui.evidence.trials.confinement import Bubblewrap, Place, Wrapper
from warm_tui.evidence.trials.copying import fresh_copy
from warm_tui.evidence.trials.records import Plan, Run, Trial
from warm_tui.evidence.trials.tasks import Task, read_tasks
from warm_tui.hermes import launch
from warm_tui.hermes.exports import export_line
from warm_tui.hermes.history import open_history
from warm_tui.hermes.transcript import Transcript
from warm_tui.history.index.digest import digest
from warm_tui.templates.cleaning.cleaner import clean_text
from warm_tui.warming import provisions, running
from warm_tui.workspace import Workspace

ERRORS_IN_A_ROW = 3
# Every version of Hermes takes this source, and keeps its sessions out of its lists and searches.
HIDDEN_SOURCE = "tool"
PROBE_PROMPT, PROBE_SECONDS = "Reply with the one word: ready.", 60
DYING_SECONDS = 3
# The first would bypass approvals, and the others would point git at the real repository.
_DROPPED_VARIABLES = ("HERMES_YOLO_MODE", "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_ALLOW_READ = "If Hermes needs a file that the sandbox hides, give it to --allow-read."
_NOT_THERE = re.compile("not found|No such file|cannot open")


@dataclass(frozen=True)
class Options:
    """The default toolsets leave out memory, skills and session search, through which one run could teach the next."""

    repeats: int = 2
    random_seed: int = 1
    time_limit: float = 300
    max_turns: int = 20
    toolsets: str = "terminal,file"
    wrapper: str = ""
    unconfined: bool = False
    readable: tuple[Path, ...] = ()
    yolo: bool = False
    hermes_arguments: tuple[str, ...] = ()


class TrialRunner:
    """Making one checks everything and runs nothing. An unfinished trial of the same set-up is taken up again."""

    def __init__(
        self, workspace: Workspace, tasks_file: Path, template: str, options: Options, restart: bool = False
    ) -> None:
        workspace.refuse_in_demo("run a trial")
        self.workspace, self.options = workspace, options
        self.tasks = {task.name: task for task in read_tasks(tasks_file)}
        self._selection = provisions.choose(workspace, Wanted(template), alone=True)
        entry = self._selection.entry
        self._hermes = launch.find_hermes()
        self._confinement: Bubblewrap | Wrapper = (
            Wrapper(options.wrapper, workspace.home)
            if options.wrapper or options.unconfined
            else Bubblewrap(self._hermes, workspace.home, options.readable)
        )
        running.require_plugin(workspace)
        order = [(name, arm) for name in self.tasks for arm in (WARM, COLD) for _ in range(options.repeats)]
        random.Random(options.random_seed).shuffle(order)
        name = clean_text(tasks_file.name)
        self.plan = Plan(name, entry.template, entry.revision, entry.seed, options.repeats, options.random_seed, order)
        self._digest = hashlib.sha256(ascii((self.tasks, entry.template, entry.seed, options)).encode()).hexdigest()
        with workspace.ledger() as ledger:
            earlier = records.read_trials(ledger, self._digest)[:1]
        self.resumed = next((trial for trial in earlier if not trial.finished and not restart), None)
        done = (
            {run.position for run in self.resumed.runs if run.result != records.PROVIDER_ERROR} if self.resumed else ()
        )
        self.remaining = [position for position in range(len(order)) if position not in done]

    def run(self) -> Generator[Run, None, None]:
        errors = 0
        with tempfile.TemporaryDirectory(prefix="warm-trial-", ignore_cleanup_errors=True) as folder:
            self._require_confinement(self._prepare(scratch := Path(folder).resolve(), None))
            with self.workspace.ledger() as ledger:
                number = self.resumed.id if self.resumed else records.begin(ledger, self._digest, self.plan)
            for position in self.remaining:
                run = self._run_one(number, position, scratch)
                with self.workspace.ledger() as ledger:
                    records.keep(ledger, number, run)
                yield run
                errors = errors + 1 if run.result == records.PROVIDER_ERROR else 0
                if errors == ERRORS_IN_A_ROW:
                    raise WarmError(
                        f"Stopped after {errors} runs in a row that got no answer ({run.detail})."
                        " Mend that, then run the same command to resume."
                    )

    def report(self) -> Trial:
        with self.workspace.ledger() as ledger:
            trial = records.read_trials(ledger, self._digest)[0]
            if trial.comparison.conclusion == HURTS:
                catalog.flag_harmful(ledger, {(self.plan.template, self.plan.seed)})
        return trial

    def _prepare(self, scratch: Path, task: Task | None) -> Place:
        """Every run has the same path, which is in the system prompt, so that prompt caches hold."""
        folder, original = scratch / "run" / "work", task and task.folder
        try:
            if folder.parent.exists():
                # Moved first, since the agent may have left files that cannot be removed.
                shutil.rmtree(folder.parent.rename(scratch / f"used-{time.time_ns()}"), ignore_errors=True)
            folder.mkdir(parents=True)
            if original:
                fresh_copy(original, folder, scratch)
            return self._confinement.prepare(folder, original)
        except OSError as error:
            raise WarmError(f"Cannot copy what a run needs: {one_line(str(error))}. Mend that, then resume.") from error

    def _start_hermes(
        self, prompt: str, place: Place, arm: str, name: str
    ) -> tuple[launch.Finished, Assignment | None]:
        """With no `name` this is the probe, in which no tool runs."""
        options, launched = self.options, launches.new(str(place.folder), prompt, probe=not name)
        with Ledger(place.home, clock=self.workspace.clock) as ledger, ledger.transaction():
            given = self._selection if name else None
            reason = "drawn for a trial" if name else "a check of the trial's confinement"
            assignments.record(
                ledger, arm, "trial", given, hint=clean_text(name), reason=reason, ticket=launched.ticket
            )
        turns = options.max_turns if name else 1
        arguments = ["chat", "-Q", f"--query={prompt}", "-t", options.toolsets, "--max-turns", str(turns)]
        arguments += ["--ignore-rules", *(["--yolo"] if options.yolo else []), *options.hermes_arguments]
        command = launch.command(self._hermes, self.workspace.home, [*arguments, "--source", HIDDEN_SOURCE])
        with launches.under_way(place.home, launched):
            variables = self._variables(place.folder) | {launches.TICKET_VARIABLE: launched.ticket}
            seconds = max(options.time_limit, 0 if name else PROBE_SECONDS)
            finished = launch.run_unattended([*place.prefix, *command], variables, place.folder, seconds)
            if _outlives_its_command(place.home, launched):
                raise WarmError(
                    "Hermes runs its sessions in a gateway that outlives the trial's command, so neither the time limit"
                    " nor a wrapper would confine the agent. Stop the gateway."
                )
        with Ledger(place.home, create=False) as ledger:
            return finished, assignments.of_ticket(ledger, launched.ticket)

    def _variables(self, folder: Path) -> dict[str, str]:
        variables = launch.home_variables(self.workspace.home) | {"TERMINAL_CWD": str(folder), "PWD": str(folder)}
        return {name: value for name, value in variables.items() if name not in _DROPPED_VARIABLES}

    def _require_confinement(self, place: Place) -> None:
        """One session that can run nothing shows whether the agent lives and dies with the command that starts it."""
        finished, given = self._start_hermes(PROBE_PROMPT, place, COLD, "")
        if given is None or given.session_id is None:
            sandboxed = isinstance(self._confinement, Bubblewrap)
            raise WarmError(
                f"The plugin saw no session begin ({self._last_words(finished)}), so the trial cannot make sure"
                " that the agent is confined. "
                + (_ALLOW_READ if sandboxed else "Check the wrapper, and restart any Hermes gateway.")
            )

    def _run_one(self, trial: int, position: int, scratch: Path) -> Run:
        name, arm = self.plan.order[position]
        task = self.tasks[name]
        place = self._prepare(scratch, task)
        started = time.monotonic()
        finished, given = self._start_hermes(task.prompt, place, arm, name)
        seconds = round(time.monotonic() - started, 1)
        if given is None or given.session_id is None:
            detail = f"Hermes began no session: {self._last_words(finished)}"
            return Run(position, name, arm, records.PROVIDER_ERROR, seconds, None, False, Outcome(), detail)
        outcome, detail = self._take_session(trial, place, given.session_id), given.last_error or given.fallback
        if given.last_error and finished.code != 0:
            result = records.PROVIDER_ERROR
        elif finished.code is None:
            result = records.TIMED_OUT
        else:
            checked = self._check(task, place)
            result = records.PASSED if checked.code == 0 else records.FAILED
            if checked.code and _NOT_THERE.search(said := self._last_words(checked)):
                detail = detail or f"the check said: {said}"
        return Run(position, name, arm, result, seconds, given.session_id, given.deliveries > 0, outcome, detail)

    def _check(self, task: Task, place: Place) -> launch.Finished:
        """The check may run what the agent wrote, so it is confined in the same way."""
        if not place.folder.is_dir():
            return launch.Finished(1, "")
        words = [*place.prefix, "sh", "-c", task.check] if place.prefix else task.check
        return launch.run_unattended(words, self._variables(place.folder), place.folder, self.options.time_limit)

    def _take_session(self, trial: int, place: Place, session_id: str) -> Outcome:
        """Measure it, and keep it if its home is about to be thrown away."""
        # A Hermes that was ended early may have stored nothing.
        with suppress(WarmError), open_history(place.home / "state.db") as history:
            for info in (info for info in history.sessions() if info.id == session_id):
                if place.home != self.workspace.home:
                    make_file(path := self.sessions_file(trial))
                    with path.open("a", encoding="utf-8") as file:
                        file.write(export_line(history, info))
                return outcome_of([digest(Transcript.of(history, info), info, {}).session])
        return Outcome()

    def _last_words(self, finished: launch.Finished) -> str:
        said = clean_text(finished.output, self.workspace.secrets())
        return one_line(said.strip().rpartition("\n")[2]) or "no output"

    def sessions_file(self, trial: int) -> Path:
        return self.workspace.home / "warm" / "trials" / f"{trial}.jsonl"


def _outlives_its_command(home: Path, launched: launches.Launch) -> bool:
    deadline = time.monotonic() + DYING_SECONDS
    while (lives := launches.host_lives(home, launched)) and time.monotonic() < deadline:
        time.sleep(0.05)
    return lives
