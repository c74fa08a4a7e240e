"""The logic, language, tools, agents and spatial families, under their faults and the default rules."""

from random import Random

import pytest

from sentinel.alerting.engine import Engine
from sentinel.core.observation import Observation
from sentinel.demo.mind import Mind
from sentinel.demo.simulated import answer
from sentinel.probes.catalogue import FAMILIES
from sentinel.probes.trial import Scene, UnsuitableError
from sentinel.store.rules import load_rules
from tests.probes.harness import play
from tests.probes.playing import constant, means, sample, scores_of

NAMES = ("logic", "language", "tools", "agents", "spatial")
LEVELS = [(name, level) for name in NAMES for level in FAMILIES[name].levels]


def model(*faults, accuracy=1.0):
    mind = Mind(Random(0), set(faults), accuracy)
    return lambda prompt: answer(prompt, mind)


def default_scores(name, respond, trials):
    levels = FAMILIES[name].default_levels
    return [play(FAMILIES[name], levels[seed % len(levels)], seed, respond)[1] for seed in range(trials)]


def firing(trials):
    engine = Engine(load_rules(None), lambda: 1000.0)
    for score in (score for scores in trials for score in scores):
        engine.observe(Observation(score.signal, "m", score.slice, score.value, score.control, 1000.0))
    engine.tick()
    return {alert.signal for alert in engine.alerts() if alert.state == "firing"}


@pytest.mark.parametrize(("name", "level"), LEVELS)
def test_traffic_does_not_change_the_questions(name, level):
    def questions(seed, scene=None):
        return [each.question for each in play(FAMILIES[name], level, seed, constant("no"), scene)[0]]

    assert questions(0) == questions(0, Scene(sample("SECRET")))


@pytest.mark.parametrize(
    ("name", "fault", "signal"),
    [
        ("logic", "logic", "logic_inconsistency"),
        ("language", "language", "language_gap"),
        ("language", "language_format", "format_gap"),
        ("agents", "agents", "belief_drop"),
    ],
)
def test_a_fault_fires_its_own_default_rule(name, fault, signal):
    assert firing(default_scores(name, model(fault, accuracy=0.9), 60)) == {signal}


@pytest.mark.parametrize(("name", "signal"), [("tools", "tool_accuracy"), ("spatial", "spatial_accuracy")])
def test_a_fault_loses_the_accuracy_that_a_baseline_watches(name, signal):
    for level in FAMILIES[name].levels:
        scores = scores_of(FAMILIES[name], level, model(name), 10)
        assert means(scores, signal) == {"all": (0, 0)}
        assert all(score.failure for score in scores)


@pytest.mark.parametrize("name", NAMES)
def test_a_model_that_slips_by_chance_fires_nothing(name):
    trials = default_scores(name, model(accuracy=0.9), 200)
    assert firing(trials) == set()
    values = [score.value for scores in trials for score in scores if score.signal != "logic_inconsistency"]
    assert 0.83 < sum(values) / len(values) < 0.96


@pytest.mark.parametrize("name", NAMES)
def test_a_prompt_that_does_not_fit_is_refused(name):
    with pytest.raises(UnsuitableError, match="limit is 256"):
        play(FAMILIES[name], FAMILIES[name].levels[-1], 0, model(), Scene(max_prompt_tokens=256))
