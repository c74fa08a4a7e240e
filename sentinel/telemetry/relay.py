"""The metrics that the relay answers for. They are the only ones while the monitor is down."""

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
    Collected(registry, lambda: [*own_metrics(counts), *process_metrics(monitor_pid)])
    return generate_latest(registry)


def own_metrics(counts: RelayCounts) -> Iterator[Metric]:
    yield GaugeMetricFamily(
        "sentinel_monitor_up",
        "1 if the monitor answered this scrape, and 0 while it is down or frozen",
        counts.monitor_up,
    )
    yield GaugeMetricFamily("sentinel_requests_in_flight", "Live requests that are open", counts.in_flight)
    yield CounterMetricFamily("sentinel_monitor_restarts_total", "Restarts of the monitor", counts.restarts)
    yield CounterMetricFamily(
        "sentinel_requests_uncounted_total",
        "Live requests relayed that no monitor heard of, and so missing from other metrics",
        counts.uncounted,
    )
    yield CounterMetricFamily(
        "sentinel_log_lines_dropped_total", "Log lines that stderr didn't take", counts.lines_dropped
    )
    refused = CounterMetricFamily(
        "sentinel_connections_refused_total",
        "Callers that Sentinel itself turned away, at its limit on `max_connections` or `file_descriptors`",
        labels=["reason"],
    )
    for reason, count in counts.refused.items():
        refused.add_metric([reason], count)
    yield refused


def process_metrics(monitor_pid: int | None) -> Iterator[Metric]:
    """On Linux: the CPU and memory of both processes together, and the relay's file descriptors and start time."""
    monitors = ProcessCollector(pid=lambda: monitor_pid, registry=None).collect() if monitor_pid else ()
    more = {family.name: family.samples[0].value for family in monitors if family.name in _SUMMED}
    # With the monitors that have ended, so that the counter never falls.
    times = os.times()
    more[_SUMMED[0]] = more.get(_SUMMED[0], 0.0) + times.children_user + times.children_system
    for family in ProcessCollector(registry=None).collect():
        family.samples = [each._replace(value=each.value + more.get(family.name, 0.0)) for each in family.samples]
        yield family
