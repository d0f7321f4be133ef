"""`insights`."""

import click

from warm_tui.cli import context
from warm_tui.cli.mistakes import mistake_data
from warm_tui.cli.output import json_option, show, show_json, width
from warm_tui.evidence import insights as insight_service
from warm_tui.lessons import grouping
from warm_tui.views import insights as insight_view

MISTAKES_SHOWN = 15


@click.command()
@json_option
def insights(as_json: bool) -> None:
    """Test the premises of warming on your own history."""
    browser = context.browser()
    found = insight_service.gather(browser, sessions := browser.sessions())
    if as_json:
        show_json(
            {
                **vars(found),
                "mistakes": [mistake_data(browser, each) for each in grouping.find(browser, sessions)[:MISTAKES_SHOWN]],
            }
        )
        return
    show(insight_view.findings(found, width()))
