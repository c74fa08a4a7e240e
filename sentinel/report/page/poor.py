"""Readings that are plainly bad, though no rule covers them. They are never shown as fine."""

from collections import defaultdict

from sentinel.core.signals import SIGNALS
from sentinel.report.page.standing import unruled
from sentinel.report.view import Report, SignalResult
from sentinel.stats.intervals import read_sums

_HALF = 0.5


def is_poor(found: SignalResult) -> bool:
    return _is_accuracy(found.signal) and found.reading.value is not None and found.reading.value < _HALF


def overall(report: Report) -> list[tuple[str, float]]:
    """The signals on which a model surely gets under half right, over all slices: any model fails the hardest ones."""
    uncovered = {(found.signal, found.model) for found in unruled(report) if is_poor(found)}
    readings = defaultdict[tuple[str, str], list[SignalResult]](list)
    for found in report.signals:
        # The slices of a level repeat the trials of the others.
        if (found.signal, found.model) in uncovered and found.slice not in SIGNALS[found.signal].level_slices:
            readings[found.signal, found.model].append(found)
    shares = []
    for (signal, _), slices in readings.items():
        right = sum((it.reading.value or 0.0) * it.reading.trials for it in slices)
        pooled = read_sums("rate", sum(it.reading.trials for it in slices), right, 0)
        if pooled.high is not None and pooled.high < _HALF:
            shares.append((signal, pooled.value or 0.0))
    return sorted(shares, key=lambda pair: pair[1])


def _is_accuracy(name: str) -> bool:
    return (SIGNALS[name].kind, SIGNALS[name].worse) == ("rate", "low")
