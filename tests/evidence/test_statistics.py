"""The arithmetic against scipy, and the claims against seeded simulations with clustered failures."""

import random
import statistics

import pytest
from scipy import stats

from warm_tui.evidence.premises import Course, examine
from warm_tui.evidence.statistics import intervals
from warm_tui.evidence.statistics.contrast import Stratum, contrast, is_clear, p_value, paired

WARM, COLD = [3, 5, 4, 9, 6, 2, 7], [8, 12, 7, 15, 9, 6]
# Each session has an error rate of its own, drawn from a beta distribution with this much weight.
CONCENTRATION = 8


def contrast_of(strata, **options):
    return contrast([(intervals.Sums.of(each.warm), intervals.Sums.of(each.cold)) for each in strata], **options)


def plain(values):
    return [(value, 1) for value in values]


def sessions(rng, count, rate):
    drawn = []
    for _ in range(count):
        own, calls = rng.betavariate(rate * CONCENTRATION, (1 - rate) * CONCENTRATION), min(30, rng.randint(3, 50))
        drawn.append((sum(rng.random() < own for _ in range(calls)), calls))
    return drawn


def claims(strata):
    found = contrast_of(strata)
    return found.difference.excludes_zero and is_clear(found, p_value(strata))


@pytest.mark.parametrize("degrees", [1, 2, 3, 4, 9, 30, 199, 201, 5000])
@pytest.mark.parametrize("level", [0.95, 0.9967])
def test_t_quantiles(degrees, level):
    assert intervals.t_quantile(degrees, level) == pytest.approx(stats.t.ppf((1 + level) / 2, degrees), rel=1e-5)


def test_one_stratum_gives_welchs_interval():
    ours, theirs = contrast_of([Stratum(plain(WARM), plain(COLD))]), stats.ttest_ind(WARM, COLD, equal_var=False)
    # We round the degrees of freedom down, which widens the interval a little.
    margin = stats.t.ppf(0.975, int(theirs.df)) * abs(ours.difference.value / theirs.statistic)
    assert ours.difference[1:3] == pytest.approx((ours.difference.value - margin, ours.difference.value + margin))


def test_pairing_by_task_gives_the_paired_interval():
    ours = paired([Stratum(plain([warm]), plain([cold])) for warm, cold in zip(WARM, COLD, strict=False)])
    assert ours.difference[1:3] == pytest.approx(tuple(stats.ttest_rel(WARM[:6], COLD).confidence_interval()))


def test_the_permutation_test_agrees_with_the_exact_one():
    exact = stats.permutation_test((WARM, COLD), lambda a, b: abs(a.mean() - b.mean()), alternative="greater")
    assert p_value([Stratum(plain(WARM), plain(COLD))]) == pytest.approx(exact.pvalue, abs=0.015)


def test_independent_calls_give_wilsons_interval():
    ours, theirs = intervals.rate([(i < 400, 1) for i in range(5000)]), stats.binomtest(400, 5000)
    assert ours[1:3] == pytest.approx(tuple(theirs.proportion_ci(method="wilson")), abs=1e-5)


def test_strata_keep_a_change_of_holdout_from_looking_like_an_effect():
    easy, hard = (1, 20), (8, 20)
    assert contrast_of(
        [Stratum([easy] * 40, [easy] * 4), Stratum([hard] * 4, [hard] * 40)]
    ).difference.value == pytest.approx(0)


@pytest.mark.parametrize(("warm", "cold"), [(10, 10), (30, 30), (100, 100), (80, 20)])
def test_with_no_effect_at_most_7_percent_claim_one(warm, cold):
    rng = random.Random(warm)
    share = statistics.mean(claims([Stratum(sessions(rng, warm, 0.09), sessions(rng, cold, 0.09))]) for _ in range(600))
    print(f"false claims at {warm} and {cold}: {share:.1%}")
    assert share <= 0.07


def test_arms_that_never_varied_still_get_an_interval():
    found = contrast_of([Stratum([(0, 10)] * 500, [(10, 10)] * 500)], shares=True)
    assert found.difference.value == -1 and found.difference.high < -0.99


def test_the_gap_between_strata_is_no_part_of_the_variance():
    rng = random.Random(2)
    low = [sessions(rng, 100, 0.02), sessions(rng, 100, 0.02)]
    high = [[(failed + calls / 2, calls) for failed, calls in arm] for arm in low]
    alike, apart = (contrast_of([Stratum(*low), Stratum(*other)]).difference for other in (low, high))
    assert apart.high - apart.low == pytest.approx(alike.high - alike.low)


def history(rng, chance, count=400):
    """`chance` takes a session's length, its opening and how far through it a call is."""
    courses = []
    for _ in range(count):
        calls, opening, luck = rng.randint(4, 80), rng.choice(["code", "file", "mixed"]), rng.uniform(0.2, 1.8)
        failures = [rng.random() < luck * chance(2 * calls, opening, i / calls) for i in range(calls)]
        courses.append(Course(2 * calls, opening, failures, ["terminal"] * calls))
    return {finding.name for finding in examine(courses) if finding.supported}


def test_three_questions_at_once_rarely_support_a_false_finding():
    rng = random.Random(3)
    assert sum(bool(history(rng, lambda *_: 0.09, 200)) for _ in range(100)) <= 2


@pytest.mark.parametrize(
    ("chance", "expected"),
    [
        (lambda messages, opening, through: 0.05 if messages > 100 else 0.1, {"length"}),
        (lambda messages, opening, through: 0.14 - 0.1 * through, {"position"}),
        (lambda messages, opening, through: 0.04 + 0.1 * through, set()),
        (
            lambda m, opening, through: 0.1 + {"code": -0.14, "file": 0.14}.get(opening, 0) * (through - 0.5),
            {"opening_type"},
        ),
    ],
)
def test_a_planted_finding_is_found_and_no_other(chance, expected):
    assert history(random.Random(5), chance) == expected
