"""Draft a rule with no model: from the votes of past sessions, from the error's own words, or else with no advice."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace

from warm_tui.core.checks.calls import SHELL
from warm_tui.core.checks.check import Check
from warm_tui.core.display import one_line
from warm_tui.core.seeds.lesson import Basis
from warm_tui.history.failures import changes, records
from warm_tui.history.failures.changes import Change
from warm_tui.history.failures.particulars import gist_of
from warm_tui.history.outside import gives_orders
from warm_tui.lessons import projects, quoting, vetting, votes
from warm_tui.lessons.draft import Draft
from warm_tui.lessons.recurring import Mistake
from warm_tui.templates.cleaning.cleaner import RULE, Cleaner

REASON_CHARS = 110
SAMPLED = 20
# An error is told of a program if this share of its failures came from that one, and else of the tool.
ONE_PROGRAM = 0.8

# These fail every time, so the rule can say so, in our own words.
_ALWAYS = {
    records.PROGRAM: "command not found",
    records.BROKEN: "bad interpreter",
    records.MODULE: "no such module",
    records.OPTION: "no such flag",
    records.WORD: "no such name",
}


def draft(mistake: Mistake, cleaner: Cleaner, broken: Collection[str] = ()) -> Draft:
    """Return the first that passes vetting. `broken` has the programs that keep failing in the same history."""
    grounds = vetting.Grounds(cleaner, failures=[each.failure for each in mistake.sample(SAMPLED)])
    candidates = (each for each in _candidates(mistake, broken) if not vetting.fault(each, grounds))
    found = next(candidates, Draft(f"`{mistake.tool}` has failed here."))
    if all(session.info.source == "cron" for session in mistake.made_in):
        found = replace(found, rule=f"In cron jobs: {found.rule}")
    return replace(found, rule=Cleaner(cleaner).text(found.rule, RULE))


def may_advise(mistake: Mistake) -> bool:
    """Far cheaper than `draft`, which gives no advice where this is false."""
    return mistake.is_habit and mistake.recurs and bool(votes.count(mistake) or quoting.instruction(mistake))


def _candidates(mistake: Mistake, broken: Collection[str]) -> Iterator[Draft]:
    if mistake.is_habit and mistake.recurs:
        if (change := votes.count(mistake)) and not _calls_what_is_broken(change, mistake, broken):
            yield _voted(mistake, change)
        if quote := quoting.instruction(mistake):
            yield Draft(f"{_subject(mistake)} has failed here, and said: “{quote}”", Basis.ERROR)
    yield Draft(
        _statement(mistake, _subject(mistake)), check=Check.from_data({"avoid": projects.failing_call(mistake)})
    )


def _calls_what_is_broken(change: Change, mistake: Mistake, broken: Collection[str]) -> bool:
    """Two rules must not disagree."""
    return change.kind == changes.WORDS and change.new[0] != mistake.cause.culprit and change.new[0] in broken


def _voted(mistake: Mistake, change: Change) -> Draft:
    old, new = " ".join(change.old), " ".join(change.new)
    subject, avoid, use = _subject(mistake), projects.failing_call(mistake), new
    if change.left_out:
        advice, use = f"leave out `{' '.join(change.left_out)}`", ""
    elif change.kind == changes.WORDS:
        advice, subject, avoid = f"use `{new}`", f"`{old}`", old
    elif change.kind == changes.ARGUMENTS:
        advice = f"pass {_listed(change.new)}" + (f" in place of {_listed(change.old)}" if change.old else "")
        avoid = f"{mistake.tool} {old}" if change.old and mistake.tool != SHELL else ""
        avoid, use = _without_placeholders(avoid), _without_placeholders(new)
    else:
        advice = f"use the `{new}` tool"
    if mistake.cause.kind in _ALWAYS:
        rule = f"{_statement(mistake, subject)} {advice[0].upper()}{advice[1:]}."
    else:
        reason = _reason(mistake)
        rule = f"Where {subject[0].lower()}{subject[1:]} would fail{f' ({reason})' if reason else ''}, {advice}."
    return Draft(rule, Basis.VOTES, Check.from_data({"avoid": avoid, "use": use}))


def _listed(settings: tuple[str, ...]) -> str:
    return " and ".join(f"`{_without_placeholders(setting)}`" for setting in settings)


def _without_placeholders(settings: str) -> str:
    return settings.replace(f"={votes.VALUE}", "")


def _subject(mistake: Mistake) -> str:
    cause = mistake.cause
    if avoid := projects.failing_call(mistake):
        return f"`{avoid}`"
    if cause.kind == records.MODULE:
        return f"Importing `{cause.culprit}`"
    if cause.kind == records.PATH:
        return f"The path `{cause.culprit}`" if mistake.is_habit else "A guessed path"
    programs = Counter(each.failure.cause.program for each in mistake.sample(SAMPLED))
    program, times = programs.most_common(1)[0]
    return f"`{program}`" if program and times >= ONE_PROGRAM * programs.total() else f"The `{mistake.tool}` tool"


def _statement(mistake: Mistake, subject: str) -> str:
    if mistake.cause.kind == records.DECLINED:
        return "A call was declined or called off."
    verb = "fails" if mistake.cause.kind in _ALWAYS else "has failed"
    reason = _reason(mistake)
    return f"{subject} {verb} here{f' ({reason})' if reason else ''}."


def _reason(mistake: Mistake) -> str:
    """It has none of the paths, names or values of any one call."""
    cause, failures = mistake.cause, [each.failure for each in mistake.sample(SAMPLED)]
    if cause.kind in _ALWAYS:
        return "no such target" if cause.kind == records.WORD and "target" in cause.line else _ALWAYS[cause.kind]
    if cause.kind in (records.PATH, records.PERMISSION):
        return "no such file" if cause.kind == records.PATH else "permission denied"
    if not cause.program:
        return cause.name
    if any(failure.outside for failure in failures) or gives_orders(cause.line):
        return ""  # Somebody else wrote those words.
    gist = next((each.loose_gist for each in failures if each.loose_gist), gist_of(cause.line, cause.program))
    gist = (
        gist.replace("…", f"'{cause.culprit}'", 1)
        if mistake.is_habit and gist.count("…") == 1 and cause.culprit
        else gist
    )
    return one_line(re.split(r"(?<=[\w…)][\w…)])\. (?=[A-Z])", gist)[0], REASON_CHARS).rstrip(".:").replace("`", "'")
