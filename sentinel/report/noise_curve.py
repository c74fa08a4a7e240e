"""Entropy beside accuracy, for each number of hard negatives."""

from typing import NamedTuple

from sentinel.core.signals import HARD_NEGATIVES
from sentinel.report.view import Report
from sentinel.stats.intervals import Reading

ENTROPY, ACCURACY = CURVES = "noise_entropy", "noise_accuracy"


class CurvePoint(NamedTuple):
    negatives: str
    entropy: Reading
    accuracy: Reading


def noise_curve(report: Report, model: str) -> list[CurvePoint]:
    """From the breakdown by level, since a firing rule would shorten one signal's reading and not the other's."""
    found = {(it.signal, it.slice): it.reading for it in report.levels if it.model == model and it.reading.trials}
    return [
        CurvePoint(count, found[ENTROPY, count], found[ACCURACY, count])
        for count in HARD_NEGATIVES
        if (ENTROPY, count) in found and (ACCURACY, count) in found
    ]
