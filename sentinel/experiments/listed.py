"""Trials that a command can name beforehand, such as those of `check` and of a recording.

They go in rounds. All of a round's are drawn and sent together, and are taken in the order of drawing, so what is asked
next never depends on which answer came first.
"""

import asyncio
from collections.abc import Callable, Coroutine, Iterable, Sequence
from itertools import islice
from statistics import median
from typing import Any, NamedTuple

from sentinel.client.capabilities import scale_of
from sentinel.client.model import Model
from sentinel.client.results import Result
from sentinel.core.cancel import stop_tasks
from sentinel.core.observation import Observation
from sentinel.monitor.experiment import Batch, Demand, Experiment, Purpose


class Step(NamedTuple):
    doing: str
    """What to show as progress."""
    ask: Callable[[], Coroutine[Any, Any, Result]]
    take: Callable[[Result], object] = lambda result: None


Draw = Callable[[int], Sequence[Step]]
"""Gives a round of at most so many steps, or none when the work is over."""


def in_turn(steps: Iterable[Step]) -> Draw:
    left = iter(steps)
    return lambda count: [*islice(left, count)]


class Rounds:
    """Their size. It doubles up to the square of the load, but not while the model's answers ask for more room."""

    def __init__(self) -> None:
        self.size = 1

    def ended(self, steps: int, load: int, *, needed_room: bool) -> None:
        self.size = 1 if needed_room else min(max(self.size, 2 * steps), load * load)


class Listed(Experiment):
    def __init__(
        self, model: Model, draw: Draw, rounds: Rounds, load: int, on_step: Callable[[str, int], None]
    ) -> None:
        """`on_step` takes a step's name, and how many are over."""
        self._capabilities, self._draw, self._rounds, self._load = model.capabilities, draw, rounds, load
        self._on_step, self._done, self._is_over = on_step, 0, False

    def demands(self, now: float) -> Sequence[Demand]:
        return [] if self._is_over else [Demand(Purpose.ROUTINE, is_exclusive=True)]

    def next(self, demand: Demand) -> Batch:
        return Batch([self._round])

    def record(self, demand: Demand, results: Sequence[Result]) -> Sequence[Observation]:
        return ()

    async def _round(self) -> list[Result]:
        steps, results, capabilities = self._draw(self._rounds.size), list[Result](), self._capabilities
        self._is_over, spare = not steps, capabilities.spare
        tasks = [asyncio.create_task(step.ask()) for step in steps]
        try:
            for step, task in zip(steps, tasks, strict=True):
                self._on_step(step.doing, self._done)
                results.append(await task)
                step.take(results[-1])
                self._done += 1
        finally:
            await stop_tasks(tasks)
        self._rounds.ended(len(steps), self._load, needed_room=capabilities.spare > spare)
        # The next round's prompts are sized by it, and each answer has moved it in the order of their coming.
        scales = (scale_of(it.request.counted, it.reply.usage) for each in results for it in each.calls if it.reply)
        if len(steps) > 1 and (measured := [*filter(None, scales)]):
            capabilities.scale = median(measured)
        return results
