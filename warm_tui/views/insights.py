"""The findings, and the error rates beside them."""

from collections.abc import Mapping

from warm_tui.core.display import plural
from warm_tui.evidence.insights import Insights
from warm_tui.evidence.statistics.intervals import Estimate
from warm_tui.views import charts
from warm_tui.views.lines import Line, heading, plain
from warm_tui.views.stats import WIDEST, amount
from warm_tui.views.tables import Column, table


def _estimates(groups: Mapping[str, Estimate | None], changes: bool, width: int) -> list[Line]:
    known = {name: estimate for name, estimate in groups.items() if estimate}
    if not known:
        return []
    width = min(width, WIDEST)
    reach = max(abs(point or 0) for estimate in known.values() for point in estimate[:3]) or 1
    size = max(5, width - 62)
    columns = (
        Column("", 22 if width >= 67 else 0),
        Column("Change" if changes else "Errors", 7, right=True),
        Column("95% interval", 16, right=True, needs=50),
        Column("", size, needs=67),
        Column("Sessions", 8, right=True, needs=36),
    )
    rows = [
        [
            plain(f"  {name}"),
            plain(amount(e.value, "%", changes)),
            plain(
                "–"
                if e.low is None or e.high is None
                else f"{amount(e.low, '%', changes)} to {amount(e.high, '%', changes)}",
                "dim",
            ),
            charts.interval(*e[:3], (-reach if changes else 0, reach), size),
            plain(f"{e.sessions:,}", "dim"),
        ]
        for name, e in known.items()
    ]
    return table(columns, rows, width)


def findings(insights: Insights, width: int) -> list[Line]:
    lines = [
        plain(
            f"From {plural(insights.sessions, 'session')} with calls. These are correlations,"
            " and intervals are approximate.",
            "dim",
        )
    ]
    for finding in insights.findings:
        lines += heading(finding.question) + _estimates(finding.groups, finding.changes, width)
        lines.append(plain(f"  {finding.sentence}", "ok" if finding.supported else "unknown"))
    for title, groups in (("Error rate by tool", insights.by_tool), ("Error rate by model", insights.by_model)):
        lines += heading(title, "description only") + _estimates(groups, False, width) if groups else []
    return lines
