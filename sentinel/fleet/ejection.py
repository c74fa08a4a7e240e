"""Takes a paging pod out of service, if it gets one of the places, and brings it back.

One pod that serves holds the Lease `NAME-serving`, and is never ejected while it does. Any other is out only while it
sees that Lease renewed. So no pod needs to know the rest, and the last ready one stays in.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sentinel.core.observation import Clock
from sentinel.fleet.lease import Lease

FIRST_WAIT, LONGEST_WAIT = 60.0, 3600.0
"""How long a pod whose fault needs load stays out. It doubles with each trial that the pod fails."""
TRIAL = 180.0
"""How long such a pod then serves, to prove its recovery."""
_FORGIVEN = 3600.0


class Health(NamedTuple):
    is_serving: bool
    """Its model answers, and it isn't being stopped."""
    is_paging: bool = False
    needs_load: bool = False
    """So its answers would be right with no traffic, and prove nothing."""


class Sentence:
    """Whether a pod should be out, whatever the places."""

    def __init__(self) -> None:
        self.needs_load = False
        self._is_out, self._since, self._trial_ends, self._wait = False, -math.inf, -math.inf, FIRST_WAIT

    def is_on_trial(self, now: float) -> bool:
        return self.needs_load and now < self._trial_ends

    def wants_out(self, now: float, health: Health, *, is_out: bool) -> bool:
        if is_out != self._is_out:
            if self.needs_load and not is_out and now >= self._since + self._wait:
                self._trial_ends, self._wait = now + TRIAL, min(2 * self._wait, LONGEST_WAIT)
            self._is_out, self._since = is_out, now
        if health.is_paging:
            self.needs_load = health.needs_load
        elif not is_out:
            self._trial_ends = -math.inf
            self._wait = FIRST_WAIT if now > self._since + _FORGIVEN else self._wait
        if is_out and self.needs_load:
            return now < self._since + self._wait
        return health.is_paging and not self.is_on_trial(now)


class Ejection:
    def __init__(self, serving: Lease, places: Sequence[Lease], clock: Clock) -> None:
        self.leases, self.sentence = (serving, *places), Sentence()
        self._serving, self._places, self._clock = serving, places, clock
        self._is_wanted = False

    @property
    def seconds_left(self) -> float:
        """For which the pod is out, unless its place is renewed."""
        return max(place.seconds_left for place in self._places)

    def why_in(self) -> str:
        """Of a pod that pages."""
        if self.sentence.is_on_trial(self._clock()):
            return "its fault needs load, so it is back on trial"
        if self._is_wanted and not any(place.is_free for place in self._places):
            return f"the {len(self._places)} of fleet.max_ejected are out already"
        return "no other pod is known to be ready"

    async def step(self, health: Health) -> None:
        serving, held = self._serving, [place for place in self._places if place.seconds_left]
        self._is_wanted = self.sentence.wants_out(self._clock(), health, is_out=bool(held))
        await serving.look()
        if self._is_wanted and serving.is_kept_by_another:
            for place in held or self._places:
                if await place.claim():
                    return
        for place in self._places:
            await place.release()
        if health.is_serving:
            await serving.claim(offer=self._is_wanted and bool(serving.seconds_left) and await self._has_place())
        else:
            await serving.release()

    async def _has_place(self) -> bool:
        for place in self._places:
            await place.look()
            if place.is_free:
                return True
        return False
