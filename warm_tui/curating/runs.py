"""Pick a request's calls as one example of several steps."""

from collections.abc import Sequence
from dataclasses import replace

from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.curating import mining, picking
from warm_tui.curating.tray import Picks, Tray
from warm_tui.hermes.tools import tool_info
from warm_tui.history.browser import Browser
from warm_tui.history.effects import only_looks
from warm_tui.history.index.entries import PairEntry
from warm_tui.history.pairs import Pair
from warm_tui.history.verdicts.outcome import FAILED
from warm_tui.templates import steps
from warm_tui.templates.examples import from_pair, unusable
from warm_tui.templates.model import MAX_EXAMPLES, Example
from warm_tui.templates.rendering import tokens_of


def _within_budget(pairs: Sequence[Pair], room: int, result_chars: int) -> list[Pair]:
    """Calls that only look give way, the largest first, since no later step depends on them."""
    sizes = {pair.ref: tokens_of(from_pair(replace(pair, earlier=tuple, later=tuple), result_chars)) for pair in pairs}
    looking = sorted((pair.ref for pair in pairs if only_looks(pair.tool, pair.whole_subject)), key=sizes.__getitem__)
    while looking and len(sizes) > 1 and sum(sizes.values()) > room:
        del sizes[looking.pop()]
    return [pair for pair in pairs if pair.ref in sizes]


def toggle(browser: Browser, entries: Sequence[PairEntry]) -> Tray:
    """Pick the calls of one request, or unpick them if they are picked. Tells what it passed over."""
    workspace, refs = browser.workspace, {entry.ref for entry in entries}
    held, chars = picking.tray(workspace).picks, workspace.thresholds.result_chars
    own = {pick.source: pick for pick in held if pick.source in refs}
    if len(own) == len(entries) or any(pick.follows for pick in own.values()):
        return picking.change(workspace, lambda picks: [pick for pick in picks if pick.source not in refs])
    if len(entries) > MAX_EXAMPLES:
        raise WarmError(f"This request has {len(entries):,} calls, and the tray holds {MAX_EXAMPLES}. Pick some.")
    sound = [
        pair
        for pair in browser.load(entries)
        if pair.verdict is not FAILED and not unusable(pair) and not tool_info(pair.tool).bookkeeping
    ]
    objected = mining.objected_refs(browser.pairs(entries[0].session_id))
    wanted = list(mining.unbroken(workspace, (pair for pair in sound if pair.ref not in objected)))
    room = workspace.thresholds.seed_budget - picking.tokens(tuple(pick for pick in held if pick.source not in refs))
    fitting = {pair.ref: pair for pair in _within_budget(wanted, room, chars)}
    run = [own.get(e.ref) or from_pair(fitting[e.ref], chars) for e in entries if e.ref in own or e.ref in fitting]
    counts = {
        "that failed or cannot be an example": len(entries) - len(sound),
        "that the user objected to, or a lesson is against": len(sound) - len(wanted),
        "that only looked, to keep to the budget": len(wanted) - len(fitting),
    }
    passed_over = "; ".join(f"{plural(count, 'call')} {why}" for why, count in counts.items() if count)
    if not run:
        raise WarmError(f"This request has only {passed_over}.")
    if passed_over:
        workspace.tell(f"Passed over {passed_over}.")

    def with_the_run(picks: Picks) -> list[Example]:
        rest = [pick for pick in picks if pick.source not in refs]
        unpicking = len(run) == len(own) == 1
        return rest if unpicking else [*rest, *steps.joined(run)]

    return picking.change(workspace, with_the_run)
