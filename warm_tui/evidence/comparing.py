"""Warm against cold in everyday sessions, by their error rate."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple

from warm_tui.core.display import plural
from warm_tui.evidence import measures
from warm_tui.evidence.measures import MEASURES, Comparison, Difference, Outcome, on_model, roughly, with_delivery
from warm_tui.evidence.statistics.betting import Bets
from warm_tui.evidence.statistics.contrast import Contrast, contrast, shows_no_difference
from warm_tui.evidence.statistics.intervals import Sums
from warm_tui.evidence.tallies import EVERYTHING, Alike, Arm, Group, Tallies

# "Hurts" takes a template out of auto, so it takes stronger evidence.
HARM_FACTOR = 5
# The smallest change in the error rate that the advice is sized for: from 9% to 5.7%, or the same in proportion.
USUAL_RATE, WORTH_KNOWING = 0.09, 1 - 5.7 / 9
# Below this there is too little to gain for more sessions to be worth the wait.
LOWEST_RATE = 0.02
# What is assumed until there is data.
USUAL_VARIANCE = 0.012


class _Members(NamedTuple):
    group: Group
    revision: int | None
    strata: list[Alike]


def compare(
    tallies: Tallies, untouched: Iterable[Outcome], blamed: Container[str | None] = ()
) -> tuple[list[Comparison], set[Group]]:
    """The comparisons, and the (template, seed) pairs that they show to hurt on a model in use.

    Random ones come first, model by model from those in use. `untouched` has sessions that were assigned nothing.
    The `blamed` seeds hold a lesson that is shown to hurt, so a template must do harm without them too.
    """
    comparisons, harmful, in_use = [], set(), tallies.models_in_use()
    drawn = [each for each in tallies.strata.values() if each.holdout]
    # Each template and revision is one more chance of a false claim, so they share one allowance.
    questions = len(_groups(drawn)) - 1
    for model in dict.fromkeys([*in_use, *(each.model for each in reversed(drawn))]):
        for members in _groups([each for each in drawn if each.model == model]):
            bets = tallies.bets.get(members.group, {}).get(model) or Bets()
            comparisons.append(found := _randomised(members, model, bets, questions))
            hurts = members.revision is not None and found.conclusion == measures.HURTS and model in in_use
            if hurts and _fails_more([each for each in members.strata if each.seed not in blamed]):
                harmful.add(members.group)
    if chosen := _groups([each for each in tallies.strata.values() if not each.holdout]):
        cold = Arm()
        for outcome in untouched:
            cold.add(outcome)
        comparisons += (_observational(members, cold) for members in chosen)
    return comparisons, harmful


def _groups(strata: list[Alike]) -> list[_Members]:
    """All, then each template if it has had several seeds, then each seed, under the first revision that had it."""
    by_seed: defaultdict[str, dict[str, _Members]] = defaultdict(dict)
    for alike in strata:
        for (template, seed), revision in alike.revisions.items():
            by_seed[template].setdefault(seed, _Members((template, seed), revision, [])).strata.append(alike)
    groups = [_Members(EVERYTHING, None, strata)] if strata else []
    for template, seeds in sorted(by_seed.items()):
        if len(seeds) > 1:
            groups.append(_Members((template, ""), None, [each for own in seeds.values() for each in own.strata]))
        groups += seeds.values()
    return groups


def _contrasts(arms: Sequence[tuple[Sequence[Sums], Sequence[Sums]]], watched: bool) -> dict[str, Contrast]:
    found = {}
    for at, (name, measure) in enumerate(MEASURES.items()):
        strata = [(warm[at], cold[at]) for warm, cold in arms]
        if each := contrast(strata, shares=measure.unit == "%", watched=watched):
            found[name] = each
    return found


def _fails_more(strata: Sequence[Alike]) -> bool:
    found = _contrasts([(each.warm.measures, each.cold.measures) for each in strata], watched=True).get("error_rate")
    return found is not None and found.difference.excludes_zero and found.difference.value > 0


def _differences(found: Mapping[str, Contrast]) -> list[Difference]:
    return [Difference.of(name, MEASURES[name].label, MEASURES[name].unit, each) for name, each in found.items()]


def _randomised(members: _Members, model: str, bets: Bets, questions: int) -> Comparison:
    template, strata = members.group[0] or None, members.strata
    contrasts = _contrasts([(each.warm.measures, each.cold.measures) for each in strata], watched=True)
    found, differences = contrasts.get("error_rate"), _differences(contrasts)
    warm, cold = sum(each.warm.sessions for each in strata), sum(each.cold.sessions for each in strata)
    rates = f"the error rate is {differences[0].in_words}" if found else "no warm and cold calls to compare"
    worth_knowing = WORTH_KNOWING * max(LOWEST_RATE, found.cold if found else USUAL_RATE)
    questions, more = questions if template else 1, 0
    way = bets.direction(questions, HARM_FACTOR if template else 1)
    if found and found.difference.excludes_zero and way * found.difference.value > 0:
        conclusion = measures.HELPS if way < 0 else measures.HURTS
        sentence = f"Warming {conclusion}{on_model(model)}: {rates}."
    elif shows_no_difference(found, worth_knowing):
        conclusion = measures.NO_DIFFERENCE
        sentence = f"Warming makes no clear difference{on_model(model)}: {rates}."
    else:
        share = sum(each.holdout * (each.warm.sessions + each.cold.sessions) for each in strata) / (warm + cold)
        # A session with no judged call tells nothing of the error rate, so more must start than are needed.
        useful = (sum(each.warm.useful + each.cold.useful for each in strata) + 1) / (warm + cold + 1)
        more = roughly(round(bets.sessions_to_go(share, worth_knowing, USUAL_VARIANCE, questions) / useful))
        conclusion, wait = measures.TOO_LITTLE, plural(more, "more session")
        sentence = f"Not enough data yet{on_model(model)}: {rates}, and it takes about {wait} to tell."
    sentence = with_delivery(sentence, sum(each.warm.delivered for each in strata), warm)
    p = bets.p_value if found else None
    return Comparison(template, members.revision, True, warm, cold, differences, conclusion, sentence, p, more, model)


def _observational(members: _Members, cold: Arm) -> Comparison:
    warm = [sum(own, Sums()) for own in zip(*(each.warm.measures for each in members.strata), strict=True)]
    differences = _differences(_contrasts([(warm, cold.measures)], watched=False))
    rates = next(
        (f"the error rate is {d.in_words}" for d in differences if d.name == "error_rate"),
        "there is too little to compare",
    )
    sentence = (
        f"Observational: {rates}, but these sessions were not chosen at random, so this shows no effect of warming."
    )
    template, sessions = members.group[0] or None, sum(each.warm.sessions for each in members.strata)
    return Comparison(
        template, members.revision, False, sessions, cold.sessions, differences, measures.OBSERVATIONAL, sentence
    )
