"""`insights`."""

import click

from warm_tui.cli import context
from warm_tui.cli.mistakes import mistake_data
from warm_tui.cli.output import json_option, show, show_json, width
from warm_tui.evidence import insights as insight_service
from warm_tui.views import insights as insight_view
from warm_tui.views.lines import heading
from warm_tui.views.tables import table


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
