"""Make a template: from picks, from one session's best pairs, or from many sessions'."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from statistics import fmean

from msgspec.structs import replace as replace_in

from warm_tui.core.display import plural
from warm_tui.core.errors import WarmError
from warm_tui.core.seeds.lesson import broken_by
from warm_tui.core.vocabulary import content_words
from warm_tui.curating import habits, traits
from warm_tui.curating.suggest import DEFAULT_COUNT, Suggestion, suggest
from warm_tui.hermes.envelope import searchable_text
from warm_tui.hermes.tools import tool_info
from warm_tui.history import search
from warm_tui.history.browser import Browser
from warm_tui.history.classify import Category, TaskType
from warm_tui.history.failures.records import DECLINED, WORK
from warm_tui.history.index.entries import PairEntry, Session, SessionPairs
from warm_tui.history.objections import Made, objected_to
from warm_tui.history.outside import gives_orders
from warm_tui.history.pairs import Pair
from warm_tui.history.population import chats_among
from warm_tui.history.score import Tally
from warm_tui.history.search import Match, sort_sessions
from warm_tui.history.verdicts.outcome import FAILED, OK
from warm_tui.lessons import taught, teaching
from warm_tui.templates.examples import from_pair
from warm_tui.templates.model import Example, Origin, Status, Template, check_name, classes_of
from warm_tui.templates.rendering import seed_of_tidy
from warm_tui.templates.steps import joined_where_unbroken
from warm_tui.thresholds import Thresholds
from warm_tui.workspace import Workspace

MIN_MESSAGES, MAX_SESSIONS = 20, 20
MINED_EXAMPLES = range(3, 11)
# Suggestions are made from at most this many pairs, spread over the kinds of call.
CONSIDERED = 400
SESSIONS_SURVEYED = 300


def best_of(
    browser: Browser, matches: Sequence[Match], count: int = DEFAULT_COUNT, held: Sequence[Example] = ()
) -> list[Suggestion]:
    usual = habits.of_projects(browser, [session for session, _ in matches])
    return suggest(candidates(browser, matches), browser.workspace.thresholds, count, held, habits=usual)


def objected_refs(pairs: SessionPairs) -> set[str]:
    made = map(Made, (place.turn for place in pairs.places), pairs.tools, pairs.subjects)
    return {pairs[position].ref for position in objected_to(list(made), pairs.requests)}


def unbroken(workspace: Workspace, pairs: Iterable[Pair]) -> Iterator[Pair]:
    """Those that break no lesson in an active template."""
    lessons = [each.lesson for each in taught.every(workspace) if each.lesson.check]
    return (pair for pair in pairs if not broken_by(lessons, pair.tool, pair.arguments))


def candidates(browser: Browser, matches: Sequence[Match], shunned: Container[str] = ()) -> Iterable[Pair]:
    kinds: Counter[str] = Counter()
    ranked: list[tuple[int, int, PairEntry]] = []
    for session, positions in matches:
        objected = objected_refs(pairs := browser.pairs(session.id))
        for entry in (pairs[position] for position in positions if position < len(pairs)):
            if entry.verdict is OK and not tool_info(entry.tool).bookkeeping and entry.ref not in objected:
                kinds[kind := traits.kind_as_typed(entry.tool, entry.subject)] += 1
                ranked += [] if kind in shunned else [(kinds[kind], len(ranked), entry)]
        if len(ranked) > 20 * CONSIDERED:
            break
    considered = sorted(sorted(ranked)[:CONSIDERED], key=lambda item: item[1])
    return unbroken(browser.workspace, browser.load(entry for _, _, entry in considered))


def best_first(browser: Browser, sessions: Sequence[Session]) -> list[Session]:
    """The successful ones, by score, and then the others."""
    return sorted(
        sort_sessions(browser.without_trials(sessions), "score"), key=lambda session: not session.tally.is_successful()
    )


def named_pairs(browser: Browser, refs: Iterable[str], force: bool) -> list[Pair]:
    pairs = [browser.load_one(browser.entry(ref)) for ref in dict.fromkeys(refs)]
    for pair in pairs:
        if pair.verdict is FAILED and not force:
            raise WarmError(
                f"{pair.ref} failed ({pair.reason}), and models imitate examples. Give --force to take it anyway."
            )
        if not force and gives_orders(searchable_text(pair.result or b"")):
            raise WarmError(f"The result of {pair.ref} gives the model orders, so it cannot be sent. Pick another.")
    return pairs


def assemble(name: str, examples: Iterable[Example], scores: dict[str, float | None], origin: Origin) -> Template:
    """`scores` has the source sessions."""
    examples = tuple(examples)
    known = [score for score in scores.values() if score is not None]
    category, task_type = classes_of(examples)
    score = round(fmean(known), 3) if known else None
    return Template(
        check_name(name),
        examples,
        category=category,
        task_type=task_type,
        origin=origin,
        source_sessions=tuple(scores),
        score=score,
    )


def source_scores(browser: Browser, examples: Iterable[Example]) -> dict[str, float | None]:
    scores: dict[str, float | None] = dict.fromkeys(filter(None, (example.session_id for example in examples)))
    for session_id in scores:
        # Picks outlive their sessions, and may come from another database.
        with suppress(WarmError):
            scores[session_id] = browser.session(session_id).score
    return scores


def from_picks(browser: Browser, name: str, examples: Sequence[Example]) -> Template:
    return assemble(name, examples, source_scores(browser, examples), Origin.PICKED)


def with_picks(browser: Browser, template: Template, picks: Sequence[Example]) -> Template:
    """The template with those of the picks that it lacks."""
    held = [(example.tool, example.arguments) for example in template.examples]
    new = [pick for pick in picks if (pick.tool, pick.arguments) not in held]
    if not new:
        raise WarmError(f"{template.name} already has these picks. Pick other pairs.")
    whole = from_picks(browser, "whole", [*template.examples, *new])
    sources = tuple(dict.fromkeys([*template.source_sessions, *whole.source_sessions]))
    score = template.score if whole.score is None else whole.score
    return replace(template, examples=whole.examples, source_sessions=sources, score=score, origin=Origin.PICKED)


def require_success(session_id: str, tally: Tally, thresholds: Thresholds, way_out: str) -> None:
    if why := tally.why_unsuccessful(thresholds):
        raise WarmError(f"Session {session_id} is not successful: {why}. {way_out}")


def best_examples(
    session_id: str,
    pairs: Iterable[Pair],
    thresholds: Thresholds,
    count: int = DEFAULT_COUNT,
    usual: Mapping[str, int] = {},
) -> list[Example]:
    if chosen := suggest(pairs, thresholds, count, habits=usual):
        return [from_pair(suggestion.pair, thresholds.result_chars) for suggestion in chosen]
    raise WarmError(
        f"Session {session_id} has no pair that is ok, informative, harmless and within the budget. Pick by hand."
    )


def from_session(
    browser: Browser, name: str, session: Session, count: int = DEFAULT_COUNT, force: bool = False
) -> Template:
    thresholds = browser.workspace.thresholds
    if not force:
        require_success(session.id, session.tally, thresholds, "Give --force to use its good pairs anyway.")
    pool = candidates(browser, [(session, range(session.tally.calls))])
    examples = best_examples(session.id, pool, thresholds, count, habits.of_projects(browser, [session]))
    template = assemble(name or traits.name_for(examples), examples, {session.id: session.score}, Origin.CAPTURED)
    template = replace(template, category=Category(session.category), task_type=TaskType(session.task_type))
    return _a_draft_if_from_chats(browser, template)


def _mostly_failing(browser: Browser, sessions: Sequence[Session]) -> set[str]:
    """The kinds of call that fail more often than not. A test that fails as part of the work does not count."""
    failed: Counter[str] = Counter()
    made: Counter[str] = Counter()
    failures = {session.id: own for session, own in browser.failures(sessions)}
    for session, pairs in browser.scan(sessions):
        kinds = list(map(traits.kind_as_typed, pairs.tools, pairs.subjects))
        made.update(kinds)
        failed.update(
            kinds[each.position] for each in failures.get(session.id, ()) if each.cause.kind not in (WORK, DECLINED)
        )
    return {kind for kind, count in failed.items() if 2 * count > made[kind]}


def _serving(browser: Browser, matches: Sequence[Match], purpose: str, most: int) -> list[Match]:
    """The best sessions, but for the last few, which give way to any that serve more words of the purpose."""
    wanted, first, extra = set(content_words(purpose)), list(matches[:most]), []
    by_id = {session.id: (session, positions) for session, positions in matches}
    for place, (session, pairs) in enumerate(browser.scan([session for session, _ in matches] if wanted else [])):
        good = (call for call in pairs.calls() if call.verdict is OK)
        serves = wanted.intersection(word for call in good for word in traits.purposes(call.tool, call.subject))
        extra += [by_id[session.id]] if serves and place >= most else []
        wanted -= serves
    return (first[: max(0, most - len(extra))] + extra)[:most]


def build(
    browser: Browser,
    name: str,
    query: str = "",
    min_messages: int = MIN_MESSAGES,
    max_sessions: int = MAX_SESSIONS,
    source: str | None = None,
    count: int = DEFAULT_COUNT,
    purpose: str = "",
) -> Template:
    """Lessons from the mistakes that recur in the matching sessions, then examples from the best of them.

    Calls that serve the name and the `purpose` come first, and those of one request become one example.
    """
    check_name(name)
    if max_sessions < 1:
        raise WarmError("The number of sessions to mine must be 1 or more.")
    sessions = [
        s
        for s in best_first(browser, browser.sessions())
        if not source or s.info.source.casefold() == source.casefold()
    ]
    matching = search.matches(browser, query, sessions, whole=True)
    lessons = teaching.drafted_from(browser, [session for session, _ in matching])
    long_enough = [(s, positions) for s, positions in matching if s.tally.ok and s.tally.messages >= min_messages]
    matches = _serving(browser, long_enough[:SESSIONS_SURVEYED], purpose := f"{name} {purpose}", max_sessions)
    newest = sorted((session for session, _ in matching), key=lambda session: -session.info.started_at)
    pool = candidates(browser, matches, _mostly_failing(browser, newest[:SESSIONS_SURVEYED]))
    pool = (pair for pair in pool if not broken_by(lessons, pair.tool, pair.arguments))
    thresholds, shown = browser.workspace.thresholds, [lesson.example for lesson in lessons if lesson.example]
    rules = seed_of_tidy((), "", lessons).tokens - seed_of_tidy(shown).tokens
    left = replace_in(thresholds, seed_budget=thresholds.seed_budget - rules)
    chosen = suggest(pool, left, count, shown, purpose, habits.of_projects(browser, [s for s, _ in matches]))
    if len(chosen) < MINED_EXAMPLES[0] and not lessons:
        shorter = f", or lower --min-messages from {min_messages}" if min_messages > 2 else ""
        raise WarmError(
            f"Found {plural(len(chosen), 'good example')} in {plural(len(matches), 'matching session')},"
            f" and a template needs {MINED_EXAMPLES[0]}. Widen the query{shorter}."
        )
    examples = joined_where_unbroken([from_pair(suggestion.pair, thresholds.result_chars) for suggestion in chosen])
    mined = replace(assemble(name, examples, source_scores(browser, examples), Origin.MINED), lessons=tuple(lessons))
    return _a_draft_if_from_chats(browser, mined)


def _a_draft_if_from_chats(browser: Browser, mined: Template) -> Template:
    sources = {*mined.source_sessions, *(lesson.source.rsplit(":", 2)[0] for lesson in mined.lessons)}
    if sources.isdisjoint(chats_among(browser.sessions())):
        return mined
    browser.workspace.tell(f"{mined.name} comes from chats, where others speak too. Read the draft, then approve it.")
    return replace(mined, status=Status.DRAFT)
