"""One pod's view of a Lease. It trusts no other pod's clock: a Lease has run out once it is seen to stay unchanged."""

import math
from collections.abc import Awaitable
from random import Random

from sentinel.core.observation import Clock
from sentinel.fleet.api import TERM, Api, ApiError, Fields, Resource

RENEW = 4.0
LOOK = 10.0, float(TERM)
"""The least and the most seconds between two looks at one that another pod holds."""


class Lease:
    """Its methods call the API server only when that is due, so they may be called as often as suits."""

    def __init__(self, api: Api, name: str, pod: str, clock: Clock, rng: Random) -> None:
        self._api, self.name, self._pod, self._clock, self._rng = api, name, pod, clock, rng
        self._seen: Resource | None = None
        self._renewed = self._changed = self._looked = self._due = -math.inf
        self._has_moved = False

    @property
    def holder(self) -> str:
        return str(self._seen.fields.get("holder", "")) if self._seen else ""

    @property
    def seconds_left(self) -> float:
        """For which it is surely this pod's."""
        return max(self._renewed + TERM - self._clock(), 0.0) if self.holder == self._pod else 0.0

    @property
    def is_free(self) -> bool:
        return self.holder in ("", self._pod) or self._looked - self._changed >= TERM

    @property
    def is_kept_by_another(self) -> bool:
        """By a pod that has been seen to be alive."""
        return self._has_moved and not self.is_free

    @property
    def _is_offered(self) -> bool:
        return bool(self._seen and self._seen.fields.get("offered"))

    async def look(self) -> None:
        if self._clock() >= self._due and not self.seconds_left:
            self._see(await self._call(self._api.read("Lease", self.name)))

    async def claim(self, *, offer: bool = False) -> bool:
        """Take or renew it, and return whether it is this pod's. An `offer` lets any other pod take it over."""
        await self.look()
        if self._seen is None:
            self._see(await self._call(self._api.ensure("Lease", self.name)))
        is_due = self.seconds_left <= TERM - RENEW
        if is_due and (self.is_free or self._is_offered):
            await self._write({"holder": self._pod, **({"offered": "true"} if offer else {})})
        return bool(self.seconds_left)

    async def release(self) -> None:
        if self.holder == self._pod:
            self._renewed = -math.inf
            await self._write({})

    async def _write(self, fields: Fields) -> None:
        assert self._seen is not None
        began = self._clock()
        if written := await self._call(self._api.write("Lease", self.name, self._seen, fields)):
            self._renewed = began
        self._see(written or await self._call(self._api.read("Lease", self.name)))

    async def _call(self, call: Awaitable[Resource | None]) -> Resource | None:
        """Nobody could renew it during an outage, so after one it is watched afresh."""
        try:
            return await call
        except ApiError:
            self._looked = self._due = -math.inf
            raise

    def _see(self, lease: Resource | None) -> None:
        now, is_first = self._clock(), self._looked == -math.inf
        if is_first or lease != self._seen:
            self._changed, self._has_moved = now, not is_first
        self._seen, self._looked = lease, now
        # Soon after the first look, to see a renewal, and again just as it would run out.
        self._due = now + (1.5 * RENEW if is_first else self._rng.uniform(*LOOK))
        if not self.is_free:
            self._due = min(self._due, self._changed + TERM)
