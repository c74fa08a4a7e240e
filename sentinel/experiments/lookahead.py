"""Sends a comparison's questions before their turn, so that a command keeps many requests in flight.

The comparison still takes its answers one by one, in its own order, so neither their timing nor their number in flight
can move its verdict. What is sent depends only on the answers that it has taken.
"""

import asyncio
import contextlib
import heapq
from collections.abc import Coroutine
from itertools import islice
from typing import Any

from sentinel.baseline.bank import build
from sentinel.baseline.epoch import Epoch
from sentinel.core.cancel import stop_tasks
from sentinel.experiments.baseline_questions import Answers, AskReference, ask_both
from sentinel.monitor.subject import Subject
from sentinel.probes.paths import code_path, codes
from sentinel.probes.trial import UnsuitableError

_FIRST, _GROWTH = 3, 2
"""So many go ahead at first, and so many more for each answer, so that a gross fault wastes few."""
_CANCEL_EVERY = 48
"""Answers."""
_SOUND = 8
"""The longest reply can take longer than all the rest, so it is asked for once so many answers show no loss."""


class Lookahead:
    def __init__(self, subject: Subject, ask_reference: AskReference | None) -> None:
        self._subject, self._ask_reference = subject, ask_reference
        self._sent: dict[tuple[Epoch, int], asyncio.Task[Answers]] = {}
        self._tasks: list[asyncio.Task[Any]] = []
        self._taken = 0

    async def answers(self, epoch: Epoch, index: int) -> Answers:
        """For the question whose turn it is."""
        assert epoch.comparison is not None
        load, comparison, ahead = self._subject.client.load, epoch.comparison, list[int]()
        if load > 1:
            if self._taken % _CANCEL_EVERY == _FIRST:
                self._start(self._cancel_one())
            ahead += islice(comparison.ahead(), min(_FIRST + _GROWTH * self._taken, 2 * load))
            if self._taken == _SOUND and comparison.total.fall <= 0:
                ahead += heapq.nlargest(1, comparison.ahead(), key=lambda it: epoch.items[it].allowance or 0)
        for each in (index, *ahead):
            if (epoch, each) not in self._sent:
                self._sent[epoch, each] = self._start(self._ask(epoch, each))
        self._taken += 1
        return await self._sent.pop((epoch, index))

    async def finish(self) -> None:
        """Wait for those whose turn never came. They are paid for, and hanging up would make their cost a guess."""
        for task in self._tasks:
            with contextlib.suppress(UnsuitableError):
                await task

    async def stop(self) -> None:
        await stop_tasks(self._tasks)

    def _start(self, work: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        self._tasks.append(asyncio.create_task(work))
        return self._tasks[-1]

    async def _ask(self, epoch: Epoch, index: int) -> Answers:
        item = epoch.items[index]
        answers = await ask_both(self._subject, epoch, item, item.question(), self._ask_reference)
        if answers.candidate:
            await self._subject.client.check_alive(self._subject.model, answers.candidate)
        return answers

    async def _cancel_one(self) -> None:
        """A cancelled request can leave a server's cache or batch in a bad state for those that follow."""
        model, trials, family = self._subject.model, self._subject.client.trials, code_path(codes.SHARED_PREFIX)
        await trials.cancel(model, family, build(family, family.levels[0], trials.next_seed(model, "cancelled"), None))
