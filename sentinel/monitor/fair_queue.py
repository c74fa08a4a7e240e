"""Weighted fair queueing."""

from collections.abc import Callable, Hashable, Mapping
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)


class FairQueue(Generic[Key]):
    """Each turn moves its key's virtual clock on by a step, and the key that would finish first is next."""

    def __init__(self, *, newcomers_first: bool = False) -> None:
        self._newcomers_first, self._now, self._clocks = newcomers_first, 0.0, dict[Key, float]()

    def peek(self, steps: Mapping[Key, float]) -> Key:
        newcomers = [key for key in steps if key not in self._clocks] if self._newcomers_first else []
        return newcomers[0] if newcomers else min(steps, key=lambda key: self._start(key, steps[key]) + steps[key])

    def take(self, steps: Mapping[Key, float]) -> Key:
        chosen = self.peek(steps)
        self._clocks |= {key: self._start(key, step) for key, step in steps.items() if key in self._clocks}
        if self._newcomers_first and chosen not in self._clocks:
            self._clocks[chosen] = self._now + steps[chosen]
        else:
            self._now = self._clocks[chosen] = self._start(chosen, steps[chosen]) + steps[chosen]
        return chosen

    def forget(self, is_gone: Callable[[Key], bool]) -> None:
        self._clocks = {key: clock for key, clock in self._clocks.items() if not is_gone(key)}

    def _start(self, key: Key, step: float) -> float:
        """A key that has sat out earns no credit for it."""
        return max(self._clocks.get(key, 0.0), self._now - step)
