"""The geometry of the small bar that sets a reading and its interval against the limit."""

import math
from dataclasses import dataclass

from sentinel.alerting.views import Alert
from sentinel.core.signals import SIGNALS

_LOW_IS_BAD = ("below", "at most")
_EITHER_IS_BAD = "beyond"


@dataclass(frozen=True, slots=True)
class Bar:
    """Places run from 0 to 100."""

    zones: tuple[tuple[float, float], ...]
    """Where the rule alerts."""
    limits: tuple[float, ...]
    interval: tuple[float, float] | None
    value: float | None


def excess(result: Alert) -> float | None:
    """How far the reading is past the limit; negative on the good side."""
    value = _value(result)
    if value is None or result.threshold is None:
        return None
    if result.limit.startswith(_LOW_IS_BAD):
        return result.threshold - value
    return (abs(value) if result.limit.startswith(_EITHER_IS_BAD) else value) - result.threshold


def draw(result: Alert) -> Bar | None:
    reading, threshold, value = result.reading, result.threshold, _value(result)
    if threshold is None or not reading.trials:
        return None
    least, most = _scale(result, threshold)

    def place(number: float) -> float:
        return round(100 * min(max((number - least) / (most - least), 0), 1), 1)

    limits: tuple[float, ...] = (place(threshold),)
    zones: tuple[tuple[float, float], ...] = ((limits[0], 100),)
    if result.limit.startswith(_LOW_IS_BAD):
        zones = ((0, limits[0]),)
    elif result.limit.startswith(_EITHER_IS_BAD):
        limits, zones = (place(-threshold), *limits), ((0, place(-threshold)), *zones)
    interval = None
    if reading.low is not None or reading.high is not None:
        interval = (
            0 if reading.low is None else place(reading.low),
            100 if reading.high is None else place(reading.high),
        )
    return Bar(zones, limits, interval, None if value is None else place(value))


def _value(result: Alert) -> float | None:
    reading = result.reading
    unbounded = reading.value is None and SIGNALS[result.signal].kind == "ratio" and reading.low
    return math.inf if unbounded else reading.value


def _scale(result: Alert, threshold: float) -> tuple[float, float]:
    """It depends on the rule alone, so that the bars of one rule can be compared."""
    kind = SIGNALS[result.signal].kind
    if kind in ("ratio", "count"):
        return 0, 2.5 * threshold or 1
    if kind == "gap" or result.limit.startswith(_EITHER_IS_BAD):
        return -1, 1
    return -0.5 if kind == "drop" else 0, 1
