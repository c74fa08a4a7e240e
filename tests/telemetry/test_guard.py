import asyncio

import pytest
from prometheus_client import CollectorRegistry

from sentinel.core.duration import parse_duration
from sentinel.telemetry.guard import LOG_INTERVAL, Guard
from tests.telemetry.scrape import scrape


def test_a_failure_is_counted_and_logged_by_type_and_place_only(caplog, clock):
    registry = CollectorRegistry()
    guard = Guard(registry, clock)
    assert guard.run("parse", parse_duration, "2s") == 2
    assert guard.run("parse", parse_duration, "MARKER") is None
    assert scrape(registry, "sentinel_monitor_failures_total", "stage") == {("parse",): 1}
    assert "ValueError at sentinel.core.duration:" in caplog.text
    assert "MARKER" not in caplog.text


def test_each_stage_logs_once_a_minute_and_counts_every_time(caplog, clock):
    registry = CollectorRegistry()
    guard = Guard(registry, clock)
    for stage in "aaab":
        guard.failed(stage, KeyError())
    assert len(caplog.records) == 2
    clock.now += LOG_INTERVAL
    guard.failed("a", KeyError())
    assert "4 so far" in caplog.messages[2]
    assert scrape(registry, "sentinel_monitor_failures_total", "stage") == {("a",): 4, ("b",): 1}


def test_a_guarded_block_swallows_errors_but_not_cancellation():
    registry = CollectorRegistry()
    guard = Guard(registry)
    with guard.stage("tick"):
        raise RecursionError
    with pytest.raises(asyncio.CancelledError), guard.stage("tick"):
        raise asyncio.CancelledError
    assert scrape(registry, "sentinel_monitor_failures_total", "stage") == {("tick",): 1}
