"""Lessons: what Hermes is told, whether it obeys, and the detail of the row under the cursor."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

from textual.containers import Container, Vertical
from textual.widget import Widget

from warm_tui.core.errors import WarmError
from warm_tui.evidence import standing
from warm_tui.evidence.breaches import Breaches
from warm_tui.evidence.replays import planning
from warm_tui.evidence.standing import Standing
from warm_tui.history.search import Spot
from warm_tui.lessons import taught, writing
from warm_tui.templates import collection
from warm_tui.templates.model import Lesson, Scope
from warm_tui.tui.dialogs.choice import Choice
from warm_tui.tui.dialogs.replay import ReplayDialog
from warm_tui.tui.keys import bindings
from warm_tui.tui.keys.key import Key
from warm_tui.tui.lessons import changes, where
from warm_tui.tui.lessons.auditing import Auditing
from warm_tui.tui.lessons.editor import LessonEditor
from warm_tui.tui.lessons.lesson_list import SORTS, LessonList
from warm_tui.tui.lessons.reading import LessonReader
from warm_tui.tui.lessons.teaching_screen import TeachingScreen
from warm_tui.tui.lessons.trying_out import TryDialog
from warm_tui.tui.places import ToFailures, ToPairs
from warm_tui.tui.undoing import Done
from warm_tui.tui.widgets.table import Table
from warm_tui.tui.widgets.text import Caption, Drawing, TextView
from warm_tui.views import folders as folder_view
from warm_tui.views import lessons as view
from warm_tui.views.lines import Line, plain
from warm_tui.warming import switching

EPISODES_SHOWN = 6
# A list has a border and a header. A longer one than this takes no more room from the other.
FRAME_LINES, MOST_LINES = 3, 24


class LessonsScreen(TeachingScreen):
    SECTION = "lessons"
    BINDINGS = bindings("move", "app", SECTION)
    FILTER_HINT = "Any words of a row, such as  push  stop  shop  never came up,  or  broken"

    # Whether the presets are listed. Until it is known, they are if there is no lesson.
    _with_presets: bool | None = None
    _shown = ""
    # Whether the instructions are the list that last had the focus
    _on_instructions = False

    def panes(self) -> Iterable[Widget]:
        self.found = LessonReader(self.state, self, self._found)
        self.summary, self.lessons = Caption(id="summary"), LessonList()
        self.detail = TextView(id="lesson", classes="pane")
        self.auditing = Auditing(self, self._show_detail)
        lists = Vertical(self.lessons, self.auditing.table, id="lists", classes="group")
        return self.summary, Container(lists, self.detail, id="split")

    def on_mount(self) -> None:
        self.lessons.entitle("Lessons")
        self.lessons.fill(0, lambda _: (), empty=[plain("Reading…", "dim")])

    # What is shown

    def reload(self) -> None:
        self.found.read()
        self.auditing.read()

    def history_changed(self) -> None:
        self.found.read()
        self.auditing.read(unless_under_way=True)

    def filter_changed(self) -> None:
        self._show()
        self.auditing.show()

    def focus_changed(self) -> None:
        if isinstance(self.focused, Table):
            self._on_instructions = self.focused is self.auditing.table
            self._show_detail()

    def action_keep_filter(self) -> None:
        self.set_focus(self.auditing.table if self._on_instructions else self.lessons)

    def _found(self, first_counts: bool) -> None:
        self._show(from_the_top=first_counts and not self.lessons.cursor)

    def _show(self, from_the_top: bool = False) -> None:
        every, query = self.found.every, self.filter.value.strip()
        if every is None:
            return
        own = [each for each in every if not each.is_preset]
        if self._with_presets is None and not self.found.problem:
            self._with_presets = not own
        none = f"None yet. {self.key('new')} writes a rule, and {self.key('presets')} shows some ready-made ones."
        nothing = f"No lesson matches. {self.key('app.back')} shows all." if query else none * (not self.found.problem)
        self.lessons.show(every if self._with_presets else own, query, [plain(nothing, "dim")], from_the_top)
        unused = sum(bool(each.breaches and not each.breaches.tried.occasions) for each in own)
        notes = [f"{len(own):,} taught"] * bool(own) + [f"{unused:,} {view.NEVER_CAME_UP}"] * bool(unused)
        notes += [f"by {SORTS[self.lessons.sort][0].lower()}"] * (self.lessons.sort != next(iter(SORTS)))
        title = "Lessons" if own or not self._with_presets else "Ready-made rules"
        self.lessons.entitle(f"{title}  /{query}" if query else title, " · ".join(notes))
        self.summary.show(self._summary(own))
        self._show_detail()

    def _why_nothing_is_sent(self) -> list[Line]:
        why = "the plugin is missing" if switching.INSTALL in self.found.to_do else "auto is off"
        said = f"Nothing is being sent: {why}. {self.key('switch_on')} switches it on."
        return [plain(said, "failed")] if self.found.to_do else []

    def _summary(self, own: Sequence[Standing]) -> list[Line]:
        """Return what is off, first, and then the week."""
        problem = [plain(f"✗ {self.found.problem}", "failed")] if self.found.problem else []
        if not own and not problem:
            ways = f"{self.key('enforce')} adds a ready-made rule, " * bool(self._with_presets)
            ways += f"{'and ' * bool(ways)}{self.key('new')} writes your own."
            return [[("No lesson yet. ", "strong"), (ways, "")]]
        off = [each.off for each in own if each.off]
        stops = f"✗ {'A stop is' if len(off) == 1 else f'{len(off)} stops are'} off. " if off else "✗ "
        first = self._why_nothing_is_sent() or [plain(why, "failed") for why in off[:1]]
        week = view.week_line(self.found.week) if self.found.week else plain("Counting…", "dim")
        return [*([(stops, "failed"), *line] for line in first), *(problem or [week])]

    def on_table_moved(self) -> None:
        self._show_detail()

    def _share_the_room(self) -> None:
        """Give each list a height that goes by its length."""
        instructions = self.auditing.table
        for table in (self.lessons, instructions):
            table.styles.height = f"{min(MOST_LINES, max(table.count, 2) + FRAME_LINES)}fr"
        self.lessons.set_class(self._on_instructions and bool(instructions.count), "-resting")
        instructions.set_class(not self._on_instructions, "-resting")

    def _show_detail(self) -> None:
        self.draw_bars()
        self._share_the_room()
        if self._on_instructions:
            self._shown = ""
            self.auditing.show_detail(self.detail)
            return
        if (shown := self.lessons.row) is None:
            self.cancel("detail")
            self.detail.entitle("")
            self.detail.show([])
            return
        lesson, off, now = shown.taught.lesson, bool(self.found.to_do), self.workspace.clock()

        def draw(_: object) -> Drawing:
            template = None if shown.is_preset else collection.store(self.workspace).load(shown.taught.template)
            findings = writing.findings(self.workspace, template, lesson) if template else []
            lines = view.detail(shown, findings, off)
            latest = standing.episodes(self.browser, shown.breaches) if shown.breaches else ()
            episodes = list(islice(latest, EPISODES_SHOWN))
            return lambda width: [*lines, *view.episodes(lesson, episodes, now, width)]

        self.detail.entitle("Ready-made rule" if shown.is_preset else "Lesson", lesson.id)
        self.work("detail", draw, partial(self.detail.show, keep_place=lesson.id == self._shown))
        self._shown = lesson.id

    def label(self, key: Key) -> str:
        if self._on_instructions:
            return self.auditing.label(key)
        if (shown := self.lessons.row) is None:
            return key.label if key.anywhere else ""
        lesson = shown.taught.lesson
        if key.action == "enforce":
            to_switch = "Only hold" if lesson.stop else "Make a stop" if lesson.check else ""
            return "Add" if shown.is_preset else "Send again" if shown.withdrawn else to_switch
        if key.action in ("open", "calls") and not (shown.breaches and shown.breaches.tried.calls):
            return ""
        return "" if shown.is_preset and key.action in ("remove", "replay") else key.label

    def copied(self) -> str:
        if self._on_instructions:
            return self.auditing.copied()
        return self.lessons.row.taught.lesson.rule if self.lessons.row else super().copied()

    # The keys that change what is listed

    def action_presets(self) -> None:
        self._with_presets = not self._with_presets
        self._show()
        if (first := next((at for at, each in enumerate(self.lessons.rows) if each.is_preset), None)) is not None:
            self.lessons.go_to(self.lessons.count - 1)
            self.lessons.go_to(first)
        elif self._with_presets and not self.filter.value:
            raise WarmError("You have added all the ready-made rules.")

    def _sort_by(self, key: str) -> None:
        self.lessons.sort, self.lessons.reverse = key, key == self.lessons.sort and not self.lessons.reverse
        self._show(from_the_top=True)

    def on_table_sorted(self, message: Table.Sorted) -> None:
        self._sort_by(message.key)

    async def action_sort(self) -> None:
        keys, options = list(SORTS), [plain(name) for name, _ in SORTS.values()]
        choice = Choice("Sort by", options, lambda at: self._sort_by(keys[at]), keys.index(self.lessons.sort))
        await self.app.push_screen(choice)

    def action_reverse(self) -> None:
        self._sort_by(self.lessons.sort)

    # The keys that act on a row

    async def _current(self, taught_only: bool = False) -> Standing:
        if self._on_instructions:
            raise WarmError(f"That key is for a lesson. {self.key('enforce')} makes one of an instruction.")
        await self.settled("lessons")
        if (shown := self.lessons.row) is None:
            raise WarmError(f"There is no lesson here to act on. {self.key('new')} writes one.")
        if taught_only and shown.is_preset:
            raise WarmError(f"This rule is only on offer. {self.key('enforce')} adds it.")
        return shown

    def _save(self, shown: Standing, written: Lesson, folders: Sequence[str] | None = None, said: str = "") -> Done:
        """Store a lesson's edits or add a preset. With `said`, that is what the operator is told."""
        old = shown.taught
        if shown.is_preset:
            return changes.add(self.workspace, replace(written, id=""), folders)
        edit = partial(writing.edit, self.workspace, old, partial(writing.with_edits, old.lesson, written), folders)
        done = changes.stored(self.workspace, "Saved the lesson.", edit)
        return done._replace(message=said or done.message)

    def _after_saving(self, shown: Standing) -> Callable[[Done], None]:
        return self.taught if shown.is_preset else self.changed

    async def action_audit(self) -> None:
        await self.auditing.audit()

    async def action_enforce(self) -> None:
        if self._on_instructions:
            await self.auditing.enforce()
            return
        shown = await self._current()
        lesson, name = shown.taught.lesson, shown.taught.template

        def send_again() -> Done:
            taught.put(self.workspace, taught.stored(self.workspace, name, lesson.id), name=name)
            return Done(message="New sessions get it again.")

        if shown.is_preset:
            self.work_in_turn(partial(self._save, shown, lesson), self.taught)
            await self.settled("offer", patience=2)
        elif shown.withdrawn:
            self.work_in_turn(send_again, self.changed)
        elif lesson.check:
            switched = replace(lesson, stop=not lesson.stop)
            said = f"“{lesson.rule}” is {'now a stop' if switched.stop else 'no longer a stop'}."
            self.work_in_turn(partial(self._save, shown, switched, said=said), self.changed)
        else:
            raise WarmError(f"Only a rule with a check can hold or stop a call. {self.key('edit')} gives it one.")

    async def action_edit(self) -> None:
        if self._on_instructions:
            await self.auditing.edit()
            return
        shown = await self._current()
        old, sessions = shown.taught, self.state.history.sessions
        lesson = replace(old.lesson, id="") if shown.is_preset else old.lesson
        folders = None if old.scope is Scope.FIT else old.folders
        editor = LessonEditor(self.browser, sessions, lesson, partial(self._save, shown), self.changed, folders)
        await self.app.push_screen(editor)

    async def action_where(self) -> None:
        shown = await self._current()

        def move(folders: Sequence[str]) -> Done:
            said = f"It now applies {'in ' * bool(folders)}{folder_view.in_full(folders)}."
            unmoved = shown.taught.scope is not Scope.FIT and tuple(folders) == shown.taught.folders
            return self._save(shown, shown.taught.lesson, None if unmoved else folders, said)

        sessions = self.state.history.sessions
        await self.app.push_screen(where.where_choice(sessions, shown.taught.folders, move, self._after_saving(shown)))

    async def action_remove(self) -> None:
        if self._on_instructions:
            await self.auditing.dismiss()
            return
        old = (await self._current(taught_only=True)).taught

        def remove() -> str:
            taught.remove(self.workspace, old.template, old.lesson.id)
            return f"Removed the {'stop' if old.lesson.stop else 'lesson'} “{old.lesson.rule}”"

        self.work_in_turn(partial(changes.undoable, self.workspace, remove), self.changed)

    async def action_replay(self) -> None:
        old = (await self._current(taught_only=True)).taught

        def subjects() -> list[planning.Subject]:
            return [
                each for each in planning.of_template(self.browser, old.template) if each.lesson.id == old.lesson.id
            ]

        await self.app.push_screen(ReplayDialog(self.browser, subjects))

    async def action_try(self) -> None:
        """It starts in the folder of the lesson under the cursor, or else of the latest session."""
        sessions, shown = self.state.history.sessions, self.lessons.row
        starts = (*(shown.taught.folders if shown else ()), *(each.info.cwd for each in sessions[:1]), os.getcwd())
        folder, projects = next(filter(None, starts)), list(where.projects_of(sessions))
        await self.app.push_screen(TryDialog(self.workspace, folder, projects, self._why_nothing_is_sent()))

    async def _broken(self) -> tuple[Lesson, Breaches]:
        shown = await self._current()
        lesson = shown.taught.lesson
        if not (lesson.check or lesson.sign):
            raise WarmError(f"It has no check, so no call can be told to break it. {self.key('edit')} gives it one.")
        if shown.breaches is None:
            raise WarmError("Its calls are still being counted.")
        if not shown.breaches.tried.calls:
            raise WarmError("No call in the history broke it.")
        return lesson, shown.breaches

    async def action_open(self) -> None:
        if self._on_instructions:
            await self.auditing.open()
            return
        _, found = await self._broken()
        if (latest := next(standing.episodes(self.browser, found), None)) is None:
            raise WarmError("Hermes has since removed the calls that broke it.")
        await self.go(ToPairs(latest.session.id, Spot.of(latest.call.ref), came_from=self.SECTION))

    async def action_calls(self) -> None:
        if self._on_instructions:
            await self.auditing.open(every_call=True)
            return
        lesson, found = await self._broken()
        await self.go(ToFailures(f"Calls that broke: {lesson.rule}", found.tried.calls, self.SECTION))
