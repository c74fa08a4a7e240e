"""The bets are fair against a server that sits exactly on the limit, which is what bounds their false alarms."""

from collections import Counter
from itertools import product
from random import Random
from statistics import fmean

import pytest
from scipy import stats

from sentinel.stats.betting import BettingTest
from sentinel.stats.detector import BETS, Detector, sides
from sentinel.stats.pairs import Pairs

SCORES = [(1, 1), (0, 1), (1, 0), (0, 0)]
"""Now and before: kept, lost, gained and neither."""
EQUAL = (0.7, 0.1, 0.1, 0.1)
FALLEN_A_TENTH = (0.67, 0.13, 0.05, 0.15)


def expected(measure, chances, size=12):
    """The exact mean over every way in which so many questions can fall out."""
    counts = [(*some, size - sum(some)) for some in product(range(size + 1), repeat=3) if sum(some) <= size]
    weights = stats.multinomial.pmf(counts, size, chances)
    return sum(weight * measure(Pairs(*each)) for weight, each in zip(weights, counts, strict=True))


def test_the_odds_of_a_fall_average_one_on_an_equal_server():
    assert expected(Pairs.odds_of_fall, EQUAL) == pytest.approx(1)
    assert expected(Pairs.odds_of_fall, FALLEN_A_TENTH) > 1


def test_the_odds_of_a_pass_average_one_on_the_limit_and_less_past_it():
    assert expected(lambda pairs: pairs.odds_under(0.1), FALLEN_A_TENTH) == pytest.approx(1)
    assert expected(lambda pairs: pairs.odds_under(0.05), FALLEN_A_TENTH) < 1
    assert expected(lambda pairs: pairs.odds_under(0.1), EQUAL) > 1


@pytest.mark.parametrize("level", [0.005, 0.05, 0.3])
def test_the_last_look_fails_an_equal_server_no_more_often_than_its_level(level):
    assert expected(lambda pairs: pairs.chance_of_fall() <= level, (0.1, 0.4, 0.4, 0.1)) <= level


@pytest.mark.parametrize(
    ("odds", "chances"), [(Pairs.odds_of_fall, EQUAL), (lambda pairs: pairs.odds_under(0.1), FALLEN_A_TENTH)]
)
def test_looking_after_every_answer_reaches_odds_of_10_in_under_one_run_in_10(odds, chances):
    rng = Random(1)

    def is_fooled():
        pairs = Pairs()
        for now, before in rng.choices(SCORES, chances, k=200):
            pairs.add(before, now)
            if odds(pairs) >= 10:
                return True
        return False

    assert 0 < sum(is_fooled() for _ in range(400)) <= 40


def test_the_bound_on_a_fall_is_where_the_odds_are_reached():
    pairs = Pairs(200, 12, 5, 20)
    bound = pairs.most_fall(40)
    assert pairs.fall < bound
    assert pairs.odds_under(bound - 0.001) < 40 <= pairs.odds_under(bound)


def test_a_million_answers_overflow_nothing():
    assert 1e40 < Pairs(lost=10**6).odds_of_fall() < float("inf")
    assert Pairs(lost=10**6).odds_under(0.1) == 0


@pytest.mark.parametrize(("kind", "limit"), [("rate", 0.6), ("drop", 0.1), ("gap", 0.15), ("ratio", 1.5)])
def test_the_detector_is_the_betting_test_begun_at_every_trial(kind, limit):
    (excess,) = sides(kind, "above", limit)
    test, detector = BettingTest(BETS, [excess.payoff(*scores) for scores in SCORES]), Detector(excess)
    # The detector passes over a trial that is exactly on the limit.
    seen = Random(2).choices([scores for scores in SCORES if excess(*scores)], k=40)
    for scores in seen:
        detector.update(*scores)
    runs = (Counter(seen[start:]) for start in range(len(seen)))
    assert detector.evidence == pytest.approx(sum(test.odds([run[scores] for scores in SCORES]) for run in runs))


@pytest.mark.parametrize(
    ("kind", "limit", "chances"), [("rate", 0.8, EQUAL), ("drop", 0.1, FALLEN_A_TENTH), ("gap", 0.08, FALLEN_A_TENTH)]
)
def test_on_the_limit_the_detector_takes_on_average_at_least_its_evidence_in_trials(kind, limit, chances):
    rng = Random(3)

    def trials_to_alarm():
        detector, count = Detector(*sides(kind, "above", limit)), 1
        while detector.update(*rng.choices(SCORES, chances)[0]) < 50:
            count += 1
        return count

    assert fmean(trials_to_alarm() for _ in range(1000)) >= 50
