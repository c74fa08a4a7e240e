"""Each model's readings over time: in steps of ten seconds for an hour, and in coarser ones for a week."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from pydantic import TypeAdapter

from sentinel.core.observation import ALL, UNKNOWN, Observation
from sentinel.report.view import Trend, TrendPoint

_STEPS = ((3600, 10), (86400, 600), (7 * 86400, 3600))
"""Up to each age, the seconds that one point covers."""
MAX_MODELS = 32
_ROW = attrgetter("time", "asked", "answered", "trials", "right", "before")
"""A point as it is saved."""
_SAVED = TypeAdapter(dict[str, list[tuple[float, float, float, float, float, float]]])


class Trends:
    def __init__(self) -> None:
        self._points: dict[str, list[TrendPoint]] = {}
        """By model, oldest first. Times are wall times."""

    def add(self, seen: Observation, now: float) -> None:
        time = now - now % _STEPS[0][1]
        if seen.signal == "probe_errors" and seen.slice == ALL and seen.model != UNKNOWN:
            self._add(seen.model, TrendPoint(time, asked=1, answered=1 - seen.value))
        # Every question has a slice of its own, and only some are in the pool as well.
        elif seen.signal == "accuracy_drop" and seen.slice != ALL:
            before = seen.recorded.before if seen.recorded else seen.control or 0.0
            self._add(seen.model, TrendPoint(time, trials=1, right=seen.value, before=before))

    def view(self) -> tuple[Trend, ...]:
        return tuple(Trend(model, tuple(points)) for model, points in sorted(self._points.items()))

    def dump(self) -> dict[str, Any]:
        return {"models": {model: [*map(_ROW, points)] for model, points in self._points.items()}}

    def restore(self, document: dict[str, Any]) -> None:
        """Raises ValueError, having changed nothing, if it is damaged."""
        saved = _SAVED.validate_python(document.get("models"))
        self._points = {model: [TrendPoint(*row) for row in rows] for model, rows in saved.items() if rows}

    def _add(self, model: str, point: TrendPoint) -> None:
        points = self._points.get(model, [])
        if points and points[-1].time == point.time:
            points[-1] = _sum(points[-1], point)
            return
        is_new_minute = not points or points[-1].time // 60 != point.time // 60
        points.append(point)
        self._points[model] = _coarsened(points, point.time) if is_new_minute else points
        last, quietest = min((its[-1].time, name) for name, its in self._points.items())
        if len(self._points) > MAX_MODELS or point.time - last > _STEPS[-1][0]:
            del self._points[quietest]


def _sum(first: TrendPoint, second: TrendPoint) -> TrendPoint:
    """At the time of the first."""
    return TrendPoint(first.time, *(a + b for a, b in zip(_ROW(first)[1:], _ROW(second)[1:], strict=True)))


def _coarsened(points: Iterable[TrendPoint], now: float) -> list[TrendPoint]:
    merged: dict[float, TrendPoint] = {}
    for point in points:
        for age, step in _STEPS:
            if abs(now - point.time) <= age:
                time = point.time - point.time % step
                if time in merged or time != point.time:
                    point = _sum(merged.get(time, TrendPoint(time)), point)
                merged[time] = point
                break
    return [merged[time] for time in sorted(merged)]
