"""`trial`."""

import shlex
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from warm_tui.cli import context, options
from warm_tui.cli.destination import output_options, write_or_show
from warm_tui.cli.options import number_option
from warm_tui.cli.output import json_option, show, show_json, show_progress, tell, width
from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.evidence.trials.records import Trial, read_trials
from warm_tui.evidence.trials.runner import Options, TrialRunner
from warm_tui.hermes.launch import unwinding_on_signals
from warm_tui.views import stats as view
from warm_tui.views.data import json_text

_DEFAULT = Options()


class _RunByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = not args or args[0] in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, args if named else ["run", *args])


@click.group(cls=_RunByDefault)
def trial() -> None:
    """Run your own tasks cold and warm with real Hermes, and compare the share passed.

    `warm-tui trial TASKS` is short for `warm-tui trial run TASKS`.

    \b
    Example:
      warm-tui trial tasks.toml --template fix-tests --repeats 3
    """


def _announce(runner: TrialRunner) -> None:
    plan, given = runner.plan, runner.options
    resumed = (
        f"Resuming trial {runner.resumed.id}, with {plural(len(runner.remaining), 'run')} left of"
        if runner.resumed
        else "This trial makes"
    )
    tell(
        f"{resumed} {plural(len(plan.order), 'run')}: {plural(len(runner.tasks), 'task')},"
        f" cold and warm with {plan.template}, {plural(plan.repeats, 'time')} each."
    )
    if given.unconfined:
        where = "as you, on your real files"
    else:
        where = "inside your wrapper" if given.wrapper else "confined to a copy of each task's folder, with the network"
    tell(f"The agent runs real commands, {where}. Hermes's approvals {'are bypassed' if given.yolo else 'stay on'}.")


@trial.command("run")
@click.argument("tasks", type=click.Path(path_type=Path))
@options.template_option
@number_option("--repeats", _DEFAULT.repeats, 1, 1000, "Cold runs of each task, and as many warm ones.")
@click.option(
    "--seed",
    "random_seed",
    default=_DEFAULT.random_seed,
    show_default=True,
    metavar="N",
    help="Fixes the random order.",
)
@click.option(
    "--time-limit",
    type=click.FloatRange(1, 86400),
    default=_DEFAULT.time_limit,
    show_default=True,
    metavar="SECONDS",
    help="A longer run fails its task.",
)
@number_option("--max-turns", _DEFAULT.max_turns, 1, None, "Passed to Hermes.")
@click.option("--toolsets", default=_DEFAULT.toolsets, show_default=True, metavar="a,b", help="Passed to Hermes.")
@click.option(
    "--wrapper",
    default="",
    metavar="COMMAND",
    help="Your own sandbox for Hermes and the checks, in place of bubblewrap. {folder} is the task's copy.",
)
@click.option("--unconfined", is_flag=True, help="Use no sandbox: the agent can change your real files.")
@click.option(
    "--allow-read",
    "readable",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    metavar="PATH",
    help="Show this in the sandbox too, read-only. May be repeated.",
)
@click.option("--yolo", is_flag=True, help="Bypass Hermes's approvals.")
@click.option("--restart", is_flag=True, help="Begin again, and do not resume an unfinished trial.")
@options.yes_option
@json_option
@click.argument("hermes_arguments", nargs=-1, type=click.UNPROCESSED)
def run_trial(tasks: Path, name: str, restart: bool, yes: bool, as_json: bool, **given: Any) -> None:
    """Run a trial, or resume it. TASKS is a TOML file, and what follows `--` goes to `hermes chat`."""
    given["wrapper"] = given["wrapper"].strip()
    if sum(bool(given[option]) for option in ("wrapper", "unconfined", "readable")) > 1:
        raise click.UsageError("Give only one of --wrapper, --unconfined and --allow-read.")
    runner = TrialRunner(context.workspace(), tasks, name, Options(**given), restart)
    _announce(runner)
    options.confirm(yes, "Start?")
    click.get_current_context().with_resource(unwinding_on_signals())
    total = len(runner.plan.order)
    done = total - len(runner.remaining)
    try:
        show_progress("Trial", done, total)
        runs = click.get_current_context().with_resource(closing(runner.run()))
        for number, run in enumerate(runs, done + 1):
            show_progress("", total, total)
            tell(
                f"{number:>4}/{total}  {run.arm}  {run.task}: {run.result}" + (f" ({run.detail})" if run.detail else "")
            )
            show_progress("Trial", number, total)
    except KeyboardInterrupt:
        raise WarmError("Interrupted. The finished runs are kept, and the same command resumes.") from None
    report = runner.report()
    if as_json:
        show_json(report)
    else:
        show(view.trial(report, width()))
    if (sessions := runner.sessions_file(report.id)).exists():
        tell(f"To read its sessions: warm-tui --db {shlex.quote(str(sessions))}")
    if report.provider_errors:
        tell("The same command tries again the runs that met a provider error.")


def _trials() -> list[Trial]:
    with context.workspace().ledger(create=False) as ledger:
        return read_trials(ledger)


@trial.command("list")
@json_option
def list_trials(as_json: bool) -> None:
    """List the trials, newest first."""
    found = _trials()
    if as_json:
        show_json(found)
    elif found:
        show(
            [(f"{each.id:>3}  ", "dim"), (f"{each.plan.template}  ", "strong"), (each.comparison.sentence, "")]
            for each in found
        )
    else:
        tell(view.NO_TRIAL)


@trial.command("report")
@click.argument("number", type=int, required=False)
@json_option
@output_options
def report_trial(number: int | None, as_json: bool, output: Path | None, yes: bool) -> None:
    """Export a trial as Markdown, or as JSON with every run. By default, the latest."""
    found = next((each for each in _trials() if number in (None, each.id)), None)
    if found is None:
        raise WarmError(
            view.NO_TRIAL if number is None else f"There is no trial {number}. `warm-tui trial list` shows them."
        )
    write_or_show(json_text(found) if as_json else view.trial_markdown(found), output, yes)
