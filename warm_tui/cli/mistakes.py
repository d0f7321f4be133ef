"""`pairs fixes`."""

from typing import Any

import click

from warm_tui.cli import context
from warm_tui.cli.options import query_argument, query_text
from warm_tui.cli.output import json_option, limit_option, show, show_json_rows, tell
from warm_tui.cli.rows import pair_data
from warm_tui.hermes.text import plural


@click.command()
@query_argument
@limit_option
@json_option
def fixes(query: tuple[str, ...], limit: int, as_json: bool) -> None:
    """List mistakes, most repeated first, each with the calls that put it right."""
    from warm_tui.history.mistakes import recurring

    browser = context.browser()
    scope = [session for session, _ in browser.search(query_text(query), browser.sessions())]
    found = recurring.find(browser, scope, limit, only_fixed=True)
    if as_json:
        show_json_rows(map(mistake_data, found))
        return
    for mistake in found:
        show([[(mistake.name, "strong"), (f"  {plural(mistake.sessions, 'session')}", "dim")]])
        for failed, worked in mistake.fixes:
            show(
                [
                    [("  ✗ ", "failed"), (failed.subject, "")],
                    [("  ✓ ", "ok"), (worked.subject, ""), (f"  {worked.ref}", "dim")],
                ]
            )
    if not found:
        tell("No failed call here was put right by a later one like it.")


def mistake_data(mistake: Any) -> dict[str, Any]:
    found = [{"failed": pair_data(failed), "worked": pair_data(worked)} for failed, worked in mistake.fixes]
    return {"mistake": mistake.name, "sessions": mistake.sessions, "failures": mistake.failures, "fixes": found}


@click.group()
def mistakes() -> None:
    """List recurring mistakes, and teach lessons against them."""
