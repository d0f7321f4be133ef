"""Mistakes as the operator sees them: each with its draft, and new, taught or dismissed."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate

from warm_tui.core.cancelling import IsCancelled, never
from warm_tui.core.checks.signs import Sign
from warm_tui.core.display import one_line
from warm_tui.core.errors import LedgerError, WarmError
from warm_tui.core.folders import overlap
from warm_tui.core.ledger import dismissals
from warm_tui.core.seeds.lesson import Basis, first_id
from warm_tui.history import search
from warm_tui.history.browser import Browser
from warm_tui.history.failures import records
from warm_tui.history.index.entries import Session
from warm_tui.history.population import chats_among
from warm_tui.instructions import written as instructions
from warm_tui.instructions.written import Written
from warm_tui.lessons import counting, grouping, recurring, signing, stored, taught
from warm_tui.lessons.comparing import contradicts, is_asked_for_by
from warm_tui.lessons.draft import Draft
from warm_tui.lessons.projects import RecentWork, failing_call
from warm_tui.lessons.recurring import Mistake
from warm_tui.lessons.stored import StoredDraft
from warm_tui.lessons.taught import TaughtLesson
from warm_tui.templates.cleaning.cleaner import ARGUMENTS, Cleaner
from warm_tui.workspace import Workspace

NEW, TAUGHT, DISMISSED = "new", "taught", "dismissed"
CALLS_CLEANED = 3
# Today's habits show in this many of the newest failures, and reading more would only keep the operator waiting.
RECENT_FAILURES = 10_000


class _History:
    """What the drafts of one listing share."""

    def __init__(self, browser: Browser, sessions: Sequence[Session], found: Sequence[Mistake]) -> None:
        self._browser, self._secrets = browser, browser.workspace.secrets()
        self.recent = RecentWork(browser, sessions)
        missing = (records.PROGRAM, records.BROKEN)
        self.broken = {each.cause.culprit for each in found if each.recurs and each.cause.kind in missing}

    @cached_property
    def chats(self) -> set[str]:
        return chats_among(self._browser.sessions())

    @cached_property
    def lessons(self) -> list[TaughtLesson]:
        return taught.every(self._browser.workspace)

    @cached_property
    def instructions(self) -> list[Written]:
        try:
            return instructions.every(self._browser)
        except WarmError as error:
            self._browser.workspace.tell_once(f"Drafts are not compared with your instructions. {error}")
            return []

    def cleaner_for(self, mistake: Mistake) -> Cleaner:
        """It knows each value that cleaning takes out of some of the mistake's calls, however plain a word that is."""
        cleaner = Cleaner(secrets=self._secrets)
        for each in recurring.entries(self._browser, mistake.sample(CALLS_CLEANED)):
            for entry in filter(None, (each.failed, each.worked)):
                cleaner.text(entry.subject, ARGUMENTS)
        cleaner.know({value: "SECRET" for value, note in cleaner.originals.items() if note.startswith("a secret")})
        return cleaner


@dataclass(frozen=True)
class ListedMistake:
    """`written` is set if a model wrote its draft, which then takes the place of the mistakes in `replaces`.

    `dismissal` is the id under which it was dismissed.
    """

    mistake: Mistake
    _history: _History = field(repr=False, compare=False)
    taught: TaughtLesson | None = None
    dismissal: str = ""
    written: StoredDraft | None = None
    replaces: Sequence["ListedMistake"] = ()
    is_replaced: bool = False

    @property
    def state(self) -> str:
        return TAUGHT if self.taught else DISMISSED if self.dismissal else NEW

    @cached_property
    def is_news(self) -> bool:
        """A habit that the operator has yet to decide on."""
        return self.state == NEW and not self.why_hidden

    @property
    def is_usually_shown(self) -> bool:
        return self.state == TAUGHT or self.is_news

    @cached_property
    def why_hidden(self) -> str:
        """Why it is no habit to teach against, in a word or two, or ""."""
        if self.is_replaced:
            return "redrafted"
        if not self.mistake.recurs:
            return "once"
        if not self.mistake.is_habit or self._is_a_guess():
            return "no habit"
        may_be_over = not self.written and failing_call(self.mistake)
        return "over" if may_be_over and self._history.recent.is_over(self.mistake, self.folders) else ""

    def _is_a_guess(self) -> bool:
        """The file was there, in a place that differs from session to session."""
        if self.written or self.mistake.cause.kind != records.PATH:
            return False
        found_elsewhere = sum(bool(each.failure.fix) for each in self.mistake.occurrences)
        return 2 * found_elsewhere > self.mistake.failures and not self.basis

    @cached_property
    def _cleaner(self) -> Cleaner:
        return self._history.cleaner_for(self.mistake)

    @cached_property
    def draft(self) -> Draft:
        return self.written.draft if self.written else counting.draft(self.mistake, self._cleaner, self._history.broken)

    @property
    def rule(self) -> str:
        """The lesson's, or else the draft's."""
        return self.taught.lesson.rule if self.taught else self.draft.rule

    @cached_property
    def basis(self) -> Basis | None:
        if self.taught:
            return self.taught.lesson.basis
        return self.draft.basis if self.written or counting.may_advise(self.mistake) else None

    @cached_property
    def folders(self) -> tuple[str, ...]:
        """Those that its lesson is for, or none for everywhere."""
        if self.taught or not (self.mistake.is_habit and self.mistake.recurs):
            return self.taught.folders if self.taught else ()
        return self._history.recent.folders_of(self.mistake, self.draft if self.basis else None)

    @property
    def chats(self) -> set[str]:
        """The ids of the history's chats, and of the sessions that those started."""
        return self._history.chats

    @cached_property
    def rests_on_chats(self) -> bool:
        """Whether a model wrote its draft from extracts in which somebody else may have typed."""
        return bool(self.written) and any(each.id in self.chats for each in self.mistake.made_in)

    @cached_property
    def contradicted(self) -> list[TaughtLesson]:
        """The lessons that its draft goes against, where both would apply."""
        opposed = (each for each in self._history.lessons if contradicts(self.draft, each.lesson))
        is_advice = self.is_news and self.basis
        return [each for each in opposed if overlap(each.folders, self.folders)] if is_advice else []

    @cached_property
    def _instructions(self) -> list[Written]:
        """Those that apply where its draft would."""
        every = self._history.instructions if self.is_news and self.basis else []
        return [each for each in every if overlap(each.folders, self.folders)]

    @cached_property
    def broken_instruction(self) -> Written | None:
        """The instruction that its draft only repeats."""
        return next((each for each in self._instructions if is_asked_for_by(self.draft, each)), None)

    @cached_property
    def contradicted_instructions(self) -> list[Written]:
        return [each for each in self._instructions if contradicts(self.draft, each)]

    @property
    def key(self) -> str:
        """What the ledger calls its lesson, taught or drafted."""
        return self.taught.lesson.id if self.taught else first_id(self.rule, self.sign)

    @cached_property
    def sign(self) -> Sign:
        if self.taught:
            return self.taught.lesson.sign
        if self.written:
            return signing.sign_of_written(self.draft, self.mistake, self._cleaner)
        return signing.sign_of(self.mistake, self._cleaner)


def _recent(sessions: Sequence[Session]) -> Sequence[Session]:
    """Return the newest sessions that hold `RECENT_FAILURES` failed calls between them, or all if they hold fewer."""
    newest_first = sorted(sessions, key=lambda session: -session.info.started_at)
    failures_so_far = list(accumulate(session.tally.failed for session in newest_first))
    return newest_first[: bisect_right(failures_so_far, RECENT_FAILURES) + 1]


def every(
    browser: Browser, sessions: Sequence[Session], cancelled: IsCancelled = never, whole: bool = False
) -> list[ListedMistake]:
    """Return those with a remedy first, then the other habits, each by the sessions that repeat them.

    They are counted in the recent sessions, or with `whole` in all.
    """
    counted = {each.id: each for each in grouping.find(browser, sessions if whole else _recent(sessions), cancelled)}
    dismissed, written = decisions(browser.workspace)
    by_id = {session.id: session for session in sessions} if written else {}
    drafted = [(stored.mistake_of(browser, each, by_id, counted), each) for each in written]
    history = _History(browser, sessions, list(counted.values()))
    listed = {mistake.id: ListedMistake(mistake, history) for mistake in counted.values()}
    listed |= {
        mistake.id: ListedMistake(mistake, history, written=each) for mistake, each in drafted if mistake.made_in
    }
    for given in history.lessons:
        if (own := _linked(listed, given.lesson.mistake, given.lesson.sign)) and not own.taught:
            listed[own.mistake.id] = replace(own, taught=given)
    for each in dismissed:
        if own := _linked(listed, each.mistake, Sign(each.tool, each.sign), exactly=True):
            listed[own.mistake.id] = replace(own, dismissal=each.mistake)
    for draft in [each for each in listed.values() if each.mistake.recurs and not each.dismissal]:
        if cited := [name for name in draft.written.evidence.replaces if name in listed] if draft.written else []:
            listed |= {name: replace(listed[name], is_replaced=True) for name in cited}
            listed[draft.mistake.id] = replace(draft, replaces=[listed[name] for name in cited])
    return sorted(listed.values(), key=_rank)


def _rank(listed: ListedMistake) -> tuple[bool, bool, int]:
    shown = listed.is_usually_shown
    return not shown, not (shown and (listed.taught or listed.basis)), -listed.mistake.sessions


def decisions(workspace: Workspace) -> tuple[list[dismissals.Dismissal], list[StoredDraft]]:
    try:
        with workspace.ledger(create=False) as ledger:
            return dismissals.every(ledger), stored.every(ledger)
    except LedgerError as error:
        workspace.tell_once(f"Dismissed mistakes are shown as new, and your model's drafts are left out. {error}")
        return [], []


def _linked(
    listed: Mapping[str, ListedMistake], mistake_id: str, sign: Sign, exactly: bool = False
) -> ListedMistake | None:
    """The mistake of that id. If another release grouped it otherwise, the most repeated one that bears the sign."""
    if mistake_id in listed or not sign:
        return listed.get(mistake_id)
    for each in listed.values():
        sample = [occurrence.failure for occurrence in each.mistake.occurrences[: signing.SAMPLED]]
        covered = 2 * sum(sign.is_in(failure.tool, failure.cause.line) for failure in sample) >= len(sample)
        if covered and not each.written and not (exactly and each.sign != sign):
            return each
    return None


def matching(
    browser: Browser, query: str, sessions: Sequence[Session], cancelled: IsCancelled = never, whole: bool = False
) -> list[ListedMistake]:
    """Those made in the sessions that match, and there only in calls that match. Plain words match a name too."""
    if not query.strip():
        return every(browser, sessions, cancelled, whole)
    matches = {session.id: positions for session, positions in search.matches(browser, query, sessions, cancelled)}
    words = query.casefold().split()

    def is_named(each: ListedMistake) -> bool:
        text = f"{each.mistake.name} {each.rule if each.is_usually_shown else ''}".casefold()
        return all(word in text for word in words)

    return list(filter(is_named, every(browser, sessions, cancelled, whole))) or [
        each
        for each in every(browser, [session for session in sessions if session.id in matches], cancelled, whole)
        if each.mistake.said or any(own.failure.position in matches[own.session.id] for own in each.mistake.occurrences)
    ]


def one(browser: Browser, mistake_id: str) -> ListedMistake:
    """By its id, or a unique start of that."""
    wanted = mistake_id.strip().lower()
    sessions = browser.sessions()

    def find(whole: bool) -> list[ListedMistake]:
        return [each for each in every(browser, sessions, whole=whole) if wanted and each.mistake.id.startswith(wanted)]

    found = find(whole=False) or find(whole=True)
    if len(found) != 1:
        what = "Several mistakes start with" if found else "There is no mistake"
        raise WarmError(f"{what} '{one_line(mistake_id, 40)}'. Give an id from `warm-tui mistakes list --all`.")
    return found[0]
