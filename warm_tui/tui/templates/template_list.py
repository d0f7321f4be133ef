"""The two lists of Templates: every template, and the lessons and examples of one."""

from collections.abc import Sequence

from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.templates.checks import Finding
from warm_tui.templates.collection import Listed, Opened
from warm_tui.templates.model import Example, Lesson
from warm_tui.templates.rendering import tokens_of
from warm_tui.templates.store import Broken
from warm_tui.tui.widgets.table import Table
from warm_tui.views import pairs as pair_view
from warm_tui.views import templates as view
from warm_tui.views.lines import BLANK, Line


def _about(item: Listed | Broken) -> str:
    if isinstance(item, Broken):
        return f"{item.name} broken"
    summary, entry = item.summary, item.summary.entry
    return " ".join(
        [item.name, entry.description, *summary.tags, summary.status, entry.category, entry.task_type, entry.scope]
    )


class TemplateTable(Table):
    def __init__(self) -> None:
        super().__init__(view.COLUMNS, id="templates")
        self.everything: list[Listed | Broken] = []
        self.rows: list[Listed | Broken] = []

    @property
    def item(self) -> Listed | Broken | None:
        return self.rows[self.cursor] if self.rows else None

    def show(self, query: str, wanted: str, nothing: Sequence[Line]) -> None:
        """Those that hold the query's words, with the cursor on the one named `wanted`."""
        words = query.casefold().split()
        self.rows = rows = [item for item in self.everything if all(word in _about(item).casefold() for word in words)]
        cursor = next((at for at, item in enumerate(rows) if item.name == wanted), None)
        self.fill(len(rows), lambda row: view.cells(rows[row]), cursor, nothing)
        waiting = sum(isinstance(each, Listed) and each.waiting for each in self.everything)
        note = f"{waiting} waiting for you" if waiting else plural(len(rows), "template")
        self.entitle(f"Templates  /{query}" if query else "Templates", note)


class ContentTable(Table):
    """Lessons first, then examples."""

    def __init__(self) -> None:
        super().__init__(view.EXAMPLE_COLUMNS, id="examples", header=False)
        self.opened: Opened | None = None

    def show(self, opened: Opened | None, cursor: int) -> None:
        self.opened = opened
        count = len(opened.tidy.lessons) + len(opened.tidy.examples) if opened else 0
        self.fill(count, self._row, cursor)

    @property
    def heading(self) -> str:
        return "Lessons and examples" if self.opened and self.opened.tidy.lessons else "Examples"

    @property
    def example_number(self) -> int:
        """Counted from 1. On a lesson it is 0 or less."""
        return self.cursor + 1 - (len(self.opened.tidy.lessons) if self.opened else 0)

    @property
    def part(self) -> Lesson | Example:
        """As the file has it."""
        if not (self.opened and self.count):
            raise WarmError("This template has no lessons or examples. Add some from Mistakes, Lessons or Curate.")
        template, number = self.opened.template, self.example_number
        return template.examples[number - 1] if number > 0 else template.lessons[self.cursor]

    def _findings(self, opened: Opened, row: int) -> list[Finding]:
        lessons = len(opened.tidy.lessons)
        return [
            f for f in opened.findings if (f.lesson == row + 1 if row < lessons else f.example == row + 1 - lessons)
        ]

    def _row(self, row: int) -> list[Line]:
        assert self.opened
        lessons, found = self.opened.tidy.lessons, self._findings(self.opened, row)
        flag = "" if not found else "failed" if found[0].serious else "unknown"
        if row < len(lessons):
            return view.lesson_cells(lessons[row], flag)
        example = self.opened.tidy.examples[row - len(lessons)]
        return view.example_cells(row + 1 - len(lessons), example, tokens_of(example), flag)

    def detail(self, opened: Opened) -> tuple[str, str, list[Line]]:
        """The title, the note and the lines of the row under the cursor."""
        tidy, found = opened.tidy, self._findings(opened, self.cursor)
        above = [*view.findings(found), BLANK] if found else []
        if (number := self.example_number) < 1:
            lesson = tidy.lessons[self.cursor]
            return (
                f"{tidy.name}: lesson {self.cursor + 1} of {len(tidy.lessons)}",
                lesson.source,
                [*above, *view.lesson(lesson)],
            )
        example = tidy.examples[number - 1]
        return (
            f"{tidy.name}: example {number} of {len(tidy.examples)}",
            example.source,
            [*above, *pair_view.example(example)],
        )
