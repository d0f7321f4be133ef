"""`audit`."""

import os
from dataclasses import asdict
from typing import Any

import click

from warm_tui.auditing import counting
from warm_tui.auditing.counting import Counted
from warm_tui.cli import context
from warm_tui.cli.asking import Asking, asking_options, with_option
from warm_tui.cli.lesson_options import check_options, where_option, with_check_options
from warm_tui.cli.options import folder_option
from warm_tui.cli.output import json_option, show, show_json, show_json_rows, tell, width
from warm_tui.core.checks.check import Check
from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.core.folders import absolute
from warm_tui.history.browser import Browser
from warm_tui.instructions.finding import ID_CHARS
from warm_tui.views import instructions as view
from warm_tui.views.lines import plain
from warm_tui.views.tables import Column, table

SESSIONS_SHOWN, SESSIONS_AFTER_A_CHANGE = 50, 3

id_argument = click.argument("wanted", metavar="ID")


def _folder(given: str | None) -> str:
    folder = "" if given is None else absolute(given)
    if os.path.isfile(folder):
        raise WarmError(f"{folder} is a file. Give --folder the folder that sessions start in.")
    return folder


@click.group()
def audit() -> None:
    """See which of the rules in AGENTS.md, memory and SOUL.md get broken, and enforce them."""


@audit.command()
@click.argument("files", nargs=-1, type=click.Path(), metavar="[FILE]...")
@folder_option("Only this folder; for a FILE, where it applies.")
@with_option
@asking_options
def run(files: tuple[str, ...], folder: str | None, asking: Asking) -> None:
    """Have your model find the instructions in each file that Hermes loads, or in these, and count them."""
    from warm_tui.auditing.asking import planner

    browser = context.browser_if_any()
    if (done := asking.run(planner(browser, files, _folder(folder)), "Auditing")) is None:
        return
    if asking.as_json:
        counting.overview(browser)  # Counting is part of the audit, so that a list is then quick.
        show_json(asdict(done))
        return
    show(view.audited(done) if done.requests else [], err=True)
    _show_list(browser, _folder(folder), everything=False)


@audit.command("list")
@folder_option("Only those that concern this folder.")
@click.option("--all", "everything", is_flag=True, help="Add the dismissed ones.")
@json_option
def list_instructions(folder: str | None, everything: bool, as_json: bool) -> None:
    """List the instructions, the most often broken first, and the files that never arrive whole."""
    browser = context.browser_if_any()
    if not as_json:
        _show_list(browser, _folder(folder), everything)
        return
    found = counting.overview(browser, _folder(folder))
    show_json_rows(asdict(each.instruction) for each in found.counted if everything or not each.instruction.dismissed)
    for each in found.undelivered:
        tell(each.why)


def _show_list(browser: Browser, folder: str, everything: bool) -> None:
    found = counting.overview(browser, folder)
    shown = [each for each in found.counted if everything or not each.instruction.dismissed]
    rows = ([plain(each.instruction.id, "dim"), *view.cells(each)] for each in shown)
    show(table([Column("Id", ID_CHARS), *view.COLUMNS], rows, width()) if shown else [])
    show(plain(f"! {each.why}", "unknown") for each in found.undelivered)
    if any(each.instruction.matches for each in shown):
        tell("`warm-tui audit show ID` has the calls, and `warm-tui audit enforce ID` holds the next one.")
    if shown and not any(each.instruction.told for each in shown):
        tell("No past session is known to have had these. `audit run FILE --folder DIR` says where a file applies.")
    if found.unasked:
        tell(f"`warm-tui audit run` asks your model about {plural(len(found.unasked), 'file')} with new text.")
    elif not found.counted:
        tell("No instruction is known. `warm-tui audit run FILE` audits a file that you name.")


def _show_one(browser: Browser, counted: Counted, most: int, err: bool = False) -> None:
    calls = counting.calls_of(browser, counted, most)
    lines = view.detail(counted, "`warm-tui audit edit`", in_full=True)
    show([*lines, *view.calls(counted, calls, browser.workspace.clock(), width() - 1)], err=err)


@audit.command("show")
@id_argument
@json_option
def show_instruction(wanted: str, as_json: bool) -> None:
    """Show an instruction, its check in words, and the calls that broke it."""
    counted = counting.one(browser := context.browser_if_any(), wanted)
    if as_json:
        entries = (each for _, own in counting.calls_of(browser, counted) for each in own)
        calls = [{"ref": e.ref, "session_id": e.session_id, "tool": e.tool, "subject": e.subject} for e in entries]
        show_json(asdict(counted.instruction) | {"calls": calls})
    else:
        _show_one(browser, counted, SESSIONS_SHOWN)


@audit.command()
@id_argument
@click.option("--stop", is_flag=True, help="Never let such a call run. Otherwise it is held once.")
@where_option
@json_option
def enforce(wanted: str, stop: bool, folders: tuple[str, ...], as_json: bool) -> None:
    """Make a lesson of an instruction, in its file's folder, so that a call that breaks it is held."""
    from warm_tui.auditing import deciding
    from warm_tui.lessons import writing
    from warm_tui.warming import switching

    workspace, counted = context.workspace(), counting.one(browser := context.browser_if_any(), wanted)
    saved, lesson = deciding.enforce(workspace, counted.instruction, stop, writing.checked_folders(workspace, folders))
    tell(f"Lesson {lesson.id} in {saved.name} {'stops' if lesson.stop else 'holds'} {lesson.check}.")
    writing.tell_findings(workspace, saved, lesson)
    if todo := switching.still_to_do(workspace):
        tell(f"For it to count, run {switching.as_commands(todo)}.")
    if as_json:
        show_json(asdict(counting.one(browser, counted.instruction.id).instruction))


@audit.command()
@id_argument
@check_options
@click.option("--no-check", is_flag=True, help="Take its check away.")
def edit(wanted: str, no_check: bool, **options: Any) -> None:
    """Correct an instruction's check, or give it one. No later audit changes that."""
    from warm_tui.auditing import deciding

    if no_check == any(value not in (None, ()) for value in options.values()):
        raise click.UsageError("Give either the options of a check, such as --avoid, or --no-check.")
    own = counting.one(browser := context.browser_if_any(), wanted).instruction
    check = Check() if no_check else with_check_options(Check.from_data(own.check), **options)
    deciding.correct(browser.workspace, own, check)
    _show_one(browser, counting.one(browser, own.id), SESSIONS_AFTER_A_CHANGE, err=True)


@audit.command()
@id_argument
def dismiss(wanted: str) -> None:
    """Stop listing an instruction."""
    from warm_tui.auditing import deciding

    own = counting.one(context.browser_if_any(), wanted).instruction
    deciding.dismiss(context.workspace(), own)
    tell(f"Dismissed it. `warm-tui audit restore {own.id}` lists it again.")
    if own.lesson:
        tell(f"Its lesson stays in force until `warm-tui lessons remove {own.lesson}`.")


@audit.command()
@id_argument
def restore(wanted: str) -> None:
    """List a dismissed instruction again."""
    from warm_tui.auditing import deciding

    deciding.dismiss(context.workspace(), counting.one(context.browser_if_any(), wanted).instruction, dismissed=False)
    tell("It is listed again.")


@audit.command()
@click.argument("file", type=click.Path())
def forget(file: str) -> None:
    """Forget a file that you named, and the instructions found in it."""
    from warm_tui.auditing import deciding

    tell(f"Forgot {deciding.forget(context.workspace(), file)}. Any lesson that enforces its words stays in force.")
