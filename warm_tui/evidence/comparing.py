"""Warm against cold in everyday sessions, by their error rate."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from warm_tui.core.assignments import Part
from warm_tui.core.display import plural
from warm_tui.evidence import measures
from warm_tui.evidence.cases import Case, settled
from warm_tui.evidence.measures import MEASURES, Comparison, Difference, Outcome, roughly, with_delivery
from warm_tui.evidence.statistics import betting
from warm_tui.evidence.statistics.betting import Toss
from warm_tui.evidence.statistics.contrast import Contrast, Stratum, contrast, shows_no_difference

# "Hurts" takes a template out of auto, so it takes stronger evidence.
HARM_FACTOR = 5
# The smallest change in the error rate that the advice is sized for: from 9% to 5.7%, or the same in proportion.
USUAL_RATE, WORTH_KNOWING = 0.09, 1 - 5.7 / 9
# Below this there is too little to gain for more sessions to be worth the wait.
LOWEST_RATE = 0.02
# What is assumed until there is data, and how many sessions that counts for.
USUAL_VARIANCE, ASSUMED_SESSIONS = 0.012, 4

Arms = tuple[list[Outcome], list[Outcome]]
Group = tuple[str | None, int | None, list[Case]]


def compare(
    cases: Sequence[Case], parts: Mapping[int, list[Part]], untouched: list[Outcome]
) -> tuple[list[Comparison], set[tuple[str, str]]]:
    """The comparisons, random ones first, and the (template, seed) pairs that they show to hurt.

    `parts` has each assignment's templates, and `untouched` the sessions that were assigned nothing.
    """
    comparisons, harmful = [], set()
    groups = _groups([case for case in cases if case.assignment.holdout > 0], parts)
    for template, revision, members in groups:
        # Each template and revision is one more chance of a false claim, so they share one allowance.
        found = _randomised(template, revision, members, betting.BAR * (1 if template is None else len(groups) - 1))
        comparisons.append(found)
        seeds = {part.seed for case in members for part in parts[case.assignment.id] if part.template == template}
        if template and found.conclusion == measures.HURTS and len(seeds) == 1:
            harmful.add((template, seeds.pop()))
    chosen = _groups([case for case in cases if case.assignment.holdout == 0], parts)
    return comparisons + [_observational(*group, untouched) for group in chosen], harmful


def _groups(cases: list[Case], parts: Mapping[int, list[Part]]) -> list[Group]:
    """All, then each template, then each of its seeds if it has had several, under the first revision that had it."""
    by_seed: defaultdict[str, dict[str, tuple[int, list[Case]]]] = defaultdict(dict)
    by_template = defaultdict(list)
    for case in cases:
        for part in parts[case.assignment.id]:
            by_seed[part.template].setdefault(part.seed, (part.revision, []))[1].append(case)
            by_template[part.template].append(case)
    groups: list[Group] = [(None, None, cases)] if cases else []
    for template, seeds in sorted(by_seed.items()):
        groups += [(template, None, by_template[template])] if len(seeds) > 1 else []
        groups += [(template, revision, members) for revision, members in seeds.values()]
    return groups


def _contrasts(arms: Sequence[Arms], watched: bool) -> dict[str, Contrast]:
    found = {}
    for name, measure in MEASURES.items():
        strata = [Stratum(*([measure.of(outcome) for outcome in arm] for arm in both)) for both in arms]
        if each := contrast(strata, shares=measure.unit == "%", watched=watched):
            found[name] = each
    return found


def _differences(found: Mapping[str, Contrast]) -> list[Difference]:
    return [Difference.of(name, MEASURES[name].label, MEASURES[name].unit, each) for name, each in found.items()]


def _stratum(case: Case) -> tuple[object, ...]:
    return case.assignment.template, case.assignment.seed, case.assignment.holdout


def _randomised(template: str | None, revision: int | None, cases: Sequence[Case], bar: float) -> Comparison:
    split: defaultdict[object, Arms] = defaultdict(lambda: ([], []))
    for case in cases:
        split[_stratum(case)][not case.warm].append(case.outcome)
    contrasts = _contrasts(list(split.values()), watched=True)
    found, differences = contrasts.get("error_rate"), _differences(contrasts)
    tosses = [
        Toss(case.warm, 1 - case.assignment.holdout, case.outcome.opening_failed / judged, _stratum(case))
        for case in settled(cases)
        if (judged := case.outcome.opening_judged)
    ]
    held = betting.wealth(tosses)
    rates = (
        f"the error rate is {differences[0].in_words}"
        if found
        else "no warm and cold sessions with calls to compare yet"
    )
    worth_knowing = WORTH_KNOWING * max(LOWEST_RATE, found.cold if found else USUAL_RATE)
    more = 0
    if way := betting.direction(held, bar, bar * (HARM_FACTOR if template else 1)):
        conclusion = measures.HELPS if way < 0 else measures.HURTS
        sentence = f"Warming {conclusion}: {rates}."
    elif shows_no_difference(found, worth_knowing):
        conclusion, sentence = measures.NO_DIFFERENCE, f"Warming makes no clear difference: {rates}."
    else:
        share = fmean(case.assignment.holdout for case in cases)
        # A session with no judged call tells nothing of the error rate, so more must start than are needed.
        useful = (sum(bool(case.outcome.opening_judged) for case in cases) + 1) / (len(cases) + 1)
        more = roughly(round(sessions_to_go(tosses, share, worth_knowing, USUAL_VARIANCE, bar, held.now) / useful))
        conclusion = measures.TOO_LITTLE
        sentence = f"Not enough data yet: {rates}, and it takes about {plural(more, 'more session')} to tell."
    sentence = with_delivery(sentence, [case.assignment.deliveries > 0 for case in cases if case.warm])
    warm = sum(case.warm for case in cases)
    p = held.p_value if found else None
    return Comparison(template, revision, True, warm, len(cases) - warm, differences, conclusion, sentence, p, more)


def sessions_to_go(
    tosses: Sequence[Toss], cold_share: float, smallest: float, usual_variance: float, bar: float, held: float
) -> int:
    """By the effect seen so far, or if that is slight, by the `smallest` that is worth finding."""
    arms = [[toss.outcome for toss in tosses if toss.warm is side] for side in (True, False)]
    trust = min(map(len, arms)) / (min(map(len, arms)) + 1)
    effect = abs(fmean(arms[0]) - fmean(arms[1])) * trust if trust else 0.0
    middle = fmean(toss.outcome for toss in tosses) if tosses else 0.0
    squares = sum((toss.outcome - middle) ** 2 for toss in tosses) + usual_variance * ASSUMED_SESSIONS
    variance = squares / (len(tosses) + ASSUMED_SESSIONS)
    return betting.sessions_to_claim(max(effect, smallest), variance, cold_share, bar, held)


def _observational(
    template: str | None, revision: int | None, cases: Sequence[Case], cold: list[Outcome]
) -> Comparison:
    differences = _differences(_contrasts([([case.outcome for case in cases], cold)], watched=False))
    rates = next(
        (f"the error rate is {d.in_words}" for d in differences if d.name == "error_rate"),
        "there is too little to compare",
    )
    sentence = (
        f"Observational: {rates}, but these sessions were not chosen at random, so this shows no effect of warming."
    )
    return Comparison(template, revision, False, len(cases), len(cold), differences, measures.OBSERVATIONAL, sentence)
