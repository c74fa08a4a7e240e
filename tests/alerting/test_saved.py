import json
from random import Random

import pytest

from sentinel.alerting.engine import Engine
from sentinel.core.observation import Example
from tests.alerting.cases import feed, only, rule

RULES = [
    rule(below=0.8),
    rule("calibration_gap", "Gap", beyond=0.15),
    rule("prompt_digits", "Digits", at_least=4),
]


@pytest.fixture
def engine(clock):
    engine = Engine(RULES, clock)
    feed(engine, "context_recall", [1] * 30 + [0] * 5, level="8k", example=Example(1.0, reply="no", curl="curl"))
    feed(engine, "calibration_gap", [(1, 0.25)] * 40)
    feed(engine, "prompt_digits", [0, 6])
    return engine


def restarted(engine, clock, rules=RULES):
    fresh = Engine(rules, clock)
    fresh.restore(json.loads(json.dumps(engine.dump(), allow_nan=False)))
    return fresh


def test_a_restart_goes_on_exactly_where_it_left_off(engine, clock):
    fresh = restarted(engine, clock)
    assert [alert.state for alert in fresh.alerts()] == ["ok", "firing", "firing"]
    assert fresh.alerts() == engine.alerts()
    assert fresh.recent("context_recall", "m") == engine.recent("context_recall", "m")
    for signal, scores in [("context_recall", [0] * 3), ("calibration_gap", [(1, 1)] * 200)]:
        assert feed(fresh, signal, scores) == feed(engine, signal, scores) != []


def test_a_second_save_holds_the_trials_since_the_first(engine, clock):
    engine.dump()
    feed(engine, "context_recall", [1])
    assert len(restarted(engine, clock).recent("context_recall", "m")) == 36


def test_totals_start_again_from_zero(engine, clock):
    assert {series.trials for series in restarted(engine, clock).series()} == {0}


def test_a_rule_edited_while_stopped_is_judged_again(engine, clock):
    assert only(restarted(engine, clock, [rule(below=0.99)])).state == "firing"
    assert only(restarted(engine, clock, [rule("calibration_gap", "Gap", above=0.15)])).state == "ok"


def test_a_window_that_passed_while_stopped_has_resolved(engine, clock):
    clock.now += 3600
    assert restarted(engine, clock).alerts()[2].state == "ok"


def places(node):
    for key in list(node) if isinstance(node, dict) else range(min(len(node), 7)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


def test_damage_anywhere_is_refused_whole_or_harmless(engine, clock):
    rng, text, refused = Random(5), json.dumps(engine.dump()), 0
    for _ in range(300):
        document, fresh = json.loads(text), Engine(RULES, clock)
        node, key = rng.choice(list(places(document)))
        node[key] = rng.choice([None, "secret", -1, 99, [], {}, float("nan"), 1e308, 10**400])
        try:
            fresh.restore(document)
        except ValueError as error:
            refused += 1
            assert "secret" not in str(error)  # noqa: PT017
            assert fresh.series() == []
        feed(fresh, "context_recall", [0, 1])
        feed(fresh, "prompt_digits", [0, 9])
        fresh.tick(), fresh.alerts(), fresh.series()
        json.dumps(fresh.dump(), allow_nan=False)
    assert refused > 150
