"""Holds each probe request back until live traffic, the endpoint and the budget all have room for it."""

import asyncio
import math
from collections.abc import Callable

from sentinel.core.observation import Clock
from sentinel.shadow.budget import Budget

_POLL = 0.25
_LONGEST_BACKOFF = 300.0
_LONGEST_RETRY_AFTER = 3600.0


class HaltedError(Exception):
    """The request was not sent, and the trial ends with no score."""


class Gate:
    def __init__(
        self,
        budget: Budget,
        clock: Clock,
        *,
        crowded: Callable[[], bool] = lambda: False,
        trickle: float = 60.0,
        patient: bool = True,
    ) -> None:
        """While `crowded`, one request passes each `trickle` seconds. Unless `patient`, a spent budget halts."""
        self.budget = budget
        self.paused = False
        self._clock, self._crowded, self._trickle, self._patient = clock, crowded, trickle, patient
        self._last = -math.inf
        self._backoffs: dict[str, float] = {}
        self._not_before: dict[str, float] = {}

    async def enter(self, model: str, tokens: int, deadline: float = math.inf) -> None:
        """Return with the tokens reserved."""
        while True:
            now = self._clock()
            if self.paused:
                raise HaltedError("probes are paused")
            if now > deadline:
                raise HaltedError("the sample grew too old to use")
            if not self.rest(model) and not (self._crowded() and now < self._last + self._trickle):
                if self.budget.reserve(tokens):
                    self._last = now
                    return
                if not self._patient:
                    raise HaltedError(f"the budget of {self.budget.limit:,} tokens (probes.tokens_per_hour) is spent")
            await asyncio.sleep(_POLL)

    def rest(self, model: str) -> float:
        """The seconds for which a busy model is still left alone."""
        return max(0.0, self._not_before.get(model, 0.0) - self._clock())

    def back_off(self, model: str, retry_after: float | None) -> None:
        backoff = self._backoffs[model] = min(2 * self._backoffs.get(model, 0.5), _LONGEST_BACKOFF)
        self._not_before[model] = self._clock() + max(backoff, min(retry_after or 0.0, _LONGEST_RETRY_AFTER))

    def served(self, model: str) -> None:
        self._backoffs.pop(model, None)
