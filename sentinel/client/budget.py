"""The spend: a cap on the tokens of any hour, and a pace that makes them last."""

import math
import sys
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any, Literal

from pydantic import NonNegativeInt, TypeAdapter

from sentinel.core.observation import Clock

HOUR = 3600
ROUTINE_SHARE = 0.7
"""Of what bursts have left of the hour's budget."""
BURST_SHARE = 0.6
HEARTBEAT = 600.0
"""However costly the last trial was, a cheap one follows within this many seconds."""
RECHECK_SHARE = 0.2
"""Rechecks of a page, or of lost sight, earn this share of the budget an hour, and save up as much."""
_SLACK = 0.1
"""The share of the budget that routine trials may spend ahead of their pace."""
KEPT_BACK, _KEPT_WHILE_RECHECKING = 0.1, 0.3
"""The share of the budget that only rechecks, the heartbeat and paths may spend."""
_KEPT_FROM_PATHS = 0.01
SPARE_BURSTS, _SPARE_BUDGET = 0.35, 0.75
_BURST_TURN = 3
"""When both are due, a burst spends this many tokens for each routine one."""
_SAVED = TypeAdapter(list[tuple[int, NonNegativeInt]])

Purpose = Literal["routine", "burst", "recheck"]


class HourlySum:
    """The tokens added within the last hour, kept by the second."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._seconds: deque[tuple[int, int]] = deque()
        self._total = 0

    def add(self, tokens: int, at: float | None = None) -> None:
        second = int(self._clock() if at is None else at) + 1
        self._total += tokens
        if self._seconds and self._seconds[-1][0] >= second:
            second, earlier = self._seconds.pop()
            tokens += earlier
        self._seconds.append((second, tokens))

    def total(self) -> int:
        while self._seconds and self._seconds[0][0] + HOUR <= self._clock():
            self._total -= self._seconds.popleft()[1]
        return self._total

    def entries(self) -> list[tuple[int, int]]:
        self.total()
        return list(self._seconds)


class Budget:
    """A call reserves the most that it can cost, and is settled at what it did cost."""

    def __init__(self, limit: int, clock: Clock, max_tokens: int = sys.maxsize) -> None:
        """The `limit` is for any hour, and `max_tokens` for all time."""
        self.limit, self.max_tokens = limit, max_tokens
        self.on_reserve: Callable[[], None] = lambda: None
        self._clock = clock
        self._settled = HourlySum(clock)
        self._reserved = self._total = 0

    def spent(self) -> int:
        return self._settled.total() + self._reserved

    def has_room(self, tokens: int) -> bool:
        return self.spent() + tokens <= self.limit and tokens <= self.left()

    def left(self) -> int:
        """Of `max_tokens`."""
        return self.max_tokens - self._total - self._reserved

    def why_no_room(self, tokens: int) -> str:
        if tokens > self.left():
            return f"its {self.max_tokens:,} tokens (--max-tokens) ran out"
        return f"the budget of {self.limit:,} tokens (probes.tokens_per_hour) is spent"

    def seconds_until_under(self, tokens: float) -> float:
        """How long until the hour's spend has fallen to so many, if no more is spent."""
        excess, now = self.spent() - tokens, self._clock()
        ends = now
        for second, freed in self._settled.entries():
            if excess <= 0:
                break
            excess, ends = excess - freed, second + HOUR
        return ends - now

    def reserve(self, tokens: int) -> bool:
        if not self.has_room(tokens):
            return False
        self._reserved += tokens
        self.on_reserve()
        return True

    def settle(self, reserved: int, used: int) -> None:
        self._reserved, self._total = self._reserved - reserved, self._total + used
        self._settled.add(used)

    def dump(self) -> dict[str, Any]:
        """Calls in flight count in full: if this process dies, nobody settles them."""
        in_flight = [(int(self._clock()) + 1, self._reserved)] if self._reserved else []
        return {"spent": [*self._settled.entries(), *in_flight]}

    def restore(self, saved: Mapping[str, Any]) -> None:
        for second, tokens in _SAVED.validate_python(saved.get("spent")):
            self._settled.add(tokens, min(second - 1, self._clock()))


class Pace:
    """When a trial may start. It spreads the budget over the hour, so that Sentinel is never blind for long."""

    def __init__(self, budget: Budget, interval: float | None, clock: Clock) -> None:
        self.is_rechecking = False
        self._budget, self._clock = budget, clock
        self._interval = math.inf if interval is None else interval
        self._bursts = HourlySum(clock)
        self._credit, self._savings = _SLACK * budget.limit, RECHECK_SHARE * budget.limit
        self._credited = self._last_routine = self._last_start = clock()
        self._owed_to_bursts = 0.0

    def routine_wait(self, *, sampled: bool) -> float:
        """Seconds until a routine trial is due: on a sample or the timer, once earlier ones are paid for."""
        since = self._clock() - self._last_routine
        timer = 0.0 if sampled else self._interval - since
        paid = -self._accrue() / self._rate() if self._has_room() else math.inf
        return max(0.0, timer, min(paid, HEARTBEAT - since))

    def hurry(self) -> None:
        """Make the heartbeat due."""
        self._last_routine = min(self._last_routine, self._clock() - HEARTBEAT)

    def in_debt(self) -> bool:
        return self._accrue() < 0 or not self._has_room()

    def can_spare(self, tokens: float) -> bool:
        """Whether one costly trial would still leave rechecks what they may have saved."""
        return not self.is_rechecking or self._budget.spent() + tokens <= (1 - RECHECK_SHARE) * self._budget.limit

    def burst_has_room(self) -> bool:
        return self._bursts.total() < BURST_SHARE * self._budget.limit and self._has_room()

    def fits(self, tokens: float, *, is_rushed: bool) -> bool:
        """Whether a burst's question can go at once. One that waited for room would hold up all others."""
        in_share = is_rushed or self._bursts.total() + tokens <= BURST_SHARE * self._budget.limit
        return in_share and self._budget.has_room(round(1.25 * tokens))

    def has_spare(self) -> bool:
        """Whether there are tokens that a lead won't miss."""
        limit = self._budget.limit
        return self._bursts.total() < SPARE_BURSTS * limit and self._budget.spent() < _SPARE_BUDGET * limit

    def may_rush(self) -> bool:
        """Whether a burst may go ahead of routine trials, and of its own share."""
        return self._has_room() and self._routine_can_wait()

    def path_has_room(self, tokens: int) -> bool:
        """Paths go on while bursts fill the hour, and during a page, which may name a family for one path's fault."""
        kept = KEPT_BACK if self.is_rechecking else _KEPT_FROM_PATHS
        return self._budget.spent() + tokens < (1 - kept) * self._budget.limit

    def is_bursts_turn(self) -> bool:
        return self._owed_to_bursts > 0 and self._routine_can_wait()

    def may_recheck(self, lead: float) -> bool:
        """With no lead, only on the timer and from what is earned. The stronger one is, the more savings it may use."""
        self._accrue()
        is_due = lead > 0 or self._clock() - self._last_start >= self._interval
        return is_due and self._savings > RECHECK_SHARE * self._budget.limit * max(0.0, 0.9 - 2 * lead)

    def start(self, expected: int, purpose: Purpose) -> None:
        self._last_start = self._clock()
        if purpose == "routine":
            self._last_routine, self._owed_to_bursts = self._last_start, 0.0
        self.charge(expected, purpose)

    def charge(self, tokens: int, purpose: Purpose) -> None:
        """Negative when a job cost less than expected."""
        self._accrue()
        if purpose == "recheck":
            self._savings -= tokens
        elif purpose == "burst":
            self._bursts.add(tokens)
            self._owed_to_bursts -= tokens
        else:
            self._credit -= tokens
            self._owed_to_bursts += _BURST_TURN * tokens

    def _routine_can_wait(self) -> bool:
        return self._clock() - self._last_routine < HEARTBEAT / 2

    def _has_room(self) -> bool:
        kept = _KEPT_WHILE_RECHECKING if self.is_rechecking else KEPT_BACK
        return self._budget.spent() < (1 - kept) * self._budget.limit

    def _rate(self) -> float:
        limit = self._budget.limit
        return ROUTINE_SHARE * max(limit - self._bursts.total(), _SLACK * limit) / HOUR

    def _accrue(self) -> float:
        now, limit = self._clock(), self._budget.limit
        passed, self._credited = max(0.0, now - self._credited), now
        self._credit = min(self._credit + passed * self._rate(), _SLACK * limit)
        self._savings = min(self._savings + passed * RECHECK_SHARE * limit / HOUR, RECHECK_SHARE * limit)
        return self._credit
