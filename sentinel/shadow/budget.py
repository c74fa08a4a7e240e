"""The cap on spend: no more than a set number of tokens in any hour."""

from collections import deque
from collections.abc import Mapping
from typing import Any

from pydantic import NonNegativeInt, TypeAdapter

from sentinel.core.observation import Clock

HOUR = 3600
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

    def entries(self) -> list[tuple[int, int]]:
        self.total()
        return list(self._seconds)


class Budget:
    """A call reserves the most that it can cost, and is settled at what it did cost."""

    def __init__(self, limit: int, clock: Clock) -> None:
        self.limit = limit
        self._clock = clock
        self._settled = HourlySum(clock)
        self._reserved = 0

    def spent(self) -> int:
        return self._settled.total() + self._reserved

    def reserve(self, tokens: int) -> bool:
        if self.spent() + tokens > self.limit:
            return False
        self._reserved += tokens
        return True

    def settle(self, reserved: int, used: int) -> None:
        self._reserved -= reserved
        self._settled.add(used)

    def dump(self) -> dict[str, Any]:
        """Calls in flight count in full: if this process dies, nobody settles them."""
        in_flight = [(int(self._clock()) + 1, self._reserved)] if self._reserved else []
        return {"spent": [*self._settled.entries(), *in_flight]}

    def restore(self, saved: Mapping[str, Any]) -> None:
        for second, tokens in _SAVED.validate_python(saved.get("spent")):
            self._settled.add(tokens, min(second - 1, self._clock()))
