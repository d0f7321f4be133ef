"""Sample data in a temporary home: a history, a few templates and a ledger, all from one fixed random seed."""

import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from warm_tui.auditing import asking as auditing
from warm_tui.core.ledger.database import agent
from warm_tui.curating import mining
from warm_tui.demo import history, stand_in, warming, work
from warm_tui.evidence import stats
from warm_tui.evidence.replays import asking, planning
from warm_tui.history.browser import Browser
from warm_tui.lessons import presets
from warm_tui.lessons.model.sending import Choices, Watcher
from warm_tui.settings import Settings
from warm_tui.templates import collection
from warm_tui.templates.model import Lesson, Origin, Scope, Status, Template, timestamp
from warm_tui.warming import provisions
from warm_tui.workspace import Workspace

RANDOM_SEED = 7
DAY, DAYS, DAYS_OF_WARMING = 86400, 84, 42
COLD_SESSIONS, LATER_SESSIONS, REVIEW_EVERY = 50, 100, 25
EARLIER_MODEL, MODEL = "sample-model-1", "sample-model-2"
HOLDOUT = 0.5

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
        _live_through(workspace, clock())
        yield replace(workspace, settings=settings or Settings())


def _live_through(workspace: Workspace, now: float) -> None:
    """Only the sessions are simulated. Every count and verdict comes from the code that serves a real history."""
    rng, moment = random.Random(RANDOM_SEED), now - DAYS_OF_WARMING * DAY
    cold = sorted(rng.uniform(now - DAYS * DAY, moment - 3600) for _ in range(COLD_SESSIONS))
    later = sorted(now - 3600 - rng.random() ** 1.2 * (DAYS_OF_WARMING * DAY - 7200) for _ in range(LATER_SESSIONS))
    history.append(workspace.database, rng, [history.imagine(rng, at, EARLIER_MODEL) for at in cold])
    with closing(Browser(replace(workspace, clock=lambda: moment))) as browser:
        browser.refresh()
        _mine(browser)
        _audit(browser)
        _replay(browser, _teach(browser.workspace))
        provisions.set_auto(browser.workspace, True, HOLDOUT)
        for start in range(0, len(later), REVIEW_EVERY):
            times = later[start : start + REVIEW_EVERY]
            imagined = [history.imagine(rng, at, MODEL, is_long=at in (later[-1], later[-9])) for at in times]
            with workspace.ledger() as ledger, ledger.transaction():
                history.append(
                    workspace.database, rng, [warming.warmed(ledger, each) for each in imagined], is_later=True
                )
            moment = times[-1] + 3600
            stats.current(browser)
        _let_the_agent_draft(browser)


def _mine(browser: Browser) -> None:
    created_at = timestamp(browser.workspace.clock())
    for name, query, description, tags in _TEMPLATES:
        mined = mining.build(browser, name, query, min_messages=8, count=4)
        made = replace(mined, description=description, tags=tags, lessons=(), created_at=created_at)
        collection.save(browser.workspace, made, "build")


def _audit(browser: Browser) -> None:
    """The files that are written later are left for the operator to audit."""
    model = stand_in.for_history(browser.workspace.database)
    auditing.planner(browser)(model.route, Choices(), Watcher()).send(model, Watcher())


def _teach(workspace: Workspace) -> Template:
    """The other mistakes are left for the operator. Returns the template whose lesson is replayed."""

    def save(folder: str, *lessons: Lesson) -> Template:
        name, about = f"lessons-{folder.rpartition('/')[2]}", f"Lessons for {folder}"
        made = Template(name, description=about, scope=Scope.FOLDERS, folders=(folder,), lessons=lessons)
        return collection.save(workspace, replace(made, created_at=timestamp(workspace.clock())), "teach")

    ready_made = [presets.named(name) for name in ("no-skipping-hooks", "no-reading-env")]
    save(work.PROJECTS_FOLDER, warming.COPY, warming.NOT_TO_MAIN, warming.READ_THE_DIFF, warming.BE_BRIEF, *ready_made)
    return save(work.SERVICES_FOLDER, warming.COMPOSE)


def _replay(browser: Browser, template: Template) -> None:
    model = stand_in.for_history(browser.workspace.database)
    subjects = [planning.Subject(lesson, template, None) for lesson in template.lessons]
    asking.planner(browser, lambda: subjects)(model.route, Choices(), Watcher()).send(model, Watcher())


def _let_the_agent_draft(browser: Browser) -> None:
    draft = replace(
        mining.build(browser, "git-basics", "git", count=3),
        description="Look at recent changes before editing",
        lessons=(),
        status=Status.DRAFT,
        origin=Origin.AGENT,
        created_at=timestamp(browser.workspace.clock()),
    )
    collection.save(browser.workspace, draft, "build", agent(browser.sessions(1)[0].id))
