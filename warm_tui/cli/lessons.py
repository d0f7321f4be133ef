"""`lessons`."""

import shlex
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import click

from warm_tui.cli import context
from warm_tui.cli.destination import write_or_show
from warm_tui.cli.lesson_options import added_to, lesson_options, where_option, with_options
from warm_tui.cli.options import folder_option
from warm_tui.cli.output import json_option, show, show_json, show_json_rows, tell, width
from warm_tui.core.errors import WarmError
from warm_tui.core.folders import absolute
from warm_tui.core.seeds.lesson import Lesson
from warm_tui.evidence import standing
from warm_tui.evidence.standing import Standing
from warm_tui.hermes.homes import profile_of
from warm_tui.history.browser import Browser
from warm_tui.lessons import exporting, presets, rehearsing, remembered, taught, trying, writing
from warm_tui.lessons.trying import Tried
from warm_tui.templates.model import Scope, Template
from warm_tui.views import checks
from warm_tui.views import lessons as view
from warm_tui.views.lines import BLANK, Line, fit, heading, paragraph, plain
from warm_tui.views.tables import Column, table
from warm_tui.warming import provisions, stops_off, switching

CALLS_IN_FULL = 20
SHORT_ID_CHARS = 8

lesson_argument = click.argument("lesson")


def _say_if_nothing_is_sent() -> None:
    if todo := switching.missing(context.workspace()):
        tell(f"No lesson is being sent. Run {switching.as_commands(todo)}.")


def _add_to_other_profiles(lesson: Lesson, folders: Sequence[str]) -> None:
    """One that cannot take the lesson keeps it from no other."""
    failed = []
    for other in context.workspace().other_profiles():
        name = profile_of(other.home)
        try:
            saved, stored = writing.add(other, lesson, folders)
            todo = switching.as_commands(switching.missing(other), f"warm-tui --profile {shlex.quote(name)}")
        except WarmError as error:
            failed.append(f"In the profile {name}: {error}")
        else:
            off = f" It is off there until you run {todo}." if todo else ""
            tell(f"Added {stored.id} in {saved.name}, for the profile {name} too.{off}")
    if failed:
        raise WarmError(" ".join(failed))


@click.group()
def lessons() -> None:
    """List lessons, and write rules of your own."""


@lessons.command("list")
@folder_option("Show all that a session there is told.")
@json_option
def list_lessons(folder: str | None, as_json: bool) -> None:
    """List the lessons of the active templates."""
    for sentence in stops_off.sentences(stops_off.every(context.workspace())):
        tell(sentence)
    browser = context.browser_if_any()
    start = "" if folder is None else absolute(folder)
    found, week = standing.counted(browser, standing.every(browser, start))
    for each in (each for each in found if each.left_its_file):
        tell(view.has_left(each.taught.lesson))
    if as_json:
        show_json_rows(asdict(standing.summary(each)) for each in found)
        return
    # The start of an id is enough to name a lesson.
    cells = list(map(view.cells, found))
    others = (each._replace(needs=each.needs + SHORT_ID_CHARS) for each in view.columns_for(cells))
    columns = [Column("Id", SHORT_ID_CHARS), *others]
    rows = (
        [plain(each.taught.lesson.id[:SHORT_ID_CHARS], "dim"), *own] for each, own in zip(found, cells, strict=True)
    )
    show([view.week_line(week), *table(columns, rows, width())] if found else [])
    if start and (told := provisions.told_in(browser.workspace, start)).seed:
        show(
            heading(f"A session in {start} starts with", f"{', '.join(told.templates)} · ~{told.seed.tokens:,} tokens")
        )
        show(paragraph(told.seed.opening))
        show(plain(f"Example: {shot.tool} {shot.arguments_json}", "dim") for shot in told.seed.shots)
        why = {True: "as Hermes's own file has it", False: "until it is needed"}
        later = [f"{why[own.is_left_to_hermes]}: {own.rule}" for own in told.waiting]
        left_out = [plain(f"Left out {line}", "unknown") for line in (*told.left_out, *later)]
        show([BLANK, *left_out] if left_out else [])
    if found:
        _say_if_nothing_is_sent()
        stops_off.tell_which_profile(browser.workspace, "This list is")
    else:
        tell(f"There is no lesson{' for that folder' * bool(start)}. `warm-tui lessons add` writes one.")


def _past_calls(browser: Browser, lesson: Lesson, folders: Sequence[str], most: int) -> tuple[Tried, list[Line]]:
    sessions = browser.without_trials(browser.sessions())
    (tried,) = trying.in_order(remembered.judge(browser, "lessons", [lesson.placed(folders)], sessions), sessions)
    broken, close = tried.some(browser, most), tried.some(browser, checks.CALLS_SHOWN, kept=True)
    lines = checks.past_calls(lesson.check, tried, broken, close, width() - 1)
    return tried, lines if lesson.check else []


def _standing_of(browser: Browser, template: str, lesson_id: str) -> Standing | None:
    found = [each for each in standing.every(browser) if each.taught.template == template]
    return next(
        iter(standing.counted(browser, [each for each in found if each.taught.lesson.id == lesson_id])[0]), None
    )


def _report(did: str, saved: Template, lesson: Lesson, as_json: bool) -> None:
    tell(f"{did} {lesson.id} in {saved.name}: {lesson.rule}")
    writing.tell_findings(context.workspace(), saved, lesson)
    browser = context.browser_if_any()
    _, lines = _past_calls(browser, lesson, saved.folders if saved.scope is Scope.FOLDERS else (), checks.CALLS_SHOWN)
    show(lines, err=True)
    _say_if_nothing_is_sent()
    if as_json:
        shown = _standing_of(browser, saved.name, lesson.id)
        show_json(shown and standing.summary(shown))


def _counts(lesson: Lesson, tried: Tried) -> dict[str, Any]:
    counts = {"occasions": tried.occasions, "matches": tried.matches, "unjudged": tried.unjudged}
    return {"rule": lesson.rule, "check": lesson.check.data() or None, **counts}


@lessons.command()
@click.argument("rule", required=False)
@click.option("--preset", metavar="NAME", help="Start from a ready-made lesson. `lessons presets` lists them.")
@lesson_options
@where_option
@click.option("--all-profiles", is_flag=True, help="Add it in every Hermes profile, not only the chosen one.")
@click.option("--dry-run", is_flag=True, help="Show how the check does on your history, and save nothing.")
@json_option
def add(
    rule: str | None,
    preset: str | None,
    folders: tuple[str, ...],
    all_profiles: bool,
    dry_run: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Write a rule, with a check of a command, of files or of order.

    It guards against habit, and is no security boundary.

    \b
    Examples:
      warm-tui lessons add "Never push to main." --avoid "git push main" --stop --folder .
      warm-tui lessons add "Never edit generated code." --editing "gen/"
      warm-tui lessons add "Lint before you commit." --require "make lint" --before "git commit" --after-editing "*.go"
    """
    if rule is None and preset is None:
        raise click.UsageError("Give the RULE, or a --preset.")
    lesson = Lesson("", pinned=True) if preset is None else presets.named(preset)
    lesson = with_options(
        replace(lesson, rule=lesson.rule if rule is None else rule), **added_to(lesson.check, options)
    )
    workspace = context.workspace()
    places = writing.checked_folders(workspace, folders)
    if not dry_run:
        _report("Added", *writing.add(workspace, lesson, places), as_json)
        if all_profiles:
            _add_to_other_profiles(lesson, places)
        else:
            stops_off.tell_which_profile(workspace, "It is")
        return
    lesson = writing.settled(lesson)
    for finding in writing.findings_on_check(workspace, lesson, places):
        tell(f"A finding: {finding}.")
    tried, lines = _past_calls(context.browser_if_any(), lesson, places, CALLS_IN_FULL)
    if as_json:
        show_json(_counts(lesson, tried))
    else:
        show(lines or [plain("It has no check, so there is nothing to count.")])
    tell("Nothing was saved.")


@lessons.command()
@lesson_argument
@click.option("--rule", metavar="RULE", help="The new rule.")
@lesson_options
@json_option
def edit(lesson: str, rule: str | None, as_json: bool, **options: Any) -> None:
    """Change a lesson. LESSON is an id from the list, or the start of one.

    An option takes the place of all that the lesson had for it, and "" clears it.
    """
    if rule is None and all(value in (None, ()) for value in options.values()):
        raise click.UsageError("Say what to change, such as --rule or --avoid.")

    def change(old: Lesson) -> Lesson:
        return with_options(replace(old, rule=old.rule if rule is None else rule), **options)

    workspace = context.workspace()
    _report("Changed", *writing.edit(workspace, taught.one(workspace, lesson), change), as_json)


@lessons.command("show")
@lesson_argument
@json_option
def show_lesson(lesson: str, as_json: bool) -> None:
    """Show a lesson's check in words, and the calls that broke it."""
    browser = context.browser_if_any()
    found = taught.one(browser.workspace, lesson)
    if (shown := _standing_of(browser, found.template, found.lesson.id)) is None:
        raise WarmError(f"{found.template} no longer has this lesson.")
    broken = list(standing.episodes(browser, shown.breaches)) if shown.breaches else []
    if as_json:
        calls = [
            {"ref": call.ref, "tool": call.tool, "subject": call.subject, "after_hold": hold and hold.next}
            for _, call, hold, _ in broken
        ]
        show_json(asdict(standing.summary(shown)) | {"calls": calls})
        return
    show(view.detail(shown))
    show([BLANK, plain(f"The rule counts as broken by {found.lesson.check}.")] if found.lesson.check else [])
    for _, call, hold, _ in broken:
        after = f"  {view.after(hold)}" if hold else ""
        line = fit(
            [(f"{call.ref}  ", "dim"), (checks.call_text(call, found.lesson.check), "")], width() - 1 - len(after)
        )
        show([[*line, (after, "dim")]])


@lessons.command("try")
@click.argument("command")
@click.option("--folder", type=click.Path(), default=".", metavar="DIR", help="Where it would be run.  [default: .]")
@json_option
def try_command(command: str, folder: str, as_json: bool) -> None:
    """Say what would happen to a command, and why. Nothing is run.

    A file tool is tried by its name and a path, as in "write_file uv.lock".
    """
    rehearsal = rehearsing.rehearse(context.workspace(), command, folder)
    if as_json:
        show_json_rows(map(asdict, rehearsal.actions))
    else:
        show(checks.rehearsal(rehearsal))
    if rehearsal.actions:
        _say_if_nothing_is_sent()


@lessons.command("presets")
@where_option
@json_option
def list_presets(folders: tuple[str, ...], as_json: bool) -> None:
    """List the ready-made lessons, with how each does on your history. `lessons add --preset NAME` adds one."""
    places = writing.checked_folders(context.workspace(), folders)
    tried = trying.try_checks(context.browser_if_any(), [each.placed(places) for each in presets.PRESETS.values()])
    found = [(name, lesson, count) for (name, lesson), count in zip(presets.PRESETS.items(), tried, strict=True)]
    if as_json:
        show_json_rows({"name": name, **_counts(lesson, count)} for name, lesson, count in found)
        return
    for name, lesson, count in found:
        show([[(name, "strong"), (f"  {count}", "dim")], plain(f"  {lesson.rule}")])


@lessons.command()
@lesson_argument
def remove(lesson: str) -> None:
    """Take a lesson out of its template. `templates revert` brings it back."""
    found = taught.one(workspace := context.workspace(), lesson)
    saved = taught.remove(workspace, found.template, found.lesson.id)
    tell(f"Removed the lesson. Revision {saved.revision - 1} of {saved.name} still has it.")


@lessons.command()
@folder_option("Only the lessons for this folder and those under it.")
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
