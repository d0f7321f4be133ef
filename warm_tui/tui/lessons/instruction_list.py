"""The list of instructions that Hermes's own files give, with the files that never arrive whole."""

from warm_tui.auditing.counting import Counted, Overview
from warm_tui.auditing.undelivered import Undelivered
from warm_tui.tui.widgets.table import Table
from warm_tui.views import instructions as view
from warm_tui.views.lines import Line, plain

Row = Counted | Undelivered
TITLE = "Already in your files"


class InstructionList(Table):
    def __init__(self) -> None:
        super().__init__(view.COLUMNS, id="instructions")
        self.rows: list[Row] = []

    @property
    def row(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    def on_mount(self) -> None:
        self.say("Reading…")

    def say(self, text: str) -> None:
        """Show this in place of any rows."""
        self.rows = []
        self.fill(0, lambda _: (), empty=[plain(text, "dim")])
        self.entitle(TITLE)
        self.add_class("-bare")

    def show(self, found: Overview, query: str, audit_key: str, from_the_top: bool = False) -> None:
        """List those that hold the query's words, the broken ones first. The dismissed are listed only by a query."""
        wanted, words = None if from_the_top else self.row, query.casefold().split()
        counted = [each for each in found.counted if words or not each.instruction.dismissed]
        broken = sum(bool(each.instruction.matches and each.instruction.line) for each in counted)
        every: list[Row] = [*counted[:broken], *found.undelivered, *counted[broken:]]
        if rows := [each for each in every if all(word in _text(each) for word in words)]:
            cursor = next((at for at, each in enumerate(rows) if wanted and _name(each) == _name(wanted)), None)
            self.rows = rows
            self.fill(len(rows), lambda at: _cells(rows[at]), 0 if from_the_top else cursor)
            self.remove_class("-bare")
        elif every:
            self.say("No instruction matches.")
        else:
            self.say(f"{audit_key} audits your AGENTS.md, memory and SOUL.md, to see which of their rules get broken.")
        notes = [f"{broken:,} of {len(counted):,} broken"] * bool(counted and not words)
        notes += [f"{audit_key} audits {view.files_in_short(found.unasked)}"] * bool(found.unasked)
        self.entitle(TITLE, " · ".join(notes) or ("" if every else f"{audit_key} audits them"))


def _cells(row: Row) -> list[Line]:
    return view.cells(row) if isinstance(row, Counted) else view.undelivered_cells(row)


def _name(row: Row) -> str:
    return row.instruction.id if isinstance(row, Counted) else row.source


def _text(row: Row) -> str:
    more = f"{row.instruction.state} {row.instruction.source}" if isinstance(row, Counted) else row.source
    return " ".join([*(text for cell in _cells(row) for text, _ in cell), more]).casefold()
