"""Intervals run on a clock that never steps. Only what people read follows the wall clock."""

import time

from sentinel.core.observation import Clock

_ORIGIN = time.time() - time.monotonic()


def steady() -> float:
    """Unix time at start, plus the time that has passed since."""
    return _ORIGIN + time.monotonic()


def skew(clock: Clock, wall: Clock) -> float:
    """What to add to a time of `clock` to get the wall clock's: 0 until that has been set, or the host has slept."""
    apart = wall() - clock()
    return apart if abs(apart) >= 1 else 0.0
