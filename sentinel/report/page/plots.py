"""The geometry of the plots. The template turns it into SVG, so that every label is escaped in one place."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sentinel.core.signals import POSITIONS
from sentinel.probes.axes import AXES
from sentinel.report.noise_curve import CurvePoint, noise_curve
from sentinel.report.view import CalibrationResult, LimitResult, Report, SignalResult
from sentinel.stats.intervals import Reading, read_sums


class PlotArea(NamedTuple):
    width: int = 340
    height: int = 204
    left: int = 42
    right: int = 322
    top: int = 10
    bottom: int = 156

    def x(self, share: float) -> float:
        return round(self.left + share * (self.right - self.left), 1)

    def y(self, share: float) -> float:
        return round(self.bottom - share * (self.bottom - self.top), 1)


FRAME = PlotArea()
_MAX_UPRIGHT_TICKS = 7
_SHORT_TICK = 2
"""Labels of so few characters stay upright, however many there are."""
_APART = 8
"""Lines of one plot are moved sideways by up to this, or three that are all at 100% would look like one."""

_BY_SIZE = (
    ("Programs: accuracy by steps", "steps", "procedure_accuracy", r"steps(\d+)"),
    ("Arithmetic chains: accuracy by steps", "operations", "arithmetic_accuracy", r"chain(\d+)"),
    ("Sums: accuracy by digits", "digits in each term", "arithmetic_accuracy", r"add(\d+)"),
    ("Products: accuracy by digits", "digits in the two factors", "arithmetic_accuracy", r"mul(\d+)x(\d+)"),
)
_RECALL, _CALIBRATION = "Recall by position and length", "Calibration"
_NOISE, _NEGATIVES = "Entropy and accuracy under noise", "hard negatives"
_TOPS = (0.04, 0.08, 0.2, 0.4, 0.6, 0.8, 1.0)
"""Of an axis that is fitted to its readings. The quarters of each are whole percentages."""


@dataclass(frozen=True, slots=True)
class Point:
    label: str
    x: float
    reading: Reading


@dataclass(frozen=True, slots=True)
class Plot:
    title: str
    axis: str = ""
    ticks: tuple[tuple[float, str], ...] = ()
    lines: tuple[tuple[str, tuple[Point, ...]], ...] = ()
    """Each with its name. Empty when nothing was measured."""
    diagonal: bool = False
    note: str = ""
    top: float = 1.0
    """The reading at the top of the upright axis."""
    measure: str = "Right"
    form: str = "{:.0%}"
    """Of the readings in its table."""
    beside: "Plot | None" = None
    """One that must stay next to it."""
    limit: float | None = None
    """Where an upright line marks a model's limit."""
    limit_label: str = ""

    @property
    def slanted(self) -> bool:
        return len(self.ticks) > _MAX_UPRIGHT_TICKS and any(len(label) > _SHORT_TICK for _, label in self.ticks)


def draw(report: Report, model: str) -> list[Plot]:
    levels = [found for found in report.levels if found.model == model and found.reading.trials]
    calibration = next((found for found in report.calibration if found.model == model), None)
    return [
        *(
            _by_size(title, axis, [f for f in levels if f.signal == signal], form)
            for title, axis, signal, form in _BY_SIZE
        ),
        _recall([found for found in levels if found.signal == "context_recall"]),
        _calibration(calibration) if calibration else Plot(_CALIBRATION),
        _noise(noise_curve(report, model)),
    ]


def of_limit(name: str, limit: LimitResult) -> Plot:
    """Accuracy by size, and the share of live requests that are larger."""
    live = [size for size, share in limit.traffic_over.items() if share]
    sizes = sorted({*(it.size for it in limit.curve), *filter(None, [limit.holds_to]), *live[-1:]})
    labels = {size: f"{size / 1000:g}k" if size >= 1000 else str(size) for size in sizes}
    lines = {"right answers": {labels[it.size]: read_sums("rate", it.trials, it.right, 0) for it in limit.curve}}
    if shares := {labels[size]: it for size, it in limit.traffic_over.items() if size in labels}:
        lines["live requests that are larger"] = {label: Reading(it, it, it, 0) for label, it in shares.items()}
    plot = _by_label(limit.words, f"{AXES[name].unit}s", list(labels.values()), lines)
    places = dict(zip(sizes, (x for x, _ in plot.ticks), strict=True))
    return replace(
        plot,
        limit=places.get(limit.holds_to or 0, FRAME.left),
        limit_label=("limit" if limit.fails_at else "at least") if limit.holds_to else "",
        note=f"90% interval of the limit: {limit.interval_words or 'not known'}. The dashed line is 80%.",
        measure="Share",
    )


def _by_size(title: str, axis: str, levels: Sequence[SignalResult], form: str) -> Plot:
    sizes = defaultdict[tuple[int, ...], list[Reading]](list)
    for found in levels:
        if size := re.fullmatch(form, found.level):
            sizes[tuple(map(int, size.groups()))].append(found.reading)
    readings = {"×".join(map(str, size)): _pooled(sizes[size]) for size in sorted(sizes)}
    return _by_label(title, axis, list(readings), {"": readings}) if readings else Plot(title)


def _pooled(readings: Sequence[Reading]) -> Reading:
    """A level has two slices once live traffic has asked for its size."""
    right = sum((reading.value or 0) * reading.trials for reading in readings)
    return read_sums("rate", sum(reading.trials for reading in readings), right, 0)


def _recall(levels: Sequence[SignalResult]) -> Plot:
    if not levels:
        return Plot(_RECALL)
    lines = {
        position: {found.level: found.reading for found in levels if found.slice == position} for position in POSITIONS
    }
    return _by_label(_RECALL, "tokens in the prompt", list(dict.fromkeys(found.level for found in levels)), lines)


def _noise(curve: Sequence[CurvePoint]) -> Plot:
    """Two plots, since entropy is often a few percent, and would lie flat on the axis of accuracy."""
    if not curve:
        return Plot(_NOISE)
    entropy, accuracy = {it.negatives: it.entropy for it in curve}, {it.negatives: it.accuracy for it in curve}
    highest = max(reading.high or 0.0 for reading in entropy.values())
    return replace(
        _by_label("Noise: entropy by hard negatives", _NEGATIVES, list(entropy), {"": entropy}),
        note="Of a reply's ten least sure tokens. 0% is certain, and 100% is ten equally likely choices.",
        top=next(top for top in _TOPS if top >= highest),
        measure="Entropy",
        form="{:.1%}",
        beside=_by_label("Noise: accuracy of the same replies", _NEGATIVES, list(accuracy), {"": accuracy}),
    )


def _by_label(title: str, axis: str, labels: Sequence[str], lines: Mapping[str, Mapping[str, Reading]]) -> Plot:
    places = {label: FRAME.x((index + 0.5) / len(labels)) for index, label in enumerate(labels)}
    apart = min(_APART * len(lines), (FRAME.right - FRAME.left) / len(labels) * 0.6) / len(lines)
    drawn = []
    for index, (name, readings) in enumerate(lines.items()):
        shift = (index - (len(lines) - 1) / 2) * apart
        points = (
            Point(label, round(places[label] + shift, 1), readings[label]) for label in labels if label in readings
        )
        drawn.append((name, tuple(points)))
    return Plot(title, axis, tuple((x, label) for label, x in places.items()), tuple(drawn))


def _calibration(result: CalibrationResult) -> Plot:
    points = tuple(
        Point(f"{b.confidence:.0%}", FRAME.x(b.confidence), read_sums("rate", b.trials, b.accuracy * b.trials, 0))
        for b in result.bins
    )
    return Plot(
        f"{_CALIBRATION}: accuracy by confidence",
        "the model's confidence",
        tuple((FRAME.x(quarter / 4), f"{quarter / 4:.0%}") for quarter in range(5)),
        (("", points),),
        diagonal=True,
        note=f"Brier score {result.brier:.3f} (0 is best). Under the dashed line, the model is too sure.",
    )
