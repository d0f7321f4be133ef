"""The past failures that bear a sign, and whether a call that failed has since begun to work."""

from collections.abc import Collection, Iterator, Sequence

from warm_tui.core.errors import WarmError
from warm_tui.core.signs import Sign, plain_text
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.tools import canonical
from warm_tui.history.browser import Browser
from warm_tui.history.cancelling import Cancelled, IsCancelled, never
from warm_tui.history.failures import changes, records
from warm_tui.history.failures.records import Failure
from warm_tui.history.index.entries import SEPARATOR, PairEntry, Session
from warm_tui.history.verdicts.outcome import OK
from warm_tui.lessons.recurring import Occurrence

# A call works again if it did so in this many of the newest sessions, and has not failed since.
WORKING_SESSIONS, SESSIONS_SEARCHED = 2, 200


def borne(
    browser: Browser,
    signs: Collection[Sign],
    sessions: Sequence[Session],
    cancelled: IsCancelled = never,
    before: float = float("inf"),
) -> Iterator[tuple[Sign, Occurrence]]:
    """Each failure that bears one of the signs, among each session's first `before` calls."""
    for session, failures in browser.failures(sessions):
        if cancelled():
            raise Cancelled
        unsure: dict[int, tuple[Failure, list[Sign]]] = {}
        for failure in (failure for failure in failures if failure.position < before):
            for sign in (sign for sign in signs if sign.text and canonical(sign.tool) == failure.tool):
                if sign.is_in(failure.tool, failure.cause.line):
                    yield sign, Occurrence(session, failure)
                else:  # The index has only the line that gave the cause.
                    unsure.setdefault(failure.position, (failure, []))[1].append(sign)
        pairs = browser.pairs(session.id) if unsure else None
        wanted = {pairs[at].ref: at for at in unsure if at < len(pairs)} if pairs else {}
        for pair in browser.load(pairs[at] for at in wanted.values()) if pairs else ():
            failure, open_signs = unsure[wanted[pair.ref]]
            text = plain_text(readable_text(pair.result))
            yield from ((sign, Occurrence(session, failure)) for sign in open_signs if sign.is_in(pair.tool, text))


def failure_at(browser: Browser, ref: str) -> tuple[PairEntry, Failure] | None:
    """None if Hermes has since pruned it, or it is no longer judged a failure."""
    try:
        entry = browser.entry(ref)
        failures = browser.failures([browser.session(entry.session_id)])
    except WarmError:
        return None
    return next(((entry, each) for _, own in failures for each in own if each.position + 1 == entry.number), None)


def works_again(browser: Browser, ref: str, sessions: Sequence[Session]) -> bool:
    """Whether, since its mistake was last made, the failed call or its missing program has worked as it stood."""
    if (found := failure_at(browser, ref)) is None:
        return False
    entry, failure = found
    newest = sorted(sessions, key=lambda session: -session.info.started_at)[:SESSIONS_SEARCHED]
    made = {
        session.id for session, own in browser.failures(newest) if any(f.cause.key == failure.cause.key for f in own)
    }
    missing = failure.cause.kind in (records.PROGRAM, records.BROKEN)
    # A call that needs a step first, or another folder, reads the same when it is made rightly.
    if not missing and (
        failure.fix is None
        or browser.pairs(entry.session_id)[failure.fix.position].subject == entry.subject
        or failure.fix.change.kind == changes.STEP
    ):
        return False
    working = 0
    for session, (verdicts, subjects) in browser.columns(newest, "verdicts", "subjects"):
        if session.id in made:
            break
        worked = (text for letter, text in zip(verdicts, subjects.split(SEPARATOR), strict=False) if letter == OK[0])
        working += any(
            text.split()[:1] == [failure.cause.culprit] if missing else text == entry.subject for text in worked
        )
    return working >= WORKING_SESSIONS
