"""Which of the evidence that a draft cites bears it out, and whether its check catches that."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from warm_tui.core.checks.advised import quoted_in
from warm_tui.core.checks.check import Check, Kind
from warm_tui.core.checks.judge import Placed
from warm_tui.history.browser import Browser
from warm_tui.history.failures.particulars import gist_of
from warm_tui.lessons import trying
from warm_tui.lessons.model.extracts import CALLS_TRIED, Extract
from warm_tui.lessons.recurring import Occurrence, Said
from warm_tui.lessons.stored import Evidence
from warm_tui.lessons.vetting import names_in

# A broken order, or an edit to the wrong file, may show in a failure this many calls later.
CALLS_UNTIL_IT_SHOWS = 10

_NAME = re.compile(r"[\w.-]*\w")


class Breaches:
    """The calls that break a check, in the sessions of some extracts."""

    def __init__(self, browser: Browser, check: Check, cited: Sequence[Extract]) -> None:
        self._browser, self._check, self._cited = browser, check, cited
        sessions = list({each.id: each for extract in cited for each in extract.sessions}.values())
        # The history seldom shows the branch.
        (tried,) = trying.try_checks(browser, [Placed(replace(check, on_branch=()))], sessions)
        self._broken = {session.id: positions for session, positions in tried.calls}
        self._kept = {session.id: positions for session, positions in tried.kept}

    def explain(self, call: Occurrence) -> bool:
        """Return whether this call is one of them, or may have failed because of one."""
        before = 0 if self._check.kind is Kind.COMMAND else CALLS_UNTIL_IT_SHOWS
        return any(0 <= call.failure.position - at <= before for at in self._broken.get(call.session.id, ()))

    def meet_the_evidence(self) -> bool:
        calls = (each for extract in self._cited for each in extract.calls[:CALLS_TRIED])
        said = (extract.said for extract in self._cited if extract.said)
        return any(map(self.explain, calls)) or any(map(self._is_about, said))

    def _is_about(self, said: Said) -> bool:
        """What the user asks for each time may never have been done wrong, so a call that kept the rule counts too."""
        turns = [place.turn for place in self._browser.pairs(said.session.id).places]
        around = (max((turn for turn in turns if turn < said.turn), default=0), said.turn)
        judged = (*self._broken.get(said.session.id, ()), *self._kept.get(said.session.id, ()))
        return any(turns[at] in around for at in judged if at < len(turns))


def claimed_by(browser: Browser, rule: str, cited: Sequence[Extract], breaches: Breaches) -> tuple[Evidence, int]:
    """Return the evidence that bears the rule out, and how many sessions that is from."""
    evidence, sessions = Evidence(), set[str]()
    for extract in _to_the_point(cited, rule, breaches):
        if said := extract.said:
            evidence |= Evidence(said=((said.session.id, said.turn),))
            sessions.add(said.session.id)
            continue
        claimed = _narrowed(browser, extract, rule, breaches) if extract.is_broad else extract.calls
        sessions |= {each.session.id for each in claimed}
        if (source := extract.source) and not extract.is_broad and len(claimed) == source.failures:
            evidence |= Evidence(mistakes=(source.id,), replaces=(source.id,))
        else:
            stands_for = (source.id,) if source and 2 * len(claimed) > source.failures else ()
            places = ((each.session.id, each.failure.position) for each in claimed[:CALLS_TRIED])
            evidence |= Evidence(replaces=stands_for, pairs=tuple(places))
    return evidence, len(sessions)


def _narrowed(browser: Browser, extract: Extract, rule: str, breaches: Breaches) -> Sequence[Occurrence]:
    """Return the calls of a broad group that break the check, or else that have the most of the rule's names.

    Where neither tells them apart, it claims only those that the model was shown.
    """
    calls = extract.calls[:CALLS_TRIED]
    if breaking := [each for each in calls if breaches.explain(each)]:
        return breaking
    names = {name for span in quoted_in(rule) for name in names_in(span)}
    scores = [sum(name in text for name in names) for text in _texts_of(browser, calls)]
    best = max(scores, default=0)
    return [each for each, score in zip(calls, scores, strict=True) if score == best > 0] or extract.episodes


def _texts_of(browser: Browser, calls: Sequence[Occurrence]) -> Iterator[str]:
    subjects = {name: browser.pairs(name).subjects for name in {each.session.id for each in calls}}
    for session, failure in ((each.session, each.failure) for each in calls):
        subject = "".join(subjects[session.id][failure.position : failure.position + 1])
        yield f"{failure.tool} {subject} {failure.cause.line}"


def _to_the_point(cited: Sequence[Extract], rule: str, breaches: Breaches) -> list[Extract]:
    """Return them without the other habits, which a model cites because the rule's own shows in the steps around them.

    A draft would count their sessions as its own, and hide them.
    """
    named = set(_NAME.findall(rule))

    def is_named(extract: Extract) -> bool:
        names = {name for each in extract.episodes for name in (each.failure.tool, each.failure.cause.program)}
        return not named.isdisjoint(names) or any(map(breaches.explain, extract.calls[:CALLS_TRIED]))

    def error_of(extract: Extract) -> str:
        cause = extract.calls[0].failure.cause
        return gist_of(cause.line, cause.program)

    habits = [each for each in cited if each.source and each.source.is_habit]
    own_errors = {error_of(each) for each in habits if is_named(each)}
    return [each for each in cited if not (own_errors and each in habits) or error_of(each) in own_errors]
