"""The picks, with what they would cost."""

from collections.abc import Sequence
from typing import NamedTuple

from warm_tui.curating import picking
from warm_tui.curating.tray import Picks, Tray
from warm_tui.templates.checks import Finding, gap_findings
from warm_tui.templates.rendering import tokens_of
from warm_tui.tui.widgets.table import Table
from warm_tui.views import templates as view
from warm_tui.views.lines import Line


class Priced(NamedTuple):
    """Counting tokens is slow for a large pick, so a worker does it."""

    picks: Picks = ()
    each: Sequence[int] = ()
    total: int = 0
    gaps: Sequence[Finding] = ()

    @classmethod
    def of(cls, tray: Tray) -> "Priced":
        picks = tray.picks
        return cls(picks, list(map(tokens_of, picks)), picking.tokens(picks), list(gap_findings(picks)))


class TrayTable(Table):
    def __init__(self) -> None:
        super().__init__(view.EXAMPLE_COLUMNS, id="tray", header=False)
        self.priced = Priced()

    def show(self, priced: Priced, budget: int, hints: Sequence[Line], cursor: int | None = None) -> None:
        self.priced, picks = priced, priced.picks
        flags = {finding.example - 1: "unknown" for finding in priced.gaps}

        def cells(row: int) -> list[Line]:
            return view.example_cells(row + 1, picks[row], priced.each[row], flags.get(row, ""))

        self.fill(len(picks), cells, cursor, hints)
        advice, too_much = view.cost_advice(picks, priced.total, budget)
        title = " · ".join(filter(None, ("Tray", str(len(picks)), advice)))
        self.entitle(title if picks else "Tray", f"~{priced.total:,} of {budget:,} tokens" if picks else "")
        self.set_class(too_much, "-over")

    def findings_lines(self) -> list[Line]:
        """Those of the pick under the cursor."""
        own = [finding for finding in self.priced.gaps if finding.example == self.cursor + 1]
        return view.findings(own) if own else []
