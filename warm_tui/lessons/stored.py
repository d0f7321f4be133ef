"""A model's draft as the ledger keeps it: its rule, and where its evidence is. It holds no text of a session."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import msgspec

from warm_tui.core.ledger import drafts
from warm_tui.core.ledger.database import Ledger
from warm_tui.history.browser import Browser
from warm_tui.history.failures.records import Failure
from warm_tui.history.index.entries import Session
from warm_tui.lessons.draft import Draft
from warm_tui.lessons.recurring import NO_CAUSE, Mistake, Occurrence, Said


class Evidence(msgspec.Struct, frozen=True):
    """`mistakes` are cited whole, so their later failures count too. `replaces` has all that the draft stands for.

    `pairs` and `said` give a session's id with the position of a call, or with the number of a turn.
    """

    mistakes: tuple[str, ...] = ()
    replaces: tuple[str, ...] = ()
    pairs: tuple[tuple[str, int], ...] = ()
    said: tuple[tuple[str, int], ...] = ()

    def __or__(self, other: "Evidence") -> "Evidence":
        both = zip(msgspec.structs.astuple(self), msgspec.structs.astuple(other), strict=True)
        return Evidence(*(tuple(dict.fromkeys((*mine, *theirs))) for mine, theirs in both))


class StoredDraft(msgspec.Struct, frozen=True):
    draft: Draft
    evidence: Evidence
    model: str

    @property
    def key(self) -> str:
        return f"draft {self.draft.rule}"


def every(ledger: Ledger) -> list[StoredDraft]:
    found = []
    for text in drafts.every(ledger):
        with suppress(msgspec.MsgspecError):  # A draft is only a proposal, and the others are still good.
            found.append(msgspec.json.decode(text, type=StoredDraft))
    return found


def keep(ledger: Ledger, stored: StoredDraft) -> None:
    drafts.keep(ledger, Mistake(stored.key, "", []).id, msgspec.json.encode(stored).decode())


def mistake_of(
    browser: Browser, stored: StoredDraft, sessions: Mapping[str, Session], counted: Mapping[str, Mistake]
) -> Mistake:
    """With as much of its evidence as these sessions and mistakes, each by its id, still hold."""
    evidence = stored.evidence
    whole = (each for cited in evidence.mistakes if cited in counted for each in counted[cited].occurrences)
    found = {(each.session.id, each.failure.position): each for each in whole}
    found |= _occurrences(browser, [pair for pair in evidence.pairs if pair not in found], sessions)
    said = [Said(sessions[session_id], turn) for session_id, turn in evidence.said if session_id in sessions]
    return Mistake(stored.key, stored.draft.rule, _newest_first(found.values()), said=said)


def _occurrences(
    browser: Browser, pairs: Sequence[tuple[str, int]], sessions: Mapping[str, Session]
) -> dict[tuple[str, int], Occurrence]:
    own = [sessions[session_id] for session_id in dict(pairs) if session_id in sessions]
    failures = {(session.id, each.position): each for session, found in browser.failures(own) for each in found}
    tools = {session.id: browser.pairs(session.id).tools for session in own}
    return {
        (session_id, at): Occurrence(
            sessions[session_id], failures.get((session_id, at)) or Failure(at, tools[session_id][at], NO_CAUSE)
        )
        for session_id, at in pairs
        if at < len(tools.get(session_id, ()))
    }


def _newest_first(found: Iterable[Occurrence]) -> list[Occurrence]:
    return sorted(found, key=lambda each: (-each.session.info.started_at, each.session.id, each.failure.position))
