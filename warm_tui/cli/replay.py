"""`replay`."""

import sys
from contextlib import closing
from dataclasses import replace
from functools import partial

import click

from warm_tui.cli import context, options
from warm_tui.cli.output import json_option, show, show_json, show_progress, tell, width
from warm_tui.core.errors import WarmError
from warm_tui.evidence.replays import asking, planning, results
from warm_tui.evidence.replays.outcomes import FIX, MISTAKE, OTHER
from warm_tui.history.cancelling import never
from warm_tui.lessons import listing
from warm_tui.views import replays as view
from warm_tui.warming.asking import REROUTED, operators_model
from warm_tui.workspace import Workspace

_MARKS = {"m": MISTAKE, "f": FIX, "o": OTHER}


@click.command()
@click.argument("mistakes", nargs=-1, metavar="[MISTAKE]...")
@options.template_option
@click.option(
    "--points",
    type=click.IntRange(1, 200),
    default=planning.DEFAULT_POINTS,
    show_default=True,
    metavar="N",
    help="Past turns for each lesson.",
)
@click.option("--again", is_flag=True, help="Ask anew, and do not resume from the answers that are kept.")
@click.option("--include-local", is_flag=True, help="Send a hosted model sessions that ran on a local one too.")
@options.yes_option
@json_option
def replay(
    mistakes: tuple[str, ...], name: str, points: int, again: bool, include_local: bool, yes: bool, as_json: bool
) -> None:
    """Ask your own model again, cold and warm, at past turns where it made a mistake. No tool runs.

    With no MISTAKE, this replays the lessons of --template, or else every taught one.
    """
    browser = context.browser()
    workspace = browser.workspace
    if mistakes:
        subjects = planning.of_mistakes(browser, [listing.one(browser, each) for each in mistakes], name)
    else:
        subjects = planning.of_template(browser, name) if name else planning.by_default(browser)
    with closing(operators_model(workspace)) as model:
        while True:
            try:
                plan = planning.plan(browser, model.route, subjects, points, again, include_local)
            except planning.AllLocalError as error:
                raise WarmError(f"{error} --include-local sends them.") from error
            if not plan.questions:
                break
            tell(
                asking.announcement(workspace, model, plan)
                + " --include-local sends those too." * bool(plan.kept_local)
            )
            options.confirm(yes, "Start?")
            if model.connect(never):
                break
            tell(REROUTED)
        try:
            done = asking.run(workspace, model, plan, partial(show_progress, "Replay"))
        except KeyboardInterrupt:
            raise WarmError("Interrupted. The answers so far are kept, and the same command resumes.") from None
    if not (yes or as_json) and sys.stdin.isatty() and _mark_by_hand(workspace, plan.keys):
        done = replace(done, results=results.of_lessons(workspace, plan.keys))
    if as_json:
        show_json(done)
    else:
        show(view.results(done.results, width()))
    if others := [each for each in done.answered_by if each != done.model]:
        tell(f"The provider says that {' and '.join(others)} answered.")
    if done.provider_errors:
        tell(f"{view.unanswered(done.provider_errors)} The same command asks those again.")


def _mark_by_hand(workspace: Workspace, keys: list[str]) -> bool:
    """Returns whether any answer was marked."""
    marked = False
    for turn in results.unsure_turns(workspace, keys):
        for answer in (answer for answer in turn if answer.unsure):
            show([[], *view.side_by_side(turn, answer.arm, width() - 1)], err=True)
            tell(f"The {answer.arm} answer is: m the mistake, f the fix, o another call. Any other key stops.")
            if (outcome := _MARKS.get(click.getchar())) is None:
                return marked
            results.mark(workspace, answer, outcome)
            marked = True
    return marked
