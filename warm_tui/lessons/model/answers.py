"""Read a model's answer, which is as untrusted as the history that it was shown."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from warm_tui.core.checks.advised import allowing_what_is_advised, quoted_in
from warm_tui.core.checks.calls import SHELL, Call
from warm_tui.core.checks.check import Check
from warm_tui.core.checks.evaluator import breaks
from warm_tui.core.checks.words import words_of
from warm_tui.core.display import one_line
from warm_tui.core.seeds.lesson import Basis
from warm_tui.hermes.tools import canonical
from warm_tui.history.browser import Browser
from warm_tui.history.failures import records
from warm_tui.history.failures.particulars import gist_of
from warm_tui.history.index.entries import PairEntry
from warm_tui.lessons import check, recurring
from warm_tui.lessons.draft import Draft
from warm_tui.lessons.model.episodes import Written
from warm_tui.lessons.model.extracts import Extract
from warm_tui.lessons.model.planning import Request
from warm_tui.lessons.recurring import Occurrence
from warm_tui.lessons.stored import Evidence
from warm_tui.templates.cleaning.cleaner import RULE, Cleaner
from warm_tui.templates.cleaning.invisible import visible

MOST_RULES = 20
TEXT_CHARS, CUE_CHARS = 1000, 120
# A cue narrows a group's calls to those that bear it. Of a larger group, only the newest are looked at.
CALLS_TRIED = 400
CALLS_BY_A_TURN = 40
FEWEST_SESSIONS = 2

_NAME = re.compile(r"[\w.-]*\w")


class Proposal(NamedTuple):
    rule: str
    evidence: list[str]
    avoid: str = ""
    use: str = ""


class Dropped(NamedTuple):
    """`why` follows "it"."""

    rule: str
    why: str


def proposal_of(item: dict[str, Any]) -> Proposal:
    def text(key: str) -> str:
        return one_line(visible(value), TEXT_CHARS) if isinstance(value := item.get(key), str) else ""

    cited = item.get("evidence")
    cited = cited if isinstance(cited, list) else cited.replace(",", " ").split() if isinstance(cited, str) else []
    ids = list(map(_id_in, cited))
    return Proposal(
        text("rule"), list(dict.fromkeys(ids)), text("avoid").replace("`", ""), text("use").replace("`", "")
    )


def _id_in(cited: object) -> str:
    """A small model gives the bare number, or the extract's whole heading."""
    found = re.match(r"\W*E?(\d{1,4})\b", said := one_line(str(cited), 20).upper())
    return f"E{found[1]}" if found else said


def examine(browser: Browser, proposal: Proposal, request: Request) -> tuple[Draft, Evidence] | Dropped:
    cited = [request.extracts[name] for name in proposal.evidence if name in request.extracts]
    cleaner = request.cleaner
    rule = Cleaner(cleaner).text(proposal.rule, RULE)
    if unknown := [name for name in proposal.evidence if name not in request.extracts]:
        return Dropped(rule, f"cites {unknown[0]}, which it was not shown")
    if not rule:
        return Dropped(rule, "has no rule")
    calls = _calls_behind(browser, cited)
    cue, use = _cue(proposal, calls), _without_tool(proposal.use, calls)
    proposed = allowing_what_is_advised(Check.from_data({"avoid": cue, "use": use}), proposal.rule)
    bearing = {place for place, (_, call) in calls.items() if breaks(call, proposed)}
    evidence, sessions = _evidence(_to_the_point(cited, proposal.rule.replace(use, ""), bearing), bearing)
    if len(sessions) < FEWEST_SESSIONS:
        return Dropped(rule, "rests on fewer than two sessions")
    # What the user asks for every time may never have been done wrong. Then the right calls show that the cue is real.
    is_asked_for = bool(evidence.said) and any(breaks(call, Check(proposed.avoid)) for _, call in calls.values())
    draft = Draft(proposal.rule, Basis.MODEL, proposed if bearing or is_asked_for else replace(proposed, avoid=()))
    if why := check.fault(draft, _grounds(cleaner, cited, request)):
        return Dropped(rule, why)
    return replace(draft, rule=rule, unheard=_unheard(browser, rule, request)), evidence


def _calls_behind(browser: Browser, cited: Sequence[Written]) -> dict[tuple[str, int], tuple[str, Call]]:
    """By session and position, each with its tool: the calls of the groups, and those around a typed turn."""
    entries: list[PairEntry] = []
    for extract in (written.extract for written in cited):
        entries += recurring.failed_entries(browser, extract.calls[:CALLS_TRIED])
        if said := extract.said:
            pairs = browser.pairs(said.session.id)
            earlier = [entry for entry in pairs if entry.place.turn < said.turn]
            entries += [entry for entry in earlier if entry.place.turn == earlier[-1].place.turn][-CALLS_BY_A_TURN:]
            entries += [entry for entry in pairs if entry.place.turn == said.turn][:CALLS_BY_A_TURN]
    places = {entry.ref: (entry.session_id, entry.number - 1) for entry in entries}
    return {places[pair.ref]: (canonical(pair.tool), Call(pair.tool, pair.arguments)) for pair in browser.load(entries)}


def _cue(proposal: Proposal, calls: dict[tuple[str, int], tuple[str, Call]]) -> str:
    tools = sorted({tool for tool, _ in calls.values()})
    if not (words := _as_words(proposal.avoid)) or len(words) > CUE_CHARS:
        return ""
    first, _, rest = words.partition(" ")
    if canonical(first) in tools:
        return rest if canonical(first) == SHELL else words
    cues = [words if tool == SHELL else f"{tool} {words}" for tool in sorted(tools, key=lambda tool: tool != SHELL)]
    return next((cue for cue in cues if any(breaks(call, Check((cue,))) for _, call in calls.values())), "")


def _without_tool(use: str, calls: dict[tuple[str, int], tuple[str, Call]]) -> str:
    first, _, rest = (words := _as_words(use)).partition(" ")
    is_named = bool(rest) and any(tool == canonical(first) for tool, _ in calls.values())
    return "" if len(words) > CUE_CHARS else rest if is_named else words


def _as_words(text: str) -> str:
    """A model may copy a call as the extracts write it: `$ make test`, or `search(limit=5, sort="new")`."""
    text = text.removeprefix("$ ").strip()
    name, bracket, inside = text.partition("(")
    if bracket and " " not in name and inside.endswith(")"):
        return f"{name} {inside[:-1].replace(', ', ' ')}".strip()
    return text


def _to_the_point(cited: Sequence[Written], against: str, bearing: set[tuple[str, int]]) -> list[Written]:
    """Without the other habits, which a model cites because the rule's own shows in the steps around them.

    A draft would count their sessions as its own, and hide them. `against` is the rule without its remedy.
    """
    named = set(_NAME.findall(against))

    def is_named(extract: Extract) -> bool:
        names = {name for each in extract.episodes for name in (each.failure.tool, each.failure.cause.program)}
        return not named.isdisjoint(names) or any(_place(each) in bearing for each in extract.calls)

    def error_of(extract: Extract) -> str:
        cause = extract.calls[0].failure.cause
        return gist_of(cause.line, cause.program)

    habits = [each for each in cited if each.extract.source and each.extract.source.is_habit]
    own_errors = {error_of(each.extract) for each in habits if is_named(each.extract)}
    return [each for each in cited if not (own_errors and each in habits) or error_of(each.extract) in own_errors]


def _evidence(cited: Sequence[Written], bearing: set[tuple[str, int]]) -> tuple[Evidence, set[str]]:
    """With the ids of its sessions. A rule claims only those calls of a broad group that bear its cue."""
    evidence, sessions = Evidence(), set[str]()
    for extract in (written.extract for written in cited):
        if said := extract.said:
            evidence |= Evidence(said=((said.session.id, said.turn),))
            sessions.add(said.session.id)
            continue
        own = [each for each in extract.calls if _place(each) in bearing]
        is_broad = not (extract.source and extract.source.is_habit)
        narrowed = is_broad and len(_sessions(own)) >= FEWEST_SESSIONS and len(own) < len(extract.calls[:CALLS_TRIED])
        claimed = own if narrowed else extract.calls
        sessions |= _sessions(claimed)
        if (source := extract.source) and len(claimed) == source.failures:
            evidence |= Evidence(mistakes=(source.id,), replaces=(source.id,))
        else:
            stands_for = (source.id,) if source and 2 * len(claimed) > source.failures else ()
            evidence |= Evidence(replaces=stands_for, pairs=tuple(map(_place, claimed[:CALLS_TRIED])))
    return evidence, sessions


def _place(occurrence: Occurrence) -> tuple[str, int]:
    return occurrence.session.id, occurrence.failure.position


def _sessions(found: Sequence[Occurrence]) -> set[str]:
    return {each.session.id for each in found}


def _grounds(cleaner: Cleaner, cited: Sequence[Written], request: Request) -> check.Grounds:
    outside = [text for written in request.extracts.values() for text in written.outside if text]
    own = "\n".join(written.text for written in request.extracts.values())
    for text in sorted(outside, key=len, reverse=True):
        own = own.replace(f"from outside] {text}", "")
    causes = [each.failure.cause for written in cited for each in written.extract.episodes]
    refused = [cause for cause in causes if cause.kind in (records.REFUSED, records.DECLINED)]
    # What a person said after a no is theirs to say. A guard's no stands, whatever else is cited.
    unanswered = bool(refused) and not any(written.typed for written in cited)
    binding = refused if unanswered else [cause for cause in refused if cause.kind == records.REFUSED]
    refusals = "\n".join(f"{cause.line} {cause.program}" for cause in binding)
    failures = [each.failure for written in cited for each in written.extract.calls[:CALLS_TRIED]]
    return check.Grounds(cleaner, own, "\n".join(outside), {cause.program for cause in refused}, refusals, failures)


def _unheard(browser: Browser, rule: str, request: Request) -> tuple[str, ...]:
    """Its words in backticks that no extract holds, and no call or request of the history."""
    shown = "\n".join(written.text for written in request.extracts.values())
    pieces = (piece for span in quoted_in(rule) for word in words_of(span) for piece in check.names_in(word))
    missing = [piece for piece in dict.fromkeys(pieces) if piece not in shown]
    for _, pairs in browser.scan(browser.sessions() if missing else []):
        text = "\n".join((*pairs.tools, *pairs.subjects, *pairs.requests))
        if not (missing := [word for word in missing if word not in text]):
            break
    return tuple(missing)
