"""Warm against cold in everyday sessions, by what each was assigned and not by what it received."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from warm_tui.core.assignments import HOLDOUT, WARM, Assignment
from warm_tui.evidence import measures
from warm_tui.evidence.measures import MEASURES, Comparison, Difference, Outcome, outcome_of, roughly, with_delivery
from warm_tui.evidence.statistics.contrast import (
    ALPHA,
    Stratum,
    contrast,
    is_clear,
    p_value,
    sessions_needed,
    shows_no_difference,
)
from warm_tui.hermes.records import CONTINUATION, RESET
from warm_tui.hermes.text import plural
from warm_tui.history.index.entries import Session
from warm_tui.history.population import without_trials

HARM_FACTOR = 5

Arms = tuple[list[Outcome], list[Outcome]]


class Case(NamedTuple):
    assignment: Assignment
    outcome: Outcome


def _outcomes(sessions: Sequence[Session]) -> dict[str, Outcome]:
    """Of the sessions that began afresh, each with its continuations."""
    sessions = without_trials(sessions)
    sequels = {s.info.parent_id: s for s in sessions if s.info.lineage == CONTINUATION}
    outcomes = {}
    for session in sessions:
        if session.info.lineage in ("", RESET):
            parts = [session]
            while sequel := sequels.pop(parts[-1].id, None):
                parts.append(sequel)
            outcomes[session.id] = outcome_of(parts)
    return outcomes


def compare(given: Sequence[Assignment], sessions: Sequence[Session]) -> tuple[list[Comparison], set[tuple[str, str]]]:
    """The comparisons, random ones first, and the (template, seed) pairs that they show to hurt."""
    outcomes = _outcomes(sessions)
    first: dict[str, Assignment] = {}
    for assignment in given:
        if assignment.session_id in outcomes and assignment.arm in (WARM, HOLDOUT) and assignment.via != "trial":
            first.setdefault(assignment.session_id, assignment)
    cases = [Case(assignment, outcomes[session_id]) for session_id, assignment in first.items()]
    drawn = [case for case in cases if case.assignment.holdout > 0]
    chosen = [case for case in cases if case.assignment.holdout == 0]
    comparisons, harmful = [], set()
    groups = _groups(drawn)
    for template, revision, members in groups:
        # Each template and revision is one more chance of a false claim, so they share one allowance.
        found = _randomised(template, revision, members, ALPHA if template is None else ALPHA / (len(groups) - 1))
        comparisons.append(found)
        seeds = {case.assignment.seed or "" for case in members}
        if template and found.conclusion == measures.HURTS and len(seeds) == 1:
            harmful.add((template, seeds.pop()))
    cold = [outcome for session_id, outcome in outcomes.items() if session_id not in first]
    comparisons += [
        _observational(template, revision, members, cold) for template, revision, members in _groups(chosen)
    ]
    return comparisons, harmful


def _groups(cases: list[Case]) -> list[tuple[str | None, int | None, list[Case]]]:
    """All, then each template, then each of its seeds if it has had several, under the first revision that had it."""
    groups: list[tuple[str | None, int | None, list[Case]]] = [(None, None, cases)] if cases else []
    for template in sorted({case.assignment.template or "" for case in cases}):
        own = [case for case in cases if case.assignment.template == template]
        by_seed = defaultdict(list)
        for case in own:
            by_seed[case.assignment.seed].append(case)
        groups.append((template, own[0].assignment.revision if len(by_seed) == 1 else None, own))
        if len(by_seed) > 1:
            groups += [(template, members[0].assignment.revision, members) for members in by_seed.values()]
    return groups


def _strata(arms: Sequence[Arms], name: str) -> list[Stratum]:
    return [Stratum(*([MEASURES[name].of(outcome) for outcome in arm] for arm in both)) for both in arms]


def _differences(arms: Sequence[Arms]) -> list[Difference]:
    found = {name: contrast(_strata(arms, name)) for name in MEASURES}
    return [Difference.of(name, *MEASURES[name][:2], each) for name, each in found.items() if each]


def _randomised(template: str | None, revision: int | None, cases: Sequence[Case], alpha: float) -> Comparison:
    split: defaultdict[object, Arms] = defaultdict(lambda: ([], []))
    for assignment, outcome in cases:
        split[assignment.template, assignment.seed, assignment.holdout][assignment.arm == HOLDOUT].append(outcome)
    arms = list(split.values())
    strata, differences = _strata(arms, "error_rate"), _differences(arms)
    found = contrast(strata)
    # "Hurts" flags a template for good, and the stats are looked at again and again, so it takes stronger evidence.
    alpha /= HARM_FACTOR if template and found and found.difference.value > 0 else 1
    p = p_value(strata, alpha) if found else None
    seen = [unit for stratum in strata for arm in stratum for unit in arm if unit[1]]
    # A session with no judged call tells nothing of the error rate, so more must start than are needed.
    useful = (len(seen) + 1) / (len(cases) + 1)
    share = fmean(case.assignment.holdout for case in cases)
    have = min(found.warm_sessions / (1 - share), found.cold_sessions / share) if found else 0
    more = roughly(round(max(0, sessions_needed(seen, share) - have) / useful))
    rates = (
        f"the error rate is {differences[0].in_words}"
        if found
        else "no warm and cold sessions with calls to compare yet"
    )
    if found and is_clear(found, p, alpha):
        conclusion, more = measures.HELPS if found.difference.value < 0 else measures.HURTS, 0
        sentence = f"Warming {conclusion}: {rates}."
    elif more or not shows_no_difference(found):
        conclusion, more = measures.TOO_LITTLE, more or roughly(len(cases) // 4 + 1)
        sentence = f"Not enough data yet: {rates}, and it takes about {plural(more, 'more session')} to tell."
    else:
        conclusion, sentence = measures.NO_DIFFERENCE, f"Warming makes no clear difference: {rates}."
    sentence = with_delivery(sentence, [given.deliveries > 0 for given, _ in cases if given.arm == WARM])
    warm, cold = (sum(len(both[side]) for both in arms) for side in (0, 1))
    return Comparison(template, revision, True, warm, cold, differences, conclusion, sentence, p, more)


def _observational(
    template: str | None, revision: int | None, cases: Sequence[Case], cold: list[Outcome]
) -> Comparison:
    differences = _differences([([case.outcome for case in cases], cold)])
    rates = next(
        (f"the error rate is {d.in_words}" for d in differences if d.name == "error_rate"),
        "there is too little to compare",
    )
    sentence = (
        f"Observational: {rates}, but these sessions were not chosen at random, so this shows no effect of warming."
    )
    return Comparison(template, revision, False, len(cases), len(cold), differences, measures.OBSERVATIONAL, sentence)
