"""Each statistic against an independent implementation."""

import math
from random import Random

import numpy as np
import pytest
from scipy import optimize, stats

from sentinel.stats.detector import sides
from sentinel.stats.exact import benjamini_hochberg, binomial_chance, binomial_tail, bounded_chance
from sentinel.stats.intervals import read, read_pairs, wilson_lower
from sentinel.stats.pairs import Pairs
from tests.alerting.cases import trials

Z = stats.norm.ppf(0.975)
COUNTS = [(0, 1), (1, 1), (0, 36), (36, 36), (8, 10), (3, 7), (921, 1000)]
PAIRS = [Pairs(70, 20, 2, 8), Pairs(400, 30, 30, 40), Pairs(12, 9, 0, 1), Pairs(30, 4, 11, 5)]


def scores_of(pairs):
    """Each question's score now and before."""
    return [(1, 1)] * pairs.kept + [(0, 1)] * pairs.lost + [(1, 0)] * pairs.gained + [(0, 0)] * pairs.neither


def adjusted_moments(pairs):
    """The means and their covariance, once z²/2 imagined questions have been lost and as many gained."""
    weights = np.array([pairs.kept, pairs.lost + Z**2 / 2, pairs.gained + Z**2 / 2, pairs.neither])
    scores = np.array([(1, 1), (0, 1), (1, 0), (0, 0)])
    covariance = np.cov(scores.T, aweights=weights, bias=True) / weights.sum()
    return np.average(scores, axis=0, weights=weights), covariance


@pytest.mark.parametrize(("right", "asked"), COUNTS)
def test_wilsons_interval_and_lower_bound(right, asked):
    reading = read("rate", trials("context_recall", [1] * right + [0] * (asked - right)))
    both, lower = stats.binomtest(right, asked), stats.binomtest(right, asked, alternative="greater")
    assert (reading.low, reading.high) == pytest.approx(tuple(both.proportion_ci(method="wilson")))
    assert wilson_lower(right, asked) == pytest.approx(lower.proportion_ci(method="wilson").low)


@pytest.mark.parametrize("size", [5, 6, 8, 12, 30, 100])
def test_students_interval_uses_a_quantile_within_a_hundredth(size):
    rng = Random(size)
    shares = [rng.uniform(0.3, 0.7) for _ in range(size)]
    reading = read("rate", trials("noise_entropy", shares))
    expected = stats.ttest_1samp(shares, 0).confidence_interval()
    assert (reading.low, reading.high) == pytest.approx(tuple(expected), abs=0.01 * stats.sem(shares))


@pytest.mark.parametrize("pairs", PAIRS)
def test_fiellers_interval_holds_the_ratios_that_a_z_test_accepts(pairs):
    means, covariance = adjusted_moments(pairs)

    def rejection(ratio):
        contrast = np.array([1, -ratio])
        return 0.025 - stats.norm.sf(abs(contrast @ means) / math.sqrt(contrast @ covariance @ contrast))

    centre = means[0] / means[1]
    least, most = optimize.brentq(rejection, 0, centre), optimize.brentq(rejection, centre, 100)
    drop, ratio = (read(kind, trials("noise_drop", scores_of(pairs))) for kind in ("drop", "ratio"))
    assert (drop.low, drop.high) == pytest.approx((1 - most, 1 - least))
    assert (ratio.low, ratio.high) == pytest.approx((1 / most, 1 / least))
    assert read_pairs(pairs.trials, pairs.now, pairs.before, pairs.kept) == drop


@pytest.mark.parametrize("pairs", PAIRS)
def test_a_gaps_interval_is_the_normal_one(pairs):
    means, covariance = adjusted_moments(pairs)
    contrast, gap = np.array([-1, 1]), read("gap", trials("language_gap", scores_of(pairs)))
    expected = stats.norm.interval(0.95, contrast @ means, math.sqrt(contrast @ covariance @ contrast))
    assert (gap.low, gap.high) == pytest.approx(expected)


@pytest.mark.parametrize(("lost", "gained"), [(1, 0), (0, 5), (8, 0), (25, 10), (30, 30), (1500, 1300)])
def test_mcnemars_exact_test(lost, gained):
    expected = stats.binomtest(lost, lost + gained, alternative="greater").pvalue
    assert Pairs(50, lost, gained, 7).chance_of_fall() == pytest.approx(expected)


@pytest.mark.parametrize("rate", [0, 0.001, 0.2, 0.5, 0.97, 1])
@pytest.mark.parametrize(("successes", "asked"), [*COUNTS, (0, 0)])
def test_the_binomial_tail(successes, asked, rate):
    expected = stats.binom.sf(successes - 1, asked, rate)
    assert binomial_tail(successes, asked, rate) == pytest.approx(expected, rel=1e-9, abs=1e-300)


@pytest.mark.parametrize(
    ("kind", "comparison", "limit", "control", "rate", "alternative"),
    [
        ("rate", "below", 0.8, None, 0.8, "less"),
        ("rate", "above", 0.4, None, 0.4, "greater"),
        ("drop", "above", 0.1, 0.9, 0.81, "less"),
    ],
)
def test_a_limits_exact_p_value(kind, comparison, limit, control, rate, alternative):
    seen = trials("accuracy_drop", [(1, control)] * 24 + [(0, control)] * 16)
    expected = stats.binomtest(24, 40, rate, alternative).pvalue
    assert binomial_chance(*sides(kind, comparison, limit), seen) == pytest.approx(expected)


@pytest.mark.parametrize("right", [1, 10, 24, 31])
def test_chernoffs_bound_on_coins_is_the_relative_entropy_and_no_less_than_the_tail(right):
    seen = trials("context_recall", [1] * right + [0] * (40 - right))
    chance = bounded_chance(*sides("rate", "below", 0.8), seen)
    assert math.log(chance) == pytest.approx(-40 * stats.entropy([right, 40 - right], [0.8, 0.2]))
    assert chance >= stats.binom.cdf(right, 40, 0.8)


def test_benjamini_hochberg_finds_the_same_discoveries():
    rng, discoveries = Random(1), set()
    for _ in range(200):
        chances = [rng.random() ** rng.choice([1, 8]) for _ in range(rng.randint(1, 30))]
        found = [chance <= benjamini_hochberg(chances, 0.025) for chance in chances]
        assert found == list(stats.false_discovery_control(chances) <= 0.025)
        discoveries.add(sum(found))
    assert {0, 1, 5} <= discoveries
