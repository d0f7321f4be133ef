"""Pack extracts into a bounded number of requests. Nothing is asked yet."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from itertools import count

from warm_tui.core.display import one_line
from warm_tui.core.ledger import drafts
from warm_tui.core.seeds.seed import estimate_tokens
from warm_tui.history.browser import Browser
from warm_tui.history.index.entries import DRAFTING_MARK, Session
from warm_tui.instructions.written import told_to
from warm_tui.lessons import listing, taught
from warm_tui.lessons.model import extracts, results, turns
from warm_tui.lessons.model.episodes import Writer, Written
from warm_tui.lessons.model.extracts import Extract
from warm_tui.lessons.model.secrets import masker_for
from warm_tui.lessons.model.sending import Watcher
from warm_tui.templates.cleaning.cleaner import RULE, Cleaner
from warm_tui.templates.cleaning.masking import Masker, masked

# Of the requests, this many are for groups of calls, and one more is for what the user typed.
REQUESTS_FOR_GROUPS = 3
# Results that recur take as many of these as failures leave.
GROUPS = extracts.GROUPS + 12
# The share of a request that the rules which are already decided on may take.
DECIDED_SHARE = 0.15
GATHERING = "Gathering the evidence…"
_HEADING_TOKENS = 6


@dataclass(frozen=True)
class Request:
    """`extracts` are by id. `cleaner` knows the secrets that were taken out of them."""

    opening: str
    extracts: dict[str, Written]
    cleaner: Cleaner

    @cached_property
    def text(self) -> str:
        shown = (f"## {name}: {written.text}" for name, written in self.extracts.items())
        return "\n\n".join([self.opening, "# Extracts", *shown, "# End of the extracts\nNow give the JSON array.\n"])

    @cached_property
    def tokens(self) -> int:
        return estimate_tokens(self.text)


def requests_for(browser: Browser, shared: Sequence[Session], again: bool, watcher: Watcher) -> list[Request]:
    """Return the requests about these sessions. The same history and lessons always give the same ones."""
    workspace, cancelled = browser.workspace, watcher.cancelled
    listed = listing.every(browser, shared, cancelled)
    with workspace.ledger(create=False) as ledger:
        asked = set() if again else drafts.asked(ledger)
    masker, budget = masker_for(browser, watcher), workspace.thresholds.request_tokens
    # A draft's rule may tell of its sessions, so only those with evidence in the sessions that are sent are named.
    dismissed = [each.rule for each in listed if each.dismissal]
    drafted = [each.rule for each in listed if each.written and not again]
    taught_rules = [each.lesson.rule for each in taught.every(workspace) if not each.lesson.is_personal]
    opening = _opening(taught_rules, dismissed, drafted, budget)
    opening = masker.cleaner.text(opening, RULE) + _instructions(browser, shared, masker, watcher)
    room, writer = budget - estimate_tokens(Request(opening, {}, masker.cleaner).text), Writer(browser, masker)
    cleaned = count(1)

    def written(chosen: Iterable[Extract]) -> Iterator[Written]:
        for extract in chosen:
            watcher.report(f"{GATHERING} cleaning extract {next(cleaned):,}")
            yield writer.write(extract)

    recurring, once = extracts.of_failures(listed, again)
    # Those that are decided on count too, or each run would fill their places with ever less telling results.
    left = GROUPS - min(extracts.GROUPS, sum(each.mistake.recurs and not each.written for each in listed))
    groups = [*_in_turn(recurring, results.recurring(browser, shared, left, cancelled)), *once]
    packed = _packed(written(each for each in groups if each.key not in asked), room, REQUESTS_FOR_GROUPS)
    # The turns that would fit are chosen first, or each run would send the next, ever less likely, batch of old ones.
    ranked = turns.ranked(browser, shared, listed, cancelled)
    fitting = next(iter(_packed(written(turn.extract for turn in ranked), room, 1)), [])
    wanted = turns.to_ask(ranked[: len(fitting)], asked)
    said = [own] if (own := [each for each in fitting if each.extract.key in wanted]) else []
    if packed and said and _tokens([*packed[-1], *said[0]]) <= room:
        packed[-1] += said.pop()
    numbered = ({f"E{number}": each for number, each in enumerate(own, 1)} for own in (*packed, *said))
    return [Request(opening, each, masker.cleaner) for each in numbered]


def _opening(taught_rules: Sequence[str], dismissed: Sequence[str], drafted: Sequence[str], budget: int) -> str:
    texts = (files(__package__).joinpath(name).read_text("utf-8") for name in ("instructions.txt", "checks.txt"))
    parts = [DRAFTING_MARK, *map(str.strip, texts)]
    room = DECIDED_SHARE * budget
    drafted = [rule for rule in drafted if rule not in taught_rules and rule not in dismissed]
    for state, rules in (("taught", taught_rules), ("dismissed", dismissed), ("drafted", drafted)):
        lines = [f"- {one_line(rule, 200)}" for rule in rules if (room := room - estimate_tokens(rule) - 2) > 0]
        parts += ["\n".join([f"# Already {state}: do not write these again", *lines])] if lines else []
    return "\n\n".join(parts)


def _instructions(browser: Browser, shared: Sequence[Session], masker: Masker, watcher: Watcher) -> str:
    """Name only those that a session which is sent was told: the others may be private."""
    room = DECIDED_SHARE * browser.workspace.thresholds.request_tokens
    rules = told_to(browser, {each.id for each in shared}, watcher.cancelled)
    fitting = [rule for rule in rules if (room := room - estimate_tokens(rule) - 2) > 0]
    for rule in fitting:
        masker.learn_typed(rule)
    lines = [f"- {one_line(masked(masker.typed(rule)), 400)}" for rule in fitting]
    heading = "\n\n# Already in the agent's own files: where the extracts show one being broken, use its very words"
    return "\n".join([heading, *lines]) if lines else ""


def _in_turn(failures: Sequence[Extract], recurring_results: Sequence[Extract]) -> list[Extract]:
    """Two of the first for each of the second, so that a small budget has the best of both."""
    placed = [*enumerate(failures), *((2 * at + 1, each) for at, each in enumerate(recurring_results))]
    return [extract for _, extract in sorted(placed, key=lambda each: each[0])]


def _tokens(written: Iterable[Written]) -> int:
    return sum(estimate_tokens(each.text) + _HEADING_TOKENS for each in written)


def _packed(written: Iterable[Written], room: int, most: int) -> list[list[Written]]:
    packed: list[list[Written]] = []
    left = 0
    for each in written:
        if (tokens := _tokens([each])) > room:
            continue
        if tokens > left:
            if len(packed) == most:
                break
            packed.append([])
            left = room
        packed[-1].append(each)
        left -= tokens
    return packed
