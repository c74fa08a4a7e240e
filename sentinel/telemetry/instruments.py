"""Metrics kept in plain dicts, keyed by their label values.

An update costs a fraction of prometheus_client's `labels()`, and no `_created` series is exported. They take no
lock, so only one thread may update each.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

from prometheus_client import CollectorRegistry, Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.utils import floatToGoString

Labels = tuple[str, ...]


class Collected:
    """Registers a function as a collector."""

    def __init__(self, registry: CollectorRegistry, collect: Callable[[], Iterable[Metric]]) -> None:
        self._collect = collect
        registry.register(self)

    def collect(self) -> Iterable[Metric]:
        return self._collect()


def counter(registry: CollectorRegistry, name: str, meaning: str, *labels: str) -> dict[Labels, float]:
    return _table(registry, lambda: CounterMetricFamily(name, meaning, labels=labels))


def gauge(registry: CollectorRegistry, name: str, meaning: str, *labels: str) -> dict[Labels, float]:
    return _table(registry, lambda: GaugeMetricFamily(name, meaning, labels=labels))


def watch(registry: CollectorRegistry, name: str, meaning: str, read: Callable[[], float]) -> None:
    """A gauge that is read at each scrape."""
    Collected(registry, lambda: [GaugeMetricFamily(name, meaning, read())])


def _table(
    registry: CollectorRegistry, empty: Callable[[], CounterMetricFamily | GaugeMetricFamily]
) -> dict[Labels, float]:
    values: dict[Labels, float] = defaultdict(float)

    def collect() -> Iterable[Metric]:
        family = empty()
        for labels, value in values.copy().items():
            family.add_metric(labels, value)
        return [family]

    Collected(registry, collect)
    return values


class Histogram:
    def __init__(
        self, registry: CollectorRegistry, name: str, meaning: str, labels: Labels, bounds: Sequence[float]
    ) -> None:
        self._name, self._meaning, self._labels = name, meaning, labels
        self._bounds = (*bounds, math.inf)
        # A count for each bound, then the sum.
        self._rows: dict[Labels, list[float]] = defaultdict(lambda: [0.0] * (len(self._bounds) + 1))
        registry.register(self)

    def observe(self, labels: Labels, value: float) -> None:
        row = self._rows[labels]
        row[bisect_left(self._bounds, value)] += 1
        row[-1] += value

    def collect(self) -> Iterable[Metric]:
        family = HistogramMetricFamily(self._name, self._meaning, labels=self._labels)
        for labels, (*counts, total) in self._rows.copy().items():
            buckets = zip(map(floatToGoString, self._bounds), accumulate(counts), strict=True)
            family.add_metric(labels, list(buckets), total)
        return [family]
