"""Run real Hermes cold and warm on each task, and keep every result as it comes."""

import hashlib
import os
import random
import shlex
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from warm_tui.core import assignments, catalog, launches
from warm_tui.core.assignments import COLD, WARM, Assignment
from warm_tui.core.display import one_line
from warm_tui.core.errors import WarmError
from warm_tui.core.selection import Wanted
from warm_tui.evidence.measures import HURTS, Outcome, outcome_of
from warm_tui.evidence.trials import records
from warm_tui.evidence.trials.records import Plan, Run, Trial
from warm_tui.evidence.trials.tasks import Task, read_tasks
from warm_tui.hermes import launch
from warm_tui.history.browser import Browser
from warm_tui.templates.cleaning.cleaner import clean_text
from warm_tui.warming import provisions, running
from warm_tui.workspace import Workspace

ERRORS_IN_A_ROW = 3
FOLDER_FIELD = "{folder}"
# Every version of Hermes takes this source, and keeps its sessions out of its lists and searches.
HIDDEN_SOURCE = "tool"
PROBE_PROMPT, PROBE_SECONDS = "Reply with the one word: ready.", 60
DYING_SECONDS = 3


@dataclass(frozen=True)
class Options:
    """The default toolsets leave out memory, skills and session search, through which one run could teach the next."""

    repeats: int = 2
    random_seed: int = 1
    time_limit: float = 300
    max_turns: int = 20
    toolsets: str = "terminal,file"
    wrapper: str = ""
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
        self._wrapper = _wrapper_words(options.wrapper)
        self._selection = provisions.choose(workspace, Wanted(template))
        entry = self._selection.entry
        self._hermes = launch.find_hermes()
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

    def run(self) -> Iterator[Run]:
        errors = 0
        with tempfile.TemporaryDirectory(prefix="warm-trial-", ignore_cleanup_errors=True) as scratch:
            self._require_confinement(Path(scratch).resolve() / "work")
            with self.workspace.ledger() as ledger:
                number = self.resumed.id if self.resumed else records.begin(ledger, self._digest, self.plan)
            for position in self.remaining:
                # Every run has the same path, which is in the system prompt, so that prompt caches hold.
                run = self._run_one(position, Path(scratch).resolve() / "work")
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

    def _start_hermes(
        self, prompt: str, folder: Path, arm: str, name: str
    ) -> tuple[launch.Finished, Assignment | None]:
        """With no `name` this is the probe, in which no tool runs."""
        options, home, launched = self.options, self.workspace.home, launches.new(str(folder), prompt, probe=not name)
        with self.workspace.ledger() as ledger, ledger.transaction():
            given = self._selection if name else None
            reason = "drawn for a trial" if name else "a check of the trial's confinement"
            assignments.record(
                ledger, arm, "trial", given, hint=clean_text(name), reason=reason, ticket=launched.ticket
            )
        turns = options.max_turns if name else 1
        arguments = [
            "chat",
            "-Q",
            f"--query={prompt}",
            "-t",
            options.toolsets,
            "--max-turns",
            str(turns),
            "--ignore-rules",
        ]
        arguments += [*(["--yolo"] if options.yolo else []), *options.hermes_arguments, "--source", HIDDEN_SOURCE]
        words = [*self._wrapper_for(folder), *launch.command(self._hermes, home, arguments)]
        with launches.under_way(home, launched):
            variables = self._variables(folder) | {launches.TICKET_VARIABLE: launched.ticket}
            finished = launch.run_unattended(
                words, variables, folder, max(options.time_limit, 0 if name else PROBE_SECONDS)
            )
            if self._outlives_its_command(launched):
                raise WarmError(
                    "Hermes runs its sessions in a gateway that outlives the trial's command, so neither the time limit"
                    " nor a wrapper would confine the agent. Stop the gateway, and give a --wrapper that ends all that"
                    " it starts, such as `bwrap --unshare-pid`."
                )
        with self.workspace.ledger() as ledger:
            return finished, assignments.of_ticket(ledger, launched.ticket)

    def _outlives_its_command(self, launched: launches.Launch) -> bool:
        deadline = time.monotonic() + DYING_SECONDS
        while (lives := launches.host_lives(self.workspace.home, launched)) and time.monotonic() < deadline:
            time.sleep(0.05)
        return lives

    def _wrapper_for(self, folder: Path) -> list[str]:
        return [word.replace(FOLDER_FIELD, str(folder)) for word in self._wrapper]

    def _variables(self, folder: Path) -> dict[str, str]:
        variables = launch.home_variables(self.workspace.home) | {"TERMINAL_CWD": str(folder), "PWD": str(folder)}
        return {name: value for name, value in variables.items() if name != "HERMES_YOLO_MODE"}

    def _require_confinement(self, folder: Path) -> None:
        """One session that can run nothing shows whether the agent lives and dies with the command that starts it."""
        folder.mkdir()
        finished, given = self._start_hermes(PROBE_PROMPT, folder, COLD, "")
        if given is None or given.session_id is None:
            raise WarmError(
                f"The plugin saw no session begin ({_last_words(finished)}), so the trial cannot make sure that the"
                f" agent"
                " is confined. Check the wrapper, and restart any Hermes gateway."
            )

    def _run_one(self, position: int, folder: Path) -> Run:
        name, arm = self.plan.order[position]
        task, options = self.tasks[name], self.options
        _fresh_copy(task, folder)
        started = time.monotonic()
        finished, given = self._start_hermes(task.prompt, folder, arm, name)
        seconds, wrapper, variables = (
            round(time.monotonic() - started, 1),
            self._wrapper_for(folder),
            self._variables(folder),
        )

        if given is None or given.session_id is None:
            return Run(
                position,
                name,
                arm,
                records.PROVIDER_ERROR,
                seconds,
                None,
                False,
                Outcome(),
                f"Hermes began no session: {_last_words(finished)}",
            )
        if given.last_error and finished.code != 0:
            result = records.PROVIDER_ERROR
        elif finished.code is None:
            result = records.TIMED_OUT
        else:
            # The check may run what the agent wrote, so it is confined in the same way.
            check = [*wrapper, "sh", "-c", task.check] if wrapper else task.check
            passed = folder.is_dir() and launch.run_unattended(check, variables, folder, options.time_limit).code == 0
            result = records.PASSED if passed else records.FAILED
        outcome = self._outcome(given.session_id)
        return Run(
            position,
            name,
            arm,
            result,
            seconds,
            given.session_id,
            given.deliveries > 0,
            outcome,
            given.last_error or given.fallback,
        )

    def _outcome(self, session_id: str) -> Outcome:
        own = Workspace(
            self.workspace.home, self.workspace.home / "state.db", self.workspace.cache, tell=self.workspace.tell
        )
        # A Hermes that was ended early may have stored nothing.
        with closing(Browser(own)) as browser, suppress(WarmError):
            browser.refresh()
            return outcome_of([browser.session(session_id)])
        return Outcome()


def _last_words(finished: launch.Finished) -> str:
    return one_line(clean_text(finished.output).strip().rpartition("\n")[2]) or "no output"


def _wrapper_words(wrapper: str) -> list[str]:
    try:
        words = shlex.split(wrapper, posix=os.name == "posix")
    except ValueError as error:
        raise WarmError(f"Cannot read the wrapper command: {error}. Check its quotes.") from error
    if words and not (found := shutil.which(words[0])):
        raise WarmError(f"The wrapper {words[0]} is not on PATH. Install it, or give its full path.")
    return [os.path.abspath(found), *words[1:]] if words and found else []


def _fresh_copy(task: Task, folder: Path) -> None:
    try:
        if folder.exists():
            # Moved first, since the agent may have left files that cannot be removed.
            used = folder.rename(folder.with_name(f"used-{time.time_ns()}"))
            shutil.rmtree(used, ignore_errors=True)
        if task.folder:
            shutil.copytree(task.folder, folder, symlinks=True)
        else:
            folder.mkdir()
    except OSError as error:
        raise WarmError(
            f"Cannot copy the folder of {task.name}: {one_line(str(error))}. Mend that, then resume."
        ) from error
