"""How many requests a command that ends keeps in flight: as many as the server takes, found as TCP finds a window."""

import asyncio
import contextlib
import math
from collections import deque
from collections.abc import AsyncIterator
from statistics import median_low

from sentinel.client.slots import Slots
from sentinel.core.chat import Usage

DEFAULT_MOST, _FIRST = 32, 4
_SLOWDOWN, _JITTER = 3.0, 0.1
"""A reply is late if it takes so many times as long as it could have, and so many seconds more."""
_PATIENCE = 4
"""After each time that it backs off, it waits this many times as long before it tries one more."""
_KEPT = 32


class Latency:
    """The quickest replies so far, which bound how long any other would take on an idle server."""

    def __init__(self) -> None:
        self._quickest: deque[tuple[float, Usage]] = deque(maxlen=_KEPT)

    def bound(self, usage: Usage) -> float:
        """It holds whatever the server's fixed delay, and its speeds of reading and writing."""
        scaled = (
            seconds * max(1.0, usage.input / max(known.input, 1), usage.output / max(known.output, 1))
            for seconds, known in self._quickest
        )
        return min(scaled, default=math.inf)

    def is_late(self, seconds: float, usage: Usage) -> bool:
        """Also learns from the reply."""
        if seconds < (bound := self.bound(usage)):
            self._quickest.append((seconds, usage))
        return seconds > _SLOWDOWN * bound + _JITTER


class ConcurrencyLimit:
    """It doubles until the server refuses or slows down, and is then halved. From there it only creeps up."""

    def __init__(self, most: int | None, slots: Slots) -> None:
        self.latency = Latency()
        self._most, self._slots = most or DEFAULT_MOST, slots
        self._limit, self._open, self._setbacks = _FIRST, 0, 0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._step, self._late = 0, list[bool]()
        """How often the limit has moved, and whether each request that was sent since then came back late."""

    @property
    def most(self) -> int:
        """It doesn't depend on timing, so a plan that rests on it is the same in every run."""
        return min(self._most, self._slots.count or self._most)

    @property
    def limit(self) -> int:
        return min(self._limit, self.most)

    @property
    def is_idle(self) -> bool:
        return not self._open

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[int]:
        """In the order of arrival. It gives the step to report back, since a verdict on an older limit is stale."""
        ready = asyncio.get_running_loop().create_future()
        self._waiting.append(ready)
        self._admit()
        try:
            await ready
            yield self._step
        finally:
            self._open -= not ready.cancelled()
            self._admit()

    def answered(self, step: int, in_flight: int, seconds: float, usage: Usage) -> None:
        is_late = self.latency.is_late(seconds, usage)
        if step != self._step or not (is_late or in_flight >= self.limit):
            return
        self._late.append(is_late and in_flight > 1)
        enough = max(self.limit // 2, 1)
        if len(self._late) >= enough and median_low(self._late[-enough:]):
            self.refused(step, self.limit)
        elif self.limit < self.most and len(self._late) >= enough * _PATIENCE**self._setbacks:
            self._move(self.limit + 1 if self._setbacks else 2 * self.limit)

    def refused(self, step: int, in_flight: int) -> None:
        if step == self._step:
            self._setbacks = min(self._setbacks + 1, _PATIENCE)
            self._move(max(min(in_flight, self.limit) // 2, 1))

    def _move(self, limit: int) -> None:
        self._limit, self._step, self._late = limit, self._step + 1, []

    def _admit(self) -> None:
        while self._waiting and self._open < self.limit:
            if not (ready := self._waiting.popleft()).done():
                self._open += 1
                ready.set_result(None)
