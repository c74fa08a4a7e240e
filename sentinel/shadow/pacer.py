"""When a trial may start. It spreads the budget over the hour, so that Sentinel is never blind for long."""

import math

from sentinel.core.observation import Clock
from sentinel.shadow.budget import HOUR, Budget, HourlySum

ROUTINE_SHARE = 0.7
"""Of what bursts have left of the hour's budget."""
BURST_SHARE = 0.6
HEARTBEAT = 600.0
"""However costly the last trial was, a cheap one follows within this many seconds."""
_SLACK = 0.1
"""The share of the budget that routine trials may spend ahead of their pace, and that bursts leave for them."""
_BURST_TURN = 3
"""When both are due, a burst spends this many tokens for each routine one."""


class Pacer:
    def __init__(self, budget: Budget, interval: float | None, clock: Clock) -> None:
        self._budget, self._clock = budget, clock
        self._interval = math.inf if interval is None else interval
        self._bursts = HourlySum(clock)
        self._credit = _SLACK * budget.limit
        self._credited = self._last_routine = clock()
        self._owed_to_bursts = 0.0

    def routine_wait(self, *, sampled: bool) -> float:
        """Seconds until a routine trial is due: on a sample or the timer, once earlier ones are paid for."""
        since = self._clock() - self._last_routine
        timer = 0.0 if sampled else self._interval - since
        paid = -self._accrue() / self._rate() if self._budget.limit else math.inf
        return max(0.0, timer, min(paid, HEARTBEAT - since))

    def in_debt(self) -> bool:
        return self._accrue() < 0

    def burst_has_room(self) -> bool:
        limit = self._budget.limit
        return self._bursts.total() < BURST_SHARE * limit and self._budget.spent() < (1 - _SLACK) * limit

    def is_bursts_turn(self) -> bool:
        return self._owed_to_bursts > 0 and self._clock() - self._last_routine < HEARTBEAT / 2

    def start(self, expected: int, *, burst: bool) -> None:
        if not burst:
            self._last_routine, self._owed_to_bursts = self._clock(), 0.0
        self.charge(expected, burst=burst)

    def charge(self, tokens: int, *, burst: bool) -> None:
        """Negative when a job cost less than expected."""
        self._accrue()
        if burst:
            self._bursts.add(tokens)
            self._owed_to_bursts -= tokens
        else:
            self._credit -= tokens
            self._owed_to_bursts += _BURST_TURN * tokens

    def _rate(self) -> float:
        limit = self._budget.limit
        return ROUTINE_SHARE * max(limit - self._bursts.total(), _SLACK * limit) / HOUR

    def _accrue(self) -> float:
        now = self._clock()
        earned = max(0.0, now - self._credited) * self._rate()
        self._credit, self._credited = min(self._credit + earned, _SLACK * self._budget.limit), now
        return self._credit
