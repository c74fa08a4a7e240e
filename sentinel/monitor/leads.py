"""Leads: runs of answers that point towards an alert or its end, and are worth a burst of trials."""

from collections.abc import Mapping
from dataclasses import dataclass

START = 0.08
"""A burst begins at this strength, and goes on until the lead is gone."""
STRONG = 0.25
"""From this on, it may have the tokens that are kept for a page."""
_PATIENCE = 12
"""A lead is dropped after this many trials that don't move it: it needs something else, such as a sample."""


@dataclass(slots=True)
class Lead:
    signal: str
    slice: str
    strength: float
    """From 0 to 1."""
    trials: int = 0


class Leads:
    def __init__(self) -> None:
        self._followed: dict[tuple[str, str], Lead] = {}

    def update(self, strengths: Mapping[tuple[str, str], float]) -> list[Lead]:
        """Takes them by signal and slice, and returns those to follow. Count each trial that follows one."""
        before, self._followed = self._followed, {}
        for key, strength in strengths.items():
            old = before.get(key)
            if strength >= START or (old and strength > 0):
                self._followed[key] = old if old and old.strength == strength else Lead(*key, strength)
        return [lead for lead in self._followed.values() if lead.trials < _PATIENCE]
