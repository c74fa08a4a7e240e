from sentinel.alerting.engine import Engine
from tests.alerting.cases import feed, moves, only, rule

ERRORS = "probe_errors"


def after(engine, clock, minutes):
    clock.now += 60 * minutes
    return moves(engine.tick())


def test_silence_counts_from_the_start_and_one_trial_ends_it(clock):
    engine = Engine([rule(ERRORS, absent_for="30m")], clock)
    engine.explain(ERRORS, "the budget is spent")
    assert after(engine, clock, 29) == []
    assert after(engine, clock, 1) == [("no_data", "firing")]
    assert "the budget is spent" in only(engine).summary
    assert moves(feed(engine, ERRORS, [1])) == [("firing", "ok")]
    assert after(engine, clock, 30) == [("ok", "firing")]
    assert moves(engine.set_rules([])) == [("firing", "ok")]


def test_a_retired_model_raises_nothing_unless_the_rule_names_it(clock):
    engine = Engine(
        [rule(ERRORS, absent_for="30m"), rule(ERRORS, "Named", absent_for="30m", model=["old", "o*"])], clock
    )
    feed(engine, ERRORS, [0], model="old")
    after(engine, clock, 20)
    feed(engine, ERRORS, [0], model="new")
    feed(engine, ERRORS, [0], model="other")
    after(engine, clock, 20)
    assert [(alert.model, alert.state) for alert in engine.alerts()] == [
        ("", "ok"),
        ("o*", "firing"),
        ("old", "firing"),
    ]


def test_a_deliberate_pause_is_not_counted_even_after_it_ends(clock):
    engine = Engine([rule(ERRORS, absent_for="30m")], clock)
    engine.explain(ERRORS, "probes are paused", deliberate=True)
    assert after(engine, clock, 600) == []
    assert only(engine).reason == "probes are paused"
    engine.explain(ERRORS, "")
    assert after(engine, clock, 29) == []
    engine.explain(ERRORS, "")
    assert after(engine, clock, 1) == [("no_data", "firing")]


def test_time_spent_stopped_is_not_silence(clock):
    engine = Engine([rule(ERRORS, absent_for="30m")], clock)
    feed(engine, ERRORS, [0])
    clock.now += 86400
    restarted = Engine(engine.rules, clock)
    restarted.restore(engine.dump())
    assert after(restarted, clock, 29) == []


def test_an_excluded_model_is_not_watched_and_its_trials_do_not_end_the_silence(clock):
    fields = {"absent_for": "30m", "exclude_model": "draft"}
    engine = Engine([rule(ERRORS, **fields), rule(ERRORS, "Named", model=["main", "draft"], **fields)], clock)
    feed(engine, ERRORS, [0], model="main")
    after(engine, clock, 20)
    feed(engine, ERRORS, [0], model="draft:latest")
    feed(engine, ERRORS, [0], model="other")
    after(engine, clock, 20)
    assert [(alert.model, alert.state) for alert in engine.alerts()] == [("", "firing"), ("main", "firing")]
