"""`mistakes`."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import click

from warm_tui.cli import context
from warm_tui.cli.options import QueryCommand, query_argument, query_text
from warm_tui.cli.output import json_option, limit_option, show, show_json, show_json_rows, tell, width
from warm_tui.cli.rows import pair_data
from warm_tui.core.display import plural
from warm_tui.history.browser import Browser
from warm_tui.lessons import recurring
from warm_tui.lessons.recurring import Mistake

if TYPE_CHECKING:
    from warm_tui.lessons.listing import ListedMistake

mistake_argument = click.argument("mistake")


def mistake_data(browser: Browser, mistake: Mistake, failed: bool = False) -> dict[str, Any]:
    found = recurring.entries(browser, [each for each in mistake.occurrences if failed or each.failure.fix])
    fixed = [
        {
            "failed": pair_data(each.failed),
            "worked": pair_data(each.worked),
            "change": str(each.fix.change),
            "safeguard": each.fix.safeguard or None,
        }
        for each in found
        if each.worked and each.fix
    ]
    data = {"id": mistake.id, "mistake": mistake.name, "sessions": mistake.sessions, "failures": mistake.failures}
    return data | {"fixes": fixed} | ({"failed": [pair_data(each.failed) for each in found]} if failed else {})


def _listed_data(browser: Browser, listed: "ListedMistake") -> dict[str, Any]:
    own = {"state": listed.state, "rule": listed.rule, "sign": asdict(listed.sign), "habit": listed.mistake.is_habit}
    return (
        mistake_data(browser, listed.mistake, failed=True)
        | own
        | {"template": listed.taught and listed.taught.template}
    )


@click.group()
def mistakes() -> None:
    """List recurring mistakes, and teach lessons against them."""


@mistakes.command("list", cls=QueryCommand)
@query_argument
@click.option("--all", "everything", is_flag=True, help="Dismissed and one-off ones too.")
@limit_option
@json_option
def list_mistakes(query: tuple[str, ...], everything: bool, limit: int, as_json: bool) -> None:
    """List the mistakes in the sessions that match a query, most repeated first.

    \b
    Example:
      warm-tui mistakes list since:30d
    """
    from warm_tui.lessons import listing
    from warm_tui.views import mistakes as view
    from warm_tui.views.lines import plain
    from warm_tui.views.tables import Column, table

    browser = context.browser()
    sessions = browser.sessions()
    found = listing.matching(browser, query_text(query), sessions)
    shown = [each for each in found if everything or each.is_usually_shown]
    left_out, shown = len(found) - len(shown), shown[: limit or None]
    if as_json:
        show_json_rows(_listed_data(browser, each) for each in shown)
        return
    until = recurring.last_activity(sessions, browser.workspace.clock())
    rows = ([plain(each.mistake.id, "dim"), *view.cells(each, until)] for each in shown)
    show(table([Column("Id", recurring.ID_CHARS), *view.COLUMNS], rows, width()) if shown else [])
    if left_out or not found:
        tell(
            f"--all adds {left_out:,} that were made in one session only, or dismissed."
            if left_out
            else "No call here has failed."
        )


@mistakes.command("show")
@mistake_argument
@json_option
def show_mistake(mistake: str, as_json: bool) -> None:
    """Show a mistake, its rule and what put it right. MISTAKE is an id from the list."""
    from warm_tui.evidence import stats
    from warm_tui.lessons import listing
    from warm_tui.views import mistakes as view

    browser = context.browser()
    listed = listing.one(browser, mistake)
    if as_json:
        show_json(_listed_data(browser, listed))
        return
    found = listed.mistake
    counts = f"  {plural(found.failures, 'failure')} in {plural(found.sessions, 'session')}  "
    measured = view.evidence(*stats.of_lessons(browser).get(listed.key, (None, None)))
    show([[(found.name, "accent"), (counts, "dim"), *view.state(listed)]])
    show(view.detail(listed, recurring.illustration(browser, found), measured))


@mistakes.command()
@mistake_argument
@click.option("--rule", metavar="TEXT", help="Your own rule, in place of the draft.")
@click.option("--sign", metavar="TEXT", help="The text by which its failures are known.")
@click.option("--template", "name", default="", metavar="NAME", help="Teach into this one.  [default: lessons]")
def teach(mistake: str, rule: str | None, sign: str | None, name: str) -> None:
    """Put a mistake's lesson into a template, which is made if need be. A withdrawn lesson is sent again."""
    from warm_tui.lessons import listing, teaching
    from warm_tui.warming import switching

    browser = context.browser()
    listed = listing.one(browser, mistake)
    lesson = teaching.current_lesson(browser, listed)
    lesson = replace(lesson, rule=lesson.rule if rule is None else rule)
    lesson = replace(lesson, sign=lesson.sign if sign is None else replace(lesson.sign, text=sign))
    saved, lesson = teaching.teach(browser.workspace, listed, lesson, name)
    tell(f"Taught into {saved.name}: {lesson.rule}")
    if todo := switching.still_to_do(browser.workspace):
        tell(f"For new sessions to get it, run {' and '.join(f'`warm-tui {words}`' for words in todo)}.")


@mistakes.command()
@mistake_argument
def retire(mistake: str) -> None:
    """Take a mistake's lesson out of its template. `templates revert` brings it back."""
    from warm_tui.lessons import listing, teaching

    browser = context.browser()
    saved = teaching.retire(browser.workspace, listing.one(browser, mistake))
    tell(f"Retired the lesson. Revision {saved.revision - 1} of {saved.name} still has it.")


@mistakes.command()
@mistake_argument
def dismiss(mistake: str) -> None:
    """Stop listing a mistake."""
    from warm_tui.lessons import listing, teaching

    browser = context.browser()
    teaching.dismiss(browser.workspace, listed := listing.one(browser, mistake))
    tell(f"Dismissed {listed.mistake.name}. `warm-tui mistakes restore` lists it again.")


@mistakes.command()
@mistake_argument
def restore(mistake: str) -> None:
    """List a dismissed mistake again."""
    from warm_tui.lessons import listing, teaching

    browser = context.browser()
    teaching.restore(browser.workspace, listed := listing.one(browser, mistake))
    tell(f"Restored {listed.mistake.name}.")
