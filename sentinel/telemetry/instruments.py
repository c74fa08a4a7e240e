"""Metrics kept in plain dicts, keyed by their label values.

An update costs a fraction of prometheus_client's `labels()`, and no `_created` series is exported.
"""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate
from typing import TypeVar

from prometheus_client import CollectorRegistry, Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.utils import floatToGoString

LabelTuple = tuple[str, ...]
Value = TypeVar("Value")


class Collected:
    """Registers a function as a collector."""

    def __init__(self, registry: CollectorRegistry, collect: Callable[[], Iterable[Metric]]) -> None:
        self._collect = collect
        registry.register(self)

    def collect(self) -> Iterable[Metric]:
        return self._collect()


class LabelledValues(defaultdict[LabelTuple, Value]):
    def __init__(self, labels: LabelTuple, empty: Callable[[], Value]) -> None:
        super().__init__(empty)
        self.labels = labels

    def forget(self, model: str) -> None:
        if "model" in self.labels:
            place = self.labels.index("model")
            for key in [key for key in self if key[place] == model]:
                del self[key]


class Instruments:
    """Holds tables and histograms as its attributes."""

    def forget(self, model: str) -> None:
        """Drop every series that has this model's label."""
        for instrument in vars(self).values():
            if isinstance(instrument, LabelledValues):
                instrument.forget(model)


def counter(registry: CollectorRegistry, name: str, meaning: str, *labels: str) -> LabelledValues[float]:
    return _table(registry, CounterMetricFamily, name, meaning, labels)


def gauge(registry: CollectorRegistry, name: str, meaning: str, *labels: str) -> LabelledValues[float]:
    return _table(registry, GaugeMetricFamily, name, meaning, labels)


def watch(registry: CollectorRegistry, name: str, meaning: str, read: Callable[[], float]) -> None:
    """A gauge that is read at each scrape."""
    Collected(registry, lambda: [GaugeMetricFamily(name, meaning, read())])


def _table(
    registry: CollectorRegistry,
    kind: type[CounterMetricFamily | GaugeMetricFamily],
    name: str,
    meaning: str,
    labels: LabelTuple,
) -> LabelledValues[float]:
    values = LabelledValues(labels, float)

    def collect() -> Iterable[Metric]:
        family = kind(name, meaning, labels=labels)
        for key, value in values.items():
            family.add_metric(key, value)
        return [family]

    Collected(registry, collect)
    return values


class Histogram(LabelledValues[list[float]]):
    """Each row has a count for each bound, then the sum."""

    def __init__(
        self, registry: CollectorRegistry, name: str, meaning: str, labels: LabelTuple, bounds: Sequence[float]
    ) -> None:
        self._name, self._meaning, self._bounds = name, meaning, (*bounds, math.inf)
        super().__init__(labels, lambda: [0.0] * (len(self._bounds) + 1))
        Collected(registry, self._collect)

    def observe(self, labels: LabelTuple, value: float) -> None:
        row = self[labels]
        row[bisect_left(self._bounds, value)] += 1
        row[-1] += value

    def _collect(self) -> Iterable[Metric]:
        family = HistogramMetricFamily(self._name, self._meaning, labels=self.labels)
        for labels, (*counts, total) in self.items():
            buckets = zip(map(floatToGoString, self._bounds), accumulate(counts), strict=True)
            family.add_metric(labels, list(buckets), total)
        return [family]
