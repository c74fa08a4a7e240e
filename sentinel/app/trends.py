"""Each model's readings over time: in steps of ten seconds for an hour, and in coarser ones for a week."""

from collections.abc import Iterable
from typing import Any

from pydantic import ConfigDict, TypeAdapter

from sentinel.core.observation import ALL, UNKNOWN, Observation
from sentinel.report.view import Trend, TrendPoint

_STEPS = ((3600, 10), (86400, 600), (7 * 86400, 3600))
"""Up to each age, the seconds that one tally covers."""
MAX_MODELS = 32
_SAVED = TypeAdapter(dict[str, list[TrendPoint]], config=ConfigDict(allow_inf_nan=False))


class Trends:
    def __init__(self) -> None:
        self._tallies: dict[str, list[TrendPoint]] = {}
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
        return tuple(Trend(model, tuple(tallies)) for model, tallies in sorted(self._tallies.items()))

    def dump(self) -> dict[str, Any]:
        return {"models": {model: list(tallies) for model, tallies in self._tallies.items()}}

    def restore(self, document: dict[str, Any]) -> None:
        """Raises ValueError, having changed nothing, if it is damaged."""
        self._tallies = {model: its for model, its in _SAVED.validate_python(document.get("models")).items() if its}

    def _add(self, model: str, tally: TrendPoint) -> None:
        tallies = self._tallies.get(model, [])
        if tallies and tallies[-1].time == tally.time:
            tallies[-1] = tallies[-1].plus(tally)
            return
        is_new_minute = not tallies or tallies[-1].time // 60 != tally.time // 60
        tallies.append(tally)
        self._tallies[model] = _coarsened(tallies, tally.time) if is_new_minute else tallies
        last, quietest = min((its[-1].time, name) for name, its in self._tallies.items())
        if len(self._tallies) > MAX_MODELS or tally.time - last > _STEPS[-1][0]:
            del self._tallies[quietest]


def _coarsened(tallies: Iterable[TrendPoint], now: float) -> list[TrendPoint]:
    merged: dict[float, TrendPoint] = {}
    for tally in tallies:
        for age, step in _STEPS:
            if abs(now - tally.time) <= age:
                time = tally.time - tally.time % step
                if time in merged or time != tally.time:
                    tally = merged.get(time, TrendPoint(time)).plus(tally)
                merged[time] = tally
                break
    return sorted(merged.values())
