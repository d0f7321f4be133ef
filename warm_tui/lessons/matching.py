"""The past failures that bear a sign."""

from collections.abc import Collection, Iterator, Sequence

from warm_tui.core.checks.signs import Sign, plain_text
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.tools import canonical
from warm_tui.history.browser import Browser
from warm_tui.history.cancelling import Cancelled, IsCancelled, never
from warm_tui.history.failures.records import Failure
from warm_tui.history.index.entries import Session
from warm_tui.lessons.recurring import Occurrence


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
