"""Change the tray, and turn it into a template."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.curating import mining
from warm_tui.curating import tray as stored
from warm_tui.curating.suggest import DEFAULT_COUNT, Suggestion
from warm_tui.curating.tray import Picks, Tray
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import PairEntry
from warm_tui.history.projects import projects_of
from warm_tui.history.search import Match
from warm_tui.history.verdicts.outcome import FAILED
from warm_tui.templates import collection
from warm_tui.templates.examples import from_pair, unusable
from warm_tui.templates.model import Example, Scope, Template, parse_tags, scoped
from warm_tui.templates.rendering import seed_of_tidy
from warm_tui.templates.steps import in_order, without
from warm_tui.workspace import Workspace

SESSIONS_CONSIDERED = 50


def tray(workspace: Workspace) -> Tray:
    return stored.load(workspace.home)


def tokens(picks: Picks) -> int:
    return seed_of_tidy(picks).tokens if picks else 0


def status(picks: Picks, total: int | None = None) -> str:
    return f"tray: {len(picks)} · ~{tokens(picks) if total is None else total:,} tokens" if picks else ""


def change(workspace: Workspace, how: Callable[[Picks], Sequence[Example]]) -> Tray:
    return stored.change(workspace.home, lambda now: now.holding(in_order(how(now.picks))))


def add(workspace: Workspace, examples: Sequence[Example]) -> Tray:
    return change(workspace, lambda picks: [*picks, *(e for e in examples if all(e.source != p.source for p in picks))])


def drop(workspace: Workspace, ref: str) -> Tray:
    return change(workspace, lambda picks: without(picks, [at for at, pick in enumerate(picks) if pick.source == ref]))


def toggle(browser: Browser, entry: PairEntry) -> Tray:
    """Pick a pair, or unpick it."""
    if any(pick.source == entry.ref for pick in tray(browser.workspace).picks):
        return drop(browser.workspace, entry.ref)
    return add(browser.workspace, [from_pair(browser.load_one(entry), browser.workspace.thresholds.result_chars)])


def suggestions(browser: Browser, matches: Sequence[Match], held: Picks) -> list[Suggestion]:
    """Enough to fill the tray. Over many sessions, they come from the best-scoring."""
    if (room := DEFAULT_COUNT - len(held)) <= 0:
        raise WarmError(f"The tray has {len(held)} picks, and 3 to 5 do best. Unpick some to make room.")
    by_id = {session.id: (session, positions) for session, positions in matches}
    sessions = [session for session, _ in matches]
    best = mining.best_first(browser, sessions)[:SESSIONS_CONSIDERED] if len(sessions) > 1 else sessions
    if not (chosen := mining.best_of(browser, [by_id[session.id] for session in best], room, held)):
        raise WarmError("No unpicked pair here is ok, informative, harmless and within the budget.")
    return chosen


def undo(workspace: Workspace, *, redo: bool = False) -> Tray:
    return stored.change(workspace.home, Tray.redone if redo else Tray.undone)


def examples_of_range(browser: Browser, entries: Sequence[PairEntry]) -> list[Example]:
    """Passes over the pairs that failed or cannot be examples, and tells how many."""
    pairs = [pair for pair in browser.load(entries) if pair.verdict is not FAILED and not unusable(pair)]
    if skipped := len(entries) - len(pairs):
        browser.workspace.tell(f"Passed over {plural(skipped, 'pair')} that failed or cannot be an example.")
    return [from_pair(pair, browser.workspace.thresholds.result_chars) for pair in pairs]


def swapped(examples: Sequence[Example], one: int, other: int) -> Picks:
    order = list(examples)
    if 0 <= one < len(order) and 0 <= other < len(order):
        order[one], order[other] = order[other], order[one]
    return in_order(order)


def _take_out(workspace: Workspace, saved: Picks) -> None:
    # Another app may have picked more in the meantime, and those picks stay.
    change(workspace, lambda picks: [pick for pick in picks if pick not in saved])


def folders_of(browser: Browser, picks: Picks) -> list[str]:
    """The projects that the picks come from, if each comes from one."""
    with suppress(WarmError):
        return list(projects_of(browser.session(each).info.cwd for each in {pick.session_id for pick in picks}))
    return []


def save_as(
    browser: Browser,
    picks: Picks,
    name: str,
    description: str = "",
    tags: str = "",
    scope: Scope = Scope.FIT,
    folders: Sequence[str] = (),
) -> Template:
    template = mining.from_picks(browser, name, picks)
    template = replace(template, description=description, tags=parse_tags(tags), **scoped(scope, folders))
    saved = collection.save(browser.workspace, template, "create")
    _take_out(browser.workspace, picks)
    return saved


def add_to(browser: Browser, picks: Picks, name: str) -> Template:
    template = mining.with_picks(browser, collection.store(browser.workspace).load(name), picks)
    saved = collection.save(browser.workspace, template, "add")
    _take_out(browser.workspace, picks)
    return saved
