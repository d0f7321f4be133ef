"""Sample data in a temporary home: a history, a few templates and a ledger, all from one fixed random seed."""

import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from warm_tui.core import assignments, selection
from warm_tui.core.ledger import OPERATOR, Ledger, agent
from warm_tui.curating import mining
from warm_tui.demo import stand_in
from warm_tui.demo.history import write_history
from warm_tui.history.browser import Browser
from warm_tui.lessons import listing, teaching
from warm_tui.settings import Settings
from warm_tui.templates import collection
from warm_tui.templates.model import Origin, Status, timestamp
from warm_tui.workspace import Workspace

RANDOM_SEED = 7
SESSIONS = 140
DAYS_OF_WARMING = 24
HOLDOUT = 0.3

# Name, query, description, tags
_TEMPLATES = (
    ("fix-tests", "category:coding", "Find why a test fails, patch the code, run it again", ("python", "pytest")),
    ("service-triage", "category:ops", "Check a service, its logs and the disk", ("systemd", "docker")),
    ("read-the-docs", "category:research", "Compare libraries from their docs and release notes", ("web",)),
)


@contextmanager
def demo_workspace(now: float | None = None, settings: Settings | None = None) -> Iterator[Workspace]:
    """With `now`, the clock stands still at that moment."""
    with tempfile.TemporaryDirectory(prefix="warm-demo-", ignore_cleanup_errors=True) as folder:
        home = Path(folder)
        clock = time.time if now is None else lambda: now
        workspace = Workspace(home, home / "state.db", home / "cache", demo=True, clock=clock)
        workspace = replace(workspace, stand_in=stand_in.for_history(workspace.database))
        write_history(workspace.database, random.Random(RANDOM_SEED), SESSIONS, clock())
        with closing(Browser(workspace)) as browser:
            browser.refresh()
            _make_templates(browser)
            _assign(browser, random.Random(RANDOM_SEED))
        yield replace(workspace, settings=settings or Settings())


def _make_templates(browser: Browser) -> None:
    began = browser.workspace.clock() - DAYS_OF_WARMING * 86400
    then = replace(browser.workspace, clock=lambda: began)
    for name, query, description, tags in _TEMPLATES:
        mined = mining.build(browser, name, query, min_messages=8, count=4)
        made = replace(mined, description=description, tags=tags, lessons=(), created_at=timestamp(began))
        collection.save(then, made, "build")
    # One mistake is taught, and the rest are left for the operator.
    taught = next(each for each in listing.every(browser, browser.sessions()) if "docker" in each.mistake.name)
    teaching.teach(then, taught, teaching.current_lesson(browser, taught))
    draft = replace(
        mining.build(browser, "git-basics", "git", count=3),
        description="Look at recent changes before editing",
        lessons=(),
        status=Status.DRAFT,
        origin=Origin.AGENT,
        created_at=timestamp(browser.workspace.clock()),
    )
    collection.save(browser.workspace, draft, "build", agent(browser.sessions(1)[0].id))


def _assign(browser: Browser, rng: random.Random) -> None:
    """The arms are drawn after the sessions are written, so warm ones can have no advantage."""
    at = browser.workspace.clock() - DAYS_OF_WARMING * 86400
    sessions = [session for session in reversed(browser.sessions()) if session.info.started_at > at]
    with Ledger(browser.workspace.home, clock=lambda: at) as ledger, ledger.transaction():
        ledger.set("auto", True)
        ledger.set("holdout", HOLDOUT)
        ledger.log(OPERATOR, "auto", detail=str(assignments.mode(ledger)))
        for session in sessions:
            at = session.info.started_at
            if chosen := selection.for_session(ledger, browser.pairs(session.id).packed.requests):
                assignments.bind(ledger, session.id, assignments.draw(ledger, chosen, HOLDOUT, rng))
                if (given := assignments.of_session(ledger, session.id)) and given.seeding:
                    requests = session.tally.calls + 1
                    assignments.update(ledger, given.id, form="chat", attempts=requests, deliveries=requests)
