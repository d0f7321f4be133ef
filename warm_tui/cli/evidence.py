"""`stats` and `insights`."""

import click

from warm_tui.cli import context
from warm_tui.cli.history import mistake_data
from warm_tui.cli.output import json_option, show, show_json, width
from warm_tui.services import insights as insight_service
from warm_tui.services import stats as stats_service
from warm_tui.views import insights as insight_view
from warm_tui.views import stats as view
from warm_tui.views.lines import BLANK, heading
from warm_tui.views.tables import table

RECENT_SHOWN = 10


@click.command()
@json_option
def stats(as_json: bool) -> None:
    """Show provisions, warm against cold, and trials."""
    browser = context.browser(refresh=False)
    found, size, now = stats_service.current(browser), min(width(), view.WIDEST), browser.workspace.clock()
    if as_json:
        show_json(found)
        return
    show([*view.totals(found, size), BLANK, *view.by_template(found, size)])
    if recent := found.recent_provisions[:RECENT_SHOWN]:
        show(
            heading("Recent provisions") + table(view.RECENT_COLUMNS, (view.recent_cells(r, now) for r in recent), size)
        )
    show([BLANK, *view.comparisons(found, size), *([BLANK, *view.trials(found, size)] if found.trials else [])])


@click.command()
@json_option
def insights(as_json: bool) -> None:
    """Test the premises of warming on your own history, and list the mistakes that recur."""
    browser = context.browser()
    found = insight_service.gather(browser, browser.sessions())
    if as_json:
        show_json({**vars(found), "mistakes": list(map(mistake_data, found.mistakes))})
        return
    show(insight_view.findings(found, width()))
    if found.mistakes:
        rows = map(insight_view.mistake_cells, found.mistakes)
        show(heading("Mistakes that recur", "description only") + table(insight_view.MISTAKE_COLUMNS, rows, width()))
