"""Keeps the lessons and their counts for the screen. The lessons come at once, and the counts when they are ready."""

from collections.abc import Callable, Hashable

from warm_tui.core.errors import WarmError
from warm_tui.evidence import breaches, standing
from warm_tui.evidence.after_holds import Week
from warm_tui.evidence.breaches import Breaches, Counted
from warm_tui.evidence.standing import Standing
from warm_tui.tui.state import AppState
from warm_tui.tui.working import Working
from warm_tui.warming import switching


def _counted_by(shown: Standing) -> Hashable:
    """Return all of a lesson that its counts rest on."""
    lesson = shown.taught.lesson
    return lesson.id, lesson.check, lesson.sign, shown.taught.folders


class LessonReader:
    """It reads in the workers of `jobs`. `changed` is told whether these are early counts, which reorder all."""

    def __init__(self, state: AppState, jobs: Working, changed: Callable[[bool], object]) -> None:
        self._state, self._jobs, self._changed = state, jobs, changed
        # The lessons and the presets on offer, or None until they are read
        self.every: list[Standing] | None = None
        self.week: Week | None = None
        self.to_do: list[str] = []
        self.problem = ""
        self._counts: dict[Hashable, Breaches | None] = {}
        self._counted: object = None
        self._has_whole_counts = False
        self._counting: set[Hashable] = set()

    @property
    def own(self) -> list[Standing]:
        """The lessons that are taught."""
        return [each for each in self.every or () if not each.is_preset]

    def read(self) -> None:
        def find(_: object) -> tuple[list[Standing], list[str]]:
            found = standing.every(self._state.browser)
            return [*found, *standing.presets_on_offer(found)], switching.missing(self._state.workspace)

        # While the index is being built, a reading is left to finish, or none would end.
        if not (self._jobs.is_working_on("lessons") and self._state.history.progress):
            self._jobs.work("lessons", find, lambda found: self._take(*found), self._failed)

    def _failed(self, error: WarmError) -> None:
        self.every, self.problem = [], str(error)
        self._changed(False)

    def _take(self, found: list[Standing], to_do: list[str], first_counts: bool = False) -> None:
        self.every = [each._replace(breaches=self._counts.get(_counted_by(each))) for each in found]
        self.to_do, self.problem = to_do, ""
        self._changed(first_counts)
        self._count(self.every)

    def _count(self, lessons: list[Standing]) -> None:
        """A count of the same lessons is left to finish, and is then made again if the history has moved on."""
        browser, sessions, keys = self._state.browser, self._state.history.sessions, list(map(_counted_by, lessons))
        inputs = (sessions, keys, [each.held for each in lessons])
        if inputs == self._counted or (self._jobs.is_working_on("counts") and self._counting == set(keys)):
            return

        is_whole = not self._state.history.progress

        def take(counted: Counted) -> None:
            first, self._has_whole_counts = not self._has_whole_counts, is_whole
            self.week, self._counted = counted.week, inputs
            self._counts = dict(zip(keys, counted.lessons, strict=True))
            self._take(self.every or [], self.to_do, first)

        def failed(error: WarmError) -> None:
            self.problem = f"The lessons cannot be counted. {error}"
            self._changed(False)

        self._counting, taught = set(keys), [each.taught for each in lessons]
        self._jobs.work("counts", lambda cancelled: breaches.count(browser, taught, sessions, cancelled), take, failed)
