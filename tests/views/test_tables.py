from warm_tui.views import tables
from warm_tui.views.lines import plain
from warm_tui.views.tables import Column

COLUMNS = (Column("Rule"), Column("Where", 6, lends=True))


def drawn(*cells):
    line = tables.row(COLUMNS, tables.widths(COLUMNS, 20), [plain(cell) for cell in cells])
    return "".join(text for text, _ in line)


def test_a_rule_that_holds_everywhere_has_the_room_of_the_folder():
    assert drawn("Run the tests first.", "") == "Run the tests first."
    assert drawn("Run the tests first.", "shop") == "Run the tes…  shop  "


def test_a_cell_that_would_touch_the_one_before_it_borrows_the_room_of_an_empty_one():
    columns = (Column("Status", 4), Column("Broken", 6, right=True), Column("Weeks", 5, lends=True))
    line = tables.row(columns, tables.widths(columns, 40), [plain("hold"), plain("unused"), []])
    assert "".join(text for text, _ in line) == "hold        unused"
