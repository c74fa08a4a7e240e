"""The one loop that runs experiments: for ever in `run`, and until they are done in `check` and `compare`."""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from sentinel.client.client import Client
from sentinel.client.model import Model
from sentinel.client.results import Result
from sentinel.core.cancel import all_of, stop_tasks
from sentinel.core.observation import Observation
from sentinel.monitor.experiment import Ask, Batch, Demand, Experiment, Purpose
from sentinel.monitor.scheduler import MIN_RESERVE, POLICIES, Scheduler

LONGEST_WAIT = 30.0
_REST = 1.0
"""Seconds for which a job that sent nothing is left out, so that it can't spin."""
_MIN_PATIENCE, _PATIENCE = 10.0, 3
"""A model is stalled once it has kept a probe for this many seconds, and this many times the usual."""


class Plan(NamedTuple):
    """What there is to choose from."""

    experiments: Sequence[tuple[Model, Experiment]] = ()
    reserve: float = MIN_RESERVE
    wait: float = LONGEST_WAIT
    """The longest until there may be another plan."""


class _Key(NamedTuple):
    model: tuple[str, str]
    experiment: str
    job: Hashable


class _Turn(NamedTuple):
    model: Model
    experiment: Experiment
    demand: Demand


class Loop:
    """At most `Slots.batches` are in flight. Those of a stalled model count only against that model."""

    def __init__(self, client: Client, observe: Callable[[Observation], None]) -> None:
        self.scheduler = Scheduler(client.budget, client.settings.probes.interval, client.clock)
        self._client, self._clock, self._observe = client, client.clock, observe
        self._running: dict[asyncio.Task[None], _Turn] = {}
        self._resting: dict[Hashable, float] = {}
        self._wake = asyncio.Event()

    @property
    def _concurrency(self) -> int:
        return self._client.sender.slots.batches

    def wake(self) -> None:
        self._wake.set()

    def forget(self, model: Model) -> None:
        """Its batches in flight end too, since they would report on a baseline that has gone."""
        self.scheduler.forget(lambda key: isinstance(key, _Key) and key.model == model.key)
        for task in (task for task, turn in self._running.items() if turn.model is model):
            task.cancel()

    async def run(self, plan: Callable[[], Awaitable[Plan]], on_failure: Callable[[str, Exception], None]) -> None:
        """Until it is cancelled. The scheduler paces it."""
        async with self._cancelling():
            while True:
                try:
                    self._reap()
                    wait = self._schedule(await plan()) if self._has_room() else self._until_stall()
                except Exception as error:
                    on_failure("probing", error)
                    await asyncio.sleep(_REST)
                else:
                    await self._sleep(wait)

    async def finish(self, experiments: Callable[[], Sequence[tuple[Model, Experiment]]]) -> None:
        """Until nothing more is due. Nothing is paced, and the first exception ends it."""
        async with self._cancelling():
            while True:
                self._reap()
                turns = self._turns(experiments()).values() if len(self._running) < self._concurrency else ()
                due = (turn for turn in turns if turn.demand.due <= self._clock())
                if turn := min(due, key=lambda it: POLICIES[it.demand.purpose].rank, default=None):
                    self._start(turn)
                    await asyncio.sleep(0)
                elif self._running:
                    await self._wake.wait()
                else:
                    return

    def _schedule(self, plan: Plan) -> float:
        """Start what is due, or return how long to wait."""
        now = self._clock()
        free = [(model, it) for model, it in plan.experiments if self._batches_of(model) < self._concurrency]
        self._resting = {key: until for key, until in self._resting.items() if until > now}
        turns = {
            key: turn
            for key, turn in self._turns(free).items()
            if key not in self._resting and not (turn.model.failing and POLICIES[turn.demand.purpose].needs_answers)
        }
        demands, is_sampled = {key: turn.demand for key, turn in turns.items()}, any(it.samples for it, _ in free)
        self._client.sender.is_hurried = any(it.purpose is Purpose.RECOVERY for it in demands.values())
        if (key := self.scheduler.choose(demands, reserve=plan.reserve, is_sampled=is_sampled)) is not None:
            self._start(turns[key], key)
            return 0.0
        times = *(demand.due for demand in demands.values()), *self._resting.values()
        return min(plan.wait, self.scheduler.wait(now, is_sampled=is_sampled), *(it - now for it in times if it > now))

    def _turns(self, experiments: Iterable[tuple[Model, Experiment]]) -> dict[Hashable, _Turn]:
        now, busy = self._clock(), [turn.experiment for turn in self._running.values()]
        held = [turn.model for turn in self._running.values() if turn.demand.holds_others]
        return {
            _Key(model.key, type(experiment).__name__, (POLICIES[demand.purpose].rank, demand.job)): _Turn(
                model, experiment, demand
            )
            for model, experiment in experiments
            if model not in held
            for demand in experiment.demands(now)
            if not (demand.is_exclusive and experiment in busy)
        }

    def _start(self, turn: _Turn, key: Hashable = None) -> None:
        """With a `key`, the scheduler has charged it."""

        results: list[Result] = []

        async def take() -> None:
            await _ask(turn.experiment.next(turn.demand), results)
            for observation in turn.experiment.record(turn.demand, results):
                self._observe(observation)

        def end(_: object) -> None:
            """As a callback, since a task can be cancelled before it has begun."""
            self._wake.set()
            if key:
                self.scheduler.settle(turn.demand, tokens := sum(result.tokens for result in results))
                self._resting |= {} if tokens else {key: self._clock() + _REST}

        self._running[task := asyncio.create_task(take())] = turn
        task.add_done_callback(end)

    def _reap(self) -> None:
        """Raises what a batch did."""
        self._wake.clear()
        for task in [task for task in self._running if task.done()]:
            del self._running[task]
            if not task.cancelled():
                task.result()

    def _batches_of(self, model: Model) -> int:
        return sum(turn.model is model for turn in self._running.values())

    def _patience_left(self) -> list[float]:
        """For each batch that still counts, the seconds until its model is stalled."""
        patience, now = max(_MIN_PATIENCE, _PATIENCE * self._client.sender.pulse.usual(queued=False)), self._clock()
        lefts = (patience - (now - min(turn.model.open, default=now)) for turn in self._running.values())
        return [left for left in lefts if left > 0]

    def _has_room(self) -> bool:
        return len(self._running) < self._concurrency or len(self._patience_left()) < self._concurrency

    def _until_stall(self) -> float:
        return min(self._patience_left(), default=math.inf)

    async def _sleep(self, seconds: float) -> None:
        if not seconds:
            # The new batch must begin before its experiment is asked for more.
            await asyncio.sleep(0)
            return
        with contextlib.suppress(TimeoutError):
            # Not wait_for, which on Python 3.11 can swallow a cancellation.
            async with asyncio.timeout(min(max(seconds, 0.001), LONGEST_WAIT)):
                await self._wake.wait()

    @contextlib.asynccontextmanager
    async def _cancelling(self) -> AsyncIterator[None]:
        try:
            yield
        finally:
            running, self._running = self._running, {}
            await stop_tasks(running)


async def _ask(batch: Batch, results: list[Result]) -> None:
    async def one(ask: Ask) -> None:
        answer = await ask()
        results.extend([answer] if isinstance(answer, Result) else answer)

    if batch.at_once:
        await all_of(map(one, batch.asks))
        return
    for ask in batch.asks:
        await one(ask)
        if not results or results[-1].problem:
            return
