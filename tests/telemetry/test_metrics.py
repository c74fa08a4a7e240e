import os
import re
import sys

import pytest
from prometheus_client import CollectorRegistry, generate_latest

from sentinel.alerting.engine import Engine
from sentinel.alerting.rules import Rule
from sentinel.core.observation import Observation, Outcome
from sentinel.telemetry.alerts import watch_engine
from sentinel.telemetry.guard import Guard
from sentinel.telemetry.health import HealthMetrics
from sentinel.telemetry.instruments import Histogram
from sentinel.telemetry.live import LiveMetrics
from sentinel.telemetry.probing import ProbeMetrics
from sentinel.telemetry.relay import RelayCounts, relay_metrics
from tests.processes import total
from tests.telemetry.scrape import scrape

ALERT = ("rule", "severity", "model", "slice")
COUNTS = RelayCounts(True, 0, 0, 0, {}, 0)
SERIES = ("signal", "model", "slice")


@pytest.fixture
def registry():
    return CollectorRegistry()


@pytest.fixture
def engine(registry, clock):
    rules = [
        Rule(name="Recall", signal="context_recall", below="80%"),
        Rule(name="Ratio", signal="composition_ratio", above=1.5, severity="critical"),
        Rule(name="Gone", signal="probe_errors", absent_for="1h"),
        Rule(name="Off", signal="task_accuracy", below="50%", enabled=False),
    ]
    engine = Engine(rules, clock)
    watch_engine(registry, engine, "http://127.0.0.1:8000", lambda: 0.0)
    return engine


def test_every_rule_has_a_series_with_or_without_data(registry, engine, clock):
    for _ in range(40):
        engine.observe(Observation("context_recall", "m", "middle", 0, time=clock()))
        engine.observe(Observation("context_recall", "m", "end", 1, time=clock()))
    firing = scrape(registry, "sentinel_alert_firing", *ALERT)
    assert {labels for labels, value in firing.items() if value} == {("Recall", "warning", "m", "middle")}
    assert firing["Recall", "warning", "m", "end"] == firing["Ratio", "critical", "", ""] == 0
    states = scrape(registry, "sentinel_alert_state", *ALERT, "state")
    present = {(rule, slice_): state for (rule, _, _, slice_, state), value in states.items() if value}
    assert (present["Recall", "middle"], present["Recall", "end"], present["Ratio", ""]) == ("firing", "ok", "no_data")
    assert sum(states.values()) == len(firing)


def test_three_sums_give_the_reading(registry, engine, clock):
    for value in (1, 0, 1, 0):
        engine.observe(Observation("composition_ratio", "m", "all", value, 1, clock()))
    names = ("", "_trials_total", "_value_total", "_control_total")
    read = [scrape(registry, f"sentinel_signal{name}", *SERIES)["composition_ratio", "m", "all"] for name in names]
    assert read == [2, 4, 2, 4]


def test_an_undefined_reading_is_absent_and_not_zero(registry, engine, clock):
    engine.observe(Observation("composition_ratio", "m", "all", 0, 0, clock()))
    assert scrape(registry, "sentinel_signal", *SERIES) == {}


def test_a_count_is_a_histogram(registry, engine, clock):
    for digits in (0, 3, 4):
        engine.observe(Observation("prompt_digits", "m", "all", digits, time=clock()))
    buckets = scrape(registry, "sentinel_prompt_digits_bucket", "model", "slice", "le")
    assert (buckets["m", "all", "3.0"], buckets["m", "all", "+Inf"]) == (2, 3)
    assert scrape(registry, "sentinel_prompt_digits_sum", "model", "slice") == {("m", "all"): 7}


def test_limits_follow_the_rules(registry, engine):
    labels = ("rule", "signal", "comparison")
    assert list(scrape(registry, "sentinel_rule_limit", *labels).values()) == [0.8, 1.5, 3600]
    engine.set_rules([Rule(name="Recall", signal="context_recall", below="70%")])
    assert scrape(registry, "sentinel_rule_limit", *labels) == {("Recall", "context_recall", "below"): 0.7}


def test_a_histogram_counts_a_value_on_a_bound_as_under_it(registry):
    histogram = Histogram(registry, "took", "", ("a",), (1, 2))
    for value in (0.5, 1, 2, 9):
        histogram.observe(("x",), value)
    assert scrape(registry, "took_bucket", "a", "le") == {("x", "1.0"): 2, ("x", "2.0"): 3, ("x", "+Inf"): 4}
    assert scrape(registry, "took_sum", "a") == {("x",): 12.5}


def test_probe_answers_and_tokens_are_counted_and_a_label_stays_text(registry):
    metrics, model = ProbeMetrics(registry), 'm"} 1\n\\é'
    metrics.answered("context", model, "2k", Outcome.WRONG, 100, 5)
    metrics.answered("context", model, "2k", Outcome.WRONG, 10, 1)
    metrics.skipped("context", "budget")
    metrics.recalled("m", "middle", "2k", False)
    answers = scrape(registry, "sentinel_probe_answers_total", "probe", "model", "level", "outcome")
    tokens = scrape(registry, "sentinel_probe_tokens_total", "probe", "model", "direction")
    recalled = scrape(registry, "sentinel_recall_answers_total", "model", "position", "level", "outcome")
    assert answers == {("context", model, "2k", "wrong"): 2}
    assert tokens == {("context", model, "input"): 110, ("context", model, "output"): 6}
    assert recalled == {("m", "middle", "2k", "correct"): 0, ("m", "middle", "2k", "wrong"): 1}
    assert scrape(registry, "sentinel_probe_skipped_total", "probe", "reason") == {("context", "budget"): 1}


def test_confidence_is_counted_by_decile_with_a_brier_sum(registry):
    metrics = ProbeMetrics(registry)
    for confidence, right in ((1.0, False), (0.9, True), (0.7, True), (0.0, False)):
        metrics.calibrated("m", confidence, right)
    counts = scrape(registry, "sentinel_calibration_answers_total", "confidence", "outcome", "model")
    assert {labels[:2] for labels, count in counts.items() if count == 1} == {
        ("0.9", "wrong"),
        ("0.9", "correct"),
        ("0.7", "correct"),
        ("0.0", "wrong"),
    }
    assert scrape(registry, "sentinel_calibration_brier_total", "model")["m",] == pytest.approx(1 + 0.01 + 0.09)


def test_the_budget_is_read_at_each_scrape(registry):
    ProbeMetrics(registry).watch_budget(500, iter((1, 2)).__next__)
    assert scrape(registry, "sentinel_probe_budget_tokens") == {(): 500}
    assert scrape(registry, "sentinel_probe_budget_spent_tokens") == {(): 2}


def test_health_gauges_start_at_zero_and_clear_again(registry):
    health = HealthMetrics(registry)
    health.reload_failed("rules", True)
    health.reload_failed("tasks", True)
    health.reload_failed("tasks", False)
    health.write_failed("state", True)
    reloads = {("rules",): 1, ("config",): 0, ("tasks",): 0, ("baseline",): 0}
    assert scrape(registry, "sentinel_config_reload_failed", "file") == reloads
    assert scrape(registry, "sentinel_store_write_failed", "file") == {("state",): 1, ("observations",): 0}


@pytest.mark.skipif(sys.platform != "linux", reason="process metrics come from /proc")
def test_the_memory_of_both_processes_is_measured():
    alone, twice = (
        total(relay_metrics(COUNTS, pid).decode(), "process_resident_memory_bytes") for pid in (None, os.getpid())
    )
    assert alone > 1e6
    assert twice == pytest.approx(2 * alone, rel=0.1)


def test_no_metric_has_a_series_for_its_creation(registry, engine):
    Guard(registry).failed("stage", KeyError())
    HealthMetrics(registry)
    LiveMetrics(registry)
    ProbeMetrics(registry).watch_budget(1, int)
    exposition = (generate_latest(registry) + relay_metrics(COUNTS, None)).decode()
    exported = set(re.findall(r"^# TYPE (sentinel_\w+)", exposition, re.MULTILINE))
    assert "sentinel_requests_total" in exported
    assert not any(name.endswith("_created") for name in exported)
