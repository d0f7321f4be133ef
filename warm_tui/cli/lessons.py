"""`lessons`."""

import os
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from warm_tui.cli import context
from warm_tui.cli.destination import write_or_show
from warm_tui.cli.options import Command
from warm_tui.cli.output import json_option, show, show_json, show_json_rows, tell, width
from warm_tui.core.checks.cues import Cue
from warm_tui.core.errors import WarmError
from warm_tui.core.seeds.lesson import ID_CHARS, Lesson
from warm_tui.evidence import standing
from warm_tui.lessons import exporting, taught, trying, writing
from warm_tui.templates.model import Template
from warm_tui.views import lessons as view
from warm_tui.views.lines import BLANK, heading, paragraph, plain
from warm_tui.views.tables import Column, table
from warm_tui.warming import provisions, stops_off, switching

lesson_argument = click.argument("lesson")


def _wording(command: Command) -> Command:
    options: list[Callable[[Command], Command]] = [
        click.option("--avoid", metavar="WORDS", help="The cue: words of the unwanted call, such as 'git push main'."),
        click.option("--use", metavar="WORDS", help="Words of the right way. A call that has them is let through."),
        click.option("--tool", metavar="NAME", help="The cue's tool.  [default: terminal]"),
        click.option("--stop/--no-stop", default=None, help="Never let such a call run. Otherwise it is held once."),
        click.option("--pin/--no-pin", default=None, help="Give it to cold sessions too.  [default: pin]"),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def _worded(
    lesson: Lesson, avoid: str | None, use: str | None, tool: str | None, stop: bool | None, pin: bool | None
) -> Lesson:
    """With the options that were given."""
    stop = lesson.stop if stop is None else stop
    if stop and pin is False:
        raise WarmError("A stop is always pinned, so it takes no --no-pin.")
    cue = Cue(lesson.cue.tool if tool is None else tool, lesson.cue.words if avoid is None else avoid)
    return replace(
        lesson, cue=cue, use=lesson.use if use is None else use, stop=stop, pinned=lesson.pinned if pin is None else pin
    )


def _say_if_nothing_is_sent() -> None:
    if todo := switching.missing(context.workspace()):
        tell(f"No lesson is being sent. Run {' and '.join(f'`warm-tui {words}`' for words in todo)}.")


@click.group()
def lessons() -> None:
    """List lessons, and write rules of your own."""


@lessons.command("list")
@click.option("--folder", type=click.Path(), metavar="DIR", help="Show all that a session there is told.")
@json_option
def list_lessons(folder: str | None, as_json: bool) -> None:
    """List the lessons of the active templates."""
    for sentence in stops_off.sentences(stops_off.every(context.workspace())):
        tell(sentence)
    browser = context.browser_if_any()
    start = "" if folder is None else os.path.abspath(os.path.expanduser(folder))
    found = standing.every(browser, start)
    summaries = standing.summaries(browser, found)
    if as_json:
        show_json_rows(map(asdict, summaries))
        return
    columns = [Column("Id", ID_CHARS), Column("Seed", 4), Column("Matches", 7, right=True, needs=100), *view.COLUMNS]
    rows = (
        [
            plain(each.taught.lesson.id, "dim"),
            plain("yes" if each.in_seed else "no"),
            plain(f"{summary.matches:,}" if each.taught.lesson.cue else "–", "dim"),
            *view.cells(each, browser.workspace.clock()),
        ]
        for each, summary in zip(found, summaries, strict=True)
    )
    show(table(columns, rows, width()) if found else [])
    if start and (told := provisions.told_in(browser.workspace, start)).seed:
        show(
            heading(f"A session in {start} starts with", f"{', '.join(told.templates)} · ~{told.seed.tokens:,} tokens")
        )
        show(paragraph(told.seed.opening))
        show(plain(f"Example: {shot.tool} {shot.arguments_json}", "dim") for shot in told.seed.shots)
        later = [f"until its sign or cue is met: {each.lesson.rule}" for each in told.lessons if not each.in_seed]
        left_out = [plain(f"Left out {line}", "unknown") for line in (*told.left_out, *later)]
        show([BLANK, *left_out] if left_out else [])
    if found:
        _say_if_nothing_is_sent()
    else:
        tell(f"There is no lesson{' for that folder' * bool(start)}. `warm-tui lessons add` writes one.")


def _report(did: str, saved: Template, lesson: Lesson, as_json: bool) -> None:
    workspace = context.workspace()
    tell(f"{did} {lesson.id} in {saved.name}: {lesson.rule}")
    for finding in writing.findings(workspace, saved, lesson):
        tell(f"A finding: {finding}.")
    browser = context.browser_if_any()
    sessions = trying.in_folders(browser.without_trials(browser.sessions()), saved.folders)
    (tried,) = trying.try_cues(browser, [lesson], sessions)
    if lesson.cue:
        show(view.past_calls(tried, tried.some(browser, view.CALLS_SHOWN), width() - 1), err=True)
    _say_if_nothing_is_sent()
    if as_json:
        own = (
            each
            for each in standing.every(browser)
            if (each.taught.template, each.taught.lesson.id) == (saved.name, lesson.id)
        )
        show_json(next((standing.summary(each, tried.matches) for each in own), None))


@lessons.command()
@click.argument("rule")
@_wording
@click.option(
    "--folder",
    "folders",
    multiple=True,
    type=click.Path(),
    metavar="DIR",
    help="Only in and under this folder. Repeat it for more.",
)
@json_option
def add(rule: str, folders: tuple[str, ...], as_json: bool, **wording: Any) -> None:
    """Write a rule. It guards against habit, and is no security boundary.

    \b
    Example:
      warm-tui lessons add "Never push to main." --avoid "git push main" --stop --folder .
    """
    lesson = _worded(Lesson(rule, pinned=True), **wording)
    workspace = context.workspace()
    _report("Added", *writing.add(workspace, lesson, writing.checked_folders(workspace, folders)), as_json)


@lessons.command()
@lesson_argument
@click.option("--rule", metavar="RULE", help="The new rule.")
@_wording
@json_option
def edit(lesson: str, rule: str | None, as_json: bool, **wording: Any) -> None:
    """Change a lesson. LESSON is an id from the list, or the start of one."""
    if rule is None and all(value is None for value in wording.values()):
        raise click.UsageError("Say what to change, such as --rule or --avoid.")

    def change(old: Lesson) -> Lesson:
        return _worded(replace(old, rule=old.rule if rule is None else rule), **wording)

    workspace = context.workspace()
    _report("Changed", *writing.edit(workspace, taught.one(workspace, lesson), change), as_json)


@lessons.command()
@lesson_argument
def remove(lesson: str) -> None:
    """Take a lesson out of its template. `templates revert` brings it back."""
    found = taught.one(workspace := context.workspace(), lesson)
    saved = taught.remove(workspace, found.template, found.lesson.id)
    tell(f"Removed the lesson. Revision {saved.revision - 1} of {saved.name} still has it.")


@lessons.command()
@click.option("--folder", type=click.Path(), metavar="DIR", help="Only the lessons for this folder and those under it.")
@click.option(
    "--into",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Keep one marked block of this file up to date, by default with the lessons for its own folder.",
)
def export(folder: str | None, into: Path | None) -> None:
    """Write the rules as Markdown for your team, with no path of this machine in them.

    \b
    Example:
      warm-tui lessons export --into AGENTS.md
    """
    text = exporting.export(context.workspace(), folder or "", into)
    if into is None and text:
        write_or_show(text, None, yes=False)
    elif into is None:
        tell("There is no lesson to export.")
