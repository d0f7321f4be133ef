"""Mistakes as the operator sees them: new, taught or dismissed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from warm_tui.core import dismissals
from warm_tui.core.display import one_line
from warm_tui.core.errors import LedgerError, WarmError
from warm_tui.core.lesson import Lesson, first_id
from warm_tui.core.signs import Sign
from warm_tui.history.browser import Browser
from warm_tui.history.cancelling import IsCancelled, never
from warm_tui.history.index.entries import Session
from warm_tui.lessons import drafting, recurring
from warm_tui.lessons.matching import failure_at
from warm_tui.lessons.recurring import Mistake, Way
from warm_tui.templates import summaries
from warm_tui.templates.model import Status
from warm_tui.workspace import Workspace

NEW, TAUGHT, DISMISSED = "new", "taught", "dismissed"


class Taught(NamedTuple):
    template: str
    lesson: Lesson


@dataclass(frozen=True)
class ListedMistake:
    """`dismissal` is the id under which it was dismissed."""

    mistake: Mistake
    taught: Taught | None = None
    dismissal: str = ""

    @property
    def state(self) -> str:
        return TAUGHT if self.taught else DISMISSED if self.dismissal else NEW

    @property
    def is_news(self) -> bool:
        """A habit that the operator has yet to decide on."""
        return self.state == NEW and self.mistake.recurs and self.mistake.is_habit

    @property
    def is_usually_shown(self) -> bool:
        return self.state == TAUGHT or (self.state == NEW and self.mistake.recurs)

    @cached_property
    def way(self) -> Way | None:
        return drafting.best_way(self.mistake)

    @cached_property
    def rule(self) -> str:
        """The lesson's, or else the draft."""
        return self.taught.lesson.rule if self.taught else drafting.rule_for(self.mistake, self.way)

    @property
    def key(self) -> str:
        """What the ledger calls its lesson, taught or drafted."""
        return self.taught.lesson.id if self.taught else first_id(self.rule, self.sign)

    @cached_property
    def sign(self) -> Sign:
        return self.taught.lesson.sign if self.taught else drafting.sign_of(self.mistake)


def every(browser: Browser, sessions: Sequence[Session]) -> list[ListedMistake]:
    found = recurring.find(browser, sessions)
    taught: dict[str, Taught] = {}
    for summary in summaries.of_all(browser.workspace)[0]:
        for lesson in summary.lessons if summary.status is Status.ACTIVE else ():
            if mistake := _source_of(browser, found, lesson.source) or _best_covered(found, lesson.sign):
                taught.setdefault(mistake.id, Taught(summary.name, lesson))
    ids = {mistake.id for mistake in found}
    dismissed = {}
    for each in _dismissals(browser.workspace):
        regrouped = None if each.mistake in ids else _best_covered(found, Sign(each.tool, each.sign), whole=True)
        dismissed[regrouped.id if regrouped else each.mistake] = each.mistake
    return [ListedMistake(mistake, taught.get(mistake.id), dismissed.get(mistake.id, "")) for mistake in found]


def _dismissals(workspace: Workspace) -> list[dismissals.Dismissal]:
    try:
        with workspace.ledger(create=False) as ledger:
            return dismissals.every(ledger)
    except LedgerError as error:
        workspace.tell(f"Dismissed mistakes are shown as new. {error}")
        return []


def _source_of(browser: Browser, found: Sequence[Mistake], ref: str) -> Mistake | None:
    if (source := failure_at(browser, ref)) is None:
        return None
    cause = source[1].cause
    return next((m for key in (f"{cause.key} {cause.culprit}", cause.key) for m in found if m.key == key), None)


def _best_covered(found: Sequence[Mistake], sign: Sign, whole: bool = False) -> Mistake | None:
    """The most repeated mistake whose failures mostly bear the sign. With `whole`, the sign must be its own."""
    for mistake in found:
        sample = [each.failure for each in mistake.occurrences[: drafting.SAMPLED]]
        covered = 2 * sum(sign.is_in(failure.tool, failure.cause.line) for failure in sample) >= len(sample)
        if covered and not (whole and drafting.sign_of(mistake) != sign):
            return mistake
    return None


def matching(
    browser: Browser, query: str, sessions: Sequence[Session], cancelled: IsCancelled = never
) -> list[ListedMistake]:
    """Those made in the sessions that match, and there only in calls that match. Plain words match a name too."""
    if not query.strip():
        return every(browser, sessions)
    matches = {session.id: positions for session, positions in browser.search(query, sessions, cancelled)}
    words = query.casefold().split()
    by_name = [each for each in every(browser, sessions) if all(word in each.mistake.name.casefold() for word in words)]
    return by_name or [
        each
        for each in every(browser, [session for session in sessions if session.id in matches])
        if any(failure.position in matches[session.id] for session, failure in each.mistake.occurrences)
    ]


def one(browser: Browser, mistake_id: str) -> ListedMistake:
    """By its id, or a unique start of that."""
    wanted = mistake_id.strip().lower()
    found = [each for each in every(browser, browser.sessions()) if wanted and each.mistake.id.startswith(wanted)]
    if len(found) != 1:
        what = "Several mistakes start with" if found else "There is no mistake"
        raise WarmError(f"{what} '{one_line(mistake_id, 40)}'. Give an id from `warm-tui mistakes list --all`.")
    return found[0]
