"""The lessons and examples of one template, and the keys that change one of them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from warm_tui.core.errors import WarmError
from warm_tui.curating import picking
from warm_tui.history.search import Spot
from warm_tui.templates import collection, steps
from warm_tui.templates.checks import Finding
from warm_tui.templates.collection import Opened
from warm_tui.templates.model import Example, Lesson, Template
from warm_tui.templates.rendering import tokens_of
from warm_tui.tui import undoing
from warm_tui.tui.change_stack import Changes
from warm_tui.tui.dialogs.examples import TrimForm, intent_form
from warm_tui.tui.host import Host
from warm_tui.tui.lessons.editor import LessonEditor
from warm_tui.tui.places import ToPairs
from warm_tui.tui.undoing import Done
from warm_tui.tui.widgets.table import Table
from warm_tui.views import pairs as pair_view
from warm_tui.views import templates as view
from warm_tui.views.lines import BLANK, Line

EMPTY = "This template has no lessons or examples. Add some from Mistakes, Lessons or Curate."


class ContentTable(Table):
    """Lessons first, then examples."""

    def __init__(self, host: Host, changes: Changes) -> None:
        super().__init__(view.EXAMPLE_COLUMNS, id="examples", header=False)
        self._host, self._changes = host, changes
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
            raise WarmError(EMPTY)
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

    # Changing one

    def _saving(self, before: Template, edited: Template, message: str) -> Done:
        workspace = self._host.state.workspace
        return undoing.revised(workspace, before.revision, collection.save(workspace, edited), message)

    def _with_examples(self, before: Template, examples: Sequence[Example], message: str = "") -> Done:
        return self._saving(before, replace(before, examples=steps.in_order(examples)), message)

    def _with_lesson(self, before: Template, at: int, *new: Lesson) -> Done:
        lessons = (*before.lessons[:at], *new, *before.lessons[at + 1 :])
        return self._saving(before, replace(before, lessons=lessons), "" if new else f"Dropped lesson {at + 1}.")

    def replacing(self, before: Template) -> Callable[[Example], Done]:
        """Return what saves another example in place of the one under the cursor."""
        at = self.example_number - 1
        return lambda new: self._with_examples(before, (*before.examples[:at], new, *before.examples[at + 1 :]))

    async def _template(self) -> Template:
        await self._host.jobs.settled("list", "open")
        if self.opened is None:
            raise WarmError("There is no template here to act on.")
        return self.opened.template

    async def _example(self) -> tuple[Template, int]:
        """Return the template, and the place among its examples of the one under the cursor."""
        template = await self._template()
        if not isinstance(self.part, Example):
            raise WarmError("That acts on an example, and this is a lesson.")
        return template, self.example_number - 1

    async def action_open(self) -> None:
        await self._template()
        if not (source := self.part.source):
            raise WarmError("This one does not record its source.")
        await self._host.go(ToPairs(self._host.state.browser.entry(source).session_id, Spot.of(source)))

    async def action_keep(self) -> None:
        template = await self._template()
        if self.cursor + 1 >= self.count:
            self.notify(f"That was the last of {template.name}. {self._host.key('app.back')} goes back to the list.")
        self.move(1)

    async def action_edit(self) -> None:
        before, state, report = await self._template(), self._host.state, self._changes.report
        if isinstance(part := self.part, Lesson):
            accept = partial(self._with_lesson, before, self.cursor)
            await self.app.push_screen(
                LessonEditor(state.browser, state.history.sessions, part, lambda new, _: accept(new), report)
            )
        else:
            await self.app.push_screen(intent_form(part, self.replacing(before), report))

    async def action_trim(self) -> None:
        before, at = await self._example()
        await self.app.push_screen(TrimForm(before.examples[at], self.replacing(before), self._changes.report))

    async def _shift(self, step: int) -> None:
        before, at = await self._example()
        if 0 <= at + step < len(before.examples):
            self._changes.make(lambda: self._with_examples(before, picking.swapped(before.examples, at, at + step)))
            self.move(step)

    async def action_later(self) -> None:
        await self._shift(1)

    async def action_earlier(self) -> None:
        await self._shift(-1)

    async def action_join(self) -> None:
        before, at = await self._example()
        self._changes.make(lambda: self._with_examples(before, steps.toggled(before.examples, at)))

    async def action_delete(self) -> None:
        before, number = await self._template(), self.example_number
        if isinstance(self.part, Lesson):
            self._changes.make(partial(self._with_lesson, before, self.cursor))
        else:
            rest = steps.without(before.examples, [number - 1])
            self._changes.make(lambda: self._with_examples(before, rest, f"Dropped example {number}."))
