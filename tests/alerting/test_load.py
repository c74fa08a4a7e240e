"""Load as a stratum, and rules with `rise`, through the engine."""

import json
from random import Random

import pytest

from sentinel.alerting.engine import Engine
from sentinel.alerting.rules import Rule
from sentinel.core.observation import ALL, Observation, Recorded
from sentinel.store.observations import ObservationLog, read_observations
from sentinel.store.rules import load_rules


class Feed:
    def __init__(self):
        self.now, self.rng, self.changes = 1000.0, Random(0), []
        self.engine = Engine(load_rules(None), lambda: self.now)

    def add(self, signal, value, load=0):
        self.now += 1
        control, recorded = (0.88, Recorded("fresh", 0.9, 0.9, 0.0)) if signal == "accuracy_drop" else (1.0, None)
        seen = Observation(signal, "m", ALL, float(value), control, self.now, recorded=recorded, load=load)
        self.changes += [it.alert for it in self.engine.observe(seen) if "firing" in (it.previous, it.alert.state)]

    def peaks(self, signal, right, at_peak, trials, *, is_noted=True):
        """One trial in ten is at a peak."""
        for trial in range(trials):
            load = 40 if trial % 10 == 0 else 6
            self.add(signal, self.rng.random() < (at_peak if load > 32 else right), load * is_noted)

    def restart(self):
        saved, self.engine = json.loads(json.dumps(self.engine.dump())), Engine(load_rules(None), lambda: self.now)
        self.engine.restore(saved)

    def states(self):
        return [it.state for it in self.changes]


CASES = [("accuracy_drop", 0.9, 0.6), ("probe_corruption", 1, 0.92), ("tool_accuracy", 0.95, 0.4)]


def feed_for(signal):
    feed = Feed()
    if signal == "tool_accuracy":
        feed.engine.set_rules([Rule(name="ToolsLow", signal=signal, below=0.8)])
    return feed


@pytest.mark.parametrize(("signal", "right", "at_peak"), CASES)
def test_a_fault_of_the_peaks_is_not_averaged_away_and_fires_once(signal, right, at_peak):
    blind, feed = feed_for(signal), feed_for(signal)
    blind.peaks(signal, right, at_peak, 8000, is_noted=False)
    feed.peaks(signal, right, at_peak, 8000)
    assert (blind.states(), feed.states()) == ([], ["firing"])
    assert "only with over 32 in flight" in feed.changes[0].summary
    assert "only with over 32 in flight" in feed.changes[0].cause.likely


def test_a_fault_at_every_load_is_not_blamed_on_it():
    feed = Feed()
    for trial in range(400):
        feed.add("accuracy_drop", feed.rng.random() < 0.5, (1, 2, 40)[trial % 3])
    assert (feed.states(), "in flight" in feed.changes[0].summary) == (["firing"], False)


def test_a_page_of_the_peaks_outlasts_a_lull_and_a_restart_but_not_an_hour_without_them():
    feed = Feed()
    feed.peaks("accuracy_drop", 0.9, 0.5, 3000)
    feed.restart()
    for _ in range(3000):
        feed.add("accuracy_drop", 1, 6)
    assert feed.states() == ["firing"]
    for _ in range(1500):
        feed.add("accuracy_drop", 1, 6)
    assert feed.states() == ["firing", "ok"]


def test_loops_warn_on_a_rise_from_a_usual_rate_that_survives_a_restart():
    feed = Feed()
    for _ in range(20_000):
        feed.add("reply_repetition", 0)
    feed.restart()
    for _ in range(20_000):
        feed.add("reply_repetition", feed.rng.random() < 0.004)
    feed.restart()
    ((alert,), (after,)) = feed.changes, [it for it in feed.engine.alerts() if it.state == "firing"]
    assert (alert.rule, alert.severity, after.rule) == ("ReplyRepetitionHigh", "warning", "ReplyRepetitionHigh")
    assert "has risen to 0." in alert.summary
    assert "from 0% of the 20," in alert.summary


def test_rise_is_refused_where_it_would_do_nothing():
    with pytest.raises(ValueError, match="rise is for the checks of live replies"):
        Rule(name="Tools", signal="tool_accuracy", below=0.8, rise=3)


def test_the_log_keeps_the_load(tmp_path):
    log = ObservationLog(tmp_path / "log.jsonl")
    for load in (0, 48):
        log.append(Observation("tool_accuracy", "m", ALL, 1.0, time=5.0, load=load))
    log.flush()
    assert [seen.load for _, seen in read_observations(log.path)] == [0, 48]
