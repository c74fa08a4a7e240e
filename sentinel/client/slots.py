"""Whether a probe would make a live request wait."""

import math
from collections import deque
from itertools import chain

from sentinel.client.budget import HOUR
from sentinel.core.live import Load
from sentinel.core.observation import Clock
from sentinel.core.settings import Settings

_MARGIN = 0.25
"""Seconds by which a request must begin after another, and end before it, to have overtaken it."""
CROWD = 16
"""Beside more live requests than this, a few brief probes would add little to any wait."""
_MOST_BATCHES = 4
_LOOKS = 3
"""A request waits for a moment even on a server with room, so it takes this many looks in a row to show a queue."""


class Slots:
    """A server that doesn't say how many it has is taken to have one if it is local, until it shows more."""

    def __init__(self, settings: Settings, clock: Clock) -> None:
        self.load = Load()
        self.probes = 0
        """Those in flight."""
        self.reported: int | None = None
        self.is_local = settings.upstream.is_loopback
        self._configured, self._most_probes, self._clock = settings.probes.slots, settings.probes.concurrency, clock
        self._answered = {is_live: deque[tuple[str, float, float]](maxlen=4) for is_live in (False, True)}
        """Apart, or busy traffic would push a probe out before the requests that it overtook had ended."""
        self._looks = 0
        self._overtaken = -math.inf

    @property
    def count(self) -> int | None:
        return self._configured or self.reported

    @property
    def may_have_one(self) -> bool:
        return self.count == 1 if self.count else self.is_local and self._clock() > self._overtaken + HOUR

    def is_full(self) -> bool:
        """Whether a probe would surely queue with live requests."""
        return self.has_queue or (self.count is not None and 0 < self.load.generating >= self.count - self.probes)

    @property
    def batches(self) -> int:
        """How many a sidecar runs at once. A crowd slows every reply, so one at a time could not keep the pace."""
        if self._most_probes or self.may_have_one:
            return self._most_probes or 1
        return self.room_for(min(1 + self.load.generating // CROWD, _MOST_BATCHES))

    def room_for(self, probes: int) -> int:
        """How many of so many probes may go at once. At least one."""
        is_small = self.has_queue or (self.may_have_one and self.load.generating <= CROWD)
        free = self.count - self.load.generating if self.count else 1 if is_small else probes
        return max(min(free, probes, self._most_probes or probes), 1)

    @property
    def has_queue(self) -> bool:
        return self._looks >= _LOOKS and self.load.generating > 0

    def saw_queue(self, waiting: float) -> None:
        """Take the server's own count of the requests that wait."""
        self._looks = self._looks + 1 if waiting > self.probes else 0

    def makes_wait(self, arrivals: int) -> bool:
        """Whether a live request seems to wait for a probe that was sent when there had been so many."""
        if self.count is None:
            return self.may_have_one and self.load.waiting > 0 and self.load.arrivals > arrivals
        return 0 < self.load.generating > self.count - self.probes

    def answered(self, model: str, started: float, ended: float, *, is_live: bool) -> None:
        """Note a live request or a probe. One that overtakes another shows that both ran at once."""
        for other, began, finished in chain(*self._answered.values()) if ended > self._overtaken + HOUR / 2 else ():
            if (
                other == model
                and max(min(started - began, finished - ended), min(began - started, ended - finished)) > _MARGIN
            ):
                self._overtaken = ended
        self._answered[is_live].append((model, started, ended))
