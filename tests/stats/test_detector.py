from random import Random
from statistics import median

import pytest

from sentinel.alerting.engine import Engine
from sentinel.stats.detector import BETS, Detector
from tests.alerting.cases import default_rules, feed, moves, only, rule, trials
from tests.alerting.simulation import fall_and_recovery, steady


def test_90_percent_recall_alerts_in_at_most_2_of_100_runs_of_10000_trials():
    assert sum(firings > 0 for firings in steady(0.9, runs=100, seed=1)) <= 2


def test_a_fall_to_50_percent_fires_quickly_and_a_recovery_resolves_quickly():
    fired, resolved = fall_and_recovery(0.5, runs=101, seed=2)
    assert median(fired) <= 36
    assert median(resolved) <= 70


def test_a_steady_75_percent_fires_without_flapping():
    firings = steady(0.75, runs=10, seed=3)
    assert min(firings) >= 1
    assert max(firings) <= 4


def test_the_detector_follows_its_formula():
    rng, detector, stakes = Random(4), Detector(rule(below=0.8).sides[0]), [0.0] * len(BETS)
    for _ in range(12):
        value = rng.random()
        stakes = [(stake + 1) * (1 + bet * (0.8 - value) / 0.2) for stake, bet in zip(stakes, BETS, strict=True)]
        assert detector.update(value, 0) == pytest.approx(sum(stakes) / len(BETS))


BOTH, LOST, GAINED, NEITHER = (1, 1), (0, 1), (1, 0), (0, 0)


@pytest.mark.parametrize(
    ("signal", "limit", "good", "bad"),
    [
        ("context_recall", {"below": 0.8}, [1], [0, 1]),
        ("context_recall", {"at_most": 0.8}, [1], [0, 1]),
        ("context_recall", {"below": "100%"}, [1], [1] * 50 + [0]),
        ("context_recall", {"at_most": "0%"}, [0] * 50 + [1], [0]),
        ("noise_bias", {"above": 0.1}, [0], [0, 1]),
        ("noise_bias", {"above": "0%"}, [0], [0] * 50 + [1]),
        ("noise_bias", {"at_least": "100%"}, [1] * 50 + [0], [1]),
        ("composition_ratio", {"above": 1.5}, [BOTH], [LOST, LOST, BOTH]),
        ("composition_ratio", {"above": 1}, [BOTH], [LOST, BOTH]),
        ("composition_ratio", {"below": 0.8}, [BOTH], [GAINED, BOTH]),
        ("noise_drop", {"above": 0.1}, [BOTH], [LOST, BOTH]),
        ("noise_drop", {"above": "0%"}, [BOTH], [LOST, BOTH]),
        ("noise_drop", {"at_least": "100%"}, [LOST, BOTH], [LOST]),
        ("noise_drop", {"below": 0.1}, [LOST, BOTH], [BOTH]),
        ("noise_drop", {"beyond": 0.1}, [BOTH], [GAINED, BOTH]),
        ("accuracy_drop", {"above": 0.1}, [(1, 0.9)], [(0, 0.9), (1, 0.9)]),
        ("accuracy_drop", {"above": 0}, [BOTH], [LOST, BOTH]),
        ("calibration_gap", {"beyond": 0.15}, [(1, 0.95)], [(0, 0.9), (1, 0.9)]),
        ("calibration_gap", {"beyond": 0.15}, [(1, 0.95)], [(1, 0.5)]),
        ("calibration_gap", {"below": -0.15}, [(0, 0.9)], [(1, 0.5)]),
    ],
)
def test_every_limit_is_quiet_then_fires_then_resolves(clock, signal, limit, good, bad):
    engine = Engine([rule(signal, **limit)], clock)
    assert all(state != "firing" for _, state in moves(feed(engine, signal, (good * 500)[:500])))
    assert [state for _, state in moves(feed(engine, signal, (bad * 300)[:300]))].count("firing") == 1
    assert only(engine).state == "firing"
    feed(engine, signal, (good * 300)[:300])
    assert only(engine).state == "ok"


def test_trials_that_fail_both_arms_never_fire_and_say_why(clock):
    engine = Engine([rule("noise_drop", above=0.1)], clock)
    assert feed(engine, "noise_drop", [NEITHER] * 11_000) == []
    assert only(engine).state == "no_data"
    assert "too hard" in only(engine).reason


def test_a_drop_on_a_control_that_is_rarely_right_is_not_judged(clock):
    engine = Engine([rule("noise_drop", above=0.1)], clock)
    feed(engine, "noise_drop", ([NEITHER] * 9 + [LOST]) * 1500)
    assert only(engine).state == "no_data"
    assert engine.leads("m") == {("noise_drop", "middle"): 0}
    Engine(engine.rules, clock).restore(engine.dump())


def test_a_firing_drop_goes_on_firing_when_the_control_fails_too_or_trials_stop(clock):
    engine = Engine([rule("noise_drop", above=0.1)], clock)
    feed(engine, "noise_drop", [LOST] * 30 + [NEITHER] * 500)
    clock.now += 90 * 86400
    assert engine.tick() == []
    assert only(engine).state == "firing"


def trials_to_fire(clock, rules, signal, score):
    engine = Engine(rules, clock)
    for count, trial in enumerate(trials(signal, [score] * 1000), 1):
        if any(change.alert.state == "firing" for change in engine.observe(trial)):
            return count
    return None


def test_a_known_control_proves_a_drop_sooner(clock):
    known, unknown = (trials_to_fire(clock, [rule(s, above=0.1)], s, (0, 0.9)) for s in ("accuracy_drop", "noise_drop"))
    assert known < unknown / 2


def test_more_evidence_and_min_trials_each_delay_an_alert(clock):
    def delay(**fields):
        return trials_to_fire(clock, [rule(below=0.8, **fields)], "context_recall", 0)

    assert delay(evidence=100) < delay() == 7 < delay(evidence=1e9)
    assert delay(min_trials=40) == 40


def test_the_default_rule_on_failed_probes_fires_within_10_calls(clock):
    assert trials_to_fire(clock, default_rules(), "probe_errors", 1) <= 10
