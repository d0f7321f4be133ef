"""Edit a lesson's rule and sign, seeing which past failures the sign matches."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

from warm_tui.core.display import plural
from warm_tui.core.signs import Sign
from warm_tui.history.browser import Browser
from warm_tui.history.cancelling import IsCancelled
from warm_tui.history.index.entries import Session
from warm_tui.lessons import matching
from warm_tui.lessons.taught import check_rule
from warm_tui.templates.model import Lesson
from warm_tui.tui.dialogs.base import Then
from warm_tui.tui.dialogs.form import Form, Text
from warm_tui.views.lines import Line, plain

SESSIONS_SEARCHED = 500
KINDS_SHOWN = 5


class LessonForm(Form):
    """`accept` runs in a worker."""

    def __init__(
        self,
        browser: Browser,
        sessions: Sequence[Session],
        lesson: Lesson,
        accept: Callable[[Lesson], object],
        then: Then,
    ) -> None:
        def submit(rule: str, text: str, tool: str) -> object:
            return accept(replace(lesson, rule=check_rule(rule), sign=Sign(tool, text)))

        fields = {
            "Rule": Text(lesson.rule, "What fails here, and exactly what to use", to_add_to=True),
            "Sign": Text(lesson.sign.text, "Text in the failed result, letter for letter"),
            "Tool": Text(lesson.sign.tool, "terminal"),
        }
        super().__init__("Edit the lesson", fields, submit, [plain("Searching…", "dim")], then=then)
        self._browser, self._sessions = browser, sessions
        self._sought: Sign | None = None
        self.add_class("-lesson")

    def on_mount(self) -> None:
        self.on_input_changed()

    def on_input_changed(self) -> None:
        _, text, tool = self.values
        if self.notes and (sign := Sign(tool, text)) != self._sought:
            self._sought = sign
            self.work("matches", lambda cancelled: self._matches(sign, cancelled), self.notes.show)

    def _matches(self, sign: Sign, cancelled: IsCancelled) -> list[Line]:
        found = [
            each for _, each in matching.borne(self._browser, [sign], self._sessions[:SESSIONS_SEARCHED], cancelled)
        ]
        among = f" of the newest {SESSIONS_SEARCHED}" if len(self._sessions) > SESSIONS_SEARCHED else ""
        if not found:
            return [
                plain(
                    f"No past failure{among and ' in any' + among + ' sessions'} bears this sign, so it may give no"
                    f" reminders.",
                    "unknown",
                )
            ]
        sessions = plural(len({each.session.id for each in found}), "session")
        kinds = Counter(each.failure.cause.name for each in found).most_common(KINDS_SHOWN)
        lines = [plain(f"The sign matches {plural(len(found), 'past failure')}, in {sessions}{among}:")]
        return [*lines, *([(f"{count:>5,}  ", "dim"), (name, "")] for name, count in kinds)]
