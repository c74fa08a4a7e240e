"""Which wording of a baseline level to ask next: a fault may break one and leave the rest alone.

Each wording has its own control, so favouring those that fail can't make a healthy model look worse.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from random import Random
from typing import Annotated, Any

from pydantic import BaseModel, Field

from sentinel.alerting.baseline import BaselineLevel
from sentinel.shadow.results import Result

_FALLEN = 0.75
"""A wording's suspicion is a CUSUM: the log odds of its being right this share as often as its control."""
_MOST_FAVOUR = 4.0
"""The log of how much more often than another a wording can be asked."""
_MOST_SUSPICION = 14.0
"""Far above that, or a lucky streak would turn the questions to sound wordings, and they would resolve the alert."""


class _Saved(BaseModel):
    suspicions: list[tuple[str, str, int, Annotated[float, Field(ge=0, allow_inf_nan=False)]]]
    """Model, family, wording and suspicion."""


class Wordings:
    def __init__(self) -> None:
        self._suspicions: defaultdict[str, dict[tuple[str, int], float]] = defaultdict(dict)
        """By model, then family and wording."""

    def choose(self, model: str, level: BaselineLevel, seed: int) -> int | None:
        if not level.wordings:
            return None
        wordings = range(len(level.wordings))
        suspicions = (self._suspicions[model].get((level.probe, wording), 0.0) for wording in wordings)
        weights = [math.exp(min(suspicion, _MOST_FAVOUR)) for suspicion in suspicions]
        # Not the question's own stream, which would tie the wording to its numbers.
        return Random(f"wording {seed}").choices(wordings, weights)[0]

    def record(self, result: Result, control: float) -> None:
        plan = result.plan
        if plan.wording is not None and result.observations:
            suspicions, key = self._suspicions[plan.target.model], (plan.family.name, plan.wording)
            odds = _FALLEN if result.calls[-1].right else (1 - _FALLEN * control) / (1 - control)
            suspicions[key] = min(max(suspicions.get(key, 0.0) + math.log(odds), 0.0), _MOST_SUSPICION)

    def forget(self, model: str) -> None:
        self._suspicions.pop(model, None)

    def dump(self) -> dict[str, Any]:
        rows = [(model, *key, value) for model, kept in self._suspicions.items() for key, value in kept.items()]
        return _Saved(suspicions=rows).model_dump(mode="json")

    def restore(self, saved: Mapping[str, Any]) -> None:
        for model, family, wording, suspicion in _Saved.model_validate(saved).suspicions:
            self._suspicions[model][family, wording] = suspicion
