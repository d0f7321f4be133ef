"""The live test, by exact sums and by seeded simulations that look after every session."""

import itertools
import math
import random
import statistics

import pytest

from warm_tui.evidence.statistics import betting
from warm_tui.evidence.statistics.betting import BAR, Bets, Toss

NEVER = 10**6


def first_claim(rng, warm_rate, cold_rate, sessions, cold_share=0.5, lessons=1, models=1):
    """Each model takes over from the last, and makes the mistake at a rate of its own."""
    by_model = {}
    for count in range(sessions):
        model, warm = count * models // sessions, rng.random() >= cold_share
        made = rng.random() < (warm_rate if warm else cold_rate) * (1, 2, 0.5)[model % 3]
        betting.place(by_model, model, Toss(warm, 1 - cold_share, made / 2))
        if by_model[model].direction(lessons):
            return count + 1
    return NEVER


def placed(tosses):
    by_model = {}
    for toss in tosses:
        betting.place(by_model, "", toss)
    return by_model.get("") or Bets()


def test_over_every_way_that_ten_coins_can_fall_the_bets_are_exactly_fair():
    outcomes, chances = [0, 1, 0.5, 0, 0, 1, 1, 0.2, 0, 0.9], [0.8] * 5 + [0.5] * 5
    expected = [0.0, 0.0]
    for coins in itertools.product((True, False), repeat=10):
        bets = placed(map(Toss, coins, chances, outcomes, "aabbaabbab"))
        last = bets.helps.now, bets.hurts.now
        likelihood = math.prod(chance if warm else 1 - chance for warm, chance in zip(coins, chances, strict=True))
        expected = [so_far + likelihood * math.exp(held) for so_far, held in zip(expected, last, strict=True)]
    assert expected == pytest.approx([1, 1])


def test_however_many_models_are_used_their_chances_of_a_false_claim_add_up_to_one_allowance():
    assert 0.999 / BAR < sum(1 / betting.bar_for(rank) for rank in range(1, 1000)) <= 1 / BAR


def test_a_model_that_was_only_tried_takes_no_share():
    by_model = {}
    for model in "aabbbbbbbbcccccccc":
        betting.place(by_model, model, Toss(True, 0.5, 0))
    assert [bets.rank for bets in by_model.values()] == [0, 1, 2]


@pytest.mark.parametrize(
    ("lessons", "models", "histories", "sessions"), [(1, 1, 400, 300), (20, 1, 60, 150), (1, 4, 300, 600)]
)
def test_with_no_effect_at_most_5_percent_of_histories_ever_claim_one(lessons, models, histories, sessions):
    rng = random.Random(lessons)
    false = [
        any(first_claim(rng, 0.3, 0.3, sessions, lessons=lessons, models=models) < NEVER for _ in range(lessons))
        for _ in range(histories)
    ]
    print(f"false claims with {lessons} lessons and {models} models: {statistics.mean(false):.1%}")
    assert statistics.mean(false) <= 0.05


def test_a_mistake_that_falls_from_40_to_10_percent_is_found_within_80_sessions():
    rng = random.Random(1)
    half, fifth = (
        statistics.median(first_claim(rng, 0.1, 0.4, 1000, share) for _ in range(300)) for share in (0.5, 0.2)
    )
    print(f"median sessions: {half} with half cold, {fifth} with a fifth")
    assert half <= 80 < fifth


def test_the_advice_follows_the_effect_seen_so_far():
    def advice(warm, cold):
        tosses = [Toss(side, 0.5, outcome) for side, arm in ((True, warm), (False, cold)) for outcome in arm]
        return placed(tosses).sessions_to_go(0.5, 0.03, 0.012)

    assert advice([0] * 4, [0.5] * 4) < 25 < 200 < advice([0, 0.5] * 2, [0.5, 0] * 2)
