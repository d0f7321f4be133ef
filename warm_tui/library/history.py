"""The sessions and pairs of a history."""

from dataclasses import dataclass
from itertools import islice

from warm_tui.history import search
from warm_tui.history.classify import Category, TaskType
from warm_tui.history.index.entries import PairEntry, Session
from warm_tui.history.search import PairList
from warm_tui.library.arguments import checked_limit, checked_text, opened_history
from warm_tui.workspace import PathLike


@dataclass(frozen=True)
class SessionSummary:
    """`arm` is "warm", "cold" for one that was held out, or None."""

    id: str
    title: str
    source: str
    model: str
    started_at: float
    messages: int
    calls: int
    failed: int
    score: float | None
    category: Category
    task_type: TaskType
    arm: str | None


@dataclass(frozen=True)
class PairSummary:
    ref: str
    session_id: str
    tool: str
    subject: str
    verdict: str
    reason: str


def pair_summary(entry: PairEntry) -> PairSummary:
    return PairSummary(entry.ref, entry.session_id, entry.tool, entry.subject, str(entry.verdict), entry.place.reason)


def list_sessions(
    query: str = "", limit: int = 0, *, db: PathLike | None = None, home: PathLike | None = None
) -> list[SessionSummary]:
    """Return the sessions that match a query, newest first."""
    with opened_history(home, db) as browser:
        found, arms = search.hits(browser, checked_text(query, "query"), browser.sessions()), browser.arms()
        return [_session_summary(hit.session, arms.get(hit.session.id)) for hit in islice(found, checked_limit(limit))]


def _session_summary(session: Session, arm: str | None) -> SessionSummary:
    info, tally = session.info, session.tally
    return SessionSummary(
        id=info.id,
        title=session.title,
        source=info.source,
        model=info.model,
        started_at=info.started_at,
        messages=tally.messages,
        calls=tally.calls,
        failed=tally.failed,
        score=session.score,
        category=Category(session.category),
        task_type=TaskType(session.task_type),
        arm=arm,
    )


def list_pairs(
    query: str = "", session: str = "", limit: int = 0, *, db: PathLike | None = None, home: PathLike | None = None
) -> list[PairSummary]:
    with opened_history(home, db) as browser:
        within = [browser.session(checked_text(session, "session"))] if session else browser.sessions()
        found = PairList(browser.pairs, search.matches(browser, checked_text(query, "query"), within))
        return [pair_summary(entry) for entry in islice(found, checked_limit(limit)) if entry]
