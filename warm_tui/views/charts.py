"""Charts made of characters."""

from collections.abc import Mapping, Sequence

from warm_tui.views.lines import Line, bar, fit, plain

_RISING = " ▁▂▃▄▅▆▇█"


def bars(counts: Mapping[str, int], width: int) -> list[Line]:
    most = max(counts.values(), default=0) or 1
    size = max(3, min(40, width - 20))
    return [
        [*fit(plain(f"  {name}"), 12), (f"{count:>6,} ", ""), (bar(count / most, size), "accent")]
        for name, count in counts.items()
    ]


def columns(counts: Mapping[str, int], width: int, height: int = 4) -> list[Line]:
    """One column for each key, the latest that fit, with the first and the last key below."""
    keys = list(counts)[-max(1, width - 7) :]
    most, each = max(counts[key] for key in keys) or 1, max(1, min(4, (width - 7) // len(keys)))
    lines: list[Line] = []
    for level in reversed(range(height)):
        eighths = (max(counts[key] > 0, round(counts[key] / most * height * 8)) - level * 8 for key in keys)
        drawn = "".join((_RISING[max(0, min(8, part))] * max(1, each - 1)).ljust(each) for part in eighths)
        lines.append([(f"{most if level == height - 1 else '' if level else 0:>5} │", "dim"), (drawn, "accent")])
    first, last = keys[0][5:], keys[-1][5:]
    return [*lines, plain(" " * 7 + first + last.rjust(len(keys) * each - len(first)), "dim")]


def interval(
    value: float, low: float | None, high: float | None, span: Sequence[float], width: int, role: str = "accent"
) -> Line:
    """An estimate and its interval, on an axis that marks zero if zero lies inside it."""

    def place(point: float) -> int:
        return max(0, min(width - 1, round((point - span[0]) / ((span[1] - span[0]) or 1) * (width - 1))))

    cells = [("·", "dim")] * width
    if low is not None and high is not None:
        cells[place(low) : place(high) + 1] = [("─", role)] * (place(high) - place(low) + 1)
        cells[place(low)], cells[place(high)] = ("├", role), ("┤", role)
    if span[0] < 0 < span[1]:
        cells[place(0)] = ("│" if cells[place(0)][0] == "·" else "┼", "")
    cells[place(value)] = ("●", role)
    return cells


def sparkline(counts: Sequence[float]) -> str:
    """Return a bar for each count. None is over three quarters of a line high, or it would run into the row above."""
    most = max(counts) or 1
    return "".join(_RISING[max(1, round(count / most * 6))] if count else "·" for count in counts)


def trend(weeks: Sequence[int], out_of: Sequence[int] = (), weeks_a_bar: int = 2) -> str:
    """Return bars for the weeks' counts or, with `out_of`, for their shares, so that a busy week does not look bad."""
    spans = (slice(at, at + weeks_a_bar) for at in range(0, len(weeks), weeks_a_bar))
    return sparkline([sum(weeks[span]) / (sum(out_of[span]) or 1) for span in spans])
