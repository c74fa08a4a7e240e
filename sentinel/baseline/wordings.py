"""Which wording of a baseline level to ask next: a fault may break one and leave the rest alone.

Each wording has its own control, so favouring those that fail can't make a healthy model look worse.
"""

import math
from random import Random

from sentinel.baseline.file import BaselineLevel

_FALLEN = 0.75
"""A wording's suspicion is a CUSUM: the log odds of its being right this share as often as its control."""
_MAX_FAVOUR = 4.0
"""The log of how much more often than another a wording can be asked."""
_MAX_SUSPICION = 14.0
"""Far above that, or a lucky streak would turn the questions to sound wordings, and they would resolve the alert."""


class Wordings:
    def __init__(self) -> None:
        self.suspicions: dict[tuple[str, int], float] = {}
        """By family and wording."""

    def choose(self, level: BaselineLevel, seed: int) -> int | None:
        if not level.wordings:
            return None
        wordings = range(len(level.wordings))
        suspicions = (self.suspicions.get((level.probe, wording), 0.0) for wording in wordings)
        weights = [math.exp(min(suspicion, _MAX_FAVOUR)) for suspicion in suspicions]
        # Not the question's own stream, which would tie the wording to its numbers.
        return Random(f"wording {seed}").choices(wordings, weights)[0]

    def record(self, level: BaselineLevel, wording: int, *, right: bool) -> None:
        key, control = (level.probe, wording), level.control(wording)
        odds = _FALLEN if right else (1 - _FALLEN * control) / (1 - control)
        self.suspicions[key] = min(max(self.suspicions.get(key, 0.0) + math.log(odds), 0.0), _MAX_SUSPICION)
