"""`replay`."""

import sys
from dataclasses import replace

import click

from warm_tui.cli import context, options
from warm_tui.cli.asking import Asking, asking_options
from warm_tui.cli.options import number_option
from warm_tui.cli.output import show, show_json, tell, width
from warm_tui.evidence.replays import planning, results
from warm_tui.evidence.replays.asking import planner
from warm_tui.evidence.replays.outcomes import FIX, MISTAKE, OTHER
from warm_tui.lessons import listing
from warm_tui.views import replays as view
from warm_tui.workspace import Workspace

_MARKS = {"m": MISTAKE, "f": FIX, "o": OTHER}


@click.command()
@click.argument("mistakes", nargs=-1, metavar="[MISTAKE]...")
@options.template_option
@number_option("--points", planning.DEFAULT_POINTS, 1, 200, "Past turns for each lesson.")
@asking_options
def replay(mistakes: tuple[str, ...], name: str, points: int, asking: Asking) -> None:
    """Ask your own model again, cold and warm, at past turns where it made a mistake. No tool runs.

    With no MISTAKE, this replays the lessons of --template, or else every taught one.
    """
    browser = context.browser()
    workspace = browser.workspace
    if mistakes:
        subjects = planning.of_mistakes(browser, [listing.one(browser, each) for each in mistakes], name)
    else:
        subjects = planning.of_template(browser, name) if name else planning.by_default(browser)
    if (done := asking.run(planner(browser, lambda: subjects, points), "Replay")) is None:
        return
    if not (asking.yes or asking.as_json) and sys.stdin.isatty() and _mark_by_hand(workspace, done.keys):
        done = replace(done, results=results.of_lessons(workspace, done.keys))
    if asking.as_json:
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
