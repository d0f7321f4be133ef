"""`sessions` and `pairs`."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import click

from warm_tui.analysis.outcome import Verdict
from warm_tui.cli import context
from warm_tui.cli.output import json_option, limit_option, show, show_json, show_json_rows, tell, width
from warm_tui.hermes.text import decode, plural
from warm_tui.index.entries import PairEntry, Session
from warm_tui.index.search import SORTS, sort_key, sort_sessions
from warm_tui.services.browser import Browser
from warm_tui.views import sessions as session_view
from warm_tui.views.lines import plain
from warm_tui.views.tables import Column, table

query_argument = click.argument("query", nargs=-1)


def query_text(words: tuple[str, ...]) -> str:
    return " ".join(words)


def _session_data(session: Session, browser: Browser) -> dict[str, Any]:
    info, tally, bars = session.info, session.tally, browser.workspace.bars
    return {
        "id": info.id,
        "title": session.title,
        "source": info.source,
        "started_at": info.started_at,
        **{name: getattr(tally, name) for name in ("messages", "calls", "failed", "unknown", "error_rate", "tools")},
        **{name: getattr(session, name) for name in ("score", "category", "task_type", "undecodable")},
        "successful": tally.is_successful(bars),
        "proficient": tally.is_proficient(bars),
        **{name: getattr(info, name) or None for name in ("model", "cwd", "lineage", "parent_id")},
    }


def _pair_data(entry: PairEntry) -> dict[str, Any]:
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
def sessions() -> None:
    """List past sessions, or show one."""


@sessions.command("list")
@query_argument
@click.option("--sort", default="when", show_default=True, metavar="KEY", help=f"One of {', '.join(SORTS)}.")
@click.option("--reverse", is_flag=True, help="Turn the order round.")
@limit_option
@json_option
def list_sessions(query: tuple[str, ...], sort: str, reverse: bool, limit: int, as_json: bool) -> None:
    """List the sessions that match a query, newest first.

    A query has plain words and the fields tool: is: category: type: source: model: cwd: since: score: result:

    \b
    Examples:
      warm-tui sessions list pytest is:successful since:30d
      warm-tui sessions list 'score:>0.8' --sort calls --json
    """
    sort, browser = sort_key(sort), context.browser()
    everything = browser.sessions(limit if (sort, reverse, query) == ("when", False, ()) else 0)
    found = [s for s, _ in browser.search(query_text(query), sort_sessions(everything, sort, reverse), limit=limit)]
    if as_json:
        show_json_rows(_session_data(session, browser) for session in found)
    elif found:
        now, longest = browser.workspace.clock(), max(len(session.id) for session in found)
        rows = ([plain(session.id, "dim"), *session_view.cells(session, now)[1:]] for session in found)
        columns = (column._replace(needs=column.needs + longest - 4) for column in session_view.COLUMNS[1:])
        show(
            table(
                [Column("Id", max(longest, 2)), *(c._replace(needs=c.needs * (c.width > 0)) for c in columns)],
                rows,
                width(),
            )
        )
    else:
        tell("No session matches." if query else "There are no sessions yet.")
    if skipped := sum(session.undecodable for session in found):
        tell(f"Skipped {plural(skipped, 'row')} that cannot be decoded.")
    if unreadable := browser.unreadable():
        tell(f"Skipped {plural(unreadable, 'session')} that cannot be read.")


@sessions.command("show")
@click.argument("session")
@json_option
def show_session(session: str, as_json: bool) -> None:
    """Show a session's score, classes and conversation. SESSION is an id, or a unique start of one."""
    browser = context.browser()
    found = browser.session(session)
    held = browser.pairs(found.id)
    if as_json:
        parts = found.tally.parts
        rounded = {name: round(part, 3) for name, part in parts._asdict().items()} if parts else None
        show_json({**_session_data(found, browser), "score_parts": rounded, "pairs": list(map(_pair_data, held))})
    else:
        show(
            [
                plain(session_view.title(found), "strong"),
                *session_view.summary(found, held, browser.workspace.bars, width()),
            ]
        )
        show(session_view.conversation(browser.conversation(found), held, width()))


@click.group()
def pairs() -> None:
    """List, show and overrule tool calls, and find fixes."""


session_option = click.option("--session", metavar="SESSION", help="Only this session.")


def _scope(browser: Browser, session: str | None) -> list[Session]:
    return browser.sessions() if session is None else [browser.session(session)]


@pairs.command("list")
@query_argument
@session_option
@click.option(
    "--limit",
    type=click.IntRange(0, 10**9),
    metavar="N",
    help="How many; 0 means all.  [default: 200, or all of a session]",
)
@json_option
def list_pairs(query: tuple[str, ...], session: str | None, limit: int | None, as_json: bool) -> None:
    """List the pairs that match a query, with their verdicts.

    \b
    Examples:
      warm-tui pairs list tool:terminal is:failed
      warm-tui pairs list 'result:"permission denied"' --limit 0 --json
    """
    from warm_tui.views import pairs as pair_view

    browser = context.browser()
    matches = browser.search(query_text(query), _scope(browser, session))
    total = sum(len(positions) for _, positions in matches)
    limit = (0 if session else 200) if limit is None else limit

    def entries() -> Iterator[PairEntry]:
        for found, positions in matches:
            held = browser.pairs(found.id)
            yield from (held[position] for position in positions if position < len(held))

    shown = islice(entries(), limit or None)
    if as_json:
        show_json_rows(map(_pair_data, shown))
    elif listed := list(shown):
        columns = [Column("Ref", max(len(entry.ref) for entry in listed)), *pair_view.COLUMNS]
        show(table(columns, ([plain(entry.ref, "dim"), *pair_view.cells(entry)] for entry in listed), width()))
    else:
        tell("No pair matches.")
    if limit and total > limit:
        tell(f"These are {limit:,} of {total:,}. --limit 0 lists all.")


@pairs.command("show")
@click.argument("ref")
@json_option
def show_pair(ref: str, as_json: bool) -> None:
    """Show a pair in full, as stored. REF is from `pairs list`."""
    from warm_tui.views import pairs as pair_view

    browser = context.browser()
    pair = browser.load_one(entry := browser.entry(ref))
    if as_json:
        result = None if pair.result is None else decode(pair.result)
        show_json({**_pair_data(entry), "arguments": pair.stored_arguments, "result": result, "request": pair.request})
    else:
        show(pair_view.pair(pair, whole=True))


@pairs.command()
@click.argument("ref")
@click.argument("verdict", type=click.Choice([*map(str, Verdict), "clear"], case_sensitive=False))
def overrule(ref: str, verdict: str) -> None:
    """Set a pair's verdict yourself, or clear what you set. Scores follow."""
    browser = context.browser()
    browser.overrule(browser.entry(ref), None if verdict == "clear" else Verdict(verdict))
    entry = browser.entry(ref)
    tell(f"{entry.ref} is {entry.verdict}, and its session scores {browser.session(entry.session_id).score}.")


@pairs.command()
@query_argument
@session_option
@click.option(
    "--count", type=click.IntRange(1, 50), default=5, show_default=True, metavar="N", help="How many at most."
)
@json_option
def suggest(query: tuple[str, ...], session: str | None, count: int, as_json: bool) -> None:
    """Suggest a varied set of good pairs within the budget, each with its reason."""
    from warm_tui.services import mining

    browser = context.browser()
    scope = mining.best_first(browser.sessions()) if session is None else _scope(browser, session)
    chosen = mining.choose(
        mining.candidates(browser, browser.search(query_text(query), scope)), browser.workspace.bars, count
    )
    if as_json:
        show_json_rows({**_pair_data(browser.entry(pair.ref)), "why": reason} for pair, reason in chosen)
        return
    for pair, reason in chosen:
        show([[(f"{pair.ref}  ", "dim"), (f"{pair.tool} ", "accent"), (pair.subject, "")], plain(f"  {reason}", "dim")])
    if not chosen:
        tell("No pair here is ok, informative, harmless and within the budget.")


@pairs.command()
@query_argument
@limit_option
@json_option
def fixes(query: tuple[str, ...], limit: int, as_json: bool) -> None:
    """List mistakes, most repeated first, each with the calls that put it right."""
    from warm_tui.services import mistakes

    browser = context.browser()
    scope = [session for session, _ in browser.search(query_text(query), browser.sessions())]
    found = mistakes.find(browser, scope, limit, only_fixed=True)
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
    found = [{"failed": _pair_data(failed), "worked": _pair_data(worked)} for failed, worked in mistake.fixes]
    return {"mistake": mistake.name, "sessions": mistake.sessions, "failures": mistake.failures, "fixes": found}
