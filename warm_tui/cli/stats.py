"""`stats`."""

import click

from warm_tui.cli import context
from warm_tui.cli.output import json_option, show, show_json, width
from warm_tui.evidence import stats as stats_service
from warm_tui.evidence.stats import Stats
from warm_tui.views import overview
from warm_tui.views import replays as replay_view
from warm_tui.views import stats as view
from warm_tui.views.lines import BLANK, Line, heading, plain
from warm_tui.views.tables import table

RECENT_SHOWN = 10


@click.command()
@click.option("--tables", is_flag=True, help="Also print every measure, the provisions, the replays and the trials.")
@json_option
def stats(tables: bool, as_json: bool) -> None:
    """Show the week, what is switched on, whether each lesson helps, and the latest sessions."""
    browser = context.browser(refresh=False)
    found, size = stats_service.current(browser), min(width(), view.WIDEST)
    if as_json:
        show_json(found)
        return
    show([*overview.summary(found), *_lessons(found, size), *_sessions(found, size, browser.workspace.clock())])
    if not tables:
        show([BLANK, *(plain(f"Trial {each.id}: {each.comparison.sentence}") for each in found.trials[:1])])
        show([plain("--tables shows every measure.", "dim")])
        return
    show([BLANK, *view.measures(found, size)])
    show([*heading("Replays"), *replay_view.results(found.replays, size)] if found.replays else [])
    show([BLANK, *view.trials(found, size)] if found.trials else [])


def _lessons(found: Stats, size: int) -> list[Line]:
    if not (records := overview.in_order(found)):
        return []
    header, *rows = table(overview.LESSON_COLUMNS, map(overview.lesson_cells, records), size)
    lines = [*heading("Lessons", overview.LESSONS_NOTE), header]
    for record, row in zip(records, rows, strict=True):
        # The row of one that is always sent says that it is not compared.
        lines += [row] if record.pinned else [row, plain(f"  {overview.lesson_note(record)}", "dim")]
        replays = (each for each in found.replays if (each.key, each.rule) == (record.key, record.rule))
        lines += (plain(f"  Replayed on {each.model}. {each.sentence}", "dim") for each in replays)
    return lines


def _sessions(found: Stats, size: int, now: float) -> list[Line]:
    rows = [overview.session_cells(each, now) for each in found.recent_sessions[:RECENT_SHOWN]]
    return [*heading("Latest sessions"), *table(overview.SESSION_COLUMNS, rows, size)] if rows else []
