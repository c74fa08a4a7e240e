"""Trials that are known beforehand, such as those of `check`."""

from collections.abc import Callable, Iterator, Sequence

from sentinel.client.results import Result
from sentinel.core.observation import Observation
from sentinel.monitor.experiment import Ask, Batch, Demand, Experiment, Purpose

Step = tuple[str, Ask]
"""With what to show as its progress."""


class Listed(Experiment):
    """Each step is drawn only when there is room for it, so it may depend on the answers so far."""

    def __init__(self, steps: Iterator[Step], on_step: Callable[[str, int], None]) -> None:
        """`on_step` takes a step's name, and how many are over."""
        self._steps, self._on_step, self._done, self._is_over = steps, on_step, 0, False

    def demands(self, now: float) -> Sequence[Demand]:
        return [] if self._is_over else [Demand(Purpose.ROUTINE)]

    def next(self, demand: Demand) -> Batch:
        if (step := next(self._steps, None)) is None:
            self._is_over = True
            return Batch([])
        self._on_step(step[0], self._done)
        return Batch([step[1]])

    def record(self, demand: Demand, results: Sequence[Result]) -> Sequence[Observation]:
        self._done += not self._is_over
        return ()
