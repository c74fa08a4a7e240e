"""Confidence intervals for a signal's value. Those for counts of right answers keep a width when all trials agree."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sentinel.core.observation import Observation
from sentinel.core.signals import SIGNALS, Kind


@dataclass(frozen=True, slots=True)
class Reading:
    """A signal's value over some trials, with its 95% interval. None stands for undefined or unbounded."""

    value: float | None
    low: float | None
    high: float | None
    trials: int


NO_READING = Reading(None, None, None, 0)

_ONE_SIDED = 1.6448536269514722
_TWO_SIDED = 1.959963984540054
_PSEUDO = _TWO_SIDED**2 / 2
"""Paired intervals add this many imagined trials in which only one arm is right, each way (as Agresti and Coull do)."""
_MIN_FOR_SPREAD = 5
"""With fewer trials the variance can't be estimated, so Wilson's interval, which assumes the largest, is used."""


def wilson_lower(right: float, trials: int, z: float = _ONE_SIDED) -> float:
    """A lower bound on a rate, `z` standard errors down: by default the one-sided 95% bound."""
    return _wilson(right, trials, z)[0] if trials else 0.0


def point(kind: Kind, trials: float, values: float, controls: float) -> float | None:
    """The point estimate from the sums of the trials' values and controls; None if it is undefined or unbounded."""
    if not trials:
        return None
    if kind == "ratio":
        return controls / values if values > 0 else None
    if kind == "drop":
        return 1 - values / controls if controls > 0 else None
    return (controls - values if kind == "gap" else values) / trials


def read(kind: Kind, observations: Sequence[Observation]) -> Reading:
    """The reading with its 95% interval. A count reads as its mean, between its least and greatest values."""
    if not observations:
        return NO_READING
    trials = len(observations)
    values = [observation.value for observation in observations]
    controls = [observation.control or 0.0 for observation in observations]
    signal = SIGNALS.get(observations[0].signal)
    if kind == "count":
        return Reading(sum(values) / trials, min(values), max(values), trials)
    if signal and signal.continuous and trials >= _MIN_FOR_SPREAD:
        return _student(values)
    if kind == "rate" or (kind == "drop" and signal and signal.control_known):
        return read_sums(kind, trials, sum(values), sum(controls), control_known=True)
    value = point(kind, trials, sum(values), sum(controls))
    products = sum(v * v for v in values), sum(c * c for c in controls), sum(map(_product, values, controls))
    return _paired(kind, value, trials, (sum(values), sum(controls), *products))


def read_sums(kind: Kind, trials: int, values: float, controls: float, *, control_known: bool = False) -> Reading:
    """A reading from sums alone. Paired arms are taken to disagree as much as the sums allow."""
    value = point(kind, trials, values, controls)
    if not trials or kind == "count":
        return Reading(value, None, None, trials)
    low, high = _wilson(values, trials, _TWO_SIDED)
    if kind == "rate":
        return Reading(value, low, high, trials)
    if kind == "drop" and control_known and controls > 0:
        return Reading(value, 1 - high * trials / controls, 1 - low * trials / controls, trials)
    return _paired(kind, value, trials, (values, controls, values, controls, max(values + controls - trials, 0)))


def read_pairs(trials: int, now: int, before: int, both: int) -> Reading:
    """The drop, from how many questions were right now, before, and both times."""
    value = point("drop", trials, now, before)
    return _paired("drop", value, trials, (now, before, now, before, both)) if trials else NO_READING


def _product(value: float, control: float) -> float:
    return value * control


def _student(shares: Sequence[float]) -> Reading:
    trials, freedom = len(shares), len(shares) - 1
    mean = sum(shares) / trials
    # Within 0.01 of Student's t, from four degrees of freedom up.
    quantile = _TWO_SIDED + 2.35 / freedom + 3.6 / freedom**2
    half = quantile * math.sqrt(sum((share - mean) ** 2 for share in shares) / freedom / trials)
    return Reading(mean, max(mean - half, 0.0), min(mean + half, 1.0), trials)


def _wilson(right: float, trials: int, z: float) -> tuple[float, float]:
    rate = min(max(right / trials, 0), 1)
    centre = trials * rate + z * z / 2
    half = z * math.sqrt(trials * rate * (1 - rate) + z * z / 4)
    low, high = (centre - half) / (trials + z * z), (centre + half) / (trials + z * z)
    return (low if rate > 0 else 0.0), (high if rate < 1 else 1.0)


def _paired(kind: Kind, value: float | None, trials: int, sums: tuple[float, float, float, float, float]) -> Reading:
    """A normal interval for a gap, and Fieller's for a ratio or a drop.

    `sums` are of value, control, value squared, control squared, and value times control.
    """
    n = trials + 2 * _PSEUDO
    v, c, vv, cc = ((total + _PSEUDO) / n for total in sums[:4])
    scale = _TWO_SIDED**2 / n
    spread_v, spread_c, spread_vc = scale * (vv - v * v), scale * (cc - c * c), scale * (sums[4] / n - v * c)
    if kind == "gap":
        half = math.sqrt(max(spread_v + spread_c - 2 * spread_vc, 0))
        return Reading(value, max(min(c - v - half, value or 0), -1), min(max(c - v + half, value or 0), 1), trials)
    least, most = _fieller(c * c - spread_c, v * c - spread_vc, v * v - spread_v)
    if sums[1] > 0:
        least, most = min(least, sums[0] / sums[1]), max(most, sums[0] / sums[1])
    else:
        most = math.inf
    if kind == "drop":
        return Reading(value, 1 - most if most < math.inf else None, 1 - least, trials)
    return Reading(value, 1 / most, 1 / least if least > 0 else None, trials)


def _fieller(a: float, b: float, c: float) -> tuple[float, float]:
    """The range of r = mean value / mean control, from zero up, in which a·r² − 2b·r + c is negative."""
    root = math.sqrt(max(b * b - a * c, 0))
    least = c / (b + root) if c > 0 and b + root > 0 else 0.0
    return least, (b + root) / a if a > 0 else math.inf
