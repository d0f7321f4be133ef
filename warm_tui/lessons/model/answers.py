"""Read a model's answer, which is as untrusted as the history that it was shown."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any, NamedTuple

from warm_tui.core.checks.advised import allowing_what_is_advised, quoted_in
from warm_tui.core.checks.calls import SHELL
from warm_tui.core.checks.check import KEYS, Check
from warm_tui.core.checks.words import words_of
from warm_tui.core.display import one_line
from warm_tui.core.errors import WarmError
from warm_tui.core.seeds.lesson import Basis
from warm_tui.history.browser import Browser
from warm_tui.history.failures import records
from warm_tui.lessons import vetting, wording
from warm_tui.lessons.draft import Draft
from warm_tui.lessons.model.claims import Breaches, claimed_by
from warm_tui.lessons.model.episodes import Written
from warm_tui.lessons.model.extracts import CALLS_TRIED, Extract
from warm_tui.lessons.model.planning import Request
from warm_tui.lessons.stored import Evidence
from warm_tui.templates.cleaning.cleaner import RULE, Cleaner, clean_excerpt
from warm_tui.templates.cleaning.invisible import visible

MOST_RULES = 20
TEXT_CHARS = 1000
FEWEST_SESSIONS = 2


class Dropped(NamedTuple):
    """`why` follows "it"."""

    rule: str
    why: str


def _cited_in(item: Mapping[str, Any]) -> list[str]:
    cited = item.get("evidence")
    cited = cited if isinstance(cited, list) else cited.replace(",", " ").split() if isinstance(cited, str) else []
    return list(dict.fromkeys(map(_id_in, cited)))


def _id_in(cited: object) -> str:
    """A small model gives the bare number, or the extract's whole heading."""
    found = re.match(r"\W*E?(\d{1,4})\b", said := one_line(str(cited), 20).upper())
    return f"E{found[1]}" if found else said


def examine(browser: Browser, item: Mapping[str, Any], request: Request) -> tuple[Draft, Evidence] | Dropped:
    """Return the draft that one object of an answer makes, with its evidence, or why it makes none."""
    said = one_line(visible(given), TEXT_CHARS) if isinstance(given := item.get("rule"), str) else ""
    rule, names = Cleaner(request.cleaner).text(said, RULE), _cited_in(item)
    if unknown := [name for name in names if name not in request.extracts]:
        return Dropped(rule, f"cites {unknown[0]}, which it was not shown")
    if not rule:
        return Dropped(rule, "has no rule")
    cited = [request.extracts[name] for name in names]
    extracts = [each.extract for each in cited]
    try:
        proposed, left_off = _check_in(item, said, extracts), ""
    except WarmError as error:
        proposed, left_off = Check(), clean_excerpt(str(error), browser.workspace.secrets(), 200)
    breaches = Breaches(browser, proposed, extracts)
    against = reduce(lambda text, use: text.replace(use, ""), proposed.use, said)
    evidence, sessions = claimed_by(browser, against, extracts, breaches)
    if sessions < FEWEST_SESSIONS:
        return Dropped(rule, "rests on fewer than two sessions")
    if proposed and not breaches.meet_the_evidence():
        proposed, left_off = Check(use=proposed.use), "It catches none of the calls that the rule rests on."
    draft = Draft(said, Basis.MODEL, proposed, check_left_off=left_off)
    if why := vetting.fault(draft, _grounds(request.cleaner, cited, request)):
        return Dropped(rule, why)
    return replace(draft, rule=rule, unheard=_unheard(browser, rule, request)), evidence


def _check_in(item: Mapping[str, Any], rule: str, cited: Sequence[Extract]) -> Check:
    """Return its check, whose keys a small model puts beside the rule. Raises WarmError for one that could not work."""
    given = wording.written_by_a_model(item.get("check") or {key: item[key] for key in KEYS if key in item})
    tools = {each.failure.tool for extract in cited for each in extract.episodes}
    avoid = (_as_words(words).removeprefix(f"{SHELL} ") for words in given.avoid)
    if len(tools) == 1 and (tool := min(tools)) != SHELL:  # An argument alone is one of that tool's.
        avoid = (f"{tool} {words}" if re.match(r"[\w-]+=", words) else words for words in avoid)
    named = tools | {words.partition(" ")[0] for words in map(_as_words, given.avoid) if "_" in words}
    use = (words.partition(" ") for words in map(_as_words, given.use))
    without_tool = tuple(rest if rest and first in named else f"{first} {rest}".strip() for first, _, rest in use)
    tidy = wording.checked(replace(given, avoid=tuple(avoid), use=without_tool))
    return allowing_what_is_advised(tidy, rule)


def _as_words(text: str) -> str:
    """A model may copy a call as the extracts write it: `$ make test`, or `search(limit=5, sort="new")`."""
    text = visible(text).replace("`", "").removeprefix("$ ").strip()
    name, bracket, inside = text.partition("(")
    if bracket and " " not in name and inside.endswith(")"):
        return f"{name} {inside[:-1].replace(', ', ' ')}".strip()
    return text


def _grounds(cleaner: Cleaner, cited: Sequence[Written], request: Request) -> vetting.Grounds:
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
    return vetting.Grounds(cleaner, own, "\n".join(outside), {cause.program for cause in refused}, refusals, failures)


def _unheard(browser: Browser, rule: str, request: Request) -> tuple[str, ...]:
    """Its words in backticks that no extract holds, and no call or request of the history."""
    shown = "\n".join(written.text for written in request.extracts.values())
    pieces = (piece for span in quoted_in(rule) for word in words_of(span) for piece in vetting.names_in(word))
    missing = [piece for piece in dict.fromkeys(pieces) if piece not in shown]
    for _, pairs in browser.scan(browser.sessions() if missing else []):
        text = "\n".join((*pairs.tools, *pairs.subjects, *pairs.requests))
        if not (missing := [word for word in missing if word not in text]):
            break
    return tuple(missing)
