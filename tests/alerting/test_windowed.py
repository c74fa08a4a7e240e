import json
import math

from sentinel.alerting.engine import Engine
from tests.alerting.cases import feed, moves, only, rule

DIGITS = "prompt_digits"


def test_one_request_fires_a_count_until_the_window_has_passed(clock):
    engine = Engine([rule(DIGITS, at_least=4, window="10m")], clock)
    assert moves(feed(engine, DIGITS, [3, 0, 4, 0], slice_="all")) == [("no_data", "ok"), ("ok", "firing")]
    assert (
        only(engine).summary == "prompt_digits for m was at least 4 in 1 of 4 requests in the last 10m, and reached 4."
    )
    clock.now += 599
    assert engine.tick() == []
    clock.now += 1
    assert moves(engine.tick()) == [("firing", "ok")]


def test_above_leaves_out_the_limit_and_below_reads_the_least(clock):
    engine = Engine([rule(DIGITS, above=3), rule(DIGITS, name="Low", below=2)], clock)
    feed(engine, DIGITS, [3, 1, 2])
    assert [(alert.state, alert.reading.value) for alert in engine.alerts()] == [("ok", 3), ("firing", 1)]


def test_a_share_is_right_under_heavy_traffic_in_bounded_memory(clock):
    engine = Engine([rule(DIGITS, at_least=4, min_share="10%", window="60s")], clock)

    def run(seconds, crossing):
        for _ in range(seconds * 4):
            clock.now += 0.25
            feed(engine, DIGITS, [0] * (50 - crossing) + [5] * crossing)
        return only(engine).state

    assert run(70, 4) == "ok"
    assert 12_000 <= only(engine).reading.trials <= 12_200
    assert run(5, 10) == "ok"
    assert run(10, 10) == "firing"
    assert run(61, 4) == "ok"
    assert len(json.dumps(engine.dump())) < 8_000


def test_a_count_is_exported_as_a_histogram(clock):
    engine = Engine([], clock)
    feed(engine, DIGITS, [0, 4, 4, 500])
    (series,) = engine.series()
    buckets = dict(series.buckets)
    assert (buckets[0], buckets[3], buckets[4], buckets[math.inf], series.value_sum) == (1, 1, 3, 4, 508)


def test_without_evidence_a_limit_is_a_plain_threshold_with_min_trials(clock):
    engine = Engine([rule(below=0.8, evidence="none", window="1h", min_trials=5)], clock)
    feed(engine, "context_recall", [1] * 3)
    assert only(engine).reason == "3 of the 5 trials needed in 1h"
    assert moves(feed(engine, "context_recall", [0, 1, 0])) == [
        ("no_data", "pending"),
        ("pending", "ok"),
        ("ok", "firing"),
    ]
    clock.now += 3600
    assert moves(engine.tick()) == [("firing", "no_data")]
    assert only(engine).reason == "no trial in the last 1h"


def test_a_plain_drop_also_needs_a_control_that_is_mostly_right(clock):
    engine = Engine([rule("noise_drop", above=0.1, evidence="none")], clock)
    feed(engine, "noise_drop", [(0, 0)] * 9 + [(0, 1)])
    assert "too hard" in only(engine).reason
    assert moves(feed(engine, "noise_drop", [(0, 1)] * 2)) == [("no_data", "firing")]


def test_a_new_rule_leaves_out_kept_trials_older_than_its_window(clock):
    engine = Engine([], clock)
    feed(engine, DIGITS, [9])
    clock.now += 1200
    engine.set_rules([rule(DIGITS, above=3, window="15m"), rule(DIGITS, name="Long", above=3, window="1h")])
    assert [alert.state for alert in engine.alerts()] == ["ok", "firing"]
