"""Write or edit a lesson, seeing which past calls its cue matches and which failures bear its sign."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from textual.binding import Binding
from textual.containers import Horizontal, VerticalScroll
from textual.suggester import SuggestFromList
from textual.widget import Widget
from textual.widgets import Checkbox

from warm_tui.core.checks.calls import SHELL
from warm_tui.core.checks.check import Check
from warm_tui.core.checks.signs import Sign
from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.history.browser import Browser
from warm_tui.history.cancelling import IsCancelled
from warm_tui.history.index.entries import Session
from warm_tui.lessons import matching, trying, wording, writing
from warm_tui.templates.model import Lesson
from warm_tui.tui.dialogs.base import Dialog, Then, literal
from warm_tui.tui.widgets.field import Field
from warm_tui.tui.widgets.text import Drawing, TextView
from warm_tui.views import lessons as view
from warm_tui.views.lines import Line, plain
from warm_tui.warming import switching

# The newest sessions are tried first, so that a large history answers each key at once.
SESSIONS_SEARCHED = 500
KINDS_SHOWN = 3

# Takes the lesson, and its folders unless they are as they were.
Accept = Callable[[Lesson, Sequence[str] | None], object]


class Tick(Checkbox):
    """Its state shows without colour."""

    def __init__(self, label: str, value: bool = False) -> None:
        super().__init__(label, value, compact=True)

    @property
    def BUTTON_INNER(self) -> str:  # type: ignore[override]
        return "✓" if self.value else " "

    BUTTON_LEFT, BUTTON_RIGHT = "[", "]"


class LessonForm(Dialog):
    """`accept` runs in a worker. With `folders`, empty for everywhere, it also asks where and offers to switch on."""

    BINDINGS = [
        Binding("down", "app.focus_next"),
        Binding("up", "app.focus_previous"),
        Binding("enter,ctrl+s", "submit", priority=True),
    ]
    HINTS = (
        ("enter", "Save", "submit"),
        ("tab", "Next field", "app.focus_next"),
        ("space", "Tick", "tick"),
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
    ) -> None:
        super().__init__("Edit the lesson" if lesson.rule else "Write a lesson")
        self._browser, self._sessions, self._lesson = browser, sessions, lesson
        self._accept, self._then, self._folders = accept, then, folders
        self._starts = [start for start, _ in Counter(each.info.cwd for each in sessions).most_common() if start]
        self._fields = {
            "Rule": Field(lesson.rule, "What the model is told, such as: Never push to main. Open a pull request."),
            "Avoid": Field(
                next(iter(lesson.check.avoid), ""), "The cue: words of the unwanted call, such as: git push main"
            ),
            "Use": Field(
                next(iter(lesson.check.use), ""), "Words of the right way. A call that has them is let through"
            ),
            "Sign": Field(lesson.sign.text, "Text in the failed result, letter for letter"),
            "Where": Field(", ".join(folders or ()), "Everywhere, or folders with commas between. → completes one"),
        }
        self._fields["Rule"].select_on_focus = self._fields["Avoid"].select_on_focus = False
        self._fields["Where"].suggester = SuggestFromList([*self._starts, *map(os.path.basename, self._starts)])
        self._pinned = Tick("Pinned: cold sessions too", lesson.pinned)
        self._stop = Tick("Stop: the call never runs", lesson.stop)
        self._switch = Tick("")
        self._notes = TextView(classes="notes")
        self._notes.can_focus = False
        self.add_class("-lesson")

    def body(self) -> Iterable[Widget]:
        hidden = ["Sign"] * (not self._lesson.rule) + ["Where"] * (self._folders is None)
        rows = [(label, [field]) for label, field in self._fields.items() if label not in hidden]
        shown = [Horizontal(literal(label, "label"), *widgets, classes="row") for label, widgets in rows]
        ticks = Horizontal(literal("", "label"), self._pinned, self._stop, classes="row")
        switch = Horizontal(literal("Switch on", "label"), self._switch, classes="row", id="switch")
        switch.display = False
        yield VerticalScroll(*shown, ticks, switch, can_focus=False, classes="fields")
        yield self._notes

    def on_mount(self) -> None:
        self.on_input_changed()
        if self._folders is not None:
            self.work("switch", lambda _: switching.missing(self._browser.workspace), self._offer)

    def _offer(self, to_do: list[str]) -> None:
        steps = {switching.INSTALL: "install the plugin in Hermes", switching.AUTO_ON: "switch auto on"}
        self._switch.label = f"Nothing is sent yet: {' and '.join(steps[each] for each in to_do)}"
        self.query_one("#switch").display = bool(to_do)
        # Someone who edits a stored lesson may have switched it all off on purpose.
        self._switch.value = bool(to_do) and not self._lesson.id

    def action_tick(self) -> None:
        if isinstance(self.focused, Tick):
            self.focused.toggle()

    def on_checkbox_changed(self, message: Checkbox.Changed) -> None:
        """A stop is always pinned."""
        if self._stop.value and not self._pinned.value:
            (self._pinned if message.checkbox is self._stop else self._stop).toggle()

    def _text(self, label: str) -> str:
        return self._fields[label].value.strip()

    def _written(self) -> Lesson:
        old, tool = self._lesson, SHELL
        return replace(
            old,
            rule=self._text("Rule"),
            check=Check.from_data(
                old.check.data()
                | {"avoid": [self._text("Avoid"), *old.check.avoid[1:]], "use": [self._text("Use"), *old.check.use[1:]]}
            ),
            sign=Sign(old.sign.tool if old.sign else tool, self._text("Sign")) if self._text("Sign") else Sign(),
            pinned=self._pinned.value,
            stop=self._stop.value,
        )

    def _chosen_folders(self) -> list[str] | None:
        """None while they are as they were. A name stands for the one folder of the history that has it."""
        if (text := self._text("Where")) == ", ".join(self._folders or ()):
            return None
        names = [name for part in text.split(",") if (name := part.strip())] if text.lower() != "everywhere" else []
        known = {name: [start for start in self._starts if os.path.basename(start) == name] for name in names}
        return [starts[0] if len(starts) == 1 else name for name, starts in known.items()]

    def on_input_changed(self) -> None:
        chosen = self._chosen_folders()
        lesson, folders = self._written(), (self._folders or () if chosen is None else chosen)

        def search(most: int | None, cancelled: IsCancelled) -> Drawing:
            return self._matches(lesson, trying.in_folders(self._sessions, folders), most, cancelled)

        def go_on(first: Drawing) -> None:
            self._notes.show(first)
            if len(self._sessions) > SESSIONS_SEARCHED:
                self.work("matches", partial(search, None), self._notes.show, self._cannot_match)

        self.work("matches", partial(search, SESSIONS_SEARCHED), go_on, self._cannot_match)

    def _cannot_match(self, error: WarmError) -> None:
        self._notes.show([plain(str(error), "unknown")])

    def _matches(
        self, lesson: Lesson, sessions: Sequence[Session], most: int | None, cancelled: IsCancelled
    ) -> Drawing:
        lesson = replace(lesson, check=wording.checked(lesson.check))
        signs = self._bearing(lesson.sign, sessions, cancelled) if lesson.sign else []
        if not lesson.check:
            return signs or [plain("With nothing to avoid, the rule is only given as a session starts.", "dim")]
        (tried,) = trying.try_checks(self._browser, [lesson.placed()], sessions[:most], cancelled)
        some = tried.some(self._browser, KINDS_SHOWN if signs else view.CALLS_SHOWN)
        more = [plain("Searching the older sessions…", "dim")] if most and len(sessions) > most else []
        return lambda width: [*view.past_calls(tried, some, width), *more, *signs]

    def _bearing(self, sign: Sign, sessions: Sequence[Session], cancelled: IsCancelled) -> list[Line]:
        found = [each for _, each in matching.borne(self._browser, [sign], sessions[:SESSIONS_SEARCHED], cancelled)]
        among = f" of the newest {SESSIONS_SEARCHED}" if len(sessions) > SESSIONS_SEARCHED else ""
        if not found:
            return [plain(f"No failure in any session{among} bears the sign, so it may give no reminders.", "unknown")]
        count = plural(len({each.session.id for each in found}), "session")
        kinds = Counter(each.failure.cause.name for each in found).most_common(KINDS_SHOWN)
        lines = [plain(f"The sign matches {plural(len(found), 'past failure')}, in {count}{among}:")]
        return [*lines, *([(f"{times:>5,}  ", "dim"), (name, "")] for name, times in kinds)]

    async def action_submit(self) -> None:
        workspace = self._browser.workspace
        lesson, folders, switch = self._written(), self._chosen_folders(), self._switch.value

        def save() -> object:
            saved = self._accept(writing.checked(lesson), folders and writing.checked_folders(workspace, folders))
            if switch:
                try:
                    workspace.tell(f"Now {switching.switch_on(workspace)}.")
                except WarmError as error:
                    workspace.tell(f"The lesson is saved, but not switched on. {error}")
            return saved

        await self.attempt(save, self._then)
