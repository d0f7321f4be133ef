"""The live test, by exact sums and by seeded simulations that look after every session."""

import itertools
import math
import random
import statistics

import pytest

from warm_tui.evidence.comparing import sessions_to_go
from warm_tui.evidence.statistics.betting import BAR, Toss, wealth_after

NEVER = 10**6


def first_claim(rng, warm_rate, cold_rate, sessions, cold_share=0.5, bar=BAR):
    def tosses():
        for _ in range(sessions):
            warm = rng.random() >= cold_share
            yield Toss(warm, 1 - cold_share, (rng.random() < (warm_rate if warm else cold_rate)) / 2)

    return next((count for count, held in enumerate(wealth_after(tosses()), 1) if max(held) >= math.log(bar)), NEVER)


def test_over_every_way_that_ten_coins_can_fall_the_bets_are_exactly_fair():
    outcomes, chances = [0, 1, 0.5, 0, 0, 1, 1, 0.2, 0, 0.9], [0.8] * 5 + [0.5] * 5
    expected = [0.0, 0.0]
    for coins in itertools.product((True, False), repeat=10):
        *_, last = wealth_after(map(Toss, coins, chances, outcomes, "aabbaabbab"))
        likelihood = math.prod(chance if warm else 1 - chance for warm, chance in zip(coins, chances, strict=True))
        expected = [so_far + likelihood * math.exp(held) for so_far, held in zip(expected, last, strict=True)]
    assert expected == pytest.approx([1, 1])


@pytest.mark.parametrize(("lessons", "histories", "sessions"), [(1, 400, 300), (20, 60, 150)])
def test_with_no_effect_at_most_5_percent_of_histories_ever_claim_one(lessons, histories, sessions):
    rng = random.Random(lessons)
    false = [
        any(first_claim(rng, 0.3, 0.3, sessions, bar=BAR * lessons) < NEVER for _ in range(lessons))
        for _ in range(histories)
    ]
    print(f"false claims with {lessons}: {statistics.mean(false):.1%}")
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
        return sessions_to_go(tosses, 0.5, 0.03, 0.012, BAR, 0)

    assert advice([0] * 4, [0.5] * 4) < 25 < 200 < advice([0, 0.5] * 2, [0.5, 0] * 2)
