import math

import pytest

from sentinel.alerting.engine import MAX_SERIES, Engine
from sentinel.core.observation import Example, Observation
from tests.alerting.cases import feed, moves, only, rule

RECALL = "context_recall"


@pytest.fixture
def engine(clock):
    return Engine([rule(below="80%")], clock)


def test_a_rule_with_no_trials_says_so_and_why(engine):
    assert (only(engine).state, only(engine).model, only(engine).reason) == ("no_data", "", "no trial yet")
    engine.explain(RECALL, "the window is too small")
    assert only(engine).reason == "the window is too small"
    engine.explain(RECALL, "")
    assert only(engine).reason == "no trial yet"


def test_an_alert_is_pending_before_it_is_proven(engine):
    assert moves(feed(engine, RECALL, [1] + [0] * 10)) == [("no_data", "ok"), ("ok", "pending"), ("pending", "firing")]


def test_a_fresh_alert_reads_the_trials_since_the_change(engine):
    (change,) = feed(engine, RECALL, [1] * 150 + [0] * 7)[1:]
    assert change.alert.summary == "context_recall (middle) for m is 0% over 7 trials; the alert is for below 80%."
    assert engine.series()[0].recent == change.alert.reading


def test_a_healthy_series_that_goes_silent_stops_reading_as_healthy(engine, clock):
    feed(engine, RECALL, [1] * 20)
    clock.now += 2 * 86400
    assert moves(engine.tick()) == [("ok", "no_data")]
    assert only(engine).reason == "no trial in the last 1d"
    clock.now += 30 * 86400
    engine.tick()
    assert engine.series() == []


def test_each_model_and_slice_is_judged_alone_and_other_never(engine):
    for model, slice_, score in [("a", "end", 1), ("a", "start", 0), ("other", "end", 0), ("b", "other", 0)]:
        feed(engine, RECALL, [score] * 20, model=model, slice_=slice_)
    assert [(a.model, a.slice, a.state) for a in engine.alerts()] == [("a", "end", "ok"), ("a", "start", "firing")]
    assert len(engine.series()) == 4


def test_series_past_the_cap_are_pooled_and_still_counted(engine):
    for number in range(MAX_SERIES + 50):
        feed(engine, "logic_accuracy", [0], model=f"m{number}")
    pooled = engine.series()[MAX_SERIES:]
    assert [(series.model, series.slice, series.trials) for series in pooled] == [("other", "other", 50)]


@pytest.mark.parametrize(
    "trial",
    [
        Observation("nonsense", "m", "all", 1),
        Observation("noise_drop", "m", "all", 1),
        Observation("noise_drop", "m", "all", 1, 2),
        Observation(RECALL, "m", "middle", 7),
        Observation(RECALL, "m", "middle", math.nan),
        Observation("prompt_steps", "m", "all", -1),
    ],
)
def test_a_trial_that_does_not_fit_its_signal_changes_nothing(engine, trial):
    feed(engine, RECALL, [1])
    before = engine.dump(), engine.series()
    with pytest.raises(ValueError, match=trial.signal):
        engine.observe(trial)
    assert (engine.dump(), engine.series()) == before


def test_examples_outlive_successes_and_keep_one_that_can_be_rerun(engine):
    for time, curl in [(1, "curl"), (2, ""), (3, ""), (4, ""), (5, "")]:
        feed(engine, RECALL, [0], example=Example(time, curl=curl))
    assert all(trial.example is None for trial in engine.recent(RECALL, "m"))
    feed(engine, RECALL, [1] * 300)
    assert [example.time for example in only(engine).examples] == [5, 4, 1]


def test_a_lead_rests_at_zero_and_rises_towards_firing_and_then_towards_resolving(engine):
    feed(engine, RECALL, [1] * 50)
    healthy = engine.leads("m")[RECALL, "middle"]
    feed(engine, RECALL, [0] * 5)
    assert healthy == 0 < 0.5 < engine.leads("m")[RECALL, "middle"] < 1
    feed(engine, RECALL, [0] * 5)
    assert (only(engine).state, engine.leads("m")) == ("firing", {(RECALL, "middle"): 0})
    feed(engine, RECALL, [1] * 10)
    assert engine.leads("m")[RECALL, "middle"] > 0.1
    assert engine.leads("someone else") == {}


def test_forgetting_drops_one_models_evidence_but_not_its_totals(engine):
    feed(engine, RECALL, [0] * 10)
    feed(engine, RECALL, [0] * 10, model="z")
    assert moves(engine.forget(RECALL, "m")) == [("firing", "no_data")]
    assert [alert.state for alert in engine.alerts()] == ["no_data", "firing"]
    assert (engine.recent(RECALL, "m"), engine.series()[0].trials) == ([], 10)
    assert moves(feed(engine, RECALL, [1])) == [("no_data", "ok")]


def test_errors_from_before_a_model_was_named_resolve_once_one_is(clock):
    engine = Engine([rule("probe_errors", above=0.2)], clock)
    feed(engine, "probe_errors", [1] * 10, model="unknown", slice_="all")
    assert engine.tick() == []
    clock.now += 1
    feed(engine, "probe_errors", [0], slice_="all")
    assert moves(engine.tick()) == [("firing", "no_data")]
    assert [alert.model for alert in engine.alerts()] == ["m"]


def test_a_cosmetic_edit_keeps_evidence_older_than_the_trials_kept(clock):
    engine = Engine([rule("noise_drop", above=0.1)], clock)
    feed(engine, "noise_drop", [(0, 1)] * 30 + [(0, 0)] * 300)
    edited = rule("noise_drop", above=0.1, severity="critical", labels={"team": "a"}, summary="Look.", model="m*")
    assert engine.set_rules([edited]) == []
    assert (only(engine).state, only(engine).severity, only(engine).summary[:6]) == ("firing", "critical", "Look: ")


def test_an_edited_or_new_rule_is_judged_on_the_trials_kept(engine):
    feed(engine, RECALL, [0, 1] * 50, example=Example(1))
    since = only(engine).since
    assert engine.set_rules([rule(below="85%")]) == []
    assert only(engine).since == since
    assert moves(engine.set_rules([rule(below="30%")])) == [("firing", "ok")]
    assert moves(engine.set_rules([rule(below="30%"), rule(name="New", below="90%")])) == [("no_data", "firing")]
    assert engine.alerts()[1].examples
    assert engine.series()[0].trials == 100


@pytest.mark.parametrize("rules", [[], [rule(below=0.8, enabled=False)], [rule(below=0.8, slice="end")]])
def test_a_rule_that_no_longer_applies_resolves(engine, rules):
    feed(engine, RECALL, [0] * 10)
    assert moves(engine.set_rules(rules)) == [("firing", "ok")]
    assert all(alert.state == "no_data" for alert in engine.alerts())


def test_excluding_a_model_ends_its_alert_and_leaves_the_others(clock):
    engine = Engine([rule(below=0.8)], clock)
    for model in ("main", "draft-1"):
        feed(engine, "context_recall", [0] * 20, model=model)
    changes = engine.set_rules([rule(below=0.8, exclude_model="draft-*")])
    assert [(change.alert.model, change.alert.state) for change in changes] == [("draft-1", "ok")]
    assert feed(engine, "context_recall", [0] * 20, model="draft-2") == []
    assert (only(engine).model, only(engine).state) == ("main", "firing")
