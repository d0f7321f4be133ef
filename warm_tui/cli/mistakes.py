"""`mistakes`."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import click

from warm_tui.cli import context
from warm_tui.cli.asking import Asking, asking_options, with_option
from warm_tui.cli.options import QueryCommand, folders_option, query_argument
from warm_tui.cli.output import json_option, limit_option, show, show_json, show_json_rows, tell, width
from warm_tui.cli.pairs import pair_data
from warm_tui.core.display import plural
from warm_tui.history.browser import Browser
from warm_tui.instructions.written import Written
from warm_tui.lessons import listing, recurring, teaching
from warm_tui.lessons.listing import ListedMistake
from warm_tui.lessons.recurring import Mistake
from warm_tui.views import folders as folder_view
from warm_tui.views import mistakes as view
from warm_tui.views import tables
from warm_tui.views.lines import plain

if TYPE_CHECKING:
    from warm_tui.evidence.standing import Standing

mistake_argument = click.argument("mistake")


def mistake_data(browser: Browser, mistake: Mistake, failed: bool = False) -> dict[str, Any]:
    found = recurring.entries(browser, [each for each in mistake.occurrences if failed or each.failure.fix])
    fixed = [
        {
            "failed": pair_data(each.failed),
            "worked": pair_data(each.worked),
            "change": str(each.fix.change),
            "safeguard": each.fix.risk or None,
        }
        for each in found
        if each.worked and each.fix
    ]
    data = {"id": mistake.id, "mistake": mistake.name, "sessions": mistake.sessions, "failures": mistake.failures}
    return data | {"fixes": fixed} | ({"failed": [pair_data(each.failed) for each in found]} if failed else {})


def _instruction_data(written: Written) -> dict[str, Any]:
    return {"id": written.id, "quote": written.rule, "source": written.source}


def _listed_data(browser: Browser, listed: ListedMistake) -> dict[str, Any]:
    said = [
        {"session_id": session.id, "message_id": request.message_id, "text": request.text}
        for session, request in recurring.typed(browser, listed.mistake.said)
    ]
    return mistake_data(browser, listed.mistake, failed=True) | {
        "state": listed.state,
        "rule": listed.rule,
        "basis": listed.basis,
        "folders": listed.folders,
        "said": said,
        "from_chats": listed.rests_on_chats,
        "contradicts": [each.lesson.id for each in listed.contradicted],
        "instruction": listed.broken_instruction and _instruction_data(listed.broken_instruction),
        "contradicts_instructions": list(map(_instruction_data, listed.contradicted_instructions)),
        "sign": asdict(listed.sign),
        "habit": listed.mistake.is_habit,
        "template": listed.taught and listed.taught.template,
    }


def _standings(browser: Browser, found: Sequence[ListedMistake]) -> dict[str, "Standing"]:
    """Return the standing of each mistake that is taught, by its id."""
    taught = {(each.taught.template, each.taught.lesson.id): each.mistake.id for each in found if each.taught}
    if not taught:
        return {}
    from warm_tui.evidence import standing

    by_lesson = {(each.taught.template, each.taught.lesson.id): each for each in standing.every(browser)}
    return {mistake_id: by_lesson[lesson] for lesson, mistake_id in taught.items() if lesson in by_lesson}


@click.group()
def mistakes() -> None:
    """List recurring mistakes, and teach lessons against them."""


@mistakes.command("list", cls=QueryCommand)
@query_argument
@click.option("--all", "everything", is_flag=True, help="Dismissed, one-off and past ones too.")
@limit_option
@json_option
def list_mistakes(query: str, everything: bool, limit: int, as_json: bool) -> None:
    """List the mistakes in the sessions that match a query, those with a rule first.

    \b
    Example:
      warm-tui mistakes list since:30d
    """

    browser = context.browser()
    sessions = browser.sessions()
    found = listing.matching(browser, query, sessions, whole=everything)
    shown = [each for each in found if everything or each.is_usually_shown]
    if not everything and sum(each.tally.failed for each in sessions) > listing.RECENT_FAILURES:
        tell(f"Mistakes are counted in the newest {listing.RECENT_FAILURES:,} failed calls. --all counts in all.")
    if as_json:
        show_json_rows(_listed_data(browser, each) for each in shown[: limit or None])
        return
    until = recurring.last_activity(sessions[:1], browser.workspace.clock())
    single, folded, fold = view.with_a_fold(shown, may_fold=not (query or everything))
    rows = single[: limit or None]
    standings = _standings(browser, rows)
    cells = [
        [plain(row.mistake.id, "dim"), view.state(row, standings.get(row.mistake.id)), *view.cells(row, until, False)]
        for row in rows
    ]
    cells += [[[], [], *tables.fold(view.COLUMNS, fold)]] if folded else []
    columns = [tables.Column("Id", recurring.ID_CHARS), tables.Column("State", 11), *view.COLUMNS]
    show(tables.table(columns, cells, width()) if cells else [])
    if lacking := sum(row.is_news and not row.basis for row in (*rows, *folded)):
        listed = ", and --all lists them" if folded else ""
        tell(f"For {lacking:,} the history shows no remedy. `warm-tui mistakes draft` asks your model{listed}.")
    if hidden := len(found) - len(shown):
        tell(f"--all adds {hidden:,} that are one-off, no habit, over or dismissed.")
    elif not shown:
        tell("No call here has failed.")


@mistakes.command("show")
@mistake_argument
@json_option
def show_mistake(mistake: str, as_json: bool) -> None:
    """Show a mistake, its rule and what put it right. MISTAKE is an id from the list."""
    from warm_tui.evidence.replays import results
    from warm_tui.lessons import preview
    from warm_tui.views import lessons as lesson_view

    browser = context.browser()
    listed = listing.one(browser, mistake)
    if as_json:
        show_json(_listed_data(browser, listed))
        return
    found = listed.mistake
    standing = _standings(browser, [listed]).get(found.id)
    counts = f"{plural(found.failures, 'call')} in {plural(found.sessions, 'session')}  "
    if standing:
        measured = lesson_view.evidence(standing)
    else:
        measured = lesson_view.replay_lines(next(iter(results.of_lessons(browser.workspace, [listed.key])), None))
    keys = view.Keys("`mistakes draft`", "`mistakes teach --rule`", "`mistakes teach` with its id")
    show([[("" if listed.written else f"{found.name}  ", "accent"), (counts, "dim"), *view.state(listed, standing)]])
    show(view.detail(listed, preview.of(browser, listed), browser.workspace.clock(), keys, measured))


@mistakes.command(cls=QueryCommand)
@query_argument
@with_option
@asking_options
def draft(query: str, asking: Asking) -> None:
    """Have your own model draft lessons from cleaned extracts of the sessions that match a query."""
    from warm_tui.lessons.model.asking import planner

    if (done := asking.run(planner(context.browser(), query), "Drafting")) is None:
        return
    if asking.as_json:
        show_json({"requests": done.requests, "kept": done.kept, "dropped": [each._asdict() for each in done.dropped]})
    elif done.requests:
        show(view.drafted(done))
        if done.kept:
            tell("`warm-tui mistakes list` has them.")


@mistakes.command()
@mistake_argument
@click.option("--rule", metavar="TEXT", help="Your own rule, in place of the draft.")
@click.option("--sign", metavar="TEXT", help="Remind the model when a call fails with this text.")
@click.option("--template", "name", default="", metavar="NAME", help="Teach into this one.")
@folders_option("Only in and under this folder.")
@click.option("--everywhere", is_flag=True, help="In every folder.  [default: where the draft says]")
def teach(
    mistake: str, rule: str | None, sign: str | None, name: str, folders: tuple[str, ...], everywhere: bool
) -> None:
    """Put a mistake's lesson into a template, which is made if need be. A withdrawn lesson is sent again."""
    from warm_tui.lessons import writing
    from warm_tui.warming import switching

    if bool(name) + bool(folders) + everywhere > 1:
        raise click.UsageError("Give only one of --template, --folder and --everywhere.")
    browser = context.browser()
    listed = listing.one(browser, mistake)
    lesson = teaching.current_lesson(browser, listed)
    lesson = replace(lesson, rule=lesson.rule if rule is None else rule)
    lesson = replace(lesson, sign=lesson.sign if sign is None else replace(lesson.sign, text=sign))
    where = writing.checked_folders(browser.workspace, folders) if folders or everywhere else None
    saved, lesson = teaching.teach(browser.workspace, listed, lesson, name, where)
    place = f", for {folder_view.listed(saved.folders)}" if saved.folders else ""
    tell(f"Taught into {saved.name}{place}: {lesson.rule}")
    for caution in view.cautions(listed):
        tell(caution)
    writing.tell_findings(browser.workspace, saved, lesson)
    if todo := switching.still_to_do(browser.workspace):
        tell(f"For new sessions to get it, run {switching.as_commands(todo)}.")


@mistakes.command()
@mistake_argument
def retire(mistake: str) -> None:
    """Take a mistake's lesson out of its template. `templates revert` brings it back."""
    browser = context.browser()
    saved = teaching.retire(browser.workspace, listing.one(browser, mistake))
    tell(f"Retired the lesson. Revision {saved.revision - 1} of {saved.name} still has it.")


@mistakes.command()
@mistake_argument
def dismiss(mistake: str) -> None:
    """Stop listing a mistake."""
    browser = context.browser()
    teaching.dismiss(browser.workspace, listed := listing.one(browser, mistake))
    tell(f"Dismissed {listed.mistake.name}. `warm-tui mistakes restore` lists it again.")


@mistakes.command()
@mistake_argument
def restore(mistake: str) -> None:
    """List a dismissed mistake again."""
    browser = context.browser()
    teaching.restore(browser.workspace, listed := listing.one(browser, mistake))
    tell(f"Restored {listed.mistake.name}.")
