"""The list of lessons, and the keys that act on one."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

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
from warm_tui.tui.host import Host
from warm_tui.tui.keys.key import Key
from warm_tui.tui.lessons import changes, where
from warm_tui.tui.lessons.editor import LessonEditor
from warm_tui.tui.lessons.reading import LessonReader
from warm_tui.tui.lessons.sorting import SORTS
from warm_tui.tui.lessons.teaching import Teaching
from warm_tui.tui.places import ToFailures, ToPairs
from warm_tui.tui.undoing import Done
from warm_tui.tui.widgets.row_list import RowList, has_words
from warm_tui.tui.widgets.text import Drawing
from warm_tui.views import folders as folder_view
from warm_tui.views import lessons as view
from warm_tui.views.lines import plain, text_of

EPISODES_SHOWN = 6


class LessonList(RowList[Standing]):
    """Presets that are on offer stand below the lessons."""

    def __init__(self, host: Host, teaching: Teaching) -> None:
        super().__init__(view.COLUMNS, view.cells, _place, id="lessons")
        (self._state, self._jobs, self._key, self._go), self._teaching = host, teaching
        self._workspace, self._browser = host.state.workspace, host.state.browser
        self.found = LessonReader(
            host.state, host.jobs, lambda first_counts: self._list(first_counts and not self.cursor)
        )
        self.sort, self.reverse = next(iter(SORTS)), False
        # Whether the presets are listed. Until it is known, they are if there is no lesson.
        self.with_presets: bool | None = None
        self._query = ""
        self._known: set[tuple[str, str]] | None = None

    def on_mount(self) -> None:
        self.entitle("Lessons")
        self.list_rows([], [plain("Reading…", "dim")])

    def narrow(self, query: str) -> None:
        self._query = query
        self._list()

    def _list(self, from_the_top: bool = False) -> None:
        """List those that hold the query's words. The cursor goes to a new lesson, or else stays on its own."""
        if self.found.every is None:
            return
        own, query = self.found.own, self._query
        if self.with_presets is None and not self.found.problem:
            self.with_presets = not own
        every, places = self.found.every if self.with_presets else own, set(map(_place, own))
        new, self._known = places - (places if self._known is None else self._known), places
        rows = [each for each in every if not query or has_words(_text(each), query)]
        rows.sort(key=SORTS[self.sort][1], reverse=self.reverse)
        rows.sort(key=lambda each: each.is_preset)
        none = f"None yet. {self._key('new')} writes a rule, and {self._key('presets')} shows some ready-made ones."
        nothing = f"No lesson matches. {self._key('app.back')} shows all." if query else none * (not self.found.problem)
        self.columns = view.columns_for(list(map(view.cells, every)))
        self.list_rows(rows, [plain(nothing, "dim")], wanted=new, from_the_top=from_the_top)
        unused = sum(bool(each.breaches and not each.breaches.tried.occasions) for each in own)
        notes = [f"{len(own):,} taught"] * bool(own) + [f"{unused:,} {view.NEVER_CAME_UP}"] * bool(unused)
        notes += [f"by {SORTS[self.sort][0].lower()}"] * (self.sort != next(iter(SORTS)))
        title = "Lessons" if own or not self.with_presets else "Ready-made rules"
        self.entitle(f"{title}  /{query}" if query else title, " · ".join(notes))

    def under_the_cursor(self) -> tuple[str, str, Callable[[], Drawing]]:
        """Return the title of the row under the cursor, its id, and what draws it."""
        if (shown := self.row) is None:
            return "", "", list
        lesson, off, now = shown.taught.lesson, bool(self.found.to_do), self._workspace.clock()

        def draw() -> Drawing:
            template = None if shown.is_preset else collection.store(self._workspace).load(shown.taught.template)
            findings = writing.findings(self._workspace, template, lesson) if template else []
            lines = view.detail(shown, findings, off)
            latest = standing.episodes(self._browser, shown.breaches) if shown.breaches else ()
            episodes = list(islice(latest, EPISODES_SHOWN))
            return lambda width: [*lines, *view.episodes(lesson, episodes, now, width)]

        return "Ready-made rule" if shown.is_preset else "Lesson", lesson.id, draw

    def label(self, key: Key) -> str:
        if (shown := self.row) is None:
            return key.label if key.anywhere else ""
        lesson = shown.taught.lesson
        if key.action == "enforce":
            to_switch = "Only hold" if lesson.stop else "Make a stop" if lesson.check else ""
            return "Add" if shown.is_preset else "Send again" if shown.withdrawn else to_switch
        if key.action in ("open", "calls") and not (shown.breaches and shown.breaches.tried.calls):
            return ""
        return "" if shown.is_preset and key.action in ("remove", "replay") else key.label

    def copied(self) -> str:
        return self.row.taught.lesson.rule if self.row else ""

    # The keys that change what is listed

    def action_presets(self) -> None:
        self.with_presets = not self.with_presets
        self._list()
        if (first := next((at for at, each in enumerate(self.rows) if each.is_preset), None)) is not None:
            self.screen.set_focus(self)
            self.go_to(self.count - 1)
            self.go_to(first)
        elif self.with_presets and not self._query:
            raise WarmError("You have added all the ready-made rules.")

    def _sort_by(self, key: str) -> None:
        self.sort, self.reverse = key, key == self.sort and not self.reverse
        self._list(from_the_top=True)

    def on_table_sorted(self, message: RowList.Sorted) -> None:
        self._sort_by(message.key)

    async def action_sort(self) -> None:
        keys, options = list(SORTS), [plain(name) for name, _ in SORTS.values()]
        await self.app.push_screen(
            Choice("Sort by", options, lambda at: self._sort_by(keys[at]), keys.index(self.sort))
        )

    def action_reverse(self) -> None:
        self._sort_by(self.sort)

    # The keys that act on a row

    async def _current(self, taught_only: bool = False) -> Standing:
        await self._jobs.settled("lessons")
        if (shown := self.row) is None:
            raise WarmError(f"There is no lesson here to act on. {self._key('new')} writes one.")
        if taught_only and shown.is_preset:
            raise WarmError(f"This rule is only on offer. {self._key('enforce')} adds it.")
        return shown

    def _save(self, shown: Standing, written: Lesson, folders: Sequence[str] | None = None, said: str = "") -> Done:
        """Store a lesson's edits or add a preset. With `said`, that is what the operator is told."""
        old = shown.taught
        if shown.is_preset:
            return changes.add(self._workspace, replace(written, id=""), folders)
        edit = partial(writing.edit, self._workspace, old, partial(writing.with_edits, old.lesson, written), folders)
        done = changes.stored(self._workspace, "Saved the lesson.", edit)
        return done._replace(message=said or done.message)

    async def action_enforce(self) -> None:
        shown = await self._current()
        lesson, name = shown.taught.lesson, shown.taught.template

        def send_again() -> Done:
            taught.put(self._workspace, taught.stored(self._workspace, name, lesson.id), name=name)
            return Done(message="New sessions get it again.")

        if shown.is_preset:
            await self._teaching.teach(partial(self._save, shown, lesson))
        elif shown.withdrawn:
            self._teaching.make(send_again)
        elif lesson.check:
            switched = replace(lesson, stop=not lesson.stop)
            said = f"“{lesson.rule}” is {'now a stop' if switched.stop else 'no longer a stop'}."
            self._teaching.make(partial(self._save, shown, switched, said=said))
        else:
            raise WarmError(f"Only a rule with a check can hold or stop a call. {self._key('edit')} gives it one.")

    async def action_edit(self) -> None:
        shown = await self._current()
        old, sessions = shown.taught, self._state.history.sessions
        lesson = replace(old.lesson, id="") if shown.is_preset else old.lesson
        folders = None if old.scope is Scope.FIT else old.folders
        editor = LessonEditor(
            self._browser, sessions, lesson, partial(self._save, shown), self._teaching.report, folders
        )
        await self.app.push_screen(editor)

    async def action_where(self) -> None:
        shown = await self._current()

        def move(folders: Sequence[str]) -> Done:
            said = f"It now applies {'in ' * bool(folders)}{folder_view.in_full(folders)}."
            unmoved = shown.taught.scope is not Scope.FIT and tuple(folders) == shown.taught.folders
            return self._save(shown, shown.taught.lesson, None if unmoved else folders, said)

        then = self._teaching.report_taught if shown.is_preset else self._teaching.report
        await self.app.push_screen(where.where_choice(self._state.history.sessions, shown.taught.folders, move, then))

    async def action_remove(self) -> None:
        old = (await self._current(taught_only=True)).taught

        def remove() -> str:
            taught.remove(self._workspace, old.template, old.lesson.id)
            return f"Removed the {'stop' if old.lesson.stop else 'lesson'} “{old.lesson.rule}”"

        self._teaching.make(partial(changes.undoable, self._workspace, remove))

    async def action_replay(self) -> None:
        old = (await self._current(taught_only=True)).taught

        def subjects() -> list[planning.Subject]:
            return [
                each for each in planning.of_template(self._browser, old.template) if each.lesson.id == old.lesson.id
            ]

        await self.app.push_screen(ReplayDialog(self._browser, subjects))

    async def _broken(self) -> tuple[Lesson, Breaches]:
        shown = await self._current()
        lesson = shown.taught.lesson
        if not (lesson.check or lesson.sign):
            raise WarmError(f"It has no check, so no call can be told to break it. {self._key('edit')} gives it one.")
        if shown.breaches is None:
            raise WarmError("Its calls are still being counted.")
        if not shown.breaches.tried.calls:
            raise WarmError("No call in the history broke it.")
        return lesson, shown.breaches

    async def action_open(self) -> None:
        _, found = await self._broken()
        if (latest := next(standing.episodes(self._browser, found), None)) is None:
            raise WarmError("Hermes has since removed the calls that broke it.")
        await self._go(ToPairs(latest.session.id, Spot.of(latest.call.ref), came_from="lessons"))

    async def action_calls(self) -> None:
        lesson, found = await self._broken()
        await self._go(ToFailures(f"Calls that broke: {lesson.rule}", found.tried.calls, "lessons"))


def _place(shown: Standing) -> tuple[str, str]:
    return shown.taught.template, shown.taught.lesson.id


def _text(shown: Standing) -> str:
    """Return what the filter looks in: the row as it is drawn, the check, and the folders in full."""
    lesson, lately = shown.taught.lesson, "broken" if shown.breaches and shown.breaches.this_week else ""
    parts = [*map(text_of, view.cells(shown)), *lesson.check.texts, lesson.sign.text, view.where(shown.taught), lately]
    return " ".join(parts)
