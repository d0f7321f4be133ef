"""`sessions`."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import click

from warm_tui.cli import context
from warm_tui.cli.options import QueryCommand, query_argument
from warm_tui.cli.output import json_option, limit_option, show, show_json, show_json_rows, tell, width
from warm_tui.cli.pairs import pair_data
from warm_tui.core.display import one_line, plural
from warm_tui.history import search
from warm_tui.history.browser import Browser
from warm_tui.history.completing import as_text_search
from warm_tui.history.index.entries import Session
from warm_tui.history.query import one_of
from warm_tui.history.search import SORTS, Hit, sort_sessions
from warm_tui.views import sessions as session_view
from warm_tui.views import tables
from warm_tui.views.lines import Line, fit, heading, plain
from warm_tui.views.tables import Column

TITLE_CHARS = 120


def _session_data(session: Session, browser: Browser, arms: Mapping[str, str]) -> dict[str, Any]:
    info, tally, thresholds = session.info, session.tally, browser.workspace.thresholds
    return {
        "id": info.id,
        "title": one_line(session.title, TITLE_CHARS),
        "source": info.source,
        "arm": arms.get(info.id),
        "started_at": info.started_at,
        "cost": info.cost,
        **{name: getattr(tally, name) for name in ("messages", "calls", "failed", "unknown", "error_rate", "tools")},
        **{name: getattr(session, name) for name in ("score", "category", "task_type", "undecodable")},
        "successful": tally.is_successful(thresholds),
        "proficient": tally.is_proficient(thresholds),
        **{name: getattr(info, name) or None for name in ("model", "cwd", "lineage", "parent_id")},
    }


def _table(hits: Sequence[Hit], now: float, arms: Mapping[str, str]) -> Iterator[Line]:
    """A snippet stands under its session."""
    longest, shared = max(len(hit.session.id) for hit in hits), session_view.shared_starts([h.session for h in hits])
    columns = [c._replace(needs=c.needs + longest - 4 if c.width else 0) for c in session_view.COLUMNS[1:]]
    columns.insert(0, Column("Id", max(longest, 2)))
    sizes = tables.widths(columns, total := width())
    yield tables.header(columns, sizes)
    for session, snippet, _ in hits:
        cells = session_view.cells(session, now, arms.get(session.id, ""), shared.get(session.title, 0), sizes[-1])
        yield tables.row(columns, sizes, [plain(session.id, "dim"), *cells[1:]])
        if snippet and snippet.strip("…") not in session.title:
            yield fit(plain(f"  ⌕ {snippet}", "dim"), total)


@click.group()
def sessions() -> None:
    """List past sessions, or show one."""


@sessions.command("list", cls=QueryCommand)
@query_argument
@click.option("--sort", default="when", show_default=True, metavar="KEY", help=f"One of {', '.join(SORTS)}.")
@click.option("--reverse", is_flag=True, help="Turn the order round.")
@limit_option
@json_option
def list_sessions(query: str, sort: str, reverse: bool, limit: int, as_json: bool) -> None:
    """List the sessions that match a query, newest first.

    A query has plain words and the fields text: tool: is: category: type: source: model: cwd: since: score: result:
    A minus before a field leaves out what it matches.

    \b
    Examples:
      warm-tui sessions list pytest is:successful since:30d
      warm-tui sessions list 'score:>0.8' --sort calls --json
    """
    sort, browser = one_of("sort key", sort, tuple(SORTS)), context.browser()
    everything = browser.sessions(limit if (sort, reverse, query) == ("when", False, "") else 0)
    first_hits = islice(search.hits(browser, query, sort_sessions(everything, sort, reverse)), limit or None)
    hits = [search.located(browser, hit, query) for hit in first_hits]
    found, arms = [hit.session for hit in hits], browser.arms()
    if as_json:
        show_json_rows(
            _session_data(hit.session, browser, arms) | ({"match": hit.snippet} if hit.spot else {}) for hit in hits
        )
    elif found:
        show(_table(hits, browser.workspace.clock(), arms))
    else:
        wider = f" To look in all that was said or returned: {wider}" if (wider := as_text_search(query)) else ""
        tell(f"No session matches.{wider}" if query else "There are no sessions yet.")
    if skipped := sum(session.undecodable for session in found):
        tell(f"Skipped {plural(skipped, 'row')} that cannot be decoded.")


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
        show_json(
            {
                **_session_data(found, browser, browser.arms()),
                "score_parts": rounded,
                "pairs": list(map(pair_data, held)),
            }
        )
    else:
        show(
            [
                plain(session_view.title(found), "strong"),
                *session_view.summary(
                    found, held, browser.workspace.thresholds, width(), browser.arms().get(found.id, "")
                ),
            ]
        )
        show(heading("Conversation"))
        show(session_view.conversation(browser.conversation(found), held, width()))
