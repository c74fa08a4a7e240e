"""Keeps a fault in one stage of monitoring from reaching anything else."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from traceback import walk_tb
from typing import ParamSpec, TypeVar

from prometheus_client import CollectorRegistry

from sentinel.core.observation import Clock
from sentinel.telemetry.instruments import counter

LOG_INTERVAL = 60.0

log = logging.getLogger(__name__)

P = ParamSpec("P")
T = TypeVar("T")


class Guard:
    """Counts and logs exceptions. Make one for each registry."""

    def __init__(self, registry: CollectorRegistry, clock: Clock = time.monotonic) -> None:
        self._failures = counter(
            registry,
            "sentinel_monitor_failures_total",
            "Exceptions in a stage of monitoring. Each stage logs the type and place at most once a minute",
            "stage",
        )
        self.out_of_memory = False
        self._clock = clock
        self._logged: dict[str, float] = {}

    def run(self, stage: str, work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T | None:
        """Return what `work` returns, or None if it raises."""
        try:
            return work(*args, **kwargs)
        except Exception as error:
            self.failed(stage, error)
            return None

    @contextmanager
    def stage(self, stage: str) -> Iterator[None]:
        """As `run`, for a block, which may await. Cancellation passes through."""
        try:
            yield
        except Exception as error:
            self.failed(stage, error)

    def failed(self, stage: str, error: Exception) -> None:
        """The error's message may quote users' text, so only its type and place are logged."""
        self._failures[stage,] += 1
        self.out_of_memory |= isinstance(error, MemoryError)
        count, now = self._failures[stage,], self._clock()
        if abs(now - self._logged.get(stage, -math.inf)) < LOG_INTERVAL:
            return
        self._logged[stage] = now
        log.error(
            "Monitoring stage %s failed: %s at %s (%d so far). Live traffic is not affected.",
            stage,
            type(error).__name__,
            _place(error),
            count,
        )


def _place(error: Exception) -> str:
    """The innermost of Sentinel's own lines, which says more than a line in a library."""
    places = [f"{frame.f_globals.get('__name__')}:{line}" for frame, line in walk_tb(error.__traceback__)]
    own = [place for place in places[1:] if place.startswith("sentinel.")]
    return (own or places or ["an unknown place"])[-1]
