"""`pairs`."""

from itertools import islice
from typing import Any

import click

from warm_tui.cli import context
from warm_tui.cli.options import QueryCommand, choice_of, number_option, query_argument
from warm_tui.cli.output import json_option, show, show_json, show_json_rows, tell, width
from warm_tui.history import overruling, search
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import PairEntry, Session
from warm_tui.history.verdicts.outcome import Verdict
from warm_tui.views.lines import plain
from warm_tui.views.tables import Column, table


def pair_data(entry: PairEntry) -> dict[str, Any]:
    """Return a pair as every command's JSON gives it."""
    return {
        "ref": entry.ref,
        "session_id": entry.session_id,
        "message_id": entry.place.message_id,
        "call_id": entry.place.call_id,
        "tool": entry.tool,
        "verdict": entry.verdict,
        "reason": entry.place.reason,
        "subject": entry.subject,
    }


@click.group()
def pairs() -> None:
    """List, show and overrule tool calls."""


session_option = click.option("--session", metavar="SESSION", help="Only this session.")


def _scope(browser: Browser, session: str | None) -> list[Session]:
    return browser.sessions() if session is None else [browser.session(session)]


@pairs.command("list", cls=QueryCommand)
@query_argument
@session_option
@click.option(
    "--limit",
    type=click.IntRange(0, 10**9),
    metavar="N",
    help="How many; 0 means all.  [default: 200, or all of a session]",
)
@json_option
def list_pairs(query: str, session: str | None, limit: int | None, as_json: bool) -> None:
    """List the pairs that match a query, with their verdicts.

    \b
    Examples:
      warm-tui pairs list tool:terminal is:failed
      warm-tui pairs list 'result:"permission denied"' --limit 0 --json
    """
    from warm_tui.views import pairs as pair_view

    browser = context.browser()
    found = search.PairList(browser.pairs, search.matches(browser, query, _scope(browser, session)))
    limit = (0 if session else 200) if limit is None else limit
    shown = filter(None, islice(found, limit or None))
    if as_json:
        show_json_rows(map(pair_data, shown))
    elif listed := list(shown):
        columns = [Column("Ref", max(len(entry.ref) for entry in listed)), *pair_view.COLUMNS]
        show(table(columns, ([plain(entry.ref, "dim"), *pair_view.cells(entry)] for entry in listed), width()))
    else:
        tell("No pair matches.")
    if limit and len(found) > limit:
        tell(f"These are {limit:,} of {len(found):,}. --limit 0 lists all.")


@pairs.command("show")
@click.argument("ref")
@json_option
def show_pair(ref: str, as_json: bool) -> None:
    """Show a pair in full, as stored. REF is from `pairs list`."""
    from warm_tui.views import pairs as pair_view

    browser = context.browser()
    pair = browser.load_one(entry := browser.entry(ref))
    if as_json:
        result = None if pair.result is None else pair.result.decode(errors="replace")
        show_json({**pair_data(entry), "arguments": pair.stored_arguments, "result": result, "request": pair.request})
    else:
        show(pair_view.pair(pair, whole=True))


@pairs.command()
@click.argument("ref")
@click.argument("verdict", type=choice_of([*Verdict, "clear"]))
def overrule(ref: str, verdict: str) -> None:
    """Set a pair's verdict yourself, or clear what you set. Scores follow."""
    browser = context.browser()
    overruling.overrule(browser, browser.entry(ref), None if verdict == "clear" else Verdict(verdict))
    entry = browser.entry(ref)
    tell(f"{entry.ref} is {entry.verdict}, and its session scores {browser.session(entry.session_id).score}.")


@pairs.command(cls=QueryCommand)
@query_argument
@session_option
@number_option("--count", 5, 1, 50, "How many at most.")
@json_option
def suggest(query: str, session: str | None, count: int, as_json: bool) -> None:
    """Suggest a varied set of good pairs within the budget, each with its reason."""
    from warm_tui.curating import mining

    browser = context.browser()
    scope = mining.best_first(browser, browser.sessions()) if session is None else _scope(browser, session)
    chosen = mining.best_of(browser, search.matches(browser, query, scope), count)
    if as_json:
        show_json_rows({**pair_data(browser.entry(pair.ref)), "why": reason} for pair, reason in chosen)
        return
    for pair, reason in chosen:
        show([[(f"{pair.ref}  ", "dim"), (f"{pair.tool} ", "accent"), (pair.subject, "")], plain(f"  {reason}", "dim")])
    if not chosen:
        tell("No pair here is ok, informative, harmless and within the budget.")
