"""When the endpoint last showed life, and how long its work usually takes."""

from collections import deque
from statistics import median_high

from sentinel.core.chat import Usage
from sentinel.core.live import Load
from sentinel.core.observation import Clock

_READ_PER_WRITTEN = 4
"""Servers read at least this many tokens in the time that they write one."""


def work(usage: Usage) -> float:
    return max(usage.input / _READ_PER_WRITTEN + usage.output, 1.0)


class Pulse:
    def __init__(self, clock: Clock) -> None:
        self.heard = clock()
        self.has_heard = False
        self.asked: float | None = None
        """Since when an answer of Sentinel's own has been owed."""
        self.live_waits: float | None = None
        """Since when a live request has been open with no sign of life."""
        self.open: list[float] = []
        """The work of each probe in flight."""
        self._clock, self._chunks = clock, 0
        self._probes: deque[tuple[float, float]] = deque(maxlen=9)
        self._live: deque[float] = deque([0.0, 0.0], maxlen=20)

    def hear(self) -> None:
        self.heard, self.has_heard = self._clock(), True
        self.asked, self.live_waits = self.heard if self.open else None, None

    def ask(self) -> None:
        self.asked = self.asked or self._clock()

    def see(self, load: Load) -> None:
        if load.chunks > self._chunks:
            self.hear()
        self._chunks = load.chunks
        self.live_waits = (self.live_waits or self._clock()) if load.generating else None

    def probe_took(self, seconds: float, usage: Usage) -> None:
        self._probes.append((seconds, work(usage)))

    def live_took(self, seconds: float) -> None:
        self._live.append(seconds)
        self.hear()

    @property
    def usual_live(self) -> float:
        return median_high(self._live)

    def usual(self, *, queued: bool) -> float:
        """How long a small request may take; if `queued`, behind all that is in flight. One outlier doesn't count."""
        ahead = sum(self.open) if queued else 0.0
        probes = median_high([seconds * max(1.0, ahead / size) for seconds, size in self._probes] or [0.0])
        return probes + (sorted(self._live)[-2] if queued and self.live_waits else 0.0)
