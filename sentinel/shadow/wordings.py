"""Which wording of a baseline level to ask next: a fault may break one and leave the rest alone.

Each wording has its own control, so favouring those that fail can't make a healthy model look worse.
"""

import math
from random import Random

from sentinel.alerting.baseline import BaselineLevel
from sentinel.shadow.results import Result

_MEMORY = 10
"""About how many of a wording's trials count."""
_KEENNESS = 6.0
"""A wording that has fallen by a half is asked 20 times as often as one that hasn't."""


class Wordings:
    def __init__(self, seed: int | None) -> None:
        self._rng = Random(seed)
        self._shortfalls: dict[tuple[str, str, int], float] = {}
        """By model, family and wording: how far its recent scores are under its control."""

    def choose(self, model: str, level: BaselineLevel) -> int | None:
        if not level.wordings:
            return None
        wordings = range(len(level.wordings))
        shortfalls = (self._shortfalls.get((model, level.probe, wording), 0.0) for wording in wordings)
        return self._rng.choices(wordings, [math.exp(_KEENNESS * max(short, 0.0)) for short in shortfalls])[0]

    def record(self, result: Result) -> None:
        plan = result.plan
        if plan.wording is not None and result.observations:
            key, seen = (plan.target.model, plan.family.name, plan.wording), result.observations[0]
            before = self._shortfalls.get(key, 0.0)
            self._shortfalls[key] = before + ((seen.control or 0.0) - seen.value - before) / _MEMORY
