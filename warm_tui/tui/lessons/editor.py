"""The one editor for a new rule, a draft and a lesson. It shows how the check does on the history as it is typed."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.suggester import SuggestFromList
from textual.widget import Widget
from textual.widgets import Checkbox, TextArea

from warm_tui.core.cancelling import IsCancelled
from warm_tui.core.checks.calls import SHELL
from warm_tui.core.checks.signs import Sign
from warm_tui.core.display import plural, printable
from warm_tui.core.errors import WarmError
from warm_tui.history import signs
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import Session
from warm_tui.lessons import trying, writing
from warm_tui.templates.model import Lesson
from warm_tui.tui.dialogs.base import Dialog, Then, literal
from warm_tui.tui.dialogs.confirm import Confirm
from warm_tui.tui.lessons import where
from warm_tui.tui.lessons.check_fields import CheckFields, in_field_names
from warm_tui.tui.widgets.field import Field, WrappingField
from warm_tui.tui.widgets.text import Drawing, TextView
from warm_tui.tui.widgets.toggles import Tick
from warm_tui.views import checks as view
from warm_tui.views import folders as folder_view
from warm_tui.views.lines import Line, plain
from warm_tui.warming import switching

# The newest sessions are tried first, so that a large history answers each key at once.
SESSIONS_SEARCHED = 500
CALLS_SHOWN, CAUSES_SHOWN = 3, 2
NO_CHECK = "With no check, the rule is only given as a session starts. Nothing is held, and nothing is counted."
_TO_SWITCH_ON = {switching.INSTALL: "install the plugin", switching.AUTO_ON: "give lessons to new sessions"}

# Takes the lesson, and its folders unless they are as they were.
Accept = Callable[[Lesson, Sequence[str] | None], object]


class LessonEditor(Dialog):
    """`accept` runs in a worker, and `then` gets its result. The check is tried on the `sessions`.

    With `folders`, empty for everywhere, it also asks where and offers to switch on. With `only_the_check` it asks
    for nothing else, and tries the check in those folders.
    """

    BINDINGS = [
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
        Binding("enter,ctrl+s", "submit", priority=True),
    ]
    HINTS = (
        ("enter", "Save", "submit"),
        ("tab", "Next field", "app.focus_next"),
        ("space", "Choose, or tick", "app.simulate_key('space')"),
        ("esc", "Cancel", "close"),
    )

    def __init__(
        self,
        browser: Browser,
        sessions: Sequence[Session],
        lesson: Lesson,
        accept: Accept,
        then: Then,
        folders: Sequence[str] | None = None,
        *,
        title: str = "",
        only_the_check: bool = False,
    ) -> None:
        super().__init__(title or ("Edit the lesson" if lesson.rule else "Write a rule"))
        self._browser, self._sessions, self._lesson = browser, sessions, lesson
        self._accept, self._then, self._folders, self._only_the_check = accept, then, folders, only_the_check
        self._projects = list(where.projects_of(sessions))
        self._rule = WrappingField(lesson.rule, "What the model is told: Never push to main. Open a pull request.")
        self._rule.read_only, self._rule.can_focus = only_the_check, not only_the_check
        self._check = CheckFields(lesson.check)
        self._sign = Field(lesson.sign.text, "Text of a failed result, after which the model is reminded")
        self._where = Field(folder_view.in_full(folders or ()), "everywhere, or folders with commas between")
        names = [*map(folder_view.written, self._projects), *map(os.path.basename, self._projects)]
        self._where.suggester = SuggestFromList([folder_view.EVERYWHERE, *names])
        self._stop = Tick("Stop the call every time", lesson.stop)
        self._pinned = Tick("Always sent", lesson.pinned)
        self._offers_to_switch_on = folders is not None and not only_the_check
        # Someone who edits a stored lesson may have switched it all off on purpose.
        self._switch = Tick("", self._offers_to_switch_on and not lesson.id)
        self._notes = TextView(classes="notes")
        self._notes.can_focus = False
        self._as_opened = self._typed()
        self.add_class("-lesson")

    def body(self) -> Iterable[Widget]:
        def row(label: str, *widgets: Widget, id: str | None = None) -> Horizontal:
            return Horizontal(literal(label, "label"), *widgets, classes="row", id=id)

        rows = [row("Rule", self._rule), self._check]
        if not self._only_the_check:
            rows += [row("Fails with", self._sign)] if self._lesson.sign or self._lesson.mistake else []
            rows += [] if self._folders is None else [row("Where", self._where)]
            rows += [row("", self._stop, self._pinned), row("On saving", self._switch, id="switch")]
        yield VerticalScroll(*rows, can_focus=False, classes="fields")
        yield self._notes

    def on_mount(self) -> None:
        self._count()
        if self._offers_to_switch_on:
            self.work("switch", lambda _: switching.missing(self._browser.workspace), self._offer)

    def _offer(self, to_do: list[str]) -> None:
        self._switch.label = " and ".join(_TO_SWITCH_ON[each] for each in to_do).capitalize()
        self.query_one("#switch").display = bool(to_do)

    def on_checkbox_changed(self, message: Checkbox.Changed) -> None:
        """A stop is always sent."""
        if self._stop.value and not self._pinned.value:
            (self._pinned if message.checkbox is self._stop else self._stop).toggle()

    def on_input_changed(self) -> None:
        self._count()

    def on_radio_changed(self) -> None:
        self._count()

    def on_text_area_changed(self, _: TextArea.Changed) -> None:
        self._count()

    # What is written

    def _typed(self) -> tuple[object, ...]:
        ticks = (self._stop.value, self._pinned.value)
        return self._rule.text, self._check.typed, self._sign.value, self._where.value, ticks

    def _written(self) -> Lesson:
        old, sign = self._lesson, self._sign.value.strip()
        return replace(
            old,
            rule=" ".join(printable(self._rule.text).split()),
            check=self._check.check,
            sign=Sign(old.sign.tool or SHELL, sign) if sign else Sign(),
            pinned=self._pinned.value,
            stop=self._stop.value,
        )

    def _chosen_folders(self) -> list[str] | None:
        """Return None while they are as they were."""
        if self._where.value.strip() == folder_view.in_full(self._folders or ()):
            return None
        return where.folders_in(self._where.value, self._projects)

    def _as_stored(self, lesson: Lesson) -> Lesson:
        """Return it as saving would leave it. One with no rule yet can be tried all the same."""
        if self._only_the_check:
            return replace(lesson, check=writing.checked(replace(lesson, rule="…")).check)
        unfinished = replace(lesson, rule=lesson.rule or "…", stop=lesson.stop and bool(lesson.check))
        return writing.settled(unfinished, self._lesson if self._lesson.id else None)

    # How it does on the history

    def _count(self) -> None:
        try:
            lesson, chosen = self._written(), self._chosen_folders()
        except WarmError as error:
            self.cancel("matches")
            self._cannot_count(error)
            return
        search = partial(self._matches, lesson, (self._folders or ()) if chosen is None else chosen)

        def go_on(first: Drawing) -> None:
            self._notes.show(first)
            if len(self._sessions) > SESSIONS_SEARCHED and lesson.check:
                self.work("matches", partial(search, None), self._notes.show, self._cannot_count)

        self.work("matches", partial(search, SESSIONS_SEARCHED), go_on, self._cannot_count)

    def _cannot_count(self, error: WarmError) -> None:
        self._notes.show([plain(str(in_field_names(error)), "unknown")])

    def _matches(self, lesson: Lesson, folders: Sequence[str], most: int | None, cancelled: IsCancelled) -> Drawing:
        lesson, sessions = self._as_stored(lesson), self._browser.without_trials(self._sessions)
        failures = self._failures(lesson.sign, trying.in_folders(sessions, folders), cancelled) if lesson.sign else []
        if not lesson.check:
            return failures or [plain(NO_CHECK, "dim")]
        (tried,) = trying.try_checks(self._browser, [lesson.placed(folders)], sessions[:most], cancelled)
        tried.newest = most if most and len(sessions) > most else 0
        count = CAUSES_SHOWN if failures else CALLS_SHOWN
        broken, close = tried.some(self._browser, count), tried.some(self._browser, count, kept=True)
        return lambda width: [*view.past_calls(lesson.check, tried, broken, close, width), *failures]

    def _failures(self, sign: Sign, sessions: Sequence[Session], cancelled: IsCancelled) -> list[Line]:
        found = signs.failures_with(self._browser, [sign], sessions[:SESSIONS_SEARCHED], cancelled)[sign]
        among = f" of the newest {SESSIONS_SEARCHED}" if len(sessions) > SESSIONS_SEARCHED else ""
        if not found:
            return [plain(f"No call failed with that text in any session{among}, so it may never remind.", "unknown")]
        failures = self._browser.failures([each for each in sessions if each.id in found], cancelled)
        names = [each.cause.name for session, own in failures for each in own if each.position in found[session.id]]
        count, causes = plural(len(found), "session"), Counter(names).most_common(CAUSES_SHOWN)
        lines = [plain(f"{plural(len(names), 'past call')} failed with that text, in {count}{among}:")]
        return [*lines, *([(f"{times:>9,}  ", "dim"), (name, "dim")] for name, times in causes)]

    # Leaving

    async def action_submit(self) -> None:
        workspace, switch = self._browser.workspace, self._switch.value
        try:
            lesson, folders = self._written(), self._chosen_folders()
        except WarmError as error:
            self.show_refusal(in_field_names(error))
            return

        def save() -> object:
            try:
                checked = self._as_stored(lesson) if self._only_the_check else writing.checked(lesson)
            except WarmError as error:
                raise in_field_names(error) from error
            saved = self._accept(checked, folders and writing.checked_folders(workspace, folders))
            try:
                if switch and switching.missing(workspace):
                    mode = switching.switch_on(workspace)
                    if not checked.pinned:  # Some sessions will go without it.
                        workspace.tell(f"Now {mode}.")
            except WarmError as error:
                workspace.tell(f"The lesson is saved, but not switched on. {error}")
            return saved

        await self.attempt(save, self._then)

    async def action_close(self) -> None:
        if self.is_active and self._typed() != self._as_opened and not self.has_class("-working"):
            await self.app.push_screen(_ThrowAway())
        else:
            await super().action_close()


class _ThrowAway(Confirm):
    """Its yes closes the editor below it too."""

    HINTS = (("y", "Throw it away", "accept"), ("n", "Go on editing", "close"))

    def __init__(self) -> None:
        super().__init__("Throw away what you typed?", "It has not been saved.", lambda: None)

    async def action_accept(self) -> None:
        if self.is_active:
            app = self.app
            app.pop_screen()
            await app.pop_screen()
