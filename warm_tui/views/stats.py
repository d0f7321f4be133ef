"""The tables behind Stats: provisions, warm against cold, and trials."""

import html
import re

from warm_tui.core.display import plural
from warm_tui.evidence.measures import HELPS, HURTS, Comparison, Difference, on_model
from warm_tui.evidence.stats import DAYS, Stats
from warm_tui.evidence.trials.records import PASSED, PROVIDER_ERROR, Trial
from warm_tui.views import charts
from warm_tui.views.lines import BLANK, Line, heading, moment, plain
from warm_tui.views.tables import Column, table

WIDEST = 120

_USE_COLUMNS = (
    Column("  Template"),
    Column("Assigned", 8, right=True),
    Column("Delivered", 10, right=True),
    Column("Left cold", 10, right=True, needs=46),
    Column("Rejected", 9, right=True, needs=60),
)
_MEASURE_COLUMNS = (
    Column("  Measure"),
    Column("Warm", 7, right=True, needs=70),
    Column("Cold", 7, right=True, needs=70),
    Column("Diff", 7, right=True),
    Column("95% interval", 18, right=True, needs=50),
    Column("", 15, needs=96),
    Column("Sessions", 11, right=True, needs=110),
)
NO_COMPARISON = (
    "Nothing to compare yet. That takes auto, with some new sessions left cold. A replay asks your model now."
)
NO_TRIAL = "No trial yet. `warm-tui trial TASKS.toml --template NAME` runs your own tasks cold and warm."


def totals(stats: Stats, width: int) -> list[Line]:
    counts = {"assigned": stats.total_provisions, "delivered": stats.total_delivered, "left cold": stats.total_held_out}
    counts |= {"unmatched": stats.total_unmatched} if stats.total_unmatched else {}
    counts |= {"rejected": stats.total_rejected} if stats.total_rejected else {}
    lines = [
        [span for name, count in counts.items() for span in ((f"{count:,}", "strong"), (f" {name}  ", ""))],
        plain(f"{plural(stats.total_templates, 'template')}, {plural(stats.total_examples, 'example')}", "dim"),
    ]
    if stats.total_provisions:
        lines += heading("Provisions a day", f"last {DAYS} days") + charts.columns(stats.provisions_by_day, width)
        lines += heading("Provisions by category") + charts.bars(stats.provisions_by_category, width)
    return lines


def by_template(stats: Stats, width: int) -> list[Line]:
    lines: list[Line] = []
    if stats.provisions_by_template:
        rows = (
            [
                [(f"  {name}", ""), (" ! hurts" if use.harmful else "", "failed")],
                *(plain(f"{count:,}") for count in (use.provisions, use.delivered, use.held_out, use.rejected)),
            ]
            for name, use in stats.provisions_by_template.items()
        )
        lines += heading("Provisions by template") + table(_USE_COLUMNS, rows, min(width, 80))
    lines += heading("Templates by category") + (charts.bars(stats.categories, width) or [plain("  none yet", "dim")])
    return lines[1:]


def amount(value: float, unit: str, signed: bool = False) -> str:
    sign = "+" if signed else ""
    if unit == "%":
        return f"{value * 100:{sign}.1f}" + ("" if signed else "%")
    if unit == "$":
        return f"{value:+.3f}" if signed else f"${value:.3f}"
    if abs(value) >= 1000:
        return f"{value / 1e6:{sign}.1f}M" if abs(value) >= 1e6 else f"{value / 1000:{sign}.1f}k"
    return f"{value:{sign}.{0 if abs(value) >= 100 else 1 if abs(value) >= 10 else 2}f}"


def _figures(d: Difference) -> list[str]:
    interval = (
        "–" if d.low is None or d.high is None else f"{amount(d.low, d.unit, True)} to {amount(d.high, d.unit, True)}"
    )
    return [amount(d.warm, d.unit), amount(d.cold, d.unit), amount(d.difference, d.unit, True), interval]


def _measure_cells(d: Difference, headline: bool) -> list[Line]:
    reach = max(abs(d.difference), abs(d.low or 0), abs(d.high or 0)) or 1
    role = "strong" if headline else ""
    drawn = charts.interval(d.difference, d.low, d.high, (-reach, reach), 15)
    return [
        plain(f"  {d.label}", role),
        *(plain(text, role) for text in _figures(d)),
        drawn,
        plain(f"{d.warm_sessions:,} / {d.cold_sessions:,}", "dim"),
    ]


def _measures(shown: Comparison, width: int) -> list[Line]:
    width = min(width, WIDEST)
    rows = [_measure_cells(d, position == 0) for position, d in enumerate(shown.measures)]
    lines = table(_MEASURE_COLUMNS, rows, width) if rows else []
    if 50 <= width < _MEASURE_COLUMNS[-1].needs and rows:
        # Each drawing and its count go under their row, where there is no room beside it.
        drawn = width >= _MEASURE_COLUMNS[-2].needs
        below = [[("    ", ""), *([] if drawn else cells[5]), ("  sessions ", "dim"), *cells[6]] for cells in rows]
        lines = [lines[0], *(line for both in zip(lines[1:], below, strict=True) for line in both)]
    return [*lines, plain(f"  {shown.sentence}", {HELPS: "ok", HURTS: "failed"}.get(shown.conclusion, "unknown"))]


def comparisons(stats: Stats, width: int) -> list[Line]:
    lines: list[Line] = []
    for shown in stats.comparisons:
        name = (shown.template or "All templates") + (f", revision {shown.revision}" if shown.revision else "")
        kind = f"left cold at random{on_model(shown.model)}" if shown.randomised else "not at random, so no claim"
        lines += heading(name, f"{kind} · {_sessions(shown)}") + _measures(shown, width)
    return lines[1:] or [plain(NO_COMPARISON, "dim")]


def _sessions(shown: Comparison) -> str:
    """A session counts in a row only if it has that measure, and another of its kind was in the other arm."""
    counts, first = (shown.warm_sessions, shown.cold_sessions), next(iter(shown.measures), None)
    compared = (first.warm_sessions, first.cold_sessions) if first else (0, 0)
    told = f"{counts[0]:,} warm, {counts[1]:,} cold"
    return told if compared == counts else f"{told}, of which {compared[0]:,} and {compared[1]:,} can be compared"


def measures(stats: Stats, width: int) -> list[Line]:
    return [*comparisons(stats, width), BLANK, *totals(stats, width), BLANK, *by_template(stats, width)]


def _about(shown: Trial) -> str:
    plan = shown.plan
    tasks = plural(len({task for task, _ in plan.order}), "task")
    errors = f", and {plural(shown.provider_errors, 'provider error')} not counted" if shown.provider_errors else ""
    delivered = sum(run.delivered and run.result != PROVIDER_ERROR for run in shown.runs)
    return (
        f"{plan.tasks_file}: {tasks}, {plural(plan.repeats, 'repeat')};"
        f" {plural(shown.comparison.warm_sessions, 'warm run')}"
        f" ({delivered} delivered) and {shown.comparison.cold_sessions} cold{errors}"
    )


def trial(shown: Trial, width: int) -> list[Line]:
    title = f"Trial {shown.id}: {shown.plan.template}, revision {shown.plan.revision}"
    return [
        heading(title, moment(shown.at))[1],
        plain(f"  {_about(shown)}", "dim"),
        *_measures(shown.comparison, width),
    ]


def trials(stats: Stats, width: int) -> list[Line]:
    return [line for shown in stats.trials for line in (BLANK, *trial(shown, width))][1:] or [plain(NO_TRIAL, "dim")]


def _as_text(text: str) -> str:
    """Neither HTML nor Markdown, whatever a task was named."""
    return re.sub(r"[\\|`*\[\]]", r"\\\g<0>", html.escape(text, quote=False))


def trial_markdown(shown: Trial) -> str:
    def row(*cells: str) -> str:
        return "| " + " | ".join(map(_as_text, cells)) + " |"

    def passed(task: str, arm: str) -> str:
        results = [
            run.result for run in shown.runs if (run.task, run.arm) == (task, arm) and run.result != PROVIDER_ERROR
        ]
        return f"{results.count(PASSED)} of {len(results)}"

    lines = [
        f"# Trial of {_as_text(shown.plan.template)}, revision {shown.plan.revision}",
        "",
        shown.comparison.sentence,
        "",
        f"{_as_text(_about(shown))}.",
        "",
    ]
    lines += [
        row("Measure", "Warm", "Cold", "Difference", "95% interval", "Runs, warm / cold"),
        "|---|--:|--:|--:|--:|--:|",
    ]
    lines += [row(d.label, *_figures(d), f"{d.warm_sessions} / {d.cold_sessions}") for d in shown.comparison.measures]
    lines += ["", row("Task", "Passed warm", "Passed cold"), "|---|--:|--:|"]
    lines += [
        row(task, passed(task, "warm"), passed(task, "cold")) for task in sorted({task for task, _ in shown.plan.order})
    ]
    return "\n".join(lines) + "\n"
