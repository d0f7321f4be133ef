"""The past failures that bear a sign."""

from collections.abc import Sequence

from warm_tui.core.signs import Sign, plain_text
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.tools import canonical
from warm_tui.history.browser import Browser
from warm_tui.history.cancelling import Cancelled, IsCancelled, never
from warm_tui.history.index.entries import PairEntry, Session
from warm_tui.history.pairs import Pair
from warm_tui.history.verdicts.outcome import FAILED


def bears(pair: Pair, sign: Sign) -> bool:
    return sign.is_in(pair.tool, plain_text(readable_text(pair.result)))


def failures_with(
    browser: Browser, sign: Sign, sessions: Sequence[Session], cancelled: IsCancelled = never
) -> list[PairEntry]:
    """In the order of `sessions`, and within one in the order of its calls."""
    found = []
    for session in sessions:
        if cancelled():
            raise Cancelled
        if session.tally.failed:
            pairs = browser.pairs(session.id)
            failed = {e.ref: e for e in pairs if e.verdict is FAILED and canonical(e.tool) == canonical(sign.tool)}
            found += [failed[pair.ref] for pair in browser.load(failed.values()) if bears(pair, sign)]
    return found
