"""Find the past calls that failed with a lesson's sign."""

from collections.abc import Iterable, Sequence

from warm_tui.core.cancelling import IsCancelled, never
from warm_tui.core.checks.signs import Sign, plain_text
from warm_tui.core.sessions.reminders import without_reminder
from warm_tui.hermes.calls import own_result
from warm_tui.hermes.content import readable_text
from warm_tui.hermes.tools import canonical
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import Session
from warm_tui.history.verdicts.outcome import FAILED


def failures_with(
    browser: Browser, signs: Iterable[Sign], sessions: Sequence[Session], cancelled: IsCancelled = never
) -> dict[Sign, dict[str, list[int]]]:
    """Return for each sign the positions of those calls, by session's id. Each result is read once."""
    found: dict[Sign, dict[str, list[int]]] = {sign: {} for sign in signs}
    tools, failing = {canonical(sign.tool) for sign in found if sign}, [each for each in sessions if each.tally.failed]
    if not (tools and failing):
        return found
    with browser.history() as history:
        for session, pairs in browser.scan(failing, cancelled):
            for call in (call for call in pairs.calls() if call.verdict is FAILED and canonical(call.tool) in tools):
                place = pairs.places[call.position]
                row = history.fetch(session.id, [place.result_id]).get(place.result_id)
                text = plain_text(without_reminder(readable_text(own_result(place.call_id, row[2])))) if row else ""
                for sign in (sign for sign in found if sign.is_in(call.tool, text)):
                    found[sign].setdefault(session.id, []).append(call.position)
    return found
