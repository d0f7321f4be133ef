"""The cells of a table that stand under a heading such as "password", or beside it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from warm_tui.templates.cleaning.named_secrets import is_stand_in
from warm_tui.templates.cleaning.password_words import (
    KEY,
    PASSWORD,
    Password,
    chosen_words,
    is_plainly_chosen,
    is_talk,
    looks_chosen,
    names_in,
)

HEADING_CHARS = 400

_COLUMN = re.compile(
    rf"""[\s"'*`]*(?:[(\[]+["'])?(?:[a-z]+[_ -]?)?(?:{PASSWORD}|{KEY}|pin)(?:[_ ]?(?:hash|plain\w*|\(.*\)))?\W*""",
    re.IGNORECASE,
)
_ACCOUNT_COLUMN = re.compile(r"""[ "']*(?:user(?:_?name)?|name|login|e-?mail|account)[ "']*""", re.IGNORECASE)
_PYTHONS_PASS = re.compile(r"(?:\s*\d+[|\t]|.*:)?\s*pass\s*")
# HTML and JSON may have all their rows on one line.
_BETWEEN_ROWS = re.compile(r"\n|(?<=</tr>)(?=<)|(?<=[\])]), ?(?:\"\w+\": ?\[)?(?=[\[(])")
_BETWEEN_CELLS = [re.compile(each) for each in (r"[|│┃]", r"</?t[dh]>", r"\t", ",", ";", r"(?<=\S) {2,}", r"(?<=\S) +")]


class _Heading(NamedTuple):
    """A table's first line: its `names`, what stands `between` them, and which `columns` hold passwords."""

    names: list[str]
    between: re.Pattern[str]
    columns: list[int]

    @property
    def may_be_prose(self) -> bool:
        return self.between is _BETWEEN_CELLS[-1]

    @property
    def lists_accounts(self) -> bool:
        return not self.may_be_prose and any(map(_ACCOUNT_COLUMN.fullmatch, self.names))

    def cells_beside(self) -> list[str]:
        """In a table of two columns, the first may name each row."""
        has_two = not self.may_be_prose and sum(bool(name.strip()) for name in self.names) == 2
        return self.names[self.columns[0] + 1 :] if has_two else []

    def cells_in(self, row: str) -> list[str]:
        cells = self.between.split(row.strip())
        if len(cells) == len(self.names) + 1 and cells[0].isdigit():  # The row's number has no heading.
            del cells[0]
        if self.may_be_prose and len(self.names) > 3 and not all(map(str.isupper, self.names)):
            return list(filter(is_plainly_chosen, chosen_words(row)))
        if len(cells) == len(self.names):
            return [cells[number] for number in self.columns if len(cells) > 1 or " " not in cells[0]]
        # A cell is empty, or holds what parts the others.
        return chosen_words(row)


def _as_heading(line: str) -> _Heading | None:
    for between in _BETWEEN_CELLS if len(line) <= HEADING_CHARS and names_in(line) else ():
        names = between.split(line.strip())
        columns = [number for number, name in enumerate(names) if _COLUMN.fullmatch(name)]
        if columns and (len(names) > 1 or " " not in names[0]) and not _PYTHONS_PASS.fullmatch(line):
            return _Heading(names, between, columns)
    return None


def password_cells(text: str) -> Iterator[Password]:
    """Yield those of each table, which ends at the next empty line."""
    headings: list[_Heading] = []
    for line in _BETWEEN_ROWS.split(text):
        headings = headings if line.strip() else []
        cells = [cell for heading in headings for cell in heading.cells_in(line)]
        if found := _as_heading(line):  # It may also be a row that holds the word, so the first one stays.
            headings = [*headings[:1], found]
            cells += found.cells_beside()
        for cell in (each.strip(" \t\"'`[]()}") for each in cells):
            if len(cell) > 2 and any(map(str.isalnum, cell)) and not is_talk(cell) and not is_stand_in(cell):
                yield Password(cell, looks_chosen(cell) or (headings[0].lists_accounts and cell.isalpha()))
