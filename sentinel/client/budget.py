"""The hard cap on the tokens of any hour."""

import sys
from collections import deque
from collections.abc import Callable, Mapping
from itertools import takewhile
from typing import Any

from pydantic import NonNegativeInt, TypeAdapter

from sentinel.core.observation import Clock

HOUR = 3600
HEARTBEAT = 600.0
"""However costly the last trial was, a cheap one follows within this many seconds."""
_MINUTE, _LATELY, _LEAST_PACE = 60, 300, 0.5
_SAVED = TypeAdapter(list[tuple[int, NonNegativeInt]])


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

    def since(self, time: float) -> int:
        return sum(tokens for _, tokens in takewhile(lambda entry: entry[0] > time, reversed(self._seconds)))

    def entries(self) -> list[tuple[int, int]]:
        self.total()
        return list(self._seconds)


class Budget:
    """A call reserves the most that it can cost, and is settled at what it did cost."""

    def __init__(self, limit: int, clock: Clock, max_tokens: int = sys.maxsize, live_share: float = 0.0) -> None:
        """The `limit` is for any hour, unless that share of live tokens is more. `max_tokens` is for all time."""
        self.least, self.max_tokens = limit, max_tokens
        self.kept = 0.0
        """The tokens that steady work leaves unspent, for proving a fault in long prompts."""
        self._live, self._live_share = HourlySum(clock), live_share
        self.on_reserve: Callable[[], None] = lambda: None
        self._clock = clock
        self._settled = HourlySum(clock)
        self._reserved = self._total = 0

    @property
    def limit(self) -> int:
        return max(self.least, int(self._live_share * self._live.total())) if self._live_share else self.least

    @property
    def pace(self) -> float:
        """The tokens an hour that steady work plans on. It falls with the traffic at once, and so before the limit."""
        tokens: float = self.limit
        if tokens > self.least:
            lately = self._live.since(self._clock() - _LATELY - _MINUTE)
            tokens = max(self.least, min(tokens, self._live_share * lately * HOUR / _LATELY))
        return max(tokens - self.kept, tokens * _LEAST_PACE)

    def served(self, tokens: int, now: float) -> None:
        """Count a live request's."""
        if self._live_share:
            self._live.add(tokens, now // _MINUTE * _MINUTE)

    def spent(self) -> int:
        return self._settled.total() + self._reserved

    def room(self) -> int:
        """What may be spent now, by both caps."""
        return min(self.limit - self.spent(), self.left())

    def has_room(self, tokens: int) -> bool:
        return tokens <= self.room()

    @property
    def is_settled(self) -> bool:
        """Whether no call is in flight, whose end could free some tokens."""
        return not self._reserved

    def left(self) -> int:
        """Of `max_tokens`."""
        return self.max_tokens - self._total - self._reserved

    def why_no_room(self, tokens: int) -> str:
        if tokens > self.left():
            return f"its {self.max_tokens:,} tokens (--max-tokens) ran out"
        return f"the budget of {self.limit:,} tokens (probes.tokens_per_hour) is spent"

    def seconds_to_earn(self, tokens: float, share: float) -> float:
        """How long these tokens last something that may spend this share of the budget."""
        return HOUR * tokens / (share * max(self.pace, 1))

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
        # Less the minute that is under way, or every request would be a change to save.
        live = [entry for entry in self._live.entries() if entry[0] + _MINUTE <= self._clock()]
        return {"spent": [*self._settled.entries(), *in_flight]} | ({"live": live} if live else {})

    def restore(self, saved: Mapping[str, Any]) -> None:
        for second, tokens in _SAVED.validate_python(saved.get("spent")):
            self._settled.add(tokens, min(second - 1, self._clock()))
        for second, tokens in _SAVED.validate_python(saved.get("live", ())):
            self._live.add(tokens, min(second - 1, self._clock()))
