"""`stats`."""

import click

from warm_tui.cli import context
from warm_tui.cli.output import json_option, show, show_json, width
from warm_tui.evidence import stats as stats_service
from warm_tui.views import replays as replay_view
from warm_tui.views import stats as view
from warm_tui.views.lines import BLANK, heading
from warm_tui.views.tables import table

RECENT_SHOWN = 10


@click.command()
@json_option
def stats(as_json: bool) -> None:
    """Show whether warming helps: each lesson, the error rate, provisions, replays and trials."""
    browser = context.browser(refresh=False)
    found, size, now = stats_service.current(browser), min(width(), view.WIDEST), browser.workspace.clock()
    if as_json:
        show_json(found)
        return
    show([*view.answer(found, size), BLANK, *view.totals(found, size), BLANK, *view.by_template(found, size)])
    if recent := found.recent_provisions[:RECENT_SHOWN]:
        show(
            heading("Recent provisions") + table(view.RECENT_COLUMNS, (view.recent_cells(r, now) for r in recent), size)
        )
    show([BLANK, *view.comparisons(found, size)] if found.comparisons else [])
    show([*heading("Replays"), *replay_view.results(found.replays, size)] if found.replays else [])
    show([BLANK, *view.trials(found, size)] if found.trials else [])
