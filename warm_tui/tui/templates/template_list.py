"""The list of templates."""

from collections.abc import Sequence

from warm_tui.core.display import plural
from warm_tui.templates.collection import Listed
from warm_tui.templates.store import Broken
from warm_tui.tui.widgets.row_list import RowList, has_words
from warm_tui.views import templates as view
from warm_tui.views.lines import Line


def _about(item: Listed | Broken) -> str:
    if isinstance(item, Broken):
        return f"{item.name} broken"
    summary, entry = item.summary, item.summary.entry
    return " ".join(
        [item.name, entry.description, *summary.tags, summary.status, entry.category, entry.task_type, entry.scope]
    )


class TemplateTable(RowList[Listed | Broken]):
    def __init__(self) -> None:
        super().__init__(view.COLUMNS, view.cells, lambda item: item.name, id="templates")
        self.everything: list[Listed | Broken] = []

    def show(self, query: str, wanted: str, nothing: Sequence[Line]) -> None:
        """List those that hold the query's words, with the cursor on the one named `wanted`, or else on its own."""
        rows = [item for item in self.everything if has_words(_about(item), query)]
        self.list_rows(rows, nothing, wanted={wanted} if wanted else ())
        waiting = sum(isinstance(each, Listed) and each.waiting for each in self.everything)
        note = f"{waiting} waiting for you" if waiting else plural(len(rows), "template")
        self.entitle(f"Templates  /{query}" if query else "Templates", note)
