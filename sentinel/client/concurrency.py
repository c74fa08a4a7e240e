"""How many requests a command that ends keeps in flight: as many as the server takes.

Backing off narrows what a verdict covers, so it takes more than a stray refusal or a few slow replies.
"""

import asyncio
import contextlib
import math
from collections import deque
from collections.abc import AsyncIterator
from statistics import median_high

from sentinel.client.slots import Slots
from sentinel.core.chat import Usage

DEFAULT_MOST, _FIRST = 32, 4
BESIDE_TRAFFIC = 8
"""The most on a server that has users."""
_REFUSALS, _OUTCOMES, _FEWER = 5, 20, 0.75
"""So many refusals among so many requests lower the limit by this factor."""
_SLOWDOWN, _JITTER = 3.0, 0.1
"""A reply is late if it takes so many times as long as it would alone, and so many seconds more."""
_LATE, _REPLIES = 28, 32
"""So many late ones among so many halve the limit. Uneven times leave some replies quick, and a queue leaves none."""
_PATIENCE = 25
"""Once it has backed off, it tries more only after this many replies for each one in flight, then twice as many."""
_KEPT, _KEPT_ALONE = 32, 9


class Latency:
    """The quickest replies so far, which bound how long any other would take on an idle server."""

    def __init__(self) -> None:
        self._quickest: deque[tuple[float, Usage]] = deque(maxlen=_KEPT)
        self._alone: deque[tuple[float, Usage]] = deque(maxlen=_KEPT_ALONE)

    def bound(self, usage: Usage) -> float:
        """It holds whatever the server's fixed delay, and its speeds of reading and writing."""
        scaled = (
            seconds * max(1.0, usage.input / max(known.input, 1), usage.output / max(known.output, 1))
            for seconds, known in self._quickest
        )
        return min(scaled, default=math.inf)

    def is_late(self, seconds: float, usage: Usage, *, was_alone: bool) -> bool:
        """It also learns from the reply."""
        if seconds < (bound := self.bound(usage)):
            self._quickest.append((seconds, usage))
        if was_alone:
            self._alone.append((seconds, usage))
        if seconds <= _SLOWDOWN * bound + _JITTER:
            return False
        # Where times vary, even an idle server usually takes longer than its quickest.
        usual = median_high([took / max(self.bound(size), 1e-3) for took, size in self._alone] or [1.0])
        return seconds > _SLOWDOWN * max(usual, 1.0) * bound + _JITTER


class ConcurrencyLimit:
    """It doubles until the server refuses or slows down. From there it only creeps up."""

    def __init__(self, most: int | None, slots: Slots) -> None:
        self.latency = Latency()
        self.why_lowered = ""
        self._most, self._slots = most or DEFAULT_MOST, slots
        self._limit, self._open, self._patience = _FIRST, 0, _PATIENCE
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._step = 0
        """How often the limit has moved. What follows is of the requests that were sent since."""
        self._late, self._refusals = list[bool](), deque[bool](maxlen=_OUTCOMES)

    @property
    def most(self) -> int:
        """It doesn't depend on timing, so a plan that rests on it is the same in every run."""
        return min(self._most, self._slots.count or self._most)

    @property
    def limit(self) -> int:
        return min(self._limit, self.most)

    @property
    def is_lowered(self) -> bool:
        return bool(self.why_lowered) and self.limit < self.most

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
        is_late, limit = self.latency.is_late(seconds, usage, was_alone=in_flight == 1), self.limit
        if step != self._step:
            return
        self._refusals.append(False)
        if 4 * in_flight < 3 * limit:
            return
        self._late.append(is_late)
        if limit > 1 and sum(self._late[-_REPLIES:]) >= _LATE:
            self._lower(0.5, "slowed down")
        elif is_late or limit == self.most:
            return
        elif not self.why_lowered and 2 * len(self._late) >= limit:
            self._move(2 * limit)
        elif len(self._late) >= limit * self._patience:
            self._patience *= 2
            self._move(math.ceil(limit / _FEWER))

    def refused(self, step: int, *, is_timeout: bool) -> None:
        """A timeout is too slow to wait for several."""
        if step != self._step:
            return
        self._refusals.append(True)
        if is_timeout:
            self._lower(0.5, "timed out")
        elif sum(self._refusals) >= _REFUSALS:
            self._lower(_FEWER, "refused requests")

    def _lower(self, factor: float, why: str) -> None:
        self.why_lowered = why
        self._move(max(int(factor * self.limit), 1))

    def _move(self, limit: int) -> None:
        self._limit, self._step, self._late = limit, self._step + 1, []
        self._refusals.clear()

    def _admit(self) -> None:
        most = min(self.limit, self._slots.room_for(BESIDE_TRAFFIC)) if self._slots.load.generating else self.limit
        while self._waiting and self._open < most:
            if not (ready := self._waiting.popleft()).done():
                self._open += 1
                ready.set_result(None)
