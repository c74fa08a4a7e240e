"""The metrics that the relay answers for, with or without a monitor."""

import os
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from prometheus_client import CollectorRegistry, Metric, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily

from sentinel.telemetry.instruments import Collected

_SUMMED = ("process_cpu_seconds", "process_resident_memory_bytes", "process_virtual_memory_bytes")


class RelayCounts(NamedTuple):
    monitor_up: bool
    restarts: int
    in_flight: int
    uncounted: int
    refused: Mapping[str, int]
    lines_dropped: int


def relay_metrics(counts: RelayCounts, monitor_pid: int | None) -> bytes:
    registry = CollectorRegistry()
    Collected(registry, lambda: [*_own(counts), *_both_processes(monitor_pid)])
    return generate_latest(registry)


def _own(counts: RelayCounts) -> Iterator[Metric]:
    yield GaugeMetricFamily("sentinel_monitor_up", "0 while the monitor is down or frozen", counts.monitor_up)
    yield GaugeMetricFamily("sentinel_requests_in_flight", "Live requests that are open", counts.in_flight)
    yield CounterMetricFamily("sentinel_monitor_restarts_total", "Restarts of the monitor", counts.restarts)
    yield CounterMetricFamily(
        "sentinel_requests_uncounted_total", "Live requests relayed, but missing from other metrics", counts.uncounted
    )
    yield CounterMetricFamily("sentinel_log_lines_dropped_total", "Lines that stderr didn't take", counts.lines_dropped)
    refused = CounterMetricFamily(
        "sentinel_connections_refused_total", "Callers that Sentinel itself turned away", labels=["reason"]
    )
    for reason, count in counts.refused.items():
        refused.add_metric([reason], count)
    yield refused


def _both_processes(monitor_pid: int | None) -> Iterator[Metric]:
    """CPU and memory are Sentinel's in all. File descriptors and the start time are the relay's."""
    monitors = ProcessCollector(pid=lambda: monitor_pid, registry=None).collect() if monitor_pid else ()
    more = {family.name: family.samples[0].value for family in monitors if family.name in _SUMMED}
    # With the monitors that have ended, so that the counter never falls.
    times = os.times()
    more[_SUMMED[0]] = more.get(_SUMMED[0], 0.0) + times.children_user + times.children_system
    for family in ProcessCollector(registry=None).collect():
        family.samples = [each._replace(value=each.value + more.get(family.name, 0.0)) for each in family.samples]
        yield family
