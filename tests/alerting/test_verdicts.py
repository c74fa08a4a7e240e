from random import Random

import pytest

from sentinel.alerting.verdicts import judge
from sentinel.core.observation import Example
from tests.alerting.cases import default_rules, rule, trials


@pytest.mark.parametrize(
    ("signal", "limit", "scores", "verdict"),
    [
        ("context_recall", {"below": 0.8}, [0] * 10, "crossed"),
        ("context_recall", {"below": 0.8}, [1] * 30, "within"),
        ("context_recall", {"below": 0.8}, [1] * 5, "inconclusive"),
        ("context_recall", {"below": 0.8}, [1] * 7 + [0] * 3, "inconclusive"),
        ("context_recall", {"below": 0.8, "min_trials": 20}, [0] * 10, "inconclusive"),
        ("context_recall", {"below": 0.8, "evidence": "none"}, [1] * 7 + [0] * 3, "crossed"),
        ("context_recall", {"below": 1}, [1] * 9 + [0], "crossed"),
        ("context_recall", {"below": 1}, [1] * 10, "within"),
        ("context_recall", {"below": 1}, [1], "inconclusive"),
        ("context_recall", {"below": 0.8, "evidence": "none"}, [1], "inconclusive"),
        ("server_change", {"above": 0, "evidence": "none"}, [0], "within"),
        ("logic_inconsistency", {"above": 0.05}, [1], "inconclusive"),
        ("noise_drop", {"above": 0.1}, [(0, 1)] * 10, "crossed"),
        ("noise_drop", {"above": 0.1}, [(1, 1)] * 10, "inconclusive"),
        ("noise_drop", {"above": 0.1}, [(1, 1)] * 50, "within"),
        ("noise_drop", {"above": 0.1}, [(0, 0)] * 90 + [(0, 1)] * 10, "inconclusive"),
        ("composition_ratio", {"above": 1.5}, [(0, 1)] * 20, "crossed"),
        ("composition_ratio", {"above": 1.5}, [(1, 1)] * 20, "within"),
        ("calibration_gap", {"beyond": 0.15}, [(1, 0.4)] * 30, "crossed"),
        ("calibration_gap", {"beyond": 0.15}, [(0, 0.9)] * 30, "crossed"),
        ("calibration_gap", {"beyond": 0.15}, [(1, 0.95)] * 60, "within"),
        ("accuracy_drop", {"above": 0.1}, [(0, 0.9)] * 3, "crossed"),
        ("accuracy_drop", {"above": 0.1}, [(1, 0.9)] * 20, "within"),
    ],
)
def test_a_verdict_needs_enough_trials_either_way(signal, limit, scores, verdict):
    (judgement,) = judge([rule(signal, **limit)], trials(signal, scores))
    assert judgement.state == verdict
    assert bool(judgement.reason) == (verdict == "inconclusive")


def test_a_model_right_on_many_limits_at_once_is_rarely_crossed():
    rng, rules, runs = Random(6), [rule(below=0.8), rule("noise_drop", "Drop", above=0.1)], []
    for _ in range(100):
        run = []
        for slice_ in map(str, range(12)):
            run += trials("context_recall", rng.choices([1, 0], [8, 2], k=20), slice_=slice_)
            run += trials("noise_drop", rng.choices([(1, 1), (0, 1), (1, 0)], [5, 3, 2.2], k=20), slice_=slice_)
        runs.append(any(judgement.state == "crossed" for judgement in judge(rules, run)))
    assert sum(runs) <= 4


def test_a_plain_failure_is_crossed_among_a_hundred_limits_and_shows_examples():
    run = [trial for slice_ in range(100) for trial in trials("context_recall", [1] * 10, slice_=str(slice_))]
    run += trials("context_recall", [0] * 10, example=Example(1))
    (crossed,) = [judgement for judgement in judge(default_rules(), run) if judgement.state == "crossed"]
    assert (crossed.rule, crossed.slice, len(crossed.examples)) == ("ContextRecallLow", "middle", 3)


def test_live_absent_and_disabled_rules_get_no_verdict():
    rules = [rule("prompt_digits", above=3), rule(absent_for="1m"), rule(below=0.8, enabled=False)]
    assert judge(rules, trials("prompt_digits", [9]) + trials("context_recall", [0] * 10)) == []
